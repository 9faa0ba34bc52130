//! Bakes and measures the impostors of prefabs, and keeps them on the GPU.

use super::assets::Assets;
use crate::{
    Gpu, Picture, Result,
    entities::{
        handles::{MaterialId, MeshId, TextureId},
        material::{Material, Shader},
        storage::Prefab,
    },
    gl::{Buffer, BufferTexture, Texture, Usage},
    mesh::lod::{impostor::Impostor, neighbours, raster::Piece, surface::Surface},
    picture::{Mipmaps, srgb},
    spatial::Aabb,
};
use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub const FRAMES_UNIT: u8 = 2;

pub struct StoredImpostor {
    pub atlas: Texture,
    pub frames: BufferTexture,
    /// Only if the atlas has UVs and emissive colours.
    pub uv_range: Option<Vec4>,
    pub is_emissive: bool,
    pub layers: u32,
    /// That of what it shows, in the prefab's coordinates.
    radius: f32,
}

/// All that a bake depends on of one part.
#[derive(PartialEq)]
struct PartKey {
    mesh: MeshId,
    material: Material,
    transform: Affine3A,
    takes_tint: bool,
}

/// A lone part's colour is applied as it is drawn, so all colours of it share one impostor.
fn part_keys(assets: &Assets, prefab: &Prefab, for_shadows: bool) -> Result<Vec<PartKey>> {
    let parts =
        prefab.parts.iter().filter(|part| part.batch.material.casts_shadows || !for_shadows);
    let keys = parts.map(|part| {
        let own = &assets.materials.get(part.batch.material_id)?.material;
        let color = if prefab.parts.len() == 1 { [255; 3] } else { own.color };
        // Any surface shader needs the UVs.
        let shader = if own.shader == Shader::Standard {
            Shader::Standard
        } else {
            Shader::Surface(String::new())
        };
        let material = Material {
            color,
            shader,
            vertex_hook: None,
            casts_shadows: true,
            fog: true,
            ..own.clone()
        };
        Ok(PartKey {
            mesh: part.batch.mesh_id,
            material,
            transform: part.transform,
            takes_tint: part.takes_tint,
        })
    });
    keys.collect()
}

struct Entry {
    parts: Vec<PartKey>,
    side: u8,
    impostor: Rc<StoredImpostor>,
    /// In pixels, with nothing near it. One that has only cast shadows is not measured.
    max_radius: Option<f32>,
}

impl Entry {
    fn shows(&self, parts: &[PartKey], side: u8) -> bool {
        self.side == side && self.parts == parts
    }
}

/// By the mesh of the first part. Each is kept until a mesh or a texture of its own is removed.
#[derive(Default)]
pub struct Impostors(FxHashMap<MeshId, Vec<Entry>>);

impl Impostors {
    /// That of a prefab, or `for_shadows` of the parts that cast them. It is baked if it is new.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        prefab: &Prefab,
        for_shadows: bool,
    ) -> Result<Rc<StoredImpostor>> {
        let (parts, side) = (part_keys(assets, prefab, for_shadows)?, prefab.impostor.side);
        if let Some(known) = self.find(&parts, side) {
            return Ok(known.impostor.clone());
        }
        let baked =
            with_pieces(assets, &parts, &[], prefab, |[pieces, _]| Ok(bake(pieces, &parts, side)))?;
        Ok(self.entry(gpu, &baked, parts, side)?.impostor.clone())
    }

    fn find(&self, parts: &[PartKey], side: u8) -> Option<&Entry> {
        self.0.get(&parts[0].mesh)?.iter().find(|entry| entry.shows(parts, side))
    }

    /// Uploads `baked` if it is new.
    fn entry(
        &mut self,
        gpu: &Gpu,
        baked: &Impostor,
        parts: Vec<PartKey>,
        side: u8,
    ) -> Result<&mut Entry> {
        let entries = self.0.entry(parts[0].mesh).or_default();
        let known = entries.iter().position(|entry| entry.shows(&parts, side));
        let index = known.unwrap_or(entries.len());
        if known.is_none() {
            let impostor = upload(gpu, baked, &parts)?.into();
            entries.push(Entry { parts, side, impostor, max_radius: None });
        }
        Ok(&mut entries[index])
    }

    /// Returns the greatest radius in pixels at which a prefab's impostor is of use and keeps the picture: by
    /// itself, and among the surfaces around it in its model. Only the GPU keeps an impostor, so
    /// one that has to be measured is baked, on all cores.
    pub fn measure(&mut self, gpu: &Gpu, assets: &Assets, prefab: &Prefab) -> Result<f32> {
        let (parts, around, side) =
            (part_keys(assets, prefab, false)?, surroundings(assets, prefab), prefab.impostor.side);
        let useful =
            |entry: &Entry| prefab.impostor.useful_radius * prefab.sphere.w / entry.impostor.radius;
        let entry = self.find(&parts, side);
        let known = entry.and_then(|entry| entry.max_radius);
        if let Some((entry, alone)) = entry.zip(known).filter(|it| it.1 == 0.0 || around.is_empty())
        {
            return Ok(alone.min(useful(entry)));
        }
        let tint = tint_in_context(assets, prefab)?;
        let (baked, alone, in_context) =
            with_pieces(assets, &parts, &around, prefab, |[pieces, neighbours]| {
                let baked = bake(pieces, &parts, side);
                let measure =
                    |around, tint| baked.max_radius([pieces, around], prefab.sphere, tint);
                let alone = known.unwrap_or_else(|| measure(&[], [255; 3]));
                let is_settled = alone == 0.0 || neighbours.is_empty();
                let in_context = if is_settled { alone } else { measure(neighbours, tint) };
                Ok((baked, alone, in_context))
            })?;
        let entry = self.entry(gpu, &baked, parts, side)?;
        entry.max_radius = Some(alone);
        Ok(alone.min(in_context).min(useful(entry)))
    }

    /// Call once a mesh or a texture has been removed.
    pub fn forget_removed(&mut self, assets: &Assets) {
        let is_alive = |part: &PartKey| {
            assets.meshes.get(part.mesh).is_ok()
                && part.material.textures().all(|id| assets.textures.get(id).is_ok())
        };
        self.0.retain(|_, entries| {
            entries.retain(|entry| entry.parts.iter().all(is_alive));
            !entries.is_empty()
        });
    }
}

