//! Random animated glTF files, each with its own evaluation of the glTF 2.0 specification. That
//! shares no code with the library.

use crate::gltf_writer::Gltf;
use fastrand::Rng;
use instanced_cubes::{
    Mesh,
    glam::{DMat3, DMat4, DQuat, DVec3, DVec4, UVec2, Vec3},
};
use serde_json::{Value, json};
use std::f32::consts::TAU;

const PATHS: [&str; 4] = ["translation", "rotation", "scale", "weights"];
const TARGETS: usize = 3;
/// The nodes are a root, the joints, and then those that have meshes.
const JOINTS: std::ops::Range<usize> = 1..10;
const GROWING_NODE: usize = JOINTS.end + 2;

/// Tori that are skinned, morphed or carried by nested nodes, within about 10 of the origin. One grows
/// from a scale of 0. Odd seeds have 8 influences for a vertex, and every fourth seed has mirrors.
pub struct AnimatedFile {
    /// Each node is named by its number.
    pub gltf: Gltf,
    torus: Mesh,
    nodes: Vec<Node>,
    inverse_binds: Vec<DMat4>,
    /// For each vertex, its joints with their weights.
    influences: Vec<Vec<(usize, f32)>>,
    /// For each target and vertex, what is added to the position and to the normal.
    targets: Vec<Vec<[Vec3; 2]>>,
    clips: Vec<Vec<Channel>>,
}

/// Its front is the side that `(b - a) × (c - a)` points to.
#[derive(Debug)]
pub struct PosedTriangle {
    pub positions: [Vec3; 3],
    pub normals: [Vec3; 3],
    /// False where joints nearly cancel out, or mirror only some corners. Its front and its normals
    /// are then arbitrary.
    pub has_clear_front: bool,
}

struct Node {
    parent: Option<usize>,
    /// By [`PATHS`]. It has weights only if its mesh morphs.
    rest: [Vec<f32>; 4],
    has_mesh: bool,
    is_skinned: bool,
    /// The translation of each instance. Empty without `EXT_mesh_gpu_instancing`.
    instances: Vec<[f32; 3]>,
}

struct Channel {
    node: usize,
    path: usize,
    interpolation: &'static str,
    times: Vec<f32>,
    /// For each key, its in-tangent, its value and its out-tangent.
    keys: Vec<[Vec<f32>; 3]>,
}

fn numbers(random: &mut Rng, count: usize, [min, max]: [f32; 2]) -> Vec<f32> {
    (0..count).map(|_| min + (max - min) * random.f32()).collect()
}

fn random_value(random: &mut Rng, path: usize, mirrors: bool) -> Vec<f32> {
    match PATHS[path] {
        "translation" => numbers(random, 3, [-1.0, 1.0]),
        "rotation" => {
            // Either sign is the same rotation, and a sampler must take the short way between them.
            let sign = if random.bool() { 1.0 } else { -1.0 };
            let axis = Vec3::from_slice(&numbers(random, 3, [-0.5, 0.5]));
            (axis.extend(1.0).normalize() * sign).to_array().into()
        }
        "scale" => {
            let mut scale = numbers(random, 3, [0.7, 1.3]);
            scale[random.usize(..3)] *= if mirrors && random.u8(..4) == 0 { -1.0 } else { 1.0 };
            scale
        }
        _ => numbers(random, TARGETS, [-0.3, 1.0]),
    }
}

fn torus() -> Mesh {
    Mesh::surface(UVec2::new(16, 8), |uv| {
        let ((x, z), (down, out)) =
            ((TAU * uv.x.fract()).sin_cos(), (TAU * uv.y.fract()).sin_cos());
        let normal = Vec3::new(x * out, -down, z * out);
        (Vec3::new(x, 0.0, z) * 0.7 + normal * 0.3, normal)
    })
}

