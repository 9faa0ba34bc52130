//! The poses that a glTF file's clips give, and the animation data that is accepted or refused.

use crate::{animated_files::AnimatedFile, gltf_writer::Gltf};
use instanced_cubes::{
    Mesh,
    glam::{Affine3A, Mat4, Quat, UVec2, Vec2, Vec3},
    mesh::{Model, Placement, Vertex},
};
use serde_json::{Value, json};
use std::f32::consts::FRAC_PI_2;

/// Positions and normals in the model's coordinates, in the order of the nodes' numbers.
fn triangles(model: &Model) -> Vec<[(Vec3, Vec3); 3]> {
    let mut placements: Vec<_> = model.placements.iter().collect();
    placements.sort_by_key(|it| model.names[it.name as usize].parse::<u32>().ok());
    let mut triangles = Vec::new();
    for &Placement { part, transform, .. } in placements {
        let (mesh, for_normals) = (&model.parts[part as usize].mesh, transform.matrix3.inverse());
        for &[a, b, c] in mesh.triangles() {
            let outward = if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
            triangles.push(outward.map(|index| {
                let Vertex { position, normal, .. } = mesh.vertices()[index as usize];
                (
                    transform.transform_point3(position),
                    (for_normals.transpose() * normal).normalize(),
                )
            }));
        }
    }
    triangles.retain(|[a, b, c]| a.0 != b.0 || a.0 != c.0);
    triangles
}

fn assert_pose(model: &Model, file: &AnimatedFile, (seed, clip, time): (u64, Option<usize>, f64)) {
    let (found, expected) = (triangles(model), file.triangles(clip, time));
    assert_eq!(found.len(), expected.len(), "seed {seed}, clip {clip:?} at {time}");
    for (found, expected) in found.iter().zip(expected) {
        let matches = |order: [usize; 3]| {
            found.iter().zip(order).all(|(&(position, normal), corner)| {
                position.abs_diff_eq(expected.positions[corner], 1e-4)
                    && (!expected.has_clear_front
                        || normal.abs_diff_eq(expected.normals[corner], 2e-3))
            })
        };
        assert!(
            matches([0, 1, 2]) || (!expected.has_clear_front && matches([0, 2, 1])),
            "seed {seed}, clip {clip:?} at {time}: {found:?} for {expected:?}"
        );
    }
}

#[test]
fn random_files_pose_as_the_specification_says() {
    for seed in 0..40 {
        let (file, random) = (AnimatedFile::new(seed), &mut fastrand::Rng::with_seed(seed));
        let model = Model::from_bytes(&file.bytes()).unwrap();
        assert!(model.warnings.is_empty());
        assert_pose(&model, &file, (seed, None, 0.0));
        for (clip, duration) in file.durations().into_iter().enumerate() {
            assert_eq!(model.clips()[clip].duration(), duration);
            let at_key = random.choice(file.key_times(clip)).unwrap();
            for time in [-1.0, at_key, random.f64() * 0.5, random.f64() * duration, duration + 1.0]
            {
                assert_pose(&model.posed(clip, time).unwrap(), &file, (seed, Some(clip), time));
            }
        }
    }
}

#[test]
fn a_pose_follows_its_placements_wherever_they_are_put() {
    let mut model = Model::from_bytes(&AnimatedFile::new(1).bytes()).unwrap();
    let before = triangles(&model.posed(0, 0.4).unwrap());
    let moved = Affine3A::from_scale_rotation_translation(
        Vec3::splat(0.5),
        Quat::from_rotation_x(1.0),
        Vec3::X,
    );
    model.placements.iter_mut().for_each(|it| it.transform = moved * it.transform);
    let after = triangles(&model.posed(0, 0.4).unwrap());
    for (before, after) in before.as_flattened().iter().zip(after.as_flattened()) {
        assert!(moved.transform_point3(before.0).abs_diff_eq(after.0, 1e-4));
    }
}