fn bake(pieces: &[Piece], parts: &[PartKey], side: u8) -> Impostor {
    let takes_tint: Vec<_> = parts.iter().map(|part| part.takes_tint).collect();
    Impostor::bake(pieces, &takes_tint, side.into())
}

fn upload(gpu: &Gpu, baked: &Impostor, parts: &[PartKey]) -> Result<StoredImpostor> {
    let is_emissive = parts.iter().any(|part| part.material.emissive != [0; 3]);
    let uv_range =
        (is_emissive || parts[0].material.shader != Shader::Standard).then(|| baked.uv_range());
    let ((size, texels), frames) = (baked.atlas(uv_range), Buffer::new(gpu, "impostor frames")?);
    frames.fill(&baked.frames(), Usage::Static)?;
    Ok(StoredImpostor {
        atlas: Texture::of_word_pairs(gpu, "impostor atlas", size, &texels)?,
        frames: BufferTexture::new(gpu, "impostor frames", frames, FRAMES_UNIT)?,
        uv_range,
        is_emissive,
        layers: baked.layers,
        radius: baked.radius,
    })
}

/// The colour that is multiplied into the impostor where it stands in its model.
fn tint_in_context(assets: &Assets, prefab: &Prefab) -> Result<[u8; 3]> {
    let own = prefab
        .context
        .as_ref()
        .map_or([255; 3], |(layout, part)| layout.parts[*part as usize].color);
    Ok(match &prefab.parts[..] {
        [lone] => srgb::multiply(own, assets.materials.get(lone.batch.material_id)?.material.color),
        _ => own,
    })
}

/// The parts of the prefab's model whose boxes touch it, in its own coordinates.
fn surroundings(assets: &Assets, prefab: &Prefab) -> Vec<PartKey> {
    let Some((layout, first)) = &prefab.context else { return Vec::new() };
    let to_prefab = layout
        .local_transform(*first, prefab.parts.len() > 1)
        .map_or(Affine3A::IDENTITY, Affine3A::inverse);
    let others = layout.parts.iter().zip(0..).filter(|&(part, number)| {
        part.visible && layout.group_of(number) != layout.group_of(*first)
    });
    let touching = others.filter_map(|(part, _)| {
        let transform = to_prefab * part.transform;
        let aabb = assets.meshes.get(part.mesh).ok()?.info.aabb.transformed(&transform);
        let material = |id: MaterialId| Some(assets.materials.get(id).ok()?.material.clone());
        let mut material =
            aabb.overlaps(Aabb::of_sphere(prefab.sphere)).then(|| material(part.material))??;
        material.color = srgb::multiply(material.color, part.color);
        Some(PartKey { mesh: part.mesh, material, transform, takes_tint: false })
    });
    touching.collect()
}

/// Reads the meshes and the textures back from the GPU. `then` is given the parts and their neighbours, as the
/// software rasteriser takes them.
fn with_pieces<T>(
    assets: &Assets,
    parts: &[PartKey],
    around: &[PartKey],
    prefab: &Prefab,
    then: impl FnOnce([&[Piece]; 2]) -> Result<T>,
) -> Result<T> {
    let mut pictures = FxHashMap::<TextureId, Picture>::default();
    for id in parts.iter().chain(around).flat_map(|part| part.material.textures()) {
        if let std::collections::hash_map::Entry::Vacant(new) = pictures.entry(id) {
            new.insert(assets.textures.get(id)?.straight.read()?);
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
    let source = |part: &PartKey| assets.meshes.get(part.mesh)?.read_impostor_source();
    let sources = parts.iter().map(source).collect::<Result<Vec<_>>>()?;
    let own =
        |(part, mesh): (&PartKey, _)| Piece::new(mesh, part.transform, surface(&part.material));
    let pieces: Vec<_> = parts.iter().zip(&sources).map(own).collect();
    let other = |part: &PartKey| {
        let stored = assets.meshes.get(part.mesh)?;
        let (mesh, tree) = stored.kept()?;
        let piece = Piece::new(mesh, part.transform, surface(&part.material));
        Ok((piece, stored.info.aabb, || mesh.cached_triangle_tree(tree)))
    };
    let others = around.iter().map(other).collect::<Result<Vec<_>>>()?.into_iter();
    let neighbours = neighbours::near(prefab.sphere, prefab.triangles, others);
    then([&pieces, &neighbours])
}
