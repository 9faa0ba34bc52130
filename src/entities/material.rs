use super::TextureId;
use crate::{Error, Result, Sampling};
use std::hash::{Hash, Hasher};

/// How a surface looks. Colours and textures are sRGB, and are mixed in linear light. The
/// default is white, opaque, lit and one-sided.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Multiplied into the texture, the vertices' colours and the entity's.
    pub color: [u8; 3],
    /// `Some` makes it alpha-blended, with this opacity from 0 to 1 times the alpha of the
    /// texture and the vertices. Blended entities never share a draw. `None` ignores alpha,
    /// unless there is a cut-out.
    pub blend: Option<f32>,
    /// `Some` leaves out whatever has less alpha than this, in the texture times the vertices. The
    /// rest is opaque, and its entities still group.
    pub cutout: Option<f32>,
    /// Sampled with mipmaps.
    pub texture: Option<TextureId>,
    /// How the texture is read.
    pub sampling: Sampling,
    /// The light that it gives off, which is added after the lighting. Black, the default, is none.
    pub emissive: [u8; 3],
    /// Multiplied into `emissive`.
    pub emissive_texture: Option<TextureId>,
    /// How that is read.
    pub emissive_sampling: Sampling,
    /// Off, it shows its colour at full brightness.
    pub lit: bool,
    /// Draw back faces too.
    pub two_sided: bool,
    /// Off, it covers whatever was drawn before it, and hides nothing drawn later.
    pub depth_test: bool,
    /// Off, the sun shines through it. It also does through a blended material, a raw shader, and
    /// one without the depth test.
    pub casts_shadows: bool,
    /// Off, fog leaves it as it is, which suits a sky.
    pub fog: bool,
    /// Custom GLSL, if any.
    pub shader: Shader,
    /// GLSL that moves the vertices. Its entities still group.
    pub vertex_hook: Option<VertexHook>,
}

/// Moves vertices on the GPU, so that motion takes no uploads and no extra draws.
///
/// ```
/// # use instanced_cubes::{*, entities::VertexHook, gl::Target, glam::*};
/// # let gpu = context::headless(Default::default())?;
/// # let (mut world, target) = (World::new(&gpu), Target::new(&gpu, UVec2::splat(64))?);
/// # let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
/// let glsl = "vec3 displace(vec3 position, vec3 place, vec4 data, float time) {
///     return vec3(0.0, 1.5 * sin(time), 0.0);
/// }";
/// let vertex_hook = Some(VertexHook { glsl: glsl.into(), reach: 1.5 });
/// let bobbing = world.add_material(&Material { vertex_hook, lit: false, ..Material::default() })?;
/// let cube = world.add_mesh(&Mesh::cube(1.0))?;
/// world.spawn(Entity::new(cube, bobbing))?;
///
/// // The white cube is in the middle of the frame, and later it has risen out of it.
/// for (time, middle) in [(0.0, [255; 4]), (1.5, [0, 0, 0, 255])] {
///     world.time = time;
///     gpu.clear([0, 0, 0]);
///     world.render(&camera, target.size())?;
///     assert_eq!(target.read()?.pixel(32, 32), middle);
/// }
/// # Ok::<(), instanced_cubes::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VertexHook {
    /// Defines `vec3 displace(vec3 position, vec3 place, vec4 data, float time)`, which returns how
    /// far a vertex moves in the world. `position` is the vertex in its mesh, `place` its entity's
    /// translation, `data` is [`Entity::data`](super::Entity::data) and `time` is
    /// [`World::time`](super::World::time). It may declare uniforms for
    /// [`World::set_uniform`](super::World::set_uniform). Normals stay as they are.
    pub glsl: String,
    /// No vertex moves farther than this in the world: a longer move is shortened. Culling allows
    /// for it.
    pub reach: f32,
}