/// Node 0 slides from x = 0 to x = 2 in a second. Accessors 4 and 5 are its times and its values.
fn sliding_cube() -> Gltf {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    file.channel(0, (0, "translation"), &[0.0, 1.0], &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
    file
}

fn centre(model: &Model, time: f64) -> Vec3 {
    let [min, max] = model.posed(0, time).unwrap().bounds();
    min.midpoint(max)
}

/// Skins mesh 0 wholly to the first joint, with weights that do not add up to 1.
fn add_influences(file: &mut Gltf, vertices: usize) {
    let joints = file.accessor(&vec![0; 4 * vertices], 5121, "VEC4", vertices);
    let weights = file.floats(&vec![[0.7, 0.0, 0.0, 0.0]; vertices]);
    let attributes = &mut file.primitive()["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (json!(joints), json!(weights));
}

#[test]
fn only_what_a_clip_moves_is_bound_and_meshes_stay_shared() {
    let mut file = sliding_cube();
    add_influences(&mut file, 24);
    file.json["skins"] = json!([{"joints": [1]}, {"joints": [2]}]);
    file.json["scenes"] = json!([]);
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1]},
        {"mesh": 0},
        {"mesh": 0},
        {"mesh": 0, "skin": 0},
        {"mesh": 0, "skin": 0},
        {"mesh": 0, "skin": 1},
    ]);
    file.channel(0, (2, "scale"), &[0.0, 3.0], &[1.0; 6]);
    let model = file.load().unwrap();
    let placed: Vec<_> = model.placements.iter().map(|it| (it.part, it.binding)).collect();
    assert_eq!(placed[..5], [(0, Some(0)), (0, Some(1)), (0, None), (1, Some(2)), (1, Some(2))]);
    assert_eq!(placed[5].1, None);
    assert_eq!(model.clips()[0].duration(), 3.0);

    file.json["animations"][0]["channels"].as_array_mut().unwrap().remove(0);
    let model = file.load().unwrap();
    assert!(model.rig.is_none() && model.clips().is_empty() && model.posed(0, 0.0).is_err());
}

#[test]
fn clips_have_unique_names() {
    let mut file = sliding_cube();
    let named = |name| {
        let mut animation = file.json["animations"][0].clone();
        animation["name"] = json!(name);
        animation
    };
    file.json["animations"] = ["Walk", "", "Walk", "", "3"].map(named).into();
    let model = file.load().unwrap();
    let names: Vec<_> = model.clips().iter().map(|clip| clip.name()).collect();
    assert_eq!(names, ["Walk", "1", "Walk.2", "3.3", "3"]);
}

#[test]
fn a_pointer_to_a_transform_plays_and_any_other_is_skipped_with_a_warning() {
    let mut file = sliding_cube();
    let channel = |pointer| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    file.json["animations"][0]["channels"] =
        ["/materials/0/emissiveFactor", "/nodes/0/translation", "/cameras/0"].map(channel).into();
    let model = file.load().unwrap();
    assert_eq!((centre(&model, 0.5), model.warnings.len()), (Vec3::X, 1));
}

#[test]
fn what_exporters_write_against_the_specification_plays() {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    let rest =
        Mat4::from_scale_rotation_translation(Vec3::new(4.0, 1.0, 1.0), Quat::IDENTITY, Vec3::Y);
    file.json["nodes"][0]["matrix"] = json!(rest.to_cols_array());
    let along_x = [-1.0, 1.0, 5.0, 7.0].map(|x| [x, 0.0, 0.0]);
    file.channel(0, (0, "translation"), &[-0.25, 0.25, 0.25, 1.25], along_x.as_flattened());
    file.channel(0, (0, "rotation"), &[0.0, 2.0], &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.5, 0.0]);
    file.channel(0, (0, "weights"), &[0.0], &[1.0]);
    let model = file.load().unwrap();
    for (time, x) in [(0.0, 0.0), (0.125, 0.5), (0.25, 5.0), (0.75, 6.0)] {
        assert!(centre(&model, time).abs_diff_eq(Vec3::X * x, 1e-5), "at {time}");
    }
    let [min, max] = model.posed(0, 1.0).unwrap().bounds();
    assert!((max - min).abs_diff_eq(Vec3::new(1.0, 4.0, 1.0), 1e-5));
}

