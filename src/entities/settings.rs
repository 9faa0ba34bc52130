use crate::{Error, Result};
use glam::Vec3;
use std::num::NonZeroU32;

/// How a [`World`](super::World) is drawn. Any of it may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Off, every entity has a draw of its own. Particles stay instanced.
    pub grouping: bool,
    /// Leave out entities whose bounds are outside the view.
    pub culling: bool,
    /// How far a level of detail may stray from the full mesh on screen, in pixels. 0 draws
    /// everything at full detail.
    pub lod_error: f32,
    /// If the frame is drawn large and then scaled down, by how many times along a side. Levels of
    /// detail and shadows are then as fine as the final picture needs, and no finer. 1 by default.
    pub supersampling: NonZeroU32,
    /// Colour each entity by its level of detail.
    pub show_levels: bool,
    /// A bit for each layer that is drawn and picked: all of them, by default. Change it between
    /// two cameras to leave entities out of one: see [`Entity::layers`](super::Entity::layers).
    pub layers: u32,
    /// The colour that is laid over highlighted entities, and last how strongly, from 0 to 255.
    pub highlight: [u8; 4],
    /// The most entities in one draw: 4,096 by default.
    pub max_instances: NonZeroU32,
    /// The direction in which the sun shines.
    pub light_direction: Vec3,
    /// What a white surface shows when it faces the sun. White by default.
    pub sun_color: [u8; 3],
    /// The brightness of a surface that the sun misses, from 0 to 1.
    pub ambient: f32,
    /// Multiplied into `ambient` on a surface that faces +Y. White by default.
    pub sky_color: [u8; 3],
    /// The same on one that faces -Y. Those between get a blend of the two.
    pub ground_color: [u8; 3],
    /// Whether entities cast shadows in the sun. Off by default. They need no other setting.
    ///
    /// ```
    /// # use instanced_cubes::{*, gl::Target, glam::*};
    /// # let gpu = context::headless(Default::default())?;
    /// # let (mut world, target) = (World::new(&gpu), Target::new(&gpu, UVec2::splat(64))?);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// # let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
    /// // The sun shines past a cube onto the middle of a wall.
    /// let wall = world.add_mesh(&Mesh::square(4.0))?;
    /// world.spawn(Entity { mesh: wall, ..cube })?;
    /// let transform = Affine3A::from_translation(Vec3::new(1.5, 0.0, 1.5));
    /// world.spawn(Entity { transform, ..cube })?;
    /// world.settings.light_direction = Vec3::new(-1.0, 0.0, -1.0);
    ///
    /// let mut brightness = |shadows| -> Result<u8> {
    ///     world.settings.shadows = shadows;
    ///     gpu.clear([0, 0, 0]);
    ///     world.render(&camera, target.size())?;
    ///     Ok(target.read()?.pixel(32, 32)[0])
    /// };
    /// assert!(brightness(true)? < brightness(false)? - 50);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub shadows: bool,
    /// The distance at which fog leaves half of a colour. 0, the default, is no fog.
    pub fog_distance: f32,
    /// What things fade to in fog. Clear the frame to the same colour.
    pub fog_color: [u8; 3],
    /// A lit black is raised to this brightness, from 0 to 1, so that a black model still shows its
    /// shape. Colours up to twice as bright are raised less, and keep their order. 0 by default.
    pub least_brightness: f32,
    /// Whether [`World::render`](super::World::render) counts primitives: see
    /// [`Meter::count_primitives`](crate::gl::query::Meter::count_primitives).
    pub count_primitives: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grouping: true,
            culling: true,
            lod_error: crate::mesh::lod::DEFAULT_PIXEL_ERROR,
            supersampling: NonZeroU32::MIN,
            show_levels: false,
            layers: u32::MAX,
            highlight: [255, 26, 179, 179],
            max_instances: const { NonZeroU32::new(4096).unwrap() },
            light_direction: Vec3::new(-0.4, -0.8, -0.45),
            sun_color: [255; 3],
            ambient: 0.35,
            sky_color: [255; 3],
            ground_color: [255; 3],
            shadows: false,
            fog_distance: 0.0,
            fog_color: [190, 205, 220],
            least_brightness: 0.0,
            count_primitives: true,
        }
    }
}

impl Settings {
    pub(super) fn validate(&self) -> Result<()> {
        let sizes = [("lod_error", self.lod_error), ("fog_distance", self.fog_distance)];
        match sizes.into_iter().find(|(_, size)| !(0.0..f32::INFINITY).contains(size)) {
            Some((name, _)) => {
                Err(Error::Invalid(format!("`{name}` must be finite, and 0 or more")))
            }
            None => Ok(()),
        }
    }
}
