//! glTF files, written here.

use crate::{
    gltf_writer::{Gltf, load},
    harness::*,
};
use instanced_cubes::{
    Mesh, Picture,
    glam::{Affine3A, Quat, UVec2, Vec2, Vec3},
    mesh::{Model, Vertex},
};
use serde_json::{Value, json};
use std::fmt::Write;

fn shown(model: &Model) -> (Picture, u64) {
    let (studio, mut world) = Studio::new();
    // Levels depend on the order of the vertices, which compression changes.
    world.settings.lod_error = 0.0;
    let parts = world.add_model(model).unwrap();
    world.spawn_model(&parts, Affine3A::IDENTITY).unwrap();
    (studio.picture(&mut world), studio.stats(&mut world).draw_calls)
}

#[test]
fn one_scene_as_nodes_as_instances_and_as_obj_gives_one_picture() {
    let cube = Mesh::cube(1.0);
    let turn = |angle| Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), angle);
    // The parent is mirrored, and the second child is mirrored back.
    let parent = (Vec3::new(-1.2, 1.0, 0.8), turn(0.4), Vec3::Y);
    let children = [
        (Vec3::ONE, turn(0.9), Vec3::new(-2.0, 0.0, 0.0)),
        (Vec3::new(1.0, -2.0, 1.0), turn(2.0), Vec3::new(0.0, -2.0, 0.0)),
        (Vec3::new(0.5, 1.0, 2.0), turn(-1.0), Vec3::new(2.0, 0.5, 1.0)),
    ];
    let node = |(scale, turn, place): (Vec3, Quat, Vec3)| json!({"scale": scale.to_array(), "rotation": turn.to_array(), "translation": place.to_array()});
    let matrix =
        |(scale, turn, place)| Affine3A::from_scale_rotation_translation(scale, turn, place);

    let (mut nodes, mut instances) = (Gltf::of(&cube), Gltf::of(&cube));
    nodes.json["nodes"] = [parent].into_iter().chain(children).map(node).collect();
    nodes.json["nodes"][0]["children"] = json!([1, 2, 3]);
    // As exporters do, it repeats the mesh for each object.
    nodes.json["meshes"] = vec![nodes.json["meshes"][0].clone(); 3].into();
    (0..3).for_each(|child| nodes.json["nodes"][child + 1]["mesh"] = json!(child));

    instances.json["nodes"] = json!([node(parent)]);
    instances.json["nodes"][0]["mesh"] = json!(0);
    instances.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = json!({
        "SCALE": instances.floats(&children.map(|child| child.0.to_array())),
        "ROTATION": instances.floats(&children.map(|child| child.1.to_array())),
        "TRANSLATION": instances.floats(&children.map(|child| child.2.to_array())),
    });

    let mut obj = String::from("mtllib m.mtl\nusemtl white\n");
    for transform in children.map(|child| matrix(parent) * matrix(child)) {
        for triangle in cube.triangles() {
            let corners = triangle.map(|index| cube.vertices()[index as usize]);
            for [x, y, z] in
                corners.map(|corner| transform.transform_point3(corner.position).to_array())
            {
                writeln!(obj, "v {x} {y} {z}").unwrap();
            }
            let [x, y, z] =
                (transform.matrix3.inverse().transpose() * corners[0].normal).to_array();
            let face = if transform.matrix3.determinant() > 0.0 {
                "-3//-1 -2//-1 -1//-1"
            } else {
                "-1//-1 -2//-1 -3//-1"
            };
            writeln!(obj, "vn {x} {y} {z}\nf {face}").unwrap();
        }
    }
    let (expected, _) =
        shown(&load(&[("m.obj", obj.as_bytes()), ("m.mtl", b"newmtl white\nKd 1 1 1")]).unwrap());
    assert!(expected.pixels().iter().filter(|&&pixel| pixel != BACKGROUND).count() > 1000);
    for model in [nodes, instances].map(|file| file.load().unwrap()) {
        assert_eq!((model.parts.len(), model.placements.len()), (1, 3));
        let (picture, draws) = shown(&model);
        let apart =
            picture.pixels().iter().zip(expected.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 1);
        assert!(apart.count() <= 2 && draws == 2);
    }
}

