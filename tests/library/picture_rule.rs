//! A seeded sweep of generated models and arrangements, each checked against the picture rule.
//!
//! `PICTURE_RULE_SCENES=500 cargo test --release picture_rule -- --nocapture` is a long run.

use crate::{generated::*, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Mesh, Picture, Sampling, World,
    glam::{Affine3A, Mat4, Quat, UVec2, Vec2, Vec3, camera::rh},
    mesh::{Model, Part, Placement},
    picture_rule::OVERALL_ALLOWANCE,
};
use std::f32::consts::{PI, TAU};

const FRAME: UVec2 = UVec2::new(256, 160);
const KINDS: [fn(&mut Rng) -> Model; 9] =
    [shell, labelled_can, roads, facade, panel, fence, mirrored_uvs, bush, lamp];

/// Bright or dark in each channel, so that a wrong surface shows.
fn vivid(random: &mut Rng) -> [u8; 3] {
    [(); 3].map(|()| if random.bool() { random.u8(200..) } else { random.u8(10..60) })
}

fn opposite(color: [u8; 3]) -> [u8; 3] {
    color.map(|level| 255 - level)
}

fn add(model: &mut Model, mesh: Mesh, color: [u8; 3], transform: Affine3A) -> &mut Part {
    let (mut part, mut placement) = (Part::new(mesh), Placement::new(model.parts.len() as u32));
    (part.color, placement.transform) = (color, transform);
    model.placements.push(placement);
    model.parts.push(part);
    model.parts.last_mut().unwrap()
}

fn scaled(size: [f32; 3], y: f32) -> Affine3A {
    at(0.0, y, 0.0) * Affine3A::from_scale(size.into())
}

/// A ball just inside another.
fn shell(random: &mut Rng) -> Model {
    let (mut model, color) = (Model::default(), vivid(random));
    add(
        &mut model,
        ball(random.u32(18..24), 1.0 - log_uniform(random, 0.012, 0.06)),
        color,
        Affine3A::IDENTITY,
    );
    add(&mut model, ball(random.u32(14..20), 1.0), opposite(color), Affine3A::from_rotation_x(0.4));
    model
}

/// The label is an object of its own, with its own origin.
fn labelled_can(random: &mut Rng) -> Model {
    let (mut model, color) = (Model::default(), vivid(random));
    add(&mut model, tube(48, 0.55, 1.6), color, Affine3A::IDENTITY).two_sided = true;
    add(
        &mut model,
        tube(48, 0.55 + log_uniform(random, 0.003, 0.03), 1.0),
        opposite(color),
        at(0.0, 0.1, 0.0),
    );
    model
}

fn roads(random: &mut Rng) -> Model {
    let (mut model, color, lift) =
        (Model::default(), vivid(random), log_uniform(random, 3e-4, 5e-3));
    let ground = |from: f32, columns: u32, lift: f32| {
        Mesh::surface(UVec2::new(columns, 32), |uv| {
            let (x, z) = (from + uv.x * columns as f32 * 1.4 / 32.0, 1.4 * uv.y - 0.7);
            (Vec3::new(x, 0.1 * (5.0 * x).sin() * (4.0 * z).cos() + lift, z), Vec3::Y)
        })
    };
    add(&mut model, ground(-0.7, 32, 0.0), color, Affine3A::IDENTITY).two_sided = true;
    let strips = [4.0, 14.0, 25.0]
        .map(|column| (ground(column * 1.4 / 32.0 - 0.7, 2, lift), Affine3A::IDENTITY));
    add(&mut model, merged(strips), opposite(color), Affine3A::IDENTITY);
    model
}

/// The walls of a house, whose cells take their colours from neighbouring texels of a palette.
fn facade(random: &mut Rng) -> Model {
    let (mut model, colors) = (Model::default(), [(); 3].map(|()| vivid(random)));
    model.textures.push(Picture::from_fn(UVec2::new(256, 1), |x, _| {
        let [red, green, blue] = colors[x as usize % 3];
        [red, green, blue, 255]
    }));
    let cell = |number: u32| {
        let entry = if random.u8(..4) == 0 { random.u8(1..3) } else { 0 };
        let place = at((number % 6) as f32 * 0.2 - 0.5, (number / 6 % 6) as f32 * 0.2 - 0.5, 0.6);
        let mesh =
            with_uvs(&Mesh::square(0.2), |_| Vec2::new((f32::from(entry) + 0.5) / 256.0, 0.5));
        (mesh, Affine3A::from_rotation_y((number / 36) as f32 * PI / 2.0) * place)
    };
    let part = add(&mut model, merged((0..144).map(cell)), [255; 3], Affine3A::IDENTITY);
    (part.texture, part.two_sided, part.sampling) =
        (Some(0), true, Sampling { nearest: true, ..Sampling::default() });
    model
}