#[test]
fn outputs_may_be_normalised_sparse_or_compressed() {
    let mut file = sliding_cube();
    file.json["accessors"][5] = json!({"componentType": 5126, "type": "VEC3", "count": 2, "sparse": {
        "count": 1,
        "indices": {"bufferView": file.view(&[1]), "componentType": 5121},
        "values": {"bufferView": file.view(bytemuck::cast_slice(&[0.0f32, 3.0, 0.0]))},
    }});
    let turns = [[0, 0, 0, i16::MAX], [0, 0, -23_170, 23_170]];
    let packed = file.view(&meshopt::encode_vertex_buffer(&turns).unwrap());
    let mut extension = file.json["bufferViews"][packed].clone();
    (extension["mode"], extension["byteStride"], extension["count"]) =
        (json!("ATTRIBUTES"), json!(8), json!(2));
    let view = json!({"buffer": 1, "byteLength": 16, "extensions": {"EXT_meshopt_compression": extension}});
    let accessor = json!({"bufferView": file.push("bufferViews", view), "componentType": 5122, "normalized": true, "type": "VEC4", "count": 2});
    let output = file.push("accessors", accessor);
    file.channel(0, (0, "rotation"), &[0.0, 1.0], &[])["output"] = json!(output);
    let found = file.load().unwrap().posed(0, 0.5).unwrap().placements[0].transform;
    let expected =
        Affine3A::from_rotation_translation(Quat::from_rotation_z(-FRAC_PI_2 / 2.0), Vec3::Y * 1.5);
    assert!(found.abs_diff_eq(expected, 1e-4), "{found}");
}

#[test]
fn without_normals_each_morph_target_is_flat_shaded() {
    let mut file = Gltf::of(&Mesh::square(1.0));
    file.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    let lifted = file.floats(&[[0.0, 0.0, 1.0], [0.0; 3], [0.0; 3], [0.0; 3]]);
    file.primitive()["targets"] = json!([{"POSITION": lifted}]);
    file.channel(0, (0, "weights"), &[0.0, 1.0], &[0.0, 1.0]);
    let model = file.load().unwrap();
    for time in [0.0, 1.0] {
        for [a, b, c] in triangles(&model.posed(0, time).unwrap()) {
            let flat = (b.0 - a.0).cross(c.0 - a.0).normalize();
            assert!([a, b, c].iter().all(|corner| corner.1.abs_diff_eq(flat, 1e-6)), "at {time}");
        }
    }
    assert_eq!(model.posed(0, 1.0).unwrap().bounds()[1].z, 1.0);
}

#[test]
fn what_is_flat_tiny_or_nothing_at_rest_opens_when_played() {
    for (rest, is_skinned) in
        [[0.0; 3], [1.0, 0.0, 1.0], [1e-12; 3]].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut file = Gltf::of(&Mesh::cube(1.0));
        file.json["nodes"][0] = json!({"mesh": 0, "scale": rest, "translation": [5, 0, 0]});
        if is_skinned {
            add_influences(&mut file, 24);
            (file.json["skins"], file.json["nodes"][0]["skin"]) =
                (json!([{"joints": [0]}]), json!(0));
        }
        file.channel(0, (0, "scale"), &[0.0, 1.0], &[rest, [2.0; 3]].concat());
        let model = file.load().unwrap();
        let size = |[min, max]: [Vec3; 2]| max - min;
        assert!(size(model.bounds()).abs_diff_eq(rest.into(), 1e-6), "{rest:?}");
        let posed = model.posed(0, 1.0).unwrap();
        assert_eq!(
            posed.bounds(),
            [Vec3::new(4.0, -1.0, -1.0), Vec3::new(6.0, 1.0, 1.0)],
            "{rest:?}"
        );
        assert_eq!(posed.triangle_count(), 12);
    }
}

#[test]
fn levels_of_detail_bend_with_the_full_mesh() {
    // A flat strip, which at rest needs two triangles. Its right half folds up about x = 0.
    let strip = Mesh::surface(UVec2::new(32, 8), |uv| {
        (((uv - 0.5) * Vec2::new(2.0, -0.5)).extend(0.0), Vec3::Z)
    });
    let mut file = Gltf::of(&strip);
    add_influences(&mut file, strip.vertices().len());
    let joint = |vertex: &Vertex| [u8::from(vertex.position.x > 0.0), 0, 0, 0];
    let joints: Vec<_> = strip.vertices().iter().flat_map(joint).collect();
    file.primitive()["attributes"]["JOINTS_0"] =
        json!(file.accessor(&joints, 5121, "VEC4", joints.len() / 4));
    file.json["skins"] = json!([{"joints": [0, 1]}]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "children": [1], "scale": [-2, 2, 2]}, {}]);
    file.channel(0, (1, "rotation"), &[0.0], &Quat::from_rotation_y(-FRAC_PI_2).to_array());
    let mut model = file.load().unwrap();
    let levels = model.levels(|_| {}).remove(0);
    assert!(levels.last().unwrap().mesh.triangles().len() < 32);
    for level in levels {
        model.parts[0].mesh = level.mesh;
        for [a, b, c] in triangles(&model.posed(0, 0.0).unwrap()) {
            let (middle, front) = ((a.0 + b.0 + c.0) / 3.0, (b.0 - a.0).cross(c.0 - a.0));
            assert!(middle.x.abs().min(middle.z.abs()) < 0.1, "{middle} is off the fold");
            assert!(front.dot(a.1 + b.1 + c.1) > 0.0);
        }
    }
}

