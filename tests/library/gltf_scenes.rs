//! Which of a glTF file's meshes show, in what pose, and what they share.

use crate::gltf_writer::Gltf;
use instanced_cubes::{
    Mesh,
    glam::{Vec2, Vec3},
    mesh::{Model, Vertex},
};
use serde_json::{Value, json};

fn triangle() -> Mesh {
    let corners =
        [Vec3::X, Vec3::Y, Vec3::Z].map(|at| Vertex::new(at, Vec3::ONE.normalize(), Vec2::ZERO));
    Mesh::new(corners.into(), vec![[0, 1, 2]]).unwrap()
}

/// Every node is at the top of the scene, unless it is a child.
fn set_nodes(file: &mut Gltf, nodes: Value) {
    (file.json["nodes"], file.json["scenes"]) = (nodes, json!([]));
}

#[test]
fn hidden_nodes_and_those_scaled_to_nothing_are_left_out() {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    let scales = file.floats(&[[0.0; 3], [1.0; 3]]);
    let nodes = json!([
        {"mesh": 0, "children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": true}}},
        {"mesh": 0, "scale": [0, 0, 0], "translation": [0, -1000, 0]},
        {"mesh": 0, "scale": [1, 0, 1], "name": "flat"},
        {"mesh": 0, "name": "one of two", "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales}}}},
    ]);
    set_nodes(&mut file, nodes);
    let model = file.load().unwrap();
    let names: Vec<_> = model.placements.iter().map(|it| &model.names[it.name as usize]).collect();
    assert_eq!(names, ["flat", "one of two"]);
    assert_eq!(model.bounds(), Mesh::cube(1.0).bounds());
}

#[test]
fn the_rest_pose_has_the_morph_weights_of_the_node_or_else_the_mesh() {
    let mut file = Gltf::of(&triangle());
    file.primitive()["attributes"]["COLOR_0"] = json!(file.floats(&[[0.0, 0.0, 0.0, 0.0]; 3]));
    let (along_x, along_u) = (file.floats(&[[1.0, 0.0, 0.0]; 3]), file.floats(&[[1.0, 0.0]; 3]));
    file.primitive()["targets"] = json!([{"POSITION": along_x}, {"NORMAL": along_x, "TEXCOORD_0": along_u, "COLOR_0": along_x}]);
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    set_nodes(&mut file, json!([{"mesh": 0}, {"mesh": 0, "weights": [0, 1]}]));
    let model = file.load().unwrap();
    let [of_mesh, of_node] = [0, 1].map(|part| model.parts[part].mesh.vertices()[0]);
    assert_eq!((of_mesh.position, of_mesh.uv), (Vec3::X * 1.5, Vec2::ZERO));
    assert_eq!((of_node.position, of_node.uv, of_node.color), (Vec3::X, Vec2::X, [255, 0, 0, 0]));
    assert!(of_node.normal.abs_diff_eq((Vec3::ONE.normalize() + Vec3::X).normalize(), 1e-6));
}

#[test]
fn a_skin_keeps_fronts_and_normals_outward_under_any_scale() {
    let skinned = |scale: [f32; 3]| {
        let mut file = Gltf::of(&triangle());
        // All the weight is in the second set.
        for (set, weight) in [(0, 0.0), (1, 1.0)] {
            let joints = file.accessor(&[0; 12], 5121, "VEC4", 3);
            let weights = file.floats(&[[weight, 0.0, 0.0, 0.0]; 3]);
            file.primitive()["attributes"][format!("JOINTS_{set}")] = json!(joints);
            file.primitive()["attributes"][format!("WEIGHTS_{set}")] = json!(weights);
        }
        file.json["skins"] = json!([{"joints": [1]}]);
        set_nodes(&mut file, json!([{"mesh": 0, "skin": 0}, {"scale": scale}]));
        file.load()
    };
    for scale in [[-1.0, 1.0, 1.0], [1.0, 4.0, 0.5], [3.0, -2.0, 1.0]] {
        let mesh = skinned(scale).unwrap().parts.remove(0).mesh;
        let [a, b, c] = mesh.triangles()[0].map(|index| mesh.vertices()[index as usize]);
        let front = (b.position - a.position).cross(c.position - a.position).normalize();
        assert_eq!(a.position + b.position + c.position, Vec3::from(scale));
        assert!(front.dot(a.position) > 0.0 && a.normal.abs_diff_eq(front, 1e-6), "{scale:?}");
    }
    assert!(skinned([0.0; 3]).unwrap_err().to_string().contains("no triangles"));
}

/// Adds a node for each material, which shows a copy of the first primitive.
fn in_materials(mesh: &Mesh, materials: impl IntoIterator<Item = Value>) -> Gltf {
    let mut file = Gltf::of(mesh);
    set_nodes(&mut file, json!([]));
    for material in materials {
        let mut primitive = file.primitive().clone();
        primitive["material"] = json!(file.push("materials", material));
        let mesh = file.push("meshes", json!({"primitives": [primitive]}));
        file.push("nodes", json!({"mesh": mesh}));
    }
    file
}