impl AnimatedFile {
    pub fn new(seed: u64) -> Self {
        let (random, torus, mirrors) = (&mut Rng::with_seed(seed), torus(), seed % 4 == 3);
        let node = |index: usize| {
            // Whether it is skinned and whether it morphs, for the nodes that have meshes.
            let kinds =
                [(false, false), (false, true), (false, false), (true, false), (true, true)];
            let kind = index.checked_sub(JOINTS.end).map(|number| kinds[number % kinds.len()]);
            let mut rest = [0, 1, 2, 3].map(|path| random_value(random, path, mirrors));
            if !kind.is_some_and(|(_, morphs)| morphs) {
                rest[3].clear();
            }
            if index == GROWING_NODE {
                rest[2] = vec![0.0; 3];
            }
            let is_instanced =
                kind.is_some_and(|(is_skinned, _)| !is_skinned) && random.u8(..3) == 0;
            let instance = |_| [(); 3].map(|()| 2.0 * random.f32() - 1.0);
            let instances = (0..if is_instanced { 2 } else { 0 }).map(instance).collect();
            let parent = (index > 0).then(|| random.usize(..index.min(GROWING_NODE + 1)));
            let is_skinned = kind.is_some_and(|(is_skinned, _)| is_skinned);
            Node { parent, rest, has_mesh: kind.is_some(), is_skinned, instances }
        };
        let nodes: Vec<_> = (0..JOINTS.end + 9).map(node).collect();
        let inverse_bind = |_| {
            let near_identity = [0, 1, 2].map(|path| random_value(random, path, false));
            trs_matrix(near_identity.map(|it| it.into_iter().map(f64::from).collect())).as_mat4()
        };
        let inverse_binds = JOINTS.map(inverse_bind).map(|it| it.as_dmat4()).collect();

        // Weights and targets are waves over the surface, so that it stays whole at its seams.
        let mut wave = || {
            let along = Vec3::from_slice(&numbers(random, 3, [-2.0, 2.0]));
            move |position: Vec3| along.dot(position).sin()
        };
        let waves: Vec<_> = JOINTS.map(|_| wave()).collect();
        let influences_at = |position: Vec3| {
            let mut all: Vec<_> =
                waves.iter().map(|wave| 1.01 + wave(position)).enumerate().collect();
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            all.truncate(if seed % 2 == 1 { 8 } else { 4 });
            all.sort_by_key(|&(joint, _)| joint);
            let total: f32 = all.iter().map(|(_, weight)| weight).sum();
            all.into_iter().map(|(joint, weight)| (joint, weight / total)).collect()
        };
        let positions = || torus.vertices().iter().map(|vertex| vertex.position);
        let influences = positions().map(influences_at).collect();
        let target = |_| {
            let waves = [(); 2].map(|()| [wave(), wave(), wave()]);
            let deltas = |at| waves.map(|it| Vec3::from(it.map(|wave| wave(at).max(0.0))) * 0.15);
            positions().map(deltas).collect()
        };
        let targets = (0..TARGETS).map(target).collect();
        let clips = (0..3).map(|clip| random_clip(random, &nodes, clip == 0, mirrors)).collect();
        let gltf = Gltf::of(&torus);
        let mut file = Self { gltf, torus, nodes, inverse_binds, influences, targets, clips };
        file.write_meshes();
        file.write_nodes();
        file.write_clips();
        file
    }

    /// A GLB file.
    pub fn bytes(&self) -> Vec<u8> {
        self.gltf.binary()
    }

    /// Of each clip.
    pub fn durations(&self) -> Vec<f64> {
        let last = |clip| self.key_times(clip).into_iter().fold(0.0, f64::max);
        (0..self.clips.len()).map(last).collect()
    }

    /// Of all a clip's channels, in no order.
    pub fn key_times(&self, clip: usize) -> Vec<f64> {
        self.clips[clip].iter().flat_map(|it| &it.times).map(|&time| time.into()).collect()
    }

