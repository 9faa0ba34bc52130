use super::{
    camera::Camera,
    drawing::{Assets, Emitter, ParticleSystem, Renderer, UserUniform, Views},
    entity::Entity,
    explain::{self, Single},
    handles::{EmitterId, EntityId, MaterialId, MeshId, Store, TextureId},
    material::Material,
    settings::Settings,
    storage::{Batcher, SpawnedModels},
    visibility::View,
};
use crate::{
    Error, Gpu, Picture, Result,
    gl::{
        Rect, UniformValue,
        query::{Count, Frame, FrameStats, Meter},
    },
    mesh::{Level, Mesh},
};
use glam::{Affine3A, Vec4};
use std::collections::BTreeMap;

/// Meshes, materials and entities, and the renderer that draws them.
///
/// Every method that takes a handle fails with [`Error::Stale`] if its object has been removed or
/// belongs to another world, and then changes nothing.
///
/// # GL state
///
/// Drawing goes to the bound framebuffer, and clears nothing. It changes the program in use,
/// the array and copy buffer bindings, the active texture unit, unit 0's 2D texture and sampler,
/// the buffer textures of units 1 and 2, `GL_PROGRAM_POINT_SIZE`, the viewport and
/// scissor box, and the depth test, blending and face culling with their functions. It ends with
/// no vertex array bound, the scissor test off, depth writes on and anticlockwise front faces.
/// Adding a texture also resets the unpack state, and any allocation clears GL's error flags.
///
/// The rest must be as GL starts: above all the colour mask, the stencil test, the polygon mode
/// and primitive restart. No `GL_PRIMITIVES_GENERATED` query of yours may be active.
pub struct World {
    /// How the next frame is drawn.
    pub settings: Settings,
    /// The moment, in seconds, at which particles and vertex hooks are drawn.
    pub time: f64,
    gpu: Gpu,
    pub(super) assets: Assets,
    pub(super) batcher: Batcher,
    pub(super) views: Views,
    pub(super) models: SpawnedModels,
    uniforms: BTreeMap<&'static str, UserUniform>,
    emitters: Store<EmitterId, ParticleSystem>,
    /// The settings of the last frame.
    drawn_with: Settings,
    /// Lent out while a frame is drawn.
    meter: Option<Meter>,
    completed: Option<FrameStats>,
}

impl World {
    /// An empty world.
    pub fn new(gpu: &Gpu) -> Self {
        gpu.add_shaders(super::SHADERS);
        Self {
            settings: Settings::default(),
            time: 0.0,
            gpu: gpu.clone(),
            assets: Assets::default(),
            batcher: Batcher::default(),
            views: Views::default(),
            models: SpawnedModels::default(),
            uniforms: BTreeMap::new(),
            emitters: Store::default(),
            drawn_with: Settings::default(),
            meter: None,
            completed: None,
        }
    }