#[test]
fn every_container_and_compression_gives_the_same_model() {
    let sphere = Mesh::sphere(3.0);
    let [plain, mut meshopt, mut draco] = [(); 3].map(|()| Gltf::of(&sphere));
    meshopt.compress_with_meshopt(&sphere);
    draco.compress_with_draco(&sphere);
    let expected = shown(&plain.load().unwrap());
    let marked = [b"\xef\xbb\xbf\r\n".to_vec(), plain.embedded()].concat();
    for model in [
        meshopt.load(),
        draco.load(),
        load(&[("m.obj", &plain.binary())]),
        load(&[("m.gltf", &marked)]),
        load(&[
            ("m.gltf", &plain.with_buffer(Some("d%C3%A9%20j/à.bin"))),
            ("dé j/à.bin", &plain.bytes),
        ]),
    ] {
        assert!(shown(&model.unwrap()) == expected);
    }
}

#[test]
fn strips_fans_and_sparse_quantised_positions_are_read() {
    for (mode, corners) in [
        (5, [[0i16, 0, 0, 0], [2, 0, 0, 0], [0, 2, 0, 0], [9, 9, 9, 0]]),
        (6, [[0, 2, 0, 0], [0, 0, 0, 0], [2, 0, 0, 0], [9, 9, 9, 0]]),
    ] {
        let mut file = Gltf::of(&Mesh::square(1.0));
        let positions = file.accessor(bytemuck::cast_slice(&corners), 5122, "VEC3", 4);
        file.json["bufferViews"][positions]["byteStride"] = json!(8);
        file.json["accessors"][positions]["sparse"] = json!({
            "count": 1,
            "indices": {"bufferView": file.view(&[3]), "componentType": 5121},
            "values": {"bufferView": file.view(bytemuck::cast_slice(&[2i16, 2, 0]))},
        });
        file.json["meshes"][0]["primitives"][0] =
            json!({"attributes": {"POSITION": positions}, "mode": mode});
        let mesh = file.load().unwrap().parts.remove(0).mesh;
        assert_eq!(
            (mesh.triangles().len(), mesh.bounds()),
            (2, [Vec3::ZERO, Vec3::new(2.0, 2.0, 0.0)])
        );
        assert!(mesh.vertices().iter().all(|vertex| vertex.normal == Vec3::Z));
        assert_eq!(mesh.vertices().len(), 4, "triangles in one plane share their vertices");
    }
}

#[test]
fn materials_keep_their_colour_transparency_and_texture_transform() {
    let mut file = Gltf::of(&Mesh::square(1.0));
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1.0, 0.216, 0.0, 1.0]},
        "alphaMode": "BLEND",
        "doubleSided": true,
        "extensions": {"KHR_materials_unlit": {}},
    });
    file.texture(&Picture::from_fn(UVec2::splat(2), |x, _| [9, 9, 9, 255 * x as u8]));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [4, 5], "scale": [0, 0]}});
    let mut model = file.load().unwrap();
    let part = &model.parts[0];
    assert_eq!(
        (part.color, part.blended, part.two_sided, part.lit),
        ([255, 128, 0], true, true, false)
    );
    assert!(part.mesh.vertices().iter().all(|vertex| vertex.uv == Vec2::new(4.0, 5.0)));
    assert_eq!(
        (model.cut_out(), model.parts[0].blended, model.parts[0].cutout),
        (1, false, Some(0.5))
    );
}

