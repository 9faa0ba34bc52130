//! Clips on the GPU and in picks, against an evaluation of glTF that shares no code with the
//! library.

use crate::{animated_files::*, generated::map_vertices, gltf_writer::Gltf, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Entity, Error, Material, Mesh, Picture, World,
    entities::{ModelId, Playback},
    gl::Target,
    glam::{Affine3A, DVec3, UVec2, Vec2, Vec3},
    mesh::{Level, Model, Vertex},
};
use serde_json::json;

const FRAME: UVec2 = UVec2::splat(192);

fn spawn(world: &mut World, model: &Model) -> (Vec<Entity>, ModelId) {
    let parts = world.add_model_with_levels(model, &[]).unwrap();
    let id = world.spawn_model(&parts, Affine3A::IDENTITY).unwrap();
    (parts, id)
}

fn world_of(studio: &Studio, triangles: &[PosedTriangle], two_sided: bool) -> World {
    let corners = triangles.iter().flat_map(|it| it.positions.into_iter().zip(it.normals));
    let vertices = corners.map(|(position, normal)| Vertex::new(position, normal, Vec2::ZERO));
    let indices =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let (mesh, mut world) =
        (Mesh::new(vertices.collect(), indices.collect()).unwrap(), World::new(&studio.gpu));
    let entity = entity_in(&mut world, &mesh, &Material { two_sided, ..Material::default() });
    world.spawn(entity).unwrap();
    world
}

/// The centres of the pixels that differ, and how many pixels the first picture covers.
fn compare(a: &Picture, b: &Picture) -> (Vec<Vec2>, usize) {
    let pixels = (0..a.size().y).flat_map(|y| (0..a.size().x).map(move |x| UVec2::new(x, y)));
    let differs = |at: &UVec2| {
        [0, 2].iter().any(|&it| a.pixel(at.x, at.y)[it].abs_diff(b.pixel(at.x, at.y)[it]) > 12)
    };
    let covered = a.pixels().iter().filter(|&&it| it != BACKGROUND).count();
    (pixels.filter(differs).map(|at| at.as_vec2() + 0.5).collect(), covered)
}

/// It looks at one corner from close by, so that the view's edges cut through the model.
fn camera_at(triangles: &[PosedTriangle], random: &mut Rng) -> Camera {
    let target = triangles[random.usize(..triangles.len())].positions[0];
    let way = Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.5).normalize();
    Camera::looking_at(target + way * (3.0 + 6.0 * random.f32()), target, 1.0)
}