    /// In the file's coordinates, by node and then by instance. No clip is the rest pose. What is
    /// scaled to nothing is left out.
    pub fn triangles(&self, clip: Option<usize>, time: f64) -> Vec<PosedTriangle> {
        let value = |node: usize, path: usize| {
            let mut channels = clip.iter().flat_map(|&clip| &self.clips[clip]);
            match channels.find(|it| (it.node, it.path) == (node, path)) {
                Some(channel) => channel.sample(time),
                None => self.nodes[node].rest[path].iter().map(|&it| it.into()).collect(),
            }
        };
        let mut globals: Vec<DMat4> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let above = node.parent.map_or(DMat4::IDENTITY, |parent| globals[parent]);
            globals.push(above * trs_matrix([0, 1, 2].map(|path| value(index, path))));
        }
        let skinning = |vertex: usize| {
            let joint = |joint: usize| globals[JOINTS.start + joint] * self.inverse_binds[joint];
            self.influences[vertex].iter().map(|&(it, weight)| joint(it) * f64::from(weight)).sum()
        };
        let mut triangles = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.has_mesh) {
            let weights = value(index, 3);
            if node.is_skinned {
                triangles.extend(self.posed_torus(skinning, &weights));
            } else if globals[index].determinant() != 0.0 {
                let only = [[0.0; 3]];
                for &offset in if node.instances.is_empty() { &only } else { &node.instances[..] } {
                    let instance = DMat4::from_translation(Vec3::from(offset).as_dvec3());
                    triangles.extend(self.posed_torus(|_| globals[index] * instance, &weights));
                }
            }
        }
        triangles
    }

    fn posed_torus(&self, matrix: impl Fn(usize) -> DMat4, weights: &[f64]) -> Vec<PosedTriangle> {
        let mut corners = Vec::new();
        for (index, vertex) in self.torus.vertices().iter().enumerate() {
            let (mut position, mut normal) = (vertex.position.as_dvec3(), vertex.normal.as_dvec3());
            for (target, weight) in self.targets.iter().zip(weights) {
                position += target[index][0].as_dvec3() * weight;
                normal += target[index][1].as_dvec3() * weight;
            }
            let (matrix, linear) = (matrix(index), DMat3::from_mat4(matrix(index)));
            let normal = (linear.inverse().transpose() * normal).normalize().as_vec3();
            let position = (matrix * position.extend(1.0)).truncate().as_vec3();
            corners.push((position, normal, linear.determinant()));
        }
        let triangle = |indices: &[u32; 3]| {
            let mut three = indices.map(|index| corners[index as usize]);
            let sign = three[0].2.signum();
            if sign < 0.0 {
                three.swap(1, 2);
            }
            PosedTriangle {
                positions: three.map(|corner| corner.0),
                normals: three.map(|corner| corner.1),
                has_clear_front: three.iter().all(|corner| corner.2 * sign > 1e-3),
            }
        };
        self.torus.triangles().iter().map(triangle).collect()
    }

    /// Mesh 0 has no morph targets, and mesh 1 has. Both have joints.
    fn write_meshes(&mut self) {
        let file = &mut self.gltf;
        for set in 0..self.influences[0].len() / 4 {
            let four = || self.influences.iter().flat_map(|all| &all[4 * set..][..4]);
            let joints: Vec<_> = four().map(|&(joint, _)| joint as u8).collect();
            let weights: Vec<_> = four().map(|&(_, weight)| weight).collect();
            file.primitive()["attributes"][format!("JOINTS_{set}")] =
                json!(file.accessor(&joints, 5121, "VEC4", self.influences.len()));
            file.primitive()["attributes"][format!("WEIGHTS_{set}")] =
                json!(file.numbers(&weights, "VEC4"));
        }
        let mut morphing = file.primitive().clone();
        let target = |deltas: &Vec<[Vec3; 2]>| {
            let [positions, normals] = [0, 1].map(|it| {
                file.floats(&deltas.iter().map(|of| of[it].into()).collect::<Vec<[_; 3]>>())
            });
            json!({"POSITION": positions, "NORMAL": normals})
        };
        morphing["targets"] = self.targets.iter().map(target).collect();
        file.push("meshes", json!({"primitives": [morphing]}));
        let matrices: Vec<_> =
            self.inverse_binds.iter().flat_map(|it| it.as_mat4().to_cols_array()).collect();
        let (joints, matrices) = (Vec::from_iter(JOINTS), file.numbers(&matrices, "MAT4"));
        file.json["skins"] = json!([{"joints": joints, "inverseBindMatrices": matrices}]);
    }

    fn write_nodes(&mut self) {
        let node = |(index, node): (usize, &Node)| {
            let mut json = json!({"name": index.to_string()});
            for (path, value) in PATHS.iter().zip(&node.rest).filter(|(_, it)| !it.is_empty()) {
                json[path] = json!(value);
            }
            let is_child = |&other: &usize| self.nodes[other].parent == Some(index);
            let children: Vec<_> = (0..self.nodes.len()).filter(is_child).collect();
            if !children.is_empty() {
                json["children"] = json!(children);
            }
            if node.has_mesh {
                json["mesh"] = json!(usize::from(!node.rest[3].is_empty()));
            }
            if node.is_skinned {
                json["skin"] = json!(0);
            }
            if !node.instances.is_empty() {
                json["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
                    json!(self.gltf.floats(&node.instances));
            }
            json
        };
        self.gltf.json["nodes"] = self.nodes.iter().enumerate().map(node).collect::<Value>();
    }

    fn write_clips(&mut self) {
        for (clip, channels) in self.clips.iter().enumerate() {
            for Channel { node, path, interpolation, times, keys } in channels {
                let stored = if *interpolation == "CUBICSPLINE" { 0..3 } else { 1..2 };
                let values: Vec<_> =
                    keys.iter().flat_map(|key| key[stored.clone()].concat()).collect();
                let sampler = self.gltf.channel(clip, (*node, PATHS[*path]), times, &values);
                sampler["interpolation"] = json!(interpolation);
            }
        }
    }
}