#[test]
fn any_integer_may_be_written_as_a_float() {
    fn to_floats(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(to_floats),
            Value::Object(fields) => fields.values_mut().for_each(to_floats),
            Value::Number(number) => *value = json!(number.as_f64()),
            _ => {}
        }
    }
    let mut file = Gltf::of(&Mesh::cube(1.0));
    file.texture(&Picture::from_fn(UVec2::ONE, |_, _| [255; 4]));
    let expected = file.load().unwrap();
    to_floats(&mut file.json);
    assert!(file.json.to_string().contains(r#""count":24.0"#));
    assert_eq!(file.load().unwrap().parts, expected.parts);
    file.json["accessors"][0]["count"] = json!(23.5);
    assert!(file.load().unwrap_err().to_string().contains("23.5"));
}

#[test]
fn required_extensions_that_change_no_picture_are_accepted() {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    file.json["extensionsRequired"] =
        json!(["KHR_animation_pointer", "KHR_xmp_json_ld", "EXT_lights_image_based"]);
    assert_eq!(file.load().unwrap().triangle_count(), 12);
}

#[test]
fn draco_data_may_pack_to_almost_nothing() {
    // Vertices that are all equal cost no bits, and nor does the connectivity of a fan.
    const COUNT: u32 = 80_000;
    let vertices = vec![Vertex::new(Vec3::ONE, Vec3::X, Vec2::ZERO); COUNT as usize];
    let fan = Mesh::new(vertices, (2..COUNT).map(|at| [0, at - 1, at]).collect()).unwrap();
    let (mut file, mut options) = (Gltf::of(&fan), draco_core::EncoderOptions::new());
    for attribute in 0..2 {
        options.set_attribute_int(attribute, "quantization_bits", 8);
        options.set_attribute_int(attribute, "prediction_scheme", 0);
    }
    options.set_global_int("encoding_speed", 3);
    options.set_global_int("decoding_speed", 3);
    let before = file.bytes.len();
    file.compress_with_draco_options(&fan, &options);
    let unpacked = size_of_val(fan.triangles()) + 24 * fan.vertices().len();
    assert!(unpacked > 2048 * (file.bytes.len() - before), "{}", file.bytes.len() - before);
    assert_eq!(file.load().unwrap().triangle_count(), fan.triangles().len());
}

#[test]
fn a_model_loads_from_bytes_and_reads_no_file() {
    let file = Gltf::of(&Mesh::cube(1.0));
    for bytes in [file.binary(), file.embedded()] {
        let model = Model::from_bytes(&bytes).unwrap();
        assert!(model.parts == file.load().unwrap().parts && model.files.is_empty());
    }
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let obj = format!("mtllib {library}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let model = Model::from_bytes(obj.as_bytes()).unwrap();
    assert_eq!(model.warnings, [format!("cannot find the material file {library}")]);
    let error = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(error(b"v 0 0"), "line 1: a vertex needs three finite numbers");
    assert_eq!(
        error(&file.with_buffer(Some("Cargo.toml"))),
        "mesh 0: cannot find its buffer Cargo.toml"
    );
}

#[test]
fn a_bad_file_is_an_error_that_names_it_and_the_cause() {
    for (pointer, value, cause) in [
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "cycle"),
        ("/nodes/0/mesh", json!(7), "mesh 7"),
        ("/accessors/0/count", json!(4_000_000_000u32), "accessor 0"),
        ("/accessors/3/count", json!(999), "accessor 3"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "view 0"),
        ("/asset/version", json!("1.0"), "1.0"),
        ("/extensionsRequired", json!(["EXT_unheard\nof"]), "EXT_unheard\\nof"),
    ] {
        let mut file = Gltf::of(&Mesh::cube(1.0));
        file.json["extensionsRequired"] = json!([]);
        *file.json.pointer_mut(pointer).unwrap() = value;
        let message = file.load().unwrap_err().to_string();
        assert!(message.contains("m.glb: ") && message.contains(cause), "{pointer}: {message}");
    }
    let remote = Gltf::of(&Mesh::cube(1.0)).with_buffer(Some("https://example.invalid/m.bin"));
    assert!(load(&[("m.gltf", &remote)]).unwrap_err().to_string().contains("remote"));
}
