use super::{
    camera::Camera,
    drawing::{
        Assets, Emitter, Impostors, Lighting, ParticleSystem, Pass, PlaybackTable, Renderer,
        ResidentRecords, ShadowMaps, Sources, UserUniforms, ViewLists, Views,
    },
    entity::Entity,
    explain::{self, DrawCounts, Single},
    handles::{EmitterId, MaterialId, MeshId, Store, TextureId},
    material::Material,
    settings::Settings,
    storage::Storage,
    visibility::{SpatialIndex, View},
};
use crate::{
    Error, Gpu, Picture, Result,
    gl::{
        Rect, UniformValue,
        query::{Count, Frame, FrameStats, Meter},
    },
    mesh::{Level, Mesh},
};
use std::collections::HashSet;

/// Meshes, materials and entities, and the renderer that draws them.
///
/// Every method that takes a handle fails with [`Error::Stale`] if its object has been removed or
/// belongs to another world, and then changes nothing.
///
/// # GL state
///
/// Drawing goes to the bound framebuffer, and clears nothing. It changes the program in use, the
/// array and copy buffer bindings, the active texture unit, the 2D textures and samplers of units 0
/// and 3, the buffer textures of units 1 and 2, `GL_PROGRAM_POINT_SIZE`, the viewport and scissor
/// box, and the depth test, blending and face culling with their functions. It ends with
/// no vertex array bound, the scissor test off, depth writes on and anticlockwise front faces.
///
/// Adding a mesh and picking change the array and copy buffer bindings. Adding a texture or a
/// material, and a frame that bakes an impostor, change unit 0 and reset the pixel pack and unpack
/// state. Adding a model and baking a clip do all of that, and adding an emitter changes the vertex
/// array. Any allocation clears GL's error flags.
///
/// Playing a clip also changes the buffer textures of units 5 and 6, and so does baking one.
/// Shadows also change the 2D array texture and the sampler of unit 4, the polygon offset and the
/// pixel unpack buffer, and turn depth clamping and polygon offset off. The framebuffers and the
/// depth range are put back.
///
/// The rest must be as GL starts: above all the colour mask, the stencil test, the polygon mode
/// and primitive restart. No `GL_PRIMITIVES_GENERATED` query of yours may be active.
pub struct World {
    /// How the next frame is drawn.
    pub settings: Settings,
    /// The moment, in seconds, at which clips, particles and vertex hooks are drawn.
    pub time: f64,
    pub(super) gpu: Gpu,
    pub(super) assets: Assets,
    pub(super) storage: Storage,
    pub(super) index: SpatialIndex,
    resident: ResidentRecords,
    playbacks: PlaybackTable,
    views: Views,
    impostors: Impostors,
    shadow_maps: ShadowMaps,
    uniforms: UserUniforms,
    emitters: Store<EmitterId, ParticleSystem>,
    /// The settings of the last frame.
    drawn_with: Settings,
    /// `None` before the first `render`, and during one.
    meter: Option<Meter>,
    completed: Option<FrameStats>,
}

impl World {
    /// An empty world, which draws with this context.
    ///
    /// ```
    /// use instanced_cubes::{World, context};
    ///
    /// let gpu = context::headless(Default::default())?;
    /// let world = World::new(&gpu);
    /// assert_eq!(world.entity_count(), 0);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn new(gpu: &Gpu) -> Self {
        gpu.add_shaders(super::SHADERS);
        Self {
            settings: Settings::default(),
            time: 0.0,
            gpu: gpu.clone(),
            assets: Assets::default(),
            storage: Storage::default(),
            index: SpatialIndex::default(),
            resident: ResidentRecords::default(),
            playbacks: PlaybackTable::default(),
            views: Views::default(),
            impostors: Impostors::default(),
            shadow_maps: ShadowMaps::default(),
            uniforms: UserUniforms::default(),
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
    ///
    /// ```
    /// # use instanced_cubes::{Mesh, World, context};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// let cube = world.add_mesh(&Mesh::cube(1.0))?;
    /// let twin = world.add_mesh(&Mesh::cube(1.0))?;
    /// assert_ne!(cube, twin); // Their entities would not share a draw.
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId> {
        self.assets.add_mesh(&self.gpu, mesh, None)
    }

    /// The same, with simpler stand-ins for it: your own, or those of `Mesh::levels`. Each entity
    /// gets the coarsest whose error on screen is within [`Settings::lod_error`], and one that is
    /// up to 32 pixels wide may become an impostor. Fails unless the errors are in rising order.
    pub fn add_mesh_with_levels(&mut self, mesh: &Mesh, levels: &[Level]) -> Result<MeshId> {
        self.assets.add_mesh(&self.gpu, mesh, Some(levels))
    }

    /// Frees a mesh. Fails while an entity has it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        self.require_unused(mesh)?;
        self.assets.meshes.remove(mesh)?;
        self.forget_removed();
        Ok(())
    }