#[test]
fn the_drawn_pose_and_its_picks_are_those_of_the_specification() {
    let ((mut studio, _), mut totals, mut picks) = (Studio::new(), [0; 2], [0; 2]);
    studio.target = Target::new(&studio.gpu, FRAME).unwrap();
    for seed in 0..8 {
        let (file, random, mut world) =
            (AnimatedFile::new(seed), &mut Rng::with_seed(seed), World::new(&studio.gpu));
        let (mut model, two_sided) = (Model::from_bytes(&file.bytes()).unwrap(), seed % 2 == 0);
        // Some of these twist a skin inside out without mirroring it, and glTF does not say which
        // side is then its front.
        model.parts.iter_mut().for_each(|part| part.two_sided = two_sided);
        let (_, id) = spawn(&mut world, &model);
        for round in 0..6 {
            let (clip, keys) = (round % 3, file.key_times(round % 3));
            let (duration, speed) = (file.durations()[clip], [1.0, 0.37, -2.0][random.usize(..3)]);
            // Between the keys, just either side of one, and held past the end.
            let (position, looping) = match round {
                3 | 4 => (
                    (keys[random.usize(..keys.len())] + [-2e-3, 2e-3][round - 3])
                        .clamp(1e-3, duration - 1e-3),
                    true,
                ),
                5 if speed > 0.0 => (duration + 7.0, false),
                _ => (duration * random.f64(), true),
            };
            let played =
                position + if looping { duration * f64::from(random.i8(-9..9)) } else { 0.0 };
            world.time = [0.0, -30.0, 1e6 + 0.3][random.usize(..3)];
            let start =
                world.time - (played - if speed < 0.0 { duration } else { 0.0 }) / f64::from(speed);
            let playback = Playback {
                start: Some(start),
                speed,
                looping,
                ..Playback::new(model.clips()[clip].name())
            };
            world.play(id, playback).unwrap();

            let triangles = file.triangles(Some(clip), position.min(duration));
            let mut truth = world_of(&studio, &triangles, two_sided);
            studio.camera = camera_at(&triangles, random);
            (world.settings.shadows, truth.settings.shadows) = (round == 1, round == 1);
            let picture = studio.picture(&mut world);
            let (differing, covered) = compare(&studio.picture(&mut truth), &picture);
            let is_defined = |&&pixel: &&Vec2| {
                let hit = truth.pick(&studio.camera, FRAME, pixel).unwrap();
                hit.is_none_or(|hit| triangles[hit.triangle].has_clear_front)
            };
            let wrong = differing.iter().filter(is_defined).count();
            assert!(
                covered > 500 && wrong * 40 < covered,
                "seed {seed}, round {round}: {wrong} of {covered}"
            );
            totals = [totals[0] + wrong, totals[1] + covered];
            (world.settings.culling, world.settings.grouping) = (false, false);
            assert!(studio.picture(&mut world) == picture, "seed {seed}, round {round}");
            (world.settings.culling, world.settings.grouping) = (true, true);

            for _ in 0..40 {
                let pixel = Vec2::new(random.f32(), random.f32()) * FRAME.as_vec2();
                let [ours, right] = [&mut world, &mut truth]
                    .map(|it| it.pick(&studio.camera, FRAME, pixel).unwrap());
                if right.is_some_and(|hit| triangles[hit.triangle].has_clear_front) {
                    let agrees = ours
                        .zip(right)
                        .is_some_and(|(ours, right)| ours.point.distance(right.point) < 1e-3);
                    picks = [picks[0] + usize::from(!agrees), picks[1] + 1];
                }
            }
        }
    }
    println!("Wrong, of all: pixels {totals:?}, picks {picks:?}");
    assert!(
        totals[0] * 500 < totals[1] && picks[0] * 200 < picks[1] && picks[1] > 400,
        "{totals:?}, {picks:?}"
    );
}

/// A cube that is still at the origin, and another that "Right" moves from there to x = 4 in two
/// seconds, and "Up" to y = 4.
fn sliding_cube() -> Model {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [-3.0, -3.0, 0.0]}]);
    file.json["scenes"] = json!([{"nodes": [0, 1]}]);
    for (clip, (name, end)) in [("Right", [4.0, 0.0]), ("Up", [0.0, 4.0])].into_iter().enumerate() {
        file.channel(clip, (0, "translation"), &[0.0, 2.0], &[0.0, 0.0, 0.0, end[0], end[1], 0.0]);
        file.json["animations"][clip]["name"] = json!(name);
    }
    file.load().unwrap()
}

/// Both by a ray and in the picture, the moving cube is at this place.
#[track_caller]
fn assert_cube_at(studio: &Studio, world: &mut World, [x, y]: [f32; 2]) {
    for (offset, is_hit) in [(0.48, true), (-0.48, true), (0.52, false), (-0.52, false)] {
        let origin = DVec3::new((x + offset).into(), (y + offset).into(), 9.0);
        assert_eq!(world.cast_ray(origin, DVec3::NEG_Z).unwrap().is_some(), is_hit, "{offset}");
    }
    let mut still = World::new(&studio.gpu);
    let cube = cube_in(&mut still, &Material::default());
    for transform in [at(x, y, 0.0), at(-3.0, -3.0, 0.0)] {
        still.spawn(Entity { transform, ..cube }).unwrap();
    }
    let wrong = compare(&studio.picture(&mut still), &studio.picture(world)).0.len();
    assert!(wrong < 4, "{wrong} pixels differ");
}

#[test]
fn a_fade_passes_from_one_clip_to_the_next_whichever_way_the_time_goes() {
    let (studio, mut world) = Studio::new();
    let (_, id) = spawn(&mut world, &sliding_cube());
    world.play(id, "Right").unwrap();
    world.time = 0.5;
    world.play(id, Playback { fade: 1.0, ..Playback::new("Up") }).unwrap();
    let moments = [
        (0.5, [1.0, 0.0]),
        (1.0, [1.0, 0.5]),
        (2.0, [0.0, 3.0]),
        (1.25, [0.625, 1.125]),
        (0.25, [0.5, 0.0]),
        (3.0, [0.0, 1.0]),
    ];
    for (time, place) in moments {
        world.time = time;
        assert_cube_at(&studio, &mut world, place);
    }
    world.stop(id).unwrap();
    assert_cube_at(&studio, &mut world, [0.0, 0.0]);
}