fn colored(red: f32, green: f32) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [red, green, 0, 1]}})
}

#[test]
fn a_mesh_in_several_colours_is_one_part() {
    let mut two_sided = colored(1.0, 1.0);
    two_sided["doubleSided"] = json!(true);
    let mut file = in_materials(&triangle(), [colored(1.0, 0.0), colored(0.5, 1.0), two_sided]);
    let tints = file.floats(&[[0.5, 1.0, 1.0]]);
    file.json["nodes"][1]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["_COLOR_0"] =
        json!(tints);
    let model = file.load().unwrap();
    let parts: Vec<_> = model.parts.iter().map(|part| (part.color, &part.mesh)).collect();
    assert_eq!(parts, [([255; 3], &parts[0].1.clone()), ([255, 255, 0], parts[0].1)]);
    let placed: Vec<_> = model.placements.iter().map(|it| (it.part, it.color)).collect();
    assert_eq!(placed, [(0, [255, 0, 0]), (0, [138, 255, 0]), (1, [255; 3])]);
}

#[test]
fn a_primitive_over_the_triangle_limit_is_refused_unread() {
    let limit = Model::MAX_TRIANGLES;
    for (mode, corners) in [(4, 3 * limit + 3), (5, limit + 3)] {
        let mut file = Gltf::of(&triangle());
        file.primitive()["mode"] = json!(mode);
        file.json["accessors"][3]["count"] = json!(corners);
        let message = file.load().unwrap_err().to_string();
        assert!(message.contains(&format!("limit of {limit} triangles")), "{message}");
    }
}

#[test]
fn a_draco_mesh_over_the_vertex_limit_is_refused() {
    // A sequential mesh of one triangle and 20,000,001 points, each with a byte of data.
    let mut draco = b"DRACO\x02\x02\x01\0\0\0\x01\x81\xda\xc4\x09\x01".to_vec();
    draco.extend([0u32, 1, 2].map(u32::to_le_bytes).as_flattened());
    draco.extend([1, 1, 4, 2, 1, 0, 0, 0]);
    draco.resize(draco.len() + Model::MAX_TRIANGLES + 1, 0);
    let mut file = Gltf::of(&triangle());
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({"bufferView": file.view(&draco), "attributes": {"POSITION": 0}});
    let message = file.load().unwrap_err().to_string();
    assert!(message.contains("over the limit of 20000000 vertices"), "{message}");
}

#[test]
fn the_triangle_limit_counts_a_mesh_once() {
    let mesh = Mesh::new(triangle().vertices().into(), vec![[0, 1, 2]; 100_000]).unwrap();
    let model =
        in_materials(&mesh, (0..250).map(|n| colored(n as f32 / 250.0, 0.0))).load().unwrap();
    assert_eq!((model.parts.len(), model.triangle_count()), (1, 25_000_000));
}

#[test]
fn a_primitive_keeps_only_its_own_vertices_of_a_shared_accessor() {
    let cube = Mesh::cube(1.0);
    let mut file = Gltf::of(&cube);
    let (last, far) = (*cube.triangles().as_flattened().last().unwrap(), [9.0f32; 3]);
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": file.view(&[last as u8]), "componentType": 5121},
        "values": {"bufferView": file.view(bytemuck::cast_slice(&far))},
    });
    let face = |triangles: &[[u32; 3]]| {
        let mut primitive = file.primitive().clone();
        primitive["indices"] =
            json!(file.accessor(bytemuck::cast_slice(triangles), 5125, "SCALAR", 6));
        primitive
    };
    let faces: Value = cube.triangles().chunks(2).map(face).collect();
    file.json["meshes"][0]["primitives"] = faces;
    let model = file.load().unwrap();
    assert_eq!(model.parts.len(), 6);
    for (part, face) in model.parts.iter().zip(cube.triangles().chunks(2)) {
        assert_eq!(part.mesh.vertices().len(), 4);
        for (&new, &old) in part.mesh.triangles().as_flattened().iter().zip(face.as_flattened()) {
            let expected =
                if old == last { far.into() } else { cube.vertices()[old as usize].position };
            assert_eq!(part.mesh.vertices()[new as usize].position, expected);
        }
    }
}

#[test]
fn a_node_that_the_scene_lists_beside_its_ancestors_shows_once() {
    let mut file = Gltf::of(&triangle());
    let node =
        |name: &str, children: &[usize]| json!({"mesh": 0, "name": name, "children": children});
    file.json["nodes"] =
        json!([node("a", &[1, 3]), node("b", &[2]), node("c", &[]), node("d", &[])]);
    file.json["scenes"] = json!([{"nodes": [2, 1, 0, 3]}]);
    assert_eq!(file.load().unwrap().names, ["c", "b", "a", "d"]);
}
