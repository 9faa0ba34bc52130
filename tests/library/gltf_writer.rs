//! Writes the glTF files that the tests read.

use base64::{Engine, prelude::BASE64_STANDARD};
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use instanced_cubes::{Mesh, Picture, Result, mesh::Model};
use serde_json::{Value, json};
use std::fs;

/// 8×8 with mipmaps, from Basis Universal's encoder. The left half is solid (200, 40, 40), and the
/// right half is clear.
pub const KTX2_FILES: [&[u8]; 2] =
    [include_bytes!("data/etc1s.ktx2"), include_bytes!("data/uastc-zstd.ktx2")];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    /// A scene of node 0, which shows `mesh` in material 0. Accessors 0 to 3 are its positions,
    /// normals, texture coordinates and indices.
    pub fn of(mesh: &Mesh) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0}]}],
            "materials": [{}],
            "textures": [],
            "images": [],
            "accessors": [],
            "bufferViews": [],
        });
        let (mut file, vertices) = (Self { json, bytes: Vec::new() }, || mesh.vertices().iter());
        file.floats(&vertices().map(|vertex| vertex.position.to_array()).collect::<Vec<_>>());
        file.floats(&vertices().map(|vertex| vertex.normal.to_array()).collect::<Vec<_>>());
        file.floats(&vertices().map(|vertex| vertex.uv.to_array()).collect::<Vec<_>>());
        file.accessor(
            bytemuck::cast_slice(mesh.triangles()),
            5125,
            "SCALAR",
            3 * mesh.triangles().len(),
        );
        file
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        )
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(
            bytemuck::cast_slice(rows.as_flattened()),
            5126,
            &format!("VEC{N}"),
            rows.len(),
        )
    }

    /// The same for numbers in one list, which make elements of the type `kind`.
    pub fn numbers(&mut self, numbers: &[f32], kind: &str) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        self.accessor(bytemuck::cast_slice(numbers), 5126, kind, numbers.len() / width)
    }

    /// Adds a linear channel to the last clip or to a new one, and returns its sampler.
    pub fn channel(
        &mut self,
        clip: usize,
        (node, path): (usize, &str),
        times: &[f32],
        values: &[f32],
    ) -> &mut Value {
        let kind = match path {
            "weights" => "SCALAR",
            "rotation" => "VEC4",
            _ => "VEC3",
        };
        let (input, output) = (self.numbers(times, "SCALAR"), self.numbers(values, kind));
        let clips = self.json.as_object_mut().unwrap().entry("animations").or_insert(json!([]));
        let clips = clips.as_array_mut().unwrap();
        clips.resize(clip + 1, json!({"channels": [], "samplers": []}));
        let channels = clips[clip]["channels"].as_array_mut().unwrap();
        channels.push(json!({"sampler": channels.len(), "target": {"node": node, "path": path}}));
        let samplers = clips[clip]["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output, "interpolation": "LINEAR"}));
        samplers.last_mut().unwrap()
    }

    /// Gives material 0 a base colour texture.
    pub fn texture(&mut self, picture: &Picture) {
        self.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            self.add_texture(picture);
    }

    /// Returns what a material holds to use it.
    pub fn add_texture(&mut self, picture: &Picture) -> Value {
        let mut png = Vec::new();
        picture.write_png(&mut png).unwrap();
        let source = self.add_image(&png);
        json!({"index": self.push("textures", json!({"source": source}))})
    }

    pub fn add_ktx2_texture(&mut self, bytes: &[u8]) -> Value {
        let texture =
            json!({"extensions": {"KHR_texture_basisu": {"source": self.add_image(bytes)}}});
        json!({"index": self.push("textures", texture)})
    }

    fn add_image(&mut self, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("images", json!({"bufferView": view}))
    }

    /// The first primitive of mesh 0.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Stores the positions and the indices as gltfpack does.
    pub fn compress_with_meshopt(&mut self, mesh: &Mesh) {
        let positions: Vec<_> =
            mesh.vertices().iter().map(|vertex| vertex.position.to_array()).collect();
        let indices = mesh.triangles().as_flattened();
        for (view, mode, stride, count, packed) in [
            (0, "ATTRIBUTES", 12, positions.len(), meshopt::encode_vertex_buffer(&positions)),
            (
                3,
                "TRIANGLES",
                4,
                indices.len(),
                meshopt::encode_index_buffer(indices, positions.len()),
            ),
        ] {
            let source = self.view(&packed.unwrap());
            let mut extension = self.json["bufferViews"][source].clone();
            (extension["mode"], extension["byteStride"], extension["count"]) =
                (json!(mode), json!(stride), json!(count));
            self.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": stride * count, "extensions": {"EXT_meshopt_compression": extension}});
        }
        self.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    }

    /// Stores the positions, the normals and the indices as Draco, without loss.
    pub fn compress_with_draco(&mut self, mesh: &Mesh) {
        self.compress_with_draco_options(mesh, &EncoderOptions::new());
    }

    pub fn compress_with_draco_options(&mut self, mesh: &Mesh, options: &EncoderOptions) {
        let mut draco = draco_core::Mesh::new();
        for (kind, which) in
            [(GeometryAttributeType::Position, 0), (GeometryAttributeType::Normal, 1)]
        {
            let values: Vec<_> = mesh
                .vertices()
                .iter()
                .map(|vertex| [vertex.position, vertex.normal][which])
                .collect();
            let mut attribute = PointAttribute::new();
            attribute.init(kind, 3, DataType::Float32, false, values.len());
            attribute.buffer_mut().write(0, bytemuck::cast_slice(&values));
            draco.add_attribute(attribute);
        }
        draco.set_num_faces(mesh.triangles().len());
        draco.set_faces_from_flat_indices(mesh.triangles().as_flattened());
        let (mut encoder, mut bytes) = (MeshEncoder::new(), EncoderBuffer::new());
        encoder.set_mesh(draco);
        encoder.encode(options, &mut bytes).unwrap();

        let extension = json!({"bufferView": self.view(bytes.data()), "attributes": {"POSITION": 0, "NORMAL": 1}});
        let primitive = &mut self.json["meshes"][0]["primitives"][0];
        primitive["extensions"]["KHR_draco_mesh_compression"] = extension;
        for accessor in [0, 1, 3] {
            self.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
        }
        self.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    }

    pub fn with_buffer(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len()}, {"byteLength": 1 << 16}]);
        if let Some(uri) = uri {
            json["buffers"][0]["uri"] = json!(uri);
        }
        json.to_string().into_bytes()
    }

    pub fn embedded(&self) -> Vec<u8> {
        self.with_buffer(Some(&format!(
            "data:application/octet-stream;base64,{}",
            BASE64_STANDARD.encode(&self.bytes)
        )))
    }

    pub fn binary(&self) -> Vec<u8> {
        let mut json = self.with_buffer(None);
        json.resize(json.len().next_multiple_of(4), b' ');
        let [whole, first, second] =
            [28 + json.len() + self.bytes.len(), json.len(), self.bytes.len()]
                .map(|length| (length as u32).to_le_bytes());
        [b"glTF\x02\0\0\0", &whole[..], &first, b"JSON", &json, &second, b"BIN\0", &self.bytes]
            .concat()
    }

    pub fn load(&self) -> Result<Model> {
        load(&[("m.glb", &self.binary())])
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }
}

/// Saves the files to a folder of their own, and loads the first.
pub fn load(files: &[(&str, &[u8])]) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    Model::load(folder.path().join(files[0].0))
}
