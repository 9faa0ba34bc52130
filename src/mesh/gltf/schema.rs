//! The parts of the JSON that are read. A CAD export has hundreds of thousands of these objects, so
//! what is rare is boxed, and their lists have no spare capacity.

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

/// The number of an accessor for each name.
#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "BTreeMap<Box<str>, usize>")]
pub struct Attributes(Box<[(Box<str>, usize)]>);

impl From<BTreeMap<Box<str>, usize>> for Attributes {
    fn from(map: BTreeMap<Box<str>, usize>) -> Self {
        Self(map.into_iter().collect())
    }
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<usize> {
        let found = self.0.binary_search_by(|(known, _)| (**known).cmp(name));
        found.ok().map(|index| self.0[index].1)
    }

    pub fn accessors(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(_, accessor)| accessor)
    }
}

impl Mesh {
    /// A primitive that has fewer morph targets is not moved by the others.
    pub fn target_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Resource>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Resource>,
        extensions: serde_json::Value,
    }
    Asset { version: String, }
    Scene { nodes: Vec<usize>, }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Box<[f32]>>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool>, }
    Instancing { attributes: Attributes, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Animation { name: String, channels: Box<[Channel]>, samplers: Box<[AnimationSampler]>, }
    Channel { sampler: usize, target: ChannelTarget, }
    ChannelTarget { node: Option<usize>, path: Box<str>, extensions: TargetExtensions, }
    TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")] pointer: Option<Pointer>,
    }
    Pointer { pointer: Box<str>, }
    AnimationSampler {
        input: Option<usize>,
        output: Option<usize>,
        interpolation: Option<Box<str>>,
    }
    Mesh { name: String, primitives: Box<[Primitive]>, weights: Box<[f32]>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Box<[Attributes]>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>>,
    }
    Draco { buffer_view: usize, attributes: Attributes, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: Box<str>,
        sparse: Option<Box<Sparse>>,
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
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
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
    Resource { uri: Option<String>, buffer_view: Option<usize>, extensions: serde_json::Value, }
    Material {
        pbr_metallic_roughness: Pbr,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<Box<Pbr>>,
        #[serde(rename = "KHR_materials_emissive_strength")] emissive_strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_transmission")] transmission: Option<Box<Transmission>>,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
    }
    // The fields of both workflows: metallic-roughness and specular-glossiness.
    Pbr {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    EmissiveStrength { emissive_strength: Option<f32>, }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse>, }
    Volume {
        thickness_factor: f32,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    TextureUse { index: usize, tex_coord: usize, extensions: TextureUseExtensions, }
    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")] transform: TextureTransform,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<usize>,
    }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")] basisu: TextureSource,
    }
    TextureSource { source: Option<usize>, }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32, }
}