/// A thin slab with a thinner one on top, and a knob that makes it worth an impostor.
fn panel(random: &mut Rng) -> Model {
    let (mut model, color, thickness) =
        (Model::default(), vivid(random), log_uniform(random, 0.02, 0.6));
    add(&mut model, Mesh::cube(1.0), color, scaled([1.4, thickness, 1.4], 0.0));
    add(
        &mut model,
        Mesh::cube(1.0),
        opposite(color),
        scaled([1.3, 0.004, 1.3], thickness / 2.0 + 0.002),
    );
    add(&mut model, ball(8, 0.1), vivid(random), at(0.0, thickness / 2.0, 0.0));
    model
}

fn fence(random: &mut Rng) -> Model {
    let (mut model, bars) = (Model::default(), random.u32(4..18));
    let radius = log_uniform(random, 0.1, 0.5) / bars as f32;
    let bar = |number: u32| {
        (tube(12, radius, 1.4), at(1.4 * (number as f32 + 0.5) / bars as f32 - 0.7, 0.0, 0.0))
    };
    add(&mut model, merged((0..bars).map(bar)), [240; 3], Affine3A::IDENTITY);
    model
}

/// A line runs along the folds of its UVs.
fn mirrored_uvs(random: &mut Rng) -> Model {
    let (mut model, width) = (Model::default(), random.u32(2..9));
    model.textures.push(Picture::from_fn(UVec2::splat(64), |x, y| {
        if x.min(y) < width { [9, 9, 9, 255] } else { [250, 190, 90, 255] }
    }));
    let mesh = with_uvs(&ball(20, 1.0), |vertex| vertex.position.truncate().abs() * 0.95 + 0.01);
    let part = add(&mut model, mesh, [255; 3], Affine3A::IDENTITY);
    (part.texture, part.lit) = (Some(0), random.bool());
    model
}

fn bush(random: &mut Rng) -> Model {
    let mut model = Model::default();
    model.textures.push(Picture::from_fn(UVec2::splat(32), |x, y| {
        [255, 255, 255, 255 * u8::from((x / 4 + y / 8) % 2 == 0)]
    }));
    let size = log_uniform(random, 0.1, 0.4);
    let mut any = || point_in_cube(random, 1.0);
    let leaf = |_| {
        (
            Mesh::square(size),
            Affine3A::from_rotation_translation(Quat::from_scaled_axis(any() * 6.0), any()),
        )
    };
    let leaves = merged((0..200).map(leaf));
    let part = add(&mut model, leaves, [90, 220, 70], Affine3A::IDENTITY);
    (part.texture, part.cutout, part.two_sided) = (Some(0), Some(0.5), true);
    add(&mut model, tube(16, 0.05, 1.8), [150, 90, 40], Affine3A::IDENTITY);
    model
}

/// A glowing bulb in tinted glass, on a foot.
fn lamp(random: &mut Rng) -> Model {
    let mut model = Model::default();
    add(&mut model, ball(10, 0.3), [0; 3], at(0.0, 0.3, 0.0)).emissive = vivid(random);
    let glass = add(&mut model, ball(12, 0.6), vivid(random), at(0.0, 0.3, 0.0));
    (glass.opacity, glass.two_sided) = (log_uniform(random, 0.15, 0.7), true);
    add(&mut model, ball(10, 0.5), vivid(random), scaled([1.0, 0.7, 1.0], -0.6));
    model
}

/// Where the copies stand: one alone, a floor or a wall of them that all face one way, or a meadow.
fn arrangement(random: &mut Rng) -> Vec<Affine3A> {
    let (side, spacing) = (random.u32(16..30), log_uniform(random, 1.45, 2.6));
    let grid = (0..side * side)
        .map(|n| (Vec2::new((n % side) as f32, (n / side) as f32) - side as f32 / 2.0) * spacing);
    match random.u8(..7) {
        0 => vec![Affine3A::IDENTITY],
        1..4 => grid.map(|cell| at(cell.x, 0.0, cell.y)).collect(),
        4 => grid.map(|cell| at(cell.x, cell.y, 0.0)).collect(),
        _ => grid
            .map(|cell| {
                at(cell.x + random.f32(), 0.0, cell.y + random.f32())
                    * Affine3A::from_rotation_y(TAU * random.f32())
            })
            .collect(),
    }
}

