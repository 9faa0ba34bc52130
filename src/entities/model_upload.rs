//! Turns the contents of a model file into assets.

use super::{entity::Entity, handles::Binding, material::Material, world::World};
use crate::{
    Error, Result,
    mesh::{Level, Model, Placement},
};
use std::collections::HashSet;

/// # Model files
impl World {
    /// Uploads a model with levels of detail. Returns an entity for each of its placements, ready
    /// for [`Self::spawn_model`].
    ///
    /// ```
    /// # use instanced_cubes::{World, context, glam::Affine3A, mesh::Model};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// // `Model::load("tree.glb")` reads a file. This is an OBJ file of one triangle.
    /// let model = Model::from_bytes(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
    /// let parts = world.add_model(&model)?;
    /// assert_eq!((parts.len(), world.entity_count()), (1, 0)); // Nothing is spawned yet.
    ///
    /// world.spawn_model(&parts, Affine3A::IDENTITY)?;
    /// assert_eq!(world.entity_count(), 1);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn add_model(&mut self, model: &Model) -> Result<Vec<Entity>> {
        self.add_model_with_levels(model, &model.levels(|_| {}))
    }

    /// The same, with each part's levels made beforehand, such as by [`Model::levels`]. A part with
    /// no entry in `levels` is drawn as it is.
    pub fn add_model_with_levels(
        &mut self,
        model: &Model,
        levels: &[Vec<Level>],
    ) -> Result<Vec<Entity>> {
        let used: HashSet<_> =
            model.parts.iter().flat_map(|part| [part.texture, part.emissive_texture]).collect();
        let upload = |(index, picture)| {
            used.contains(&Some(index)).then(|| self.add_texture(picture)).transpose()
        };
        let textures = model.textures.iter().enumerate().map(upload).collect::<Result<Vec<_>>>()?;
        let mut parts = Vec::with_capacity(model.parts.len());
        for (index, part) in model.parts.iter().enumerate() {
            let material = Material {
                color: part.color,
                blend: part.is_blended().then_some(part.opacity),
                cutout: part.cutout,
                texture: part.texture.and_then(|index| *textures.get(index)?),
                sampling: part.sampling,
                emissive: part.emissive,
                emissive_texture: part.emissive_texture.and_then(|index| *textures.get(index)?),
                emissive_sampling: part.emissive_sampling,
                lit: part.lit,
                two_sided: part.two_sided,
                ..Material::default()
            };
            let mesh = match levels.get(index) {
                Some(levels) => self.add_mesh_with_levels(&part.mesh, levels)?,
                None => self.add_mesh(&part.mesh)?,
            };
            parts.push(Entity::new(
                mesh,
                self.assets.add_model_material(&self.gpu, mesh, &material)?,
            ));
        }
        let rig = model.rig.as_ref().map(|rig| self.assets.add_rig(rig));
        let placed = |&Placement { part, transform, color, binding, .. }| {
            let part = parts
                .get(part as usize)
                .ok_or_else(|| Error::Invalid(format!("the model has no part {part}")))?;
            let binding = rig.zip(binding).map(|(rig, index)| Binding { rig, index });
            Ok(Entity { transform, color, binding, ..*part })
        };
        let entities: Vec<_> = model.placements.iter().map(placed).collect::<Result<_>>()?;
        if let Some(rig) = rig {
            self.assets.rigs.stored.get_mut(rig)?.set_parts(&entities, &self.assets.meshes)?;
        }
        Ok(entities)
    }
}