#[test]
fn broken_animations_give_one_line_with_their_name_and_the_cause() {
    let refused = |mut file: Gltf, cause: &str| {
        file.json["animations"][0]["name"] = json!("Slide");
        let message = file.load().unwrap_err().to_string();
        assert!(
            message.contains("m.glb: animation Slide: ") && message.contains(cause),
            "{message}"
        );
    };
    for (times, value, cause) in [
        ([0.0, f32::NAN], 1.0, "time is not finite"),
        ([0.0, f32::INFINITY], 1.0, "time is not finite"),
        ([1.0, 0.5], 1.0, "decrease"),
        ([-3.0, 1.0], 1.0, "negative"),
        ([0.0, 1e9], 1.0, "86400 seconds"),
        ([0.0, 1.0], f32::NAN, "value that is not finite"),
    ] {
        let mut file = Gltf::of(&Mesh::cube(1.0));
        file.channel(0, (0, "scale"), &times, &[value; 6]);
        refused(file, cause);
    }
    for (pointer, value, cause) in [
        ("/accessors/5/count", json!(1), "has 1 values, and needs 2"),
        ("/accessors/4/type", json!("VEC2"), "accessor 4 is a VEC2"),
        ("/animations/0/channels/0/target/path", json!("rotation"), "accessor 5 is a VEC3"),
        ("/animations/0/channels/0/target/node", json!(9), "node 9"),
        ("/animations/0/channels/0/sampler", json!(9), "sampler 9"),
        ("/animations/0/samplers/0/input", Value::Null, "no input"),
        ("/animations/0/samplers/0/output", json!(99), "accessor 99"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "needs 6"),
        ("/animations/0/samplers/0/interpolation", json!("BEZIER"), "BEZIER is not"),
    ] {
        let mut file = sliding_cube();
        *file.json.pointer_mut(pointer).unwrap() = value;
        refused(file, cause);
    }
}

#[test]
fn a_file_over_an_animation_limit_is_refused() {
    let refused = |limit: usize, change: &dyn Fn(&mut Gltf)| {
        let mut file = sliding_cube();
        change(&mut file);
        let message = file.load().unwrap_err().to_string();
        assert!(message.contains(&format!("over the limit of {limit} ")), "{message}");
    };
    let morph = |file: &mut Gltf, targets: usize, keys: usize| {
        file.primitive()["targets"] = json!(vec![json!({}); targets]);
        file.channel(0, (0, "weights"), &vec![0.0; keys], &[0.0]);
    };
    refused(Model::MAX_MORPH_TARGETS, &|file| morph(file, Model::MAX_MORPH_TARGETS + 1, 1));
    refused(Model::MAX_KEYS, &|file| morph(file, 4000, Model::MAX_KEYS / 4000 + 1));
    refused(Model::MAX_CLIPS, &|file| {
        file.json["animations"] = json!(vec![json!({}); Model::MAX_CLIPS + 1]);
    });
    refused(Model::MAX_JOINTS, &|file| {
        file.json["skins"] = json!([{"joints": vec![0; Model::MAX_JOINTS + 1]}]);
        file.json["nodes"][0]["skin"] = json!(0);
    });
    refused(Model::MAX_MOVING_OBJECTS, &|file| {
        let count = Model::MAX_MOVING_OBJECTS + 1;
        file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
            json!(file.accessor(&vec![0; 3 * count], 5121, "VEC3", count));
    });
}

#[test]
fn posing_refuses_what_does_not_suit_the_model() {
    let mut model = Model::from_bytes(&AnimatedFile::new(0).bytes()).unwrap();
    assert!(model.posed(3, 0.0).unwrap_err().to_string().contains("no clip 3"));
    assert!(model.posed(0, f64::NAN).is_err());
    for binding in [0, 999] {
        model.placements.iter_mut().for_each(|placement| placement.binding = Some(binding));
        assert!(model.posed(0, 0.0).unwrap_err().to_string().contains("binding"));
    }
}
