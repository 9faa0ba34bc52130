//! Many copies of an animated model: their draws, their uploads and their stand-ins.
//!
//! `CROWD_RULE_SCENES=40 cargo test --release crowds -- --nocapture` is a long run.

use crate::{generated::*, gltf_writer::Gltf, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Mesh, World,
    entities::{ModelId, Playback},
    gl::Target,
    glam::{Affine3A, Mat4, Quat, UVec2, Vec3, camera::rh},
    glow::{self, HasContext},
    mesh::Model,
};
use serde_json::json;
use std::{f32::consts::TAU, num::NonZeroU32};

const FRAME: UVec2 = UVec2::new(256, 160);

/// A ball with four limbs that bend in the middle, about 2 high. Clip "0" swings them, and "1"
/// less.
fn walker(random: &mut Rng) -> Model {
    let hips =
        [[-0.2, -0.1], [0.2, -0.1], [-0.42, 0.6], [0.42, 0.6]].map(|[x, y]| Vec3::new(x, y, 0.0));
    let thickness = log_uniform(random, 0.07, 0.13);
    let limb = Mesh::surface(UVec2::new(10, 14), |uv| {
        let normal = Quat::from_rotation_y(TAU * uv.x.fract()) * Vec3::Z;
        (
            normal * thickness * (TAU * uv.y / 2.0).sin().abs().powf(0.3)
                + Vec3::NEG_Y * 0.9 * uv.y,
            normal,
        )
    });
    let body = ball(12, 0.42);
    let limbs = hips.map(|hip| (limb.clone(), Affine3A::from_translation(hip)));
    let mut file = Gltf::of(&merged([(body.clone(), at(0.0, 0.4, 0.0))].into_iter().chain(limbs)));
    let mut influences = vec![([0u8; 4], [1.0, 0.0, 0.0, 0.0]); body.vertices().len()];
    for first in [1, 3, 5, 7] {
        let lower = limb.vertices().iter().map(|it| (5.0 * (it.uv.y - 0.4)).clamp(0.0, 1.0));
        influences
            .extend(lower.map(|lower| ([first, first + 1, 0, 0], [1.0 - lower, lower, 0.0, 0.0])));
    }
    let (joints, weights): (Vec<_>, Vec<_>) = influences.into_iter().unzip();
    file.primitive()["attributes"]["JOINTS_0"] =
        file.accessor(joints.as_flattened(), 5121, "VEC4", joints.len()).into();
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats(&weights).into();
    let color = [(); 3].map(|()| log_uniform(random, 0.05, 1.0));
    file.json["materials"][0] =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [color[0], color[1], color[2], 1.0]}});

    let (knee, mut binds) = (Vec3::NEG_Y * 0.45, vec![Mat4::IDENTITY]);
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"children": [2, 4, 6, 8]}]);
    file.json["scenes"] = json!([{"nodes": [0, 1]}]);
    let (times, swing): (Vec<_>, _) =
        ((0..=12).map(|key| key as f32 / 15.0).collect(), log_uniform(random, 0.4, 1.0));
    for (number, hip) in hips.into_iter().enumerate() {
        let upper = file
            .push("nodes", json!({"translation": hip.to_array(), "children": [2 * number + 3]}));
        file.push("nodes", json!({"translation": knee.to_array()}));
        binds.extend([hip, hip + knee].map(|at| Mat4::from_translation(-at)));
        for (clip, bend) in [0, 1].into_iter().flat_map(|clip| [(clip, 0), (clip, 1)]) {
            let turn = |key: usize| {
                let wave =
                    (TAU * (key as f32 / 12.0 + [0.0, 0.5, 0.5, 0.0][number]) + bend as f32).sin();
                Quat::from_rotation_x(swing * (wave + bend as f32) / (1 + clip) as f32).to_array()
            };
            file.channel(
                clip,
                (upper + bend, "rotation"),
                &times,
                &(0..=12).flat_map(turn).collect::<Vec<_>>(),
            );
        }
    }
    let binds = file.numbers(bytemuck::cast_slice(&binds), "MAT4");
    file.json["skins"] = json!([{"joints": Vec::from_iter(1..10), "inverseBindMatrices": binds}]);
    file.load().unwrap()
}

/// A square of `side` by `side`, in rows or at random.
fn crowd(
    world: &mut World,
    model: &Model,
    side: u32,
    mut random: Option<&mut Rng>,
) -> Vec<ModelId> {
    let parts = world.add_model(model).unwrap();
    let spawn = |copy: u32| {
        let mut spot = Vec3::new((copy % side) as f32, 0.0, (copy / side) as f32)
            - Vec3::new(0.5, 0.0, 0.5) * side as f32;
        let turn = random.as_mut().map_or(0.0, |random| {
            spot += Vec3::new(random.f32(), 0.0, random.f32());
            TAU * random.f32()
        });
        world
            .spawn_model(
                &parts,
                Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), 1.7 * spot),
            )
            .unwrap()
    };
    (0..side * side).map(spawn).collect()
}