#[test]
fn playing_the_same_clip_again_goes_on_from_where_it_is() {
    let (studio, mut world) = Studio::new();
    let (_, id) = spawn(&mut world, &sliding_cube());
    world.time = 100.0;
    world.play(id, "Right").unwrap();
    world.time = 100.5;
    world.play(id, "Right").unwrap();
    assert_cube_at(&studio, &mut world, [1.0, 0.0]);
    world.play(id, Playback { speed: 2.0, looping: false, ..Playback::new("Right") }).unwrap();
    for (time, x) in [(101.0, 3.0), (5000.0, 4.0)] {
        world.time = time;
        assert_cube_at(&studio, &mut world, [x, 0.0]);
    }
    world.play(id, Playback { start: Some(4999.0), ..Playback::new("Right") }).unwrap();
    assert_cube_at(&studio, &mut world, [2.0, 0.0]);
}

#[test]
fn a_copy_and_an_edited_part_go_on_playing() {
    let (studio, mut world) = Studio::new();
    let (_, original) = spawn(&mut world, &sliding_cube());
    world.play(original, "Up").unwrap();
    let copy = world.copy_model(original).unwrap();
    world.remove_model(original).unwrap();
    world.time = 1.0;
    assert_cube_at(&studio, &mut world, [0.0, 2.0]);

    let (moving, cube) =
        (world.model_entities(copy).unwrap()[0], world.add_mesh(&Mesh::cube(1.0)).unwrap());
    world.set_mesh(moving, cube).unwrap();
    world.time = 1.5;
    assert_cube_at(&studio, &mut world, [0.0, 3.0]);
    let corners = [Vec2::new(50.0, 0.0), Vec2::new(80.0, 40.0)];
    assert_eq!(
        world.pick_rectangle(&studio.camera, studio.target.size(), corners).unwrap(),
        [moving]
    );
    world.time = 0.0;
    assert_eq!(world.pick_rectangle(&studio.camera, studio.target.size(), corners).unwrap(), []);

    world.set_color(moving, [255, 0, 0]).unwrap();
    let [red, green, ..] = studio.picture(&mut world).pixel(64, 64);
    assert!(red > 100 && green == 0);
}

#[test]
fn a_shadow_follows_the_pose_though_nothing_is_edited() {
    let (studio, mut world) = Studio::new();
    let (_, id) = spawn(&mut world, &sliding_cube());
    let wall = entity_in(&mut world, &Mesh::square(20.0), &Material::default());
    world.spawn(Entity { transform: at(0.0, 0.0, -2.0), ..wall }).unwrap();
    (world.settings.shadows, world.settings.light_direction) = (true, Vec3::new(0.0, -1.0, -1.0));
    world.play(id, "Right").unwrap();
    let brightness = [0.0, 1.5].map(|time| {
        world.time = time;
        let picture = studio.picture(&mut world);
        [64, 98].map(|x| picture.pixel(x, 87)[0] > 150)
    });
    assert_eq!(brightness, [[false, true], [true, false]]);
}

