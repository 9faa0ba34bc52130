//! The parts of the JSON that are read.

use crate::Cause;
use serde::Deserialize;
use std::collections::BTreeMap;

/// What is wrong with a file, without its name.
pub type Parsed<T> = Result<T, Cause>;

/// The item that an index in the file names.
pub fn at<'a, T>(items: &'a [T], index: usize, kind: &str) -> Parsed<&'a T> {
    items
        .get(index)
        .ok_or_else(|| format!("it uses {kind} {index}, but has {}", items.len()).into())
}

macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)+ })+) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* pub $field: $type,)+
        }
    )+};
}

pub type Attributes = BTreeMap<String, usize>;

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<serde::de::IgnoredAny>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Resource>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Resource>,
    }
    Asset { version: String, }
    Scene { nodes: Vec<usize>, }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
    }
    Instancing { attributes: Attributes, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { name: String, primitives: Vec<Primitive>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<serde::de::IgnoredAny>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
    }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseData, values: SparseData, }
    SparseData { buffer_view: usize, byte_offset: usize, component_type: u32, }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Resource { uri: Option<String>, buffer_view: Option<usize>, }
    Material {
        pbr_metallic_roughness: BaseColor,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<BaseColor>,
    }
    BaseColor {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: usize, extensions: TextureUseExtensions, }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")] transform: TextureTransform,
    }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize>, }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Option<TextureSource>,
    }
    TextureSource { source: usize, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
}