    /// Uploads a texture.
    pub fn add_texture(&mut self, picture: &Picture) -> Result<TextureId> {
        self.assets.add_texture(&self.gpu, picture)
    }

    /// Adds a material. Equal materials get the same handle.
    ///
    /// ```
    /// # use instanced_cubes::{Material, World, context};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// let red = Material { color: [200, 40, 40], ..Material::default() };
    /// let paint = world.add_material(&red)?;
    /// let glass = world.add_material(&Material { blend: Some(0.3), ..red.clone() })?;
    /// assert_eq!(world.add_material(&red)?, paint);
    /// assert_ne!(glass, paint);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        let id = self.assets.add_material(&self.gpu, material)?;
        self.assets.materials.get_mut(id)?.is_callers = true;
        Ok(id)
    }

    /// Frees a texture. Fails while a material has it.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        self.assets.remove_texture(texture)?;
        self.forget_removed();
        Ok(())
    }

    /// The material behind a handle.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.assets.materials.get(id)?.material)
    }

    /// Frees a material, however many times it was added. Fails while an entity has it.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        if self.storage.instances.prefabs.uses(self.assets.materials.get(material)?.info.rank) {
            return Err(Error::Invalid(
                "a material cannot be removed while an entity has it".into(),
            ));
        }
        self.assets.remove_material(material)
    }

    /// Unloads a model: frees the meshes of `parts`, such as those of `add_model`. With them go
    /// the materials and textures that `add_model` made, unless something else has those too.
    /// Fails, and frees nothing, while an entity has one of the meshes.
    pub fn remove_assets(&mut self, parts: &[Entity]) -> Result<()> {
        let meshes: HashSet<_> = parts.iter().map(|part| part.mesh).collect();
        for &mesh in &meshes {
            self.require_unused(mesh)?;
        }
        for mesh in meshes {
            if let Some(material) = self.assets.meshes.remove(mesh)?.model_material {
                self.assets
                    .release_material(material, |rank| self.storage.instances.prefabs.uses(rank));
            }
        }
        self.forget_removed();
        Ok(())
    }

    /// Call once a mesh or a texture has been removed.
    fn forget_removed(&mut self) {
        let Assets { rigs, meshes, .. } = &mut self.assets;
        rigs.forget_removed(meshes, |rank| self.storage.instances.prefabs.uses(rank));
        self.impostors.forget_removed(&self.assets);
        self.all_lists().for_each(|lists| lists.buffers.forget_freed_pages());
    }

    /// The draw lists of every camera and shadow map.
    fn all_lists(&mut self) -> impl Iterator<Item = &mut ViewLists> {
        self.views.lists_mut().chain(self.shadow_maps.lists_mut())
    }

    fn require_unused(&mut self, mesh: MeshId) -> Result<()> {
        if self.storage.instances.prefabs.uses(self.assets.meshes.get(mesh)?.info.rank) {
            return Err(Error::Invalid("a mesh cannot be removed while an entity has it".into()));
        }
        Ok(())
    }

    /// Sets a uniform of yours, in every vertex hook and custom shader that declares it.
    pub fn set_uniform(&mut self, name: &'static str, value: impl UniformValue + Copy + 'static) {
        self.uniforms.insert(name, value);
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
    /// It may be called many times for one displayed frame, and does not wait for the GPU unless
    /// 64 earlier calls are still there.
    ///
    /// ```
    /// # use instanced_cubes::{*, gl::Target, glam::*};
    /// # let gpu = context::headless(Default::default())?;
    /// # let mut world = World::new(&gpu);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// // An off-screen framebuffer, which is now bound.
    /// let target = Target::new(&gpu, UVec2::new(320, 200))?;
    /// for x in [-2.0, 0.0, 2.0] {
    ///     world.spawn(Entity { transform: Affine3A::from_translation(Vec3::X * x), ..cube })?;
    /// }
    /// let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.6);
    ///
    /// gpu.clear([0, 0, 0]);
    /// let stats = world.render(&camera, target.size())?;
    /// assert_eq!((stats.draw_calls, stats.triangles), (1, 36));
    /// assert_ne!(target.read()?.pixel(160, 100), [0, 0, 0, 255]);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn render(
        &mut self,
        camera: &Camera,
        viewport: impl Into<Rect>,
    ) -> Result<FrameStats<Count>> {
        let mut meter = self.meter.take().unwrap_or_else(|| Meter::for_passes(&self.gpu));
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
        let view = self.view_of(camera, viewport, &self.settings)?;
        self.prepare()?;
        self.playbacks.sync(
            &self.gpu,
            &mut self.storage.instances,
            &self.assets.rigs,
            self.time,
        )?;
        self.resident.count_render();
        self.drawn_with = self.settings;
        let drawn = self.draw_view(frame, camera, view).and_then(|()| {
            let (time, grouping) = (self.time, self.settings.grouping);
            self.emitters.values().try_for_each(|it| it.count_living(frame, time, grouping))
        });
        self.gpu.release_state();
        drawn
    }

    fn draw_view(&mut self, frame: &mut Frame, camera: &Camera, view: View) -> Result<()> {
        let Self { gpu, assets, storage, index, impostors, resident, playbacks, emitters, .. } =
            self;
        let (settings, time, uniforms) = (&self.settings, self.time, &self.uniforms);
        let sources = &mut Sources { gpu, assets, storage, index, impostors, resident, playbacks };
        let lists = self.views.select(gpu, view)?;
        lists.cull(view, sources)?;
        let shadows = if settings.shadows {
            self.shadow_maps.update(lists, sources, (settings, time, uniforms))?
        } else {
            self.shadow_maps.idle();
            None
        };

        let lighting = &Lighting::new(settings, camera, &view, shadows);
        let is_left_handed = camera.is_left_handed();
        let camera = &if gpu.depth_is_reversed() { camera.with_reversed_depth() } else { *camera };
        let particles: u64 = emitters.values().map(ParticleSystem::triangles).sum();
        frame.add_full_detail_triangles(lists.visible.full_detail_triangles + particles);
        gpu.viewport(view.viewport);
        frame.scene_pass(|| {
            lists.upload(sources)?;
            let view_projection = camera.view_projection_from(view.origin);
            let pass = Pass::Color { camera, is_left_handed, lighting };
            let renderer =
                Renderer { sources, lists, settings, view_projection, pass, time, uniforms };
            let mut submitted = renderer.draw_opaque()?;
            emitters.values().for_each(|it| it.draw(gpu, (camera, &view), lighting, time));
            submitted.objects += renderer.draw_blended()?;
            Ok(submitted)
        })
    }

    pub(super) fn view_of(
        &self,
        camera: &Camera,
        viewport: Rect,
        settings: &Settings,
    ) -> Result<View> {
        View::new(camera, viewport, settings, self.gpu.capabilities().max_point_size)
    }

    /// Passes the edits on to the spatial index, the resident records and the cached views. Call
    /// for each frame and each pick.
    pub(super) fn prepare(&mut self) -> Result<()> {
        if !self.time.is_finite() {
            return Err(Error::Invalid("the time must be finite".into()));
        }
        self.storage.instances.advance(self.time, &self.assets)?;
        self.storage.instances.prefabs.drop_emptied();
        let (edits, spheres) =
            (self.storage.instances.take_edits(), self.storage.instances.spheres());
        let slots = spheres.len();
        self.index.note_edits(&edits, spheres);
        self.resident.note_edits(&edits, slots);
        self.all_lists().for_each(|lists| lists.edits.append(&edits, slots));
        Ok(())
    }

    /// How many draws the entities of the last frame take with grouping on, and with it off.
    pub fn draw_counts(&self) -> DrawCounts {
        self.views
            .current()
            .map(|view| explain::draw_counts(&view.visible, &self.drawn_with))
            .unwrap_or_default()
    }

    /// Each entity that had a draw to itself in the last frame, and why. An impostor of a whole
    /// model is named by its first part. Call this before you remove or spawn any more entities.
    pub fn explain(&self) -> Vec<Single> {
        self.views
            .current()
            .map(|view| explain::singles(&self.storage, &view.visible, &self.drawn_with))
            .unwrap_or_default()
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
