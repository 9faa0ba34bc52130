use super::{
    Camera, Emitter, EmitterId, Entity, EntityId, Material, MaterialId, MeshId, Settings, Single,
    TextureId,
    assets::Assets,
    batcher::{Batcher, View},
    buffers::InstanceBuffers,
    explain,
    handles::Store,
    particles::ParticleSystem,
    renderer::Renderer,
};
use crate::{
    Error, Gpu, Picture, Result,
    gl::{
        Rect,
        query::{Count, Frame, FrameStats, Meter},
    },
    mesh::Mesh,
};
use glam::Affine3A;

/// Meshes, materials and entities, and the renderer that draws them.
///
/// Every method that takes a handle fails with [`Error::Stale`] if its object has been removed or
/// belongs to another world, and then changes nothing.
///
/// # GL state
///
/// Drawing goes to the bound framebuffer, and clears nothing. It changes the program in use,
/// `GL_ARRAY_BUFFER`, the active texture unit, unit 0's 2D texture and sampler, the viewport and
/// scissor box, and the depth test, blending and face culling with their functions. It ends with
/// no vertex array bound, the scissor test off, depth writes on and anticlockwise front faces.
/// Adding a texture also resets the unpack state, and any allocation clears GL's error flags.
///
/// The rest must be as GL starts: above all the colour mask, the stencil test, the polygon mode
/// and primitive restart. No `GL_PRIMITIVES_GENERATED` query of yours may be active.
pub struct World {
    /// How the next frame is drawn.
    pub settings: Settings,
    /// The moment, in seconds, at which particles are drawn.
    pub time: f64,
    gpu: Gpu,
    assets: Assets,
    batcher: Batcher,
    buffers: InstanceBuffers,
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
            buffers: InstanceBuffers::default(),
            emitters: Store::default(),
            drawn_with: Settings::default(),
            meter: None,
            completed: None,
        }
    }

    /// Uploads a mesh. Entities group by this handle: adding an equal mesh again makes another.
    /// Fails if a position is not finite.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId> {
        self.assets.add_mesh(&self.gpu, mesh)
    }

    /// Frees a mesh. Fails while an entity has it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        if self.batcher.uses_mesh(self.assets.meshes.get(mesh)?.rank) {
            return Err(Error::Invalid("a mesh cannot be removed while an entity has it".into()));
        }
        self.assets.meshes.remove(mesh).map(drop)
    }

    /// Uploads a texture, which lives as long as the world.
    pub fn add_texture(&mut self, picture: &Picture) -> Result<TextureId> {
        self.assets.add_texture(&self.gpu, picture)
    }

    /// Compiles a material, which lives as long as the world. Equal materials get the same handle.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        self.assets.add_material(&self.gpu, material)
    }

    /// Uploads a model. Returns an entity for each of its parts, ready to be spawned.
    #[cfg(feature = "files")]
    pub fn add_model(&mut self, model: &crate::mesh::Model) -> Result<Vec<Entity>> {
        let textures = model
            .textures
            .iter()
            .map(|picture| self.add_texture(picture))
            .collect::<Result<Vec<_>>>()?;
        let entities = model.parts.iter().map(|part| {
            let material = Material {
                color: part.color,
                blend: Some(part.opacity).filter(|&opacity| opacity < 1.0),
                texture: part.texture.and_then(|index| textures.get(index).copied()),
                ..Material::default()
            };
            Ok(Entity::new(self.add_mesh(&part.mesh)?, self.add_material(&material)?))
        });
        entities.collect()
    }

    /// Adds an entity. Fails if its transform is not finite, or the memory is full.
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId> {
        self.batcher.spawn(&entity, self.assets.batch_key(&self.gpu, &entity)?)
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
    pub fn set_color(&mut self, id: EntityId, color: [u8; 3]) -> Result<()> {
        self.batcher.set_color(id, color)
    }

    /// Hides or shows an entity.
    pub fn set_visible(&mut self, id: EntityId, visible: bool) -> Result<()> {
        self.batcher.set_visible(id, visible)
    }

    /// Gives an entity another material.
    pub fn set_material(&mut self, id: EntityId, material: MaterialId) -> Result<()> {
        let key = self.assets.batch_key(&self.gpu, &Entity { material, ..self.get(id)? })?;
        self.batcher.regroup(id, key)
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
        let Self { settings, time, gpu, assets, batcher, buffers, emitters, .. } = self;
        let view = View { view_projection: camera.view_projection(), culling: settings.culling };
        if !view.view_projection.is_finite() || !time.is_finite() {
            return Err(Error::Invalid("the camera's matrices and the time must be finite".into()));
        }
        self.drawn_with = *settings;
        gpu.viewport(viewport);
        let drawn = frame.scene_pass(|| {
            buffers.update(gpu, assets, batcher, view)?;
            let renderer = Renderer::new(gpu, assets, batcher, buffers, settings, camera);
            let mut submitted = renderer.draw_opaque()?;
            emitters.values().for_each(|fountain| fountain.draw(gpu, camera, *time));
            submitted.objects += renderer.draw_blended()?;
            Ok(submitted)
        });
        let counted = drawn.and_then(|()| {
            emitters
                .values()
                .try_for_each(|fountain| fountain.count_living(frame, *time, settings.grouping))
        });
        gpu.release_state();
        counted
    }

    /// Each entity that had a draw to itself in the last frame, and why.
    pub fn explain(&self) -> Vec<Single> {
        explain::singles(&self.batcher, &self.drawn_with)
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
