//! The variants of the entity shaders, each linked when it is first needed.

use super::lighting::LightSwitches;
use crate::{
    Gpu, Result,
    entities::material::{Material, Shader, VertexHook},
    gl::{Program, Recipe, Snippet},
};
use rustc_hash::FxHashMap;
use std::{cell::RefCell, collections::hash_map::Entry};

/// What a material's program depends on besides the material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    pub is_impostor: bool,
    /// The instance buffer lists the slots of records, and not the records.
    pub is_indexed: bool,
    pub has_data: bool,
    pub has_vertex_colors: bool,
    pub has_emissive_uvs: bool,
    /// The mesh is a level of detail, whose normals keep their length.
    pub has_long_normals: bool,
    /// The texture's colours are multiplied by its alpha.
    pub is_premultiplied: bool,
    /// The colour that the entity's is multiplied by is not white.
    pub has_color: bool,
    pub is_emissive: bool,
    /// A highlight, or a level's colour, is laid over it.
    pub has_overlay: bool,
    pub light: LightSwitches,
    /// It writes only depth, into a shadow map.
    pub is_caster: bool,
    /// It is an impostor on a software renderer. There the vertex shader passes on the axes that
    /// place a pixel in the shadow maps, where a GPU unprojects each pixel. Each way is the quicker
    /// on its renderer, in the `shadows` benchmark.
    pub is_software: bool,
    /// `None` at rest.
    pub animation: Option<AnimationSwitches>,
}

/// Which parts of `animation.glsl` a list needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AnimationSwitches {
    /// Its vertices have joints of their own.
    pub is_skinned: bool,
    /// Some have more than four.
    pub has_many_joints: bool,
    pub is_morphed: bool,
    pub may_mirror: bool,
    /// Some instance of the world is passing from one clip to another.
    pub has_fades: bool,
}

fn recipe(material: &Material, variant: Variant) -> Recipe {
    let surface = match material.shader.clone() {
        Shader::Raw { vertex, fragment } => return Recipe::Text { vertex, fragment },
        Shader::Surface(text) => Some(Snippet { stage: "frag", label: "surface shader", text }),
        Shader::Standard => None,
    };
    let hook = material.vertex_hook.clone().map(|VertexHook { glsl, .. }| Snippet {
        stage: "vert",
        label: "vertex hook",
        text: glsl,
    });
    // An impostor has the rest of the material baked in.
    let is_mesh = !variant.is_impostor;
    let animation = variant.animation.unwrap_or_default();
    let switches = [
        ("IC_ANIMATED", variant.animation.is_some()),
        ("IC_SKINNED", animation.is_skinned),
        ("IC_MANY_JOINTS", animation.has_many_joints),
        ("IC_MORPHED", animation.is_morphed),
        ("IC_MAY_MIRROR", animation.may_mirror),
        ("IC_FADES", animation.has_fades),
        ("IC_INDEXED", variant.is_indexed),
        ("IC_DATA", variant.has_data),
        ("IC_VERTEX_COLORS", variant.has_vertex_colors),
        ("IC_EMISSIVE_UVS", variant.has_emissive_uvs),
        ("IC_LONG_NORMALS", variant.has_long_normals),
        ("IC_PREMULTIPLIED", variant.is_premultiplied),
        ("IC_MATERIAL_COLOR", variant.has_color),
        ("IC_EMISSIVE", variant.is_emissive),
        ("IC_OVERLAY", variant.has_overlay),
        ("IC_LIFT_DARK", variant.light.lifts_dark),
        ("IC_LIGHT_COLORS", variant.light.has_colors),
        ("IC_SHADOWS", variant.light.has_shadows),
        ("IC_FOG", variant.light.has_fog),
        ("IC_SOFTWARE", variant.is_software),
        ("IC_CASTER", variant.is_caster),
        ("IC_VERTEX_HOOK", hook.is_some()),
        ("IC_SURFACE_SHADER", surface.is_some()),
        ("IC_LIT", !is_mesh || material.lit),
        ("IC_TEXTURED", is_mesh && material.texture.is_some()),
        ("IC_EMISSIVE_TEXTURED", is_mesh && material.emissive_texture.is_some()),
        ("IC_CUTOUT", is_mesh && material.cutout.is_some()),
        ("IC_TWO_SIDED", is_mesh && material.two_sided),
        ("IC_BLENDED", is_mesh && material.blend.is_some()),
    ];
    Recipe::Files {
        name: if is_mesh { "entities/entity" } else { "entities/impostor" }.into(),
        defines: switches.into_iter().filter_map(|(name, on)| on.then_some(name)).collect(),
        snippets: surface.into_iter().chain(hook).collect(),
    }
}

/// The programs that one material has used.
pub type MaterialPrograms = RefCell<Vec<(Variant, Program)>>;

/// Materials that differ only in their uniforms share these.
#[derive(Default)]
pub struct Programs(RefCell<FxHashMap<Recipe, Program>>);

impl Programs {
    pub fn get(
        &self,
        gpu: &Gpu,
        material: &Material,
        own: &MaterialPrograms,
        variant: Variant,
    ) -> Result<Program> {
        let mut own = own.borrow_mut();
        if let Some((_, program)) = own.iter().find(|(known, _)| *known == variant) {
            return Ok(program.clone());
        }
        let program = match self.0.borrow_mut().entry(recipe(material, variant)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let program = Program::new(gpu, new.key().clone())?;
                new.insert(program).clone()
            }
        };
        own.push((variant, program.clone()));
        Ok(program)
    }

    /// The standard programs are few, and stay. Any other material with one of the rest keeps its
    /// own hold on it.
    pub fn forget(&mut self, material: &Material, own: MaterialPrograms) {
        for (variant, _) in own.into_inner().into_iter().filter(|_| material.has_custom_glsl()) {
            self.0.get_mut().remove(&recipe(material, variant));
        }
    }
}