#[test]
fn what_cannot_be_played_is_an_error_that_changes_nothing() {
    let (studio, mut world) = Studio::new();
    let (parts, id) = spawn(&mut world, &sliding_cube());
    let message = world.play(id, "Dance").unwrap_err().to_string();
    assert!(message.contains(r#""Dance""#) && message.contains(r#""Right", "Up""#), "{message}");
    let up = Playback::new("Up");
    for playback in [
        Playback { speed: f32::NAN, ..up },
        Playback { fade: -1.0, ..up },
        Playback { start: Some(f64::INFINITY), ..up },
    ] {
        assert!(matches!(world.play(id, playback), Err(Error::Invalid(_))));
    }
    world.time = 1.0;
    assert_cube_at(&studio, &mut world, [0.0, 0.0]);
    assert_eq!(
        world.clip_bounds(&parts, "Up").unwrap(),
        [Vec3::new(-3.5, -3.5, -0.5), Vec3::new(0.5, 4.5, 0.5)]
    );

    // A view that is fitted to the bounds must not move with the levels of detail.
    let (full, material) = (Mesh::cube(1.0), parts[0].material);
    let bulging = map_vertices(&full, |&it| Vertex { position: it.position * 2.0, ..it });
    let level = Level { mesh: bulging, error: 1.0 };
    let meshes = [&[][..], &[level]].map(|it| world.add_mesh_with_levels(&full, it).unwrap());
    let [plain, with_levels] = meshes.map(|mesh| {
        world
            .clip_bounds(&[Entity { mesh, ..parts[0] }, Entity::new(mesh, material)], "Up")
            .unwrap()
    });
    assert_eq!(plain, with_levels);

    let cube = cube_in(&mut world, &Material::default());
    let still = world.spawn_model(&[cube], Affine3A::IDENTITY).unwrap();
    assert!(world.play(still, "Up").unwrap_err().to_string().contains("nor any other"));
    let mut edited = sliding_cube();
    edited.placements[0].binding = Some(9);
    assert!(matches!(world.add_model(&edited), Err(Error::Invalid(_))));
}

#[test]
fn a_model_can_be_loaded_played_and_unloaded_again_and_again() {
    let (studio, mut world) = Studio::new();
    let skinned = Model::from_bytes(&AnimatedFile::new(0).bytes()).unwrap();
    let (_, kept) = spawn(&mut world, &sliding_cube());
    world.play(kept, "Right").unwrap();
    world.time = 0.5;
    for clip in skinned.clips() {
        let (parts, id) = spawn(&mut world, &skinned);
        world.play(id, clip.name()).unwrap();
        studio.stats(&mut world);
        assert!(world.remove_assets(&parts).is_err());
        world.remove_model(id).unwrap();
        world.remove_assets(&parts).unwrap();
        assert_cube_at(&studio, &mut world, [1.0, 0.0]);
    }
}

#[test]
fn the_moving_nodes_of_a_large_scene_share_one_draw() {
    let (studio, mut world) = Studio::new();
    let mut file = Gltf::of(&Mesh::cube(0.2));
    file.json["nodes"] = (0..300).map(|_| json!({"mesh": 0})).collect();
    file.json["scenes"] = json!([{"nodes": Vec::from_iter(0..300)}]);
    let place = |node: usize| [(node % 20) as f32 * 0.4 - 4.0, (node / 20) as f32 * 0.4 - 3.0, 0.0];
    for node in 0..300 {
        file.channel(0, (node, "translation"), &[0.0, 1.0], [[0.0; 3], place(node)].as_flattened());
    }
    let model = file.load().unwrap();
    let (_, id) = spawn(&mut world, &model);
    world
        .play(
            id,
            Playback {
                start: Some(-1.0),
                looping: false,
                ..Playback::new(model.clips()[0].name())
            },
        )
        .unwrap();
    assert_eq!(studio.counts(&mut world), [1, 1, 300, 1]);
    let mut still = World::new(&studio.gpu);
    spawn(&mut still, &model.posed(0, 1.0).unwrap());
    let (wrong, covered) = compare(&studio.picture(&mut still), &studio.picture(&mut world));
    assert!(wrong.len() < 10 && covered > 2000, "{wrong:?} of {covered}");
}

#[test]
fn a_clip_with_wild_numbers_plays_or_fails_cleanly() {
    let ((studio, _), mut played) = (Studio::new(), 0);
    for seed in 0..24 {
        let (mut file, random) = (AnimatedFile::new(seed % 4).gltf, &mut Rng::with_seed(seed));
        for _ in 0..3 {
            // The keys come last.
            let at = (file.bytes.len() - 4 - random.usize(..4000)) / 4 * 4;
            let wild = [0.0, -1e-30, 1e-12, 3e4, 1e20, f32::MAX][random.usize(..6)];
            file.bytes[at..at + 4].copy_from_slice(&wild.to_le_bytes());
        }
        let (Ok(model), mut world) = (file.load(), World::new(&studio.gpu)) else { continue };
        let (_, id) = spawn(&mut world, &model);
        (world.settings.shadows, world.time) = (true, 0.4);
        for clip in model.clips() {
            match world.play(id, clip.name()) {
                Ok(()) => played += 1,
                Err(error) => assert!(matches!(error, Error::Invalid(_)), "{error}"),
            }
            studio.stats(&mut world);
            world.pick(&studio.camera, FRAME, FRAME.as_vec2() / 2.0).unwrap();
        }
    }
    assert!(played > 20, "{played}");
}