fn random_clip(random: &mut Rng, nodes: &[Node], grows: bool, mirrors: bool) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (node, path) in (0..nodes.len()).flat_map(|node| (0..4).map(move |path| (node, path))) {
        let (width, is_growth) = (nodes[node].rest[path].len(), (node, path) == (GROWING_NODE, 2));
        let is_animated = if is_growth { grows } else { random.u8(..[4, 3, 6, 2][path]) == 0 };
        if width == 0 || !is_animated {
            continue;
        }
        let mut time = if random.bool() { 0.0 } else { 0.3 * random.f32() };
        let (mut times, mut keys) = (Vec::new(), Vec::<[Vec<f32>; 3]>::new());
        for _ in 0..random.usize(1..6) {
            times.push(time);
            time += 0.1 + 0.4 * random.f32();
            let [arriving, leaving] = [(); 2].map(|()| numbers(random, width, [-0.5, 0.5]));
            keys.push([arriving, random_value(random, path, mirrors), leaving]);
        }
        let interpolation = random.choice(["LINEAR", "STEP", "CUBICSPLINE"]).unwrap();
        if interpolation == "CUBICSPLINE" && PATHS[path] == "rotation" {
            // A spline between opposite quaternions would pass through zero.
            for [_, value, _] in keys.iter_mut().filter(|key| key[1][3] < 0.0) {
                value.iter_mut().for_each(|it| *it = -*it);
            }
        }
        channels.push(Channel { node, path, interpolation, times, keys });
    }
    channels
}

fn trs_matrix([translation, rotation, scale]: [Vec<f64>; 3]) -> DMat4 {
    DMat4::from_translation(DVec3::from_slice(&translation))
        * DMat4::from_quat(DQuat::from_slice(&rotation).normalize())
        * DMat4::from_scale(DVec3::from_slice(&scale))
}

impl Channel {
    /// By the formulas of the specification's appendix on interpolation.
    fn sample(&self, time: f64) -> Vec<f64> {
        let stored = |key: usize, part: usize| -> Vec<f64> {
            self.keys[key][part].iter().map(|&it| it.into()).collect()
        };
        let Some(key) = self.times.iter().rposition(|&it| f64::from(it) <= time) else {
            return stored(0, 1);
        };
        if key + 1 == self.times.len() || self.interpolation == "STEP" {
            return stored(key, 1);
        }
        let span = f64::from(self.times[key + 1]) - f64::from(self.times[key]);
        let t = (time - f64::from(self.times[key])) / span;
        let (from, to) = (stored(key, 1), stored(key + 1, 1));
        let terms = if self.interpolation == "CUBICSPLINE" {
            let (square, cube) = (t * t, t * t * t);
            vec![
                (2.0 * cube - 3.0 * square + 1.0, from),
                (span * (cube - 2.0 * square + t), stored(key, 2)),
                (-2.0 * cube + 3.0 * square, to),
                (span * (cube - square), stored(key + 1, 0)),
            ]
        } else if PATHS[self.path] == "rotation" {
            let dot = DVec4::from_slice(&from).dot(DVec4::from_slice(&to));
            let angle = dot.abs().acos();
            let share = |t: f64| (angle * t).sin() / angle.sin();
            vec![(share(1.0 - t), from), (dot.signum() * share(t), to)]
        } else {
            vec![(1.0 - t, from), (t, to)]
        };
        let component = |axis: usize| terms.iter().map(|(factor, it)| factor * it[axis]).sum();
        (0..terms[0].1.len()).map(component).collect()
    }
}
