//! The levels of detail of a model's parts.

use super::{
    data::Level,
    lod::{
        levels::{Chains, Placed},
        surface::Surface,
    },
    model::{Model, Part, Placement},
};
use crate::picture::{Mipmaps, srgb};
use rayon::prelude::*;

impl Model {
    /// Ever simpler stand-ins for each part, made on all cores. Each one's error is measured as the
    /// part looks in the model: in its material, and among the surfaces around it. `progress` hears
    /// the share done, from 0 to 1.
    pub fn levels(&self, progress: impl Fn(f32) + Sync) -> Vec<Vec<Level>> {
        let meshes: Vec<_> = self.parts.iter().map(|part| &part.mesh).collect();
        let placed = |index: usize| {
            let Placement { part, transform, color, .. } = self.placements[index];
            Placed { mesh: part as usize, transform, color }
        };
        let chains = Chains::new(&meshes, (self.placements.len(), &placed), &progress);
        let needed = if chains.is_empty() { &[][..] } else { &self.textures };
        // A model that was built by hand may have a picture with no pixels.
        let textures: Vec<_> = needed
            .par_iter()
            .map(|it| (!it.pixels().is_empty()).then(|| Mipmaps::new(it)))
            .collect();
        let texture =
            |index: Option<usize>, sampling| Some((textures.get(index?)?.as_ref()?, sampling));
        let surface = |part: &Part| Surface {
            color: srgb::to_linear(part.color),
            texture: texture(part.texture, part.sampling),
            emissive: srgb::to_linear(part.emissive),
            emissive_texture: texture(part.emissive_texture, part.emissive_sampling),
            blend: part.is_blended().then_some(part.opacity),
            cutout: part.cutout,
            two_sided: part.two_sided,
            lit: part.lit,
        };
        chains.measured(&self.parts.iter().map(surface).collect::<Vec<_>>(), &progress)
    }
}