/// The GLSL that a [`Material`] runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shader {
    /// The library's own.
    #[default]
    Standard,
    /// Changes the colour before it is lit. Its entities still group. The text defines
    /// `vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv)`, in world coordinates.
    /// Its colours are sRGB. It may read [`Entity::data`](super::Entity::data) as `vec4 ic_data`.
    /// Other names that start with `ic_` or `IC_` are the library's, here and in a vertex hook.
    ///
    /// ```
    /// # use instanced_cubes::{*, entities::Shader, gl::Target, glam::*};
    /// # let gpu = context::headless(Default::default())?;
    /// # let (mut world, target) = (World::new(&gpu), Target::new(&gpu, UVec2::splat(64))?);
    /// # let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
    /// let glsl = "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) {
    ///     return position.y < ic_data.x ? vec4(0.0, 0.0, 1.0, 1.0) : color;
    /// }";
    /// let shader = Shader::Surface(glsl.into());
    /// let dipped = world.add_material(&Material { shader, lit: false, ..Material::default() })?;
    /// let cube = world.add_mesh(&Mesh::cube(2.0))?;
    /// let waterline = Vec4::new(0.2, 0.0, 0.0, 0.0);
    /// world.spawn(Entity { data: waterline, ..Entity::new(cube, dipped) })?;
    ///
    /// gpu.clear([0, 0, 0]);
    /// world.render(&camera, target.size())?;
    /// let picture = target.read()?;
    /// assert_eq!([picture.pixel(32, 20), picture.pixel(32, 40)], [[255; 4], [0, 0, 255, 255]]);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    Surface(String),
    /// Two whole GLSL 330 shaders. They may put a vertex anywhere, so their entities are neither
    /// grouped nor culled.
    ///
    /// Locations 0 to 3 hold the fields of [`Vertex`](crate::mesh::Vertex). These uniforms are
    /// set if declared: `mat4 model`, `mat4 view_projection`, `vec4 color` (the entity's times the
    /// material's, with their opacities), `vec3 toward_light` and `float ambient`. Any `sampler2D`
    /// reads the texture.
    Raw {
        /// The vertex shader.
        vertex: String,
        /// The fragment shader.
        fragment: String,
    },
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: [255; 3],
            blend: None,
            cutout: None,
            texture: None,
            sampling: Sampling::default(),
            emissive: [0; 3],
            emissive_texture: None,
            emissive_sampling: Sampling::default(),
            lit: true,
            two_sided: false,
            depth_test: true,
            casts_shadows: true,
            fog: true,
            shader: Shader::Standard,
            vertex_hook: None,
        }
    }
}

impl Material {
    pub(super) fn validate(&self) -> Result<()> {
        let is_non_negative = |value: f32| (0.0..f32::INFINITY).contains(&value);
        let rule = match self {
            Self { blend: Some(opacity), .. } if !(0.0..=1.0).contains(opacity) => {
                format!("an opacity must be from 0 to 1, not {opacity}")
            }
            Self { cutout: Some(cutoff), .. } if !is_non_negative(*cutoff) => {
                format!("a cut-out's alpha must be 0 or more, not {cutoff}")
            }
            Self { vertex_hook: Some(hook), .. } if !is_non_negative(hook.reach) => {
                "a vertex hook's reach must be finite, and 0 or more".into()
            }
            Self { vertex_hook: Some(_), shader: Shader::Raw { .. }, .. } => {
                "a raw shader places its own vertices, so it cannot have a vertex hook".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(rule))
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = TextureId> + use<> {
        self.texture.into_iter().chain(self.emissive_texture)
    }

    pub(super) fn has_custom_glsl(&self) -> bool {
        self.shader != Shader::Standard || self.vertex_hook.is_some()
    }

    pub(super) fn is_raw(&self) -> bool {
        matches!(self.shader, Shader::Raw { .. })
    }
}

/// A material that has been validated, and so holds no NaN, so that it can be a map's key.
#[derive(PartialEq)]
pub struct MaterialKey(pub Material);

impl Eq for MaterialKey {}

impl Hash for MaterialKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Material {
            color, blend, texture, emissive, emissive_texture, shader, vertex_hook, ..
        } = &self.0;
        (emissive, emissive_texture).hash(state);
        // Adding 0 turns -0 into 0, which it equals.
        (color, blend.map(|opacity| (opacity + 0.0).to_bits()), texture, shader).hash(state);
        vertex_hook.as_ref().map(|hook| &hook.glsl).hash(state);
    }
}
