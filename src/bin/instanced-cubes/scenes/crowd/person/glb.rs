//! Writes the person as binary glTF.

use super::{body::SkinnedMesh, motion::Motion, skeleton::Joint};
use bytemuck::Pod;
use instanced_cubes::glam::{Mat4, Vec3};
use serde_json::{Value, json};

/// The linear steps of each clip.
const STEPS: u16 = 32;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

/// The joints are the first nodes, and each mesh has one after them.
pub fn write(meshes: &[(&str, SkinnedMesh)], clips: &[Motion]) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let mut nodes: Vec<_> = Joint::all().map(joint_node).collect();
    let joints: Vec<_> = (0..nodes.len()).collect();
    let mut roots = vec![Joint::Hips.index()];
    for (index, (name, _)) in meshes.iter().enumerate() {
        roots.push(nodes.len());
        nodes.push(json!({"name": name, "mesh": index, "skin": 0}));
    }
    let inverse_binds = Joint::all().map(|joint| Mat4::from_translation(-joint.position()));
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "skins": [{"joints": joints, "inverseBindMatrices": buffer.add("MAT4", FLOAT, inverse_binds)}],
        "meshes": meshes.iter().map(|(_, it)| mesh(it, &mut buffer)).collect::<Value>(),
        "animations": clips.iter().map(|it| animation(it, &mut buffer)).collect::<Value>(),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.bytes.len()}],
    });

    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let chunk = |kind: &[u8], bytes: &[u8]| [&word(bytes.len()), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &buffer.bytes)].concat();
    [b"glTF", &word(2), &word(12 + chunks.len()), &chunks[..]].concat()
}

fn joint_node(joint: Joint) -> Value {
    let offset = joint.position() - joint.parent().map_or(Vec3::ZERO, Joint::position);
    let mut node = json!({"translation": offset.to_array()});
    let children = Joint::all().filter(|child| child.parent() == Some(joint));
    let children: Vec<_> = children.map(Joint::index).collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

fn mesh(mesh: &SkinnedMesh, buffer: &mut Buffer) -> Value {
    let vertices = || mesh.vertices.iter();
    let joints = vertices().map(|it| it.joints.map(|joint| joint.index() as u16));
    let weights = vertices().map(|it| [1.0 - it.weight, it.weight, 0.0, 0.0]);
    let attributes = json!({
        "POSITION": buffer.add("VEC3", FLOAT, vertices().map(|it| it.position)),
        "NORMAL": buffer.add("VEC3", FLOAT, vertices().map(|it| it.normal.normalize())),
        "COLOR_0": buffer.add("VEC3", FLOAT, vertices().map(|it| it.color)),
        "JOINTS_0": buffer.add("VEC4", UNSIGNED_SHORT, joints.map(|[a, b]| [a, b, 0, 0])),
        "WEIGHTS_0": buffer.add("VEC4", FLOAT, weights),
    });
    let indices = buffer.add("SCALAR", UNSIGNED_SHORT, mesh.triangles.iter().flatten().copied());
    json!({"primitives": [{"attributes": attributes, "indices": indices}]})
}

fn animation(motion: &Motion, buffer: &mut Buffer) -> Value {
    let phases = || (0..=STEPS).map(|step| f32::from(step) / f32::from(STEPS));
    let times = buffer.add("SCALAR", FLOAT, phases().map(|phase| phase * motion.seconds));
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut animate = |joint: Joint, path: &str, values: usize| {
        let target = json!({"node": joint.index(), "path": path});
        channels.push(json!({"sampler": samplers.len(), "target": target}));
        samplers.push(json!({"input": times, "output": values}));
    };
    let hips = phases().map(|phase| motion.hips(phase));
    animate(Joint::Hips, "translation", buffer.add("VEC3", FLOAT, hips));
    for joint in Joint::all() {
        let rotations = phases().map(|phase| motion.rotation(joint, phase));
        animate(joint, "rotation", buffer.add("VEC4", FLOAT, rotations));
    }
    json!({"name": motion.name, "samplers": samplers, "channels": channels})
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the index of the new accessor.
    fn add<T: Pod>(&mut self, kind: &str, component: u32, items: impl Iterator<Item = T>) -> usize {
        let (items, index): (Vec<T>, _) = (items.collect(), self.accessors.len());
        let (offset, bytes) = (self.bytes.len(), bytemuck::cast_slice::<T, u8>(&items));
        self.views.push(json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}));
        self.accessors.push(
            json!({"bufferView": index, "type": kind, "componentType": component, "count": items.len()}),
        );
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        index
    }
}