/// From anywhere above, at times along an axis or nearly level. A copy in the middle has a radius
/// of so many `pixels`.
fn any_camera(random: &mut Rng, pixels: f32) -> Camera {
    let bearing = if random.u8(..3) == 0 { 0.0 } else { TAU * random.f32() };
    let toward_eye = Quat::from_rotation_y(bearing)
        * Quat::from_rotation_x(-log_uniform(random, 0.04, 1.5))
        * Vec3::Z;
    let half = FRAME.as_vec2() / 2.0 / pixels;
    let (distance, projection) = match log_uniform(random, 0.15, 0.9) {
        _ if random.u8(..4) == 0 => {
            (90.0, rh::proj::opengl::orthographic(-half.x, half.x, -half.y, half.y, 1.0, 200.0))
        }
        angle => {
            (half.y / (angle / 2.0).tan(), rh::proj::opengl::perspective(angle, 1.6, 0.2, 1e4))
        }
    };
    Camera::looking_to((toward_eye * distance).as_dvec3(), -toward_eye, projection)
}

/// The overall error as the camera pans across one pixel. Where the copies cover few blocks, one
/// frame's figure is mostly chance: it can swing by 2 though no block is off by a third of a level.
fn overall_error_in_motion(studio: &mut Studio, world: &mut World) -> f64 {
    let projection = studio.camera.projection;
    let errors = (0..8).map(|step| {
        let pixels = (Vec2::new(0.7549, 0.5698) * step as f32).fract();
        let shift = (2.0 * pixels / FRAME.as_vec2()).extend(0.0);
        studio.camera.projection = Mat4::from_translation(shift) * projection;
        studio.picture_errors(world, FRAME)[0]
    });
    errors.sum::<f64>() / 8.0
}

#[test]
fn generated_scenes_keep_both_parts_of_the_picture_rule() {
    let first = env_number("PICTURE_RULE_FIRST", 0);
    let (mut studio, _) = Studio::new();
    let (mut failures, mut worst, mut triangles) = (Vec::new(), [0f64; 2], [0; 2]);
    for seed in first..first + env_number("PICTURE_RULE_SCENES", 18) {
        let random = &mut Rng::with_seed(seed);
        let (mut model, copies) = (KINDS[seed as usize % KINDS.len()](random), arrangement(random));
        let mut world = World::new(&studio.gpu);
        // The copies are in the file, over a floor, or else they are spawned one by one.
        let spawns = if random.bool() {
            let placed = |copy: &Affine3A, mut placement: Placement| {
                placement.transform = *copy * placement.transform;
                placement
            };
            let floor = model.bounds()[0].y - 0.101;
            model.placements = copies
                .iter()
                .flat_map(|copy| model.placements.iter().map(|&it| placed(copy, it)))
                .collect();
            add(&mut model, Mesh::cube(1.0), vivid(random), scaled([90.0, 0.2, 90.0], floor));
            vec![Affine3A::IDENTITY]
        } else {
            copies.clone()
        };
        let parts = world.add_model(&model).unwrap();
        spawns.into_iter().for_each(|transform| _ = world.spawn_model(&parts, transform).unwrap());
        for view in 0..3 {
            let pixels = log_uniform(random, 1.0, 3.0)
                * [1.0, 3.0, 9.0][view]
                * if copies.len() == 1 { 4.0 } else { 1.0 };
            studio.camera = any_camera(random, pixels);
            world.settings.light_direction =
                Vec3::new(random.f32() - 0.5, -0.4 * random.f32(), random.f32() - 0.5);
            let mut errors = studio.picture_errors(&mut world, FRAME);
            if errors[0] > OVERALL_ALLOWANCE {
                let in_motion = overall_error_in_motion(&mut studio, &mut world);
                println!("seed {seed}, view {view}: {errors:.2?}, and {in_motion:.2} in motion");
                errors[0] = in_motion;
            }
            let stats = world.completed_stats().unwrap();
            triangles =
                [triangles[0] + stats.triangles, triangles[1] + stats.full_detail_triangles];
            worst = [worst[0].max(errors[0]), worst[1].max(errors[1])];
            failures.extend(
                (!keeps_picture_rule(errors))
                    .then(|| format!("seed {seed}, view {view}: {errors:.1?}")),
            );
        }
    }
    println!("Worst errors {worst:.2?}; triangles {triangles:?}");
    assert!(failures.is_empty(), "{failures:#?}");
    // Drawing everything at full detail would keep the rule too.
    assert!(3 * triangles[0] < 2 * triangles[1], "{triangles:?}");
}
