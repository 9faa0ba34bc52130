use super::TextureId;
use crate::gl::{Recipe, Snippet};
use std::hash::{Hash, Hasher};

/// How a surface looks. The default is white, opaque, lit and one-sided.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Multiplied into the texture, the vertices' colours and the entity's.
    pub color: [u8; 3],
    /// `Some` makes it alpha-blended, with this opacity from 0 to 1 times the alpha of the
    /// texture and the vertices. Blended entities never share a draw. `None` ignores all alpha.
    pub blend: Option<f32>,
    /// Sampled with linear filtering and mipmaps, and repeated.
    pub texture: Option<TextureId>,
    /// Off, it shows its colour at full brightness.
    pub lit: bool,
    /// Draw back faces too.
    pub two_sided: bool,
    /// Off, it covers whatever was drawn before it, and hides nothing drawn later.
    pub depth_test: bool,
    /// Custom GLSL, if any.
    pub shader: Shader,
}

/// The GLSL that a [`Material`] runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shader {
    /// The library's own.
    #[default]
    Standard,
    /// Changes the colour before it is lit. Its entities still group. The text defines
    /// `vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv)`, in world coordinates.
    Surface(String),
    /// Two whole GLSL 330 shaders. They may put a vertex anywhere, so their entities are neither
    /// grouped nor culled.
    ///
    /// Locations 0 to 3 hold the fields of [`Vertex`](crate::mesh::Vertex). These uniforms are
    /// set if declared: `mat4 model`, `mat4 view_projection`, `vec4 color` (the entity's times the
    /// material's), `vec3 toward_light` and `float ambient`. Any `sampler2D` reads the texture.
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
            texture: None,
            lit: true,
            two_sided: false,
            depth_test: true,
            shader: Shader::Standard,
        }
    }
}

/// What a material's program depends on besides the material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    pub has_vertex_colors: bool,
    /// The instance buffer lists the numbers of records, and not the records.
    pub is_indexed: bool,
    pub is_impostor: bool,
    pub shows_level: bool,
}

impl Material {
    pub(super) fn recipe(&self, variant: Variant) -> Recipe {
        let surface = match self.shader.clone() {
            Shader::Raw { vertex, fragment } => return Recipe::Text { vertex, fragment },
            Shader::Surface(text) => Some(text),
            Shader::Standard => None,
        };
        let switches = [
            ("VERTEX_COLORS", variant.has_vertex_colors),
            ("INDEXED", variant.is_indexed),
            ("SHOW_LEVELS", variant.shows_level),
            ("TEXTURED", self.texture.is_some()),
            ("LIT", self.lit),
            ("TWO_SIDED", self.two_sided),
            ("BLENDED", self.blend.is_some()),
            ("CUSTOM_SURFACE", surface.is_some()),
        ];
        let defines = switches.into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
        let snippet = surface.map(|text| Snippet { stage: "frag", label: "surface shader", text });
        Recipe::Files {
            name: if variant.is_impostor { "entities/impostor" } else { "entities/entity" }.into(),
            defines,
            snippets: snippet.into_iter().collect(),
        }
    }

    pub(super) fn is_raw(&self) -> bool {
        matches!(self.shader, Shader::Raw { .. })
    }
}

/// A material whose opacity is known not to be NaN, so that it can be a map's key.
#[derive(PartialEq)]
pub struct MaterialKey(pub Material);

impl Eq for MaterialKey {}

impl Hash for MaterialKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Material { color, blend, texture, shader, .. } = &self.0;
        // Adding 0 turns -0 into 0, which it equals.
        (color, blend.map(|opacity| (opacity + 0.0).to_bits()), texture, shader).hash(state);
    }
}
