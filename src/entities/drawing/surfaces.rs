//! Materials as the software rasteriser takes them, for baking and measuring.

use super::stored_texture::StoredTexture;
use crate::{
    Picture, Result,
    entities::{
        handles::{Store, TextureId},
        material::Material,
    },
    mesh::lod::surface::Surface,
    picture::{Mipmaps, srgb},
};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Reads the textures back from the GPU. `then` is given a surface for each of `materials`.
pub fn with_surfaces<'a, T>(
    textures: &Store<TextureId, StoredTexture>,
    materials: impl Iterator<Item = &'a Material> + Clone,
    then: impl FnOnce(&[Surface]) -> Result<T>,
) -> Result<T> {
    let mut pictures = FxHashMap::<TextureId, Picture>::default();
    for id in materials.clone().flat_map(Material::textures) {
        if let Entry::Vacant(new) = pictures.entry(id) {
            new.insert(textures.get(id)?.straight.read()?);
        }
    }
    let mipmaps: FxHashMap<_, _> =
        pictures.iter().map(|(&id, picture)| (id, Mipmaps::new(picture))).collect();
    let surface = |material: &Material| Surface {
        color: srgb::to_linear(material.color),
        texture: material.texture.map(|id| (&mipmaps[&id], material.sampling)),
        emissive: srgb::to_linear(material.emissive),
        emissive_texture: material
            .emissive_texture
            .map(|id| (&mipmaps[&id], material.emissive_sampling)),
        blend: material.blend,
        cutout: material.cutout,
        two_sided: material.two_sided,
        lit: material.lit,
    };
    then(&materials.map(surface).collect::<Vec<_>>())
}