#[test]
fn copies_share_draws_whatever_they_play_and_upload_no_more_than_at_rest() {
    let ((mut studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(1));
    let ids = crowd(&mut world, &walker(random), 7, None);
    world.settings.lod_error = 0.0;
    let mut flight = |world: &mut World| {
        [0.0, 0.0, 1.0, 1.0].map(|x| {
            studio.camera = Camera::looking_at(Vec3::new(x, 12.0, 20.0), Vec3::ZERO, 1.0);
            world.time += 0.1;
            let stats = studio.stats(world);
            (
                stats.draw_calls,
                stats.submitted_draws,
                stats.uploaded_bytes,
                studio.target.read().unwrap(),
            )
        })
    };
    let at_rest = flight(&mut world);
    for (number, &id) in ids.iter().enumerate() {
        let clip = Playback::new(["0", "1"][number % 2]);
        world
            .play(id, Playback { start: Some(random.f64()), speed: 0.5 + random.f32(), ..clip })
            .unwrap();
    }
    let playing = flight(&mut world);
    for (at_rest, playing) in at_rest.iter().zip(&playing).skip(1) {
        assert_eq!((playing.0, playing.1, playing.2), (1, 49, at_rest.2));
    }
    assert!(playing[3].2 == 0 && playing[2].3 != playing[3].3);
}

#[test]
fn levels_and_impostors_keep_the_picture_at_any_moment() {
    let scenes = env_number("CROWD_RULE_SCENES", 2);
    let (mut worst, mut only_impostors) = ([0.0f64; 2], Vec::new());
    for seed in 0..scenes {
        let ((mut studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(seed));
        // Copies that stand in rows and move in step all have the same error, so it does not
        // average out.
        let (model, is_in_step) = (walker(random), seed % 2 == 0);
        for id in crowd(&mut world, &model, 64, (!is_in_step).then_some(&mut *random)) {
            let start = Some(if is_in_step { 0.0 } else { random.f64() });
            world.play(id, Playback { start, ..Playback::new("0") }).unwrap();
        }
        for radius in [log_uniform(random, 2.0, 4.0), log_uniform(random, 6.0, 16.0), 0.0] {
            world.time = 10.0 * random.f64();
            let sight = Quat::from_rotation_y(TAU * random.f32())
                * Vec3::new(0.0, -log_uniform(random, 0.3, 1.0), -1.0);
            let half = FRAME.as_vec2() / 2.0 / radius;
            studio.camera = match radius {
                0.0 => Camera::looking_at(sight.with_y(-0.2) * -30.0, Vec3::ZERO, 1.6),
                _ => Camera::looking_to(
                    (-90.0 * sight).into(),
                    sight,
                    rh::proj::opengl::orthographic(-half.x, half.x, -half.y, half.y, 1.0, 300.0),
                ),
            };
            let errors = studio.picture_errors(&mut world, FRAME);
            assert!(keeps_picture_rule(errors), "seed {seed}, radius {radius}: {errors:?}");
            worst = [0, 1].map(|part| worst[part].max(errors[part]));
            let (stats, grouped) = (studio.stats(&mut world), studio.target.read().unwrap());
            only_impostors.push(stats.triangles == 0);
            world.settings.grouping = false;
            assert!(studio.picture(&mut world) == grouped, "seed {seed}, radius {radius}");
            world.settings.grouping = true;
        }
    }
    let count = only_impostors.iter().filter(|&&it| it).count();
    println!(
        "Worst: {worst:.2?}. {count} of {} views drew nothing but impostors",
        only_impostors.len()
    );
    assert!(2 * count >= only_impostors.len(), "{only_impostors:?}");
}

#[test]
#[allow(unsafe_code)]
fn gl_objects_level_off_in_a_long_run_of_edits_clips_shadows_and_resizing() {
    let ((mut studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(2));
    let (model, mut loaded) = (walker(random), Vec::new());
    let levels = model.levels(|_| {});
    let gpu = studio.gpu.clone();
    let (gl, mut counts) = (gpu.raw(), Vec::new());
    let frames = env_number("LONG_RUN_FRAMES", 160) as usize;
    for frame in 0..frames {
        // Models come and go, and so does all that was baked for them.
        if frame % 40 == 0 {
            let parts = world.add_model_with_levels(&model, &levels).unwrap();
            let ids: Vec<_> =
                (0..30).map(|_| world.spawn_model(&parts, at(0.0, 0.0, 0.0)).unwrap()).collect();
            loaded.push((parts, ids));
        }
        if loaded.len() > 1 {
            let (parts, ids) = loaded.remove(0);
            ids.into_iter().for_each(|id| world.remove_model(id).unwrap());
            world.remove_assets(&parts).unwrap();
        }
        for &id in loaded[0].1.iter().step_by(1 + frame % 4) {
            world
                .set_model_transform(
                    id,
                    at(8.0 * random.f32() - 4.0, 8.0 * random.f32() - 4.0, 0.0),
                )
                .unwrap();
            world.set_model_highlighted(id, random.bool()).unwrap();
            world
                .play(id, Playback { fade: 0.2, ..Playback::new(["0", "1"][random.usize(..2)]) })
                .unwrap();
        }
        (world.time, world.settings.shadows) = (frame as f64 / 30.0, frame % 8 < 6);
        studio.target = Target::new(&gpu, UVec2::new(64 + 8 * (frame as u32 % 5), 48)).unwrap();
        studio.stats(&mut world);
        if (frame + 1) % (frames / 4) == 0 {
            // SAFETY: these only ask whether a name is in use.
            let is_alive = |name| unsafe {
                [
                    gl.is_buffer(glow::NativeBuffer(name)),
                    gl.is_texture(glow::NativeTexture(name)),
                    gl.is_program(glow::NativeProgram(name)),
                ]
            };
            let names = (1..20 * frames as u32).filter_map(NonZeroU32::new);
            counts.push(names.flat_map(is_alive).filter(|&it| it).count());
        }
    }
    println!("GL objects: {counts:?}");
    assert!(counts[1] > 10 && counts[3] <= counts[1] + 4, "{counts:?}");
}