    /// Uploads a mesh, which is drawn exactly as it is given.
    ///
    /// Entities group by this handle: adding an equal mesh again makes another.
    /// Fails if a position is not finite.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId> {
        self.assets.add_mesh(&self.gpu, mesh, None)
    }

    /// The same, with simpler stand-ins for it: your own, or those of `Mesh::levels`. Each entity
    /// gets the coarsest whose error on screen is within [`Settings::lod_error`], and one that is
    /// only a few pixels wide may become a point. Fails unless the errors are in rising order.
    pub fn add_mesh_with_levels(&mut self, mesh: &Mesh, levels: &[Level]) -> Result<MeshId> {
        self.assets.add_mesh(&self.gpu, mesh, Some(levels))
    }

    /// Frees a mesh. Fails while an entity has it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        if self.batcher.uses_mesh(self.assets.meshes.get(mesh)?.rank) {
            return Err(Error::Invalid("a mesh cannot be removed while an entity has it".into()));
        }
        self.assets.meshes.remove(mesh).map(drop)
    }

    /// Uploads a texture.
    pub fn add_texture(&mut self, picture: &Picture) -> Result<TextureId> {
        self.assets.add_texture(&self.gpu, picture)
    }

    /// Adds a material. Equal materials get the same handle.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        self.assets.add_material(&self.gpu, material)
    }

    /// Frees a texture. Fails while a material has it.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        self.assets.remove_texture(texture)
    }

    /// The material behind a handle.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.assets.materials.get(id)?.material)
    }

    /// Frees a material, however many times it was added. Fails while an entity has it.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        if self.batcher.uses_material(self.assets.materials.get(material)?.rank) {
            return Err(Error::Invalid(
                "a material cannot be removed while an entity has it".into(),
            ));
        }
        self.assets.remove_material(material)
    }

    /// Sets a uniform of yours, in every vertex hook and custom shader that declares it.
    pub fn set_uniform(&mut self, name: &'static str, value: impl UniformValue + Copy + 'static) {
        self.uniforms.insert(name, Box::new(move |program| program.set(name, value)));
    }

    /// Adds an entity. Fails if its transform is not finite, or the memory is full.
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId> {
        self.batcher.spawn(&entity, self.assets.batch_key(&entity)?)
    }

    /// Spawns a copy that shares the mesh. The copy is visible, so a template can be hidden.
    pub fn copy(&mut self, id: EntityId) -> Result<EntityId> {
        self.spawn(Entity { visible: true, ..self.get(id)? })
    }

    /// The entity as it is now.
    pub fn get(&self, id: EntityId) -> Result<Entity> {
        self.batcher.get(id)
    }

    /// How many entities there are, hidden ones included.
    pub fn entity_count(&self) -> usize {
        self.batcher.len()
    }

    /// Moves, turns or scales an entity. Fails if `transform` is not finite.
    #[inline]
    pub fn set_transform(&mut self, id: EntityId, transform: Affine3A) -> Result<()> {
        self.batcher.set_transform(id, &transform)
    }

    /// Recolours an entity.
    pub fn set_color(&mut self, id: EntityId, [red, green, blue]: [u8; 3]) -> Result<()> {
        self.batcher.change_color(id, |[.., opacity]| [red, green, blue, opacity])
    }

    /// Fades an entity of a blended material: see [`Entity::opacity`].
    pub fn set_opacity(&mut self, id: EntityId, opacity: u8) -> Result<()> {
        self.batcher.change_color(id, |[red, green, blue, _]| [red, green, blue, opacity])
    }

    /// Sets what the entity's vertex hook reads: see [`Entity::data`].
    pub fn set_data(&mut self, id: EntityId, data: Vec4) -> Result<()> {
        self.batcher.set_data(id, data)
    }

    /// Hides or shows an entity.
    pub fn set_visible(&mut self, id: EntityId, visible: bool) -> Result<()> {
        self.batcher.set_visible(id, visible)
    }

    /// Gives an entity another material.
    pub fn set_material(&mut self, id: EntityId, material: MaterialId) -> Result<()> {
        let key = self.assets.batch_key(&Entity { material, ..self.get(id)? })?;
        self.batcher.move_to_batch(id, key)
    }

    /// Removes an entity. Its handle is stale from now on.
    pub fn remove(&mut self, id: EntityId) -> Result<()> {
        self.batcher.remove(id)
    }

    /// Adds a fountain, which is one instanced draw whatever the settings say.
    pub fn add_emitter(&mut self, emitter: &Emitter) -> Result<EmitterId> {
        let fountain = ParticleSystem::new(&self.gpu, emitter, self.emitters.values().next())?;
        Ok(self.emitters.insert(fountain))
    }

    /// Removes a fountain, with all of its particles.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<()> {
        self.emitters.remove(id).map(drop)
    }

    /// Draws a frame into `viewport`, and returns what is known of it at once. Figures that count
    /// particles, and `primitives`, are pending: see [`Self::completed_stats`].
    ///
    /// This waits only if three earlier frames are still on the GPU.
    pub fn render(
        &mut self,
        camera: &Camera,
        viewport: impl Into<Rect>,
    ) -> Result<FrameStats<Count>> {
        let mut meter = self.meter.take().unwrap_or_else(|| Meter::new(&self.gpu));
        meter.count_primitives = self.settings.count_primitives;
        let stats = meter.begin_frame().and_then(|mut frame| {
            self.draw(&mut frame, camera, viewport.into())?;
            Ok(frame.end())
        });
        self.meter = Some(meter);
        stats
    }

    /// The newest frame of [`Self::render`] that the GPU has finished. Never waits.
    pub fn completed_stats(&mut self) -> Option<FrameStats> {
        let meter = self.meter.as_mut()?;
        self.completed = std::iter::from_fn(|| meter.poll()).last().or(self.completed);
        self.completed
    }

    /// Like [`Self::render`], as part of a larger frame that the caller measures.
    pub fn draw(&mut self, frame: &mut Frame, camera: &Camera, viewport: Rect) -> Result<()> {
        let Self { settings, time, gpu, assets, batcher, views, emitters, uniforms, .. } = self;
        let view = View::new(camera, viewport, settings)?;
        if !time.is_finite() {
            return Err(Error::Invalid("the time must be finite".into()));
        }
        self.drawn_with = *settings;
        gpu.viewport(viewport);
        let mut full_detail_triangles = emitters.values().map(ParticleSystem::triangles).sum();
        let drawn = frame.scene_pass(|| {
            views.update(gpu, assets, batcher, view)?;
            let cached = views.current().expect("the view was just updated");
            let renderer = Renderer {
                gpu,
                assets,
                batcher,
                textures: &views.textures,
                cached,
                settings,
                camera,
                time: *time,
                uniforms,
            };
            full_detail_triangles += renderer.full_detail_triangles()?;
            let mut submitted = renderer.draw_opaque()?;
            emitters.values().for_each(|emitter| emitter.draw(gpu, camera, *time));
            submitted.objects += renderer.draw_blended()?;
            Ok(submitted)
        });
        frame.add_full_detail_triangles(full_detail_triangles);
        let counted = drawn.and_then(|()| {
            emitters
                .values()
                .try_for_each(|fountain| fountain.count_living(frame, *time, settings.grouping))
        });
        gpu.release_state();
        counted
    }

    /// How many draws the entities of the last frame take with grouping on, and with it off.
    pub fn draw_counts(&self) -> [u64; 2] {
        let counts = |view| explain::draw_counts(&self.batcher, view, &self.drawn_with);
        self.views.current().map(counts).unwrap_or_default()
    }

    /// Each entity that had a draw to itself in the last frame, and why.
    pub fn explain(&self) -> Vec<Single> {
        let singles = |view| explain::singles(&self.batcher, view, &self.drawn_with);
        self.views.current().map(singles).unwrap_or_default()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("settings", &self.settings)
            .field("time", &self.time)
            .field("entities", &self.entity_count())
            .finish_non_exhaustive()
    }
}
