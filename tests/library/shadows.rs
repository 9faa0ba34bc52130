//! What casts a shadow, and what shadows may and may not change.

use crate::{generated::*, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Entity, Material, Mesh, Picture, World,
    entities::{EntityId, Settings, Shader, VertexHook},
    gl::Target,
    glam::{
        Affine3A, DVec3, Mat4, UVec2, Vec3,
        camera::{lh, rh},
    },
};
use std::f32::consts::FRAC_PI_2;

/// The default ambient share of white.
const SHADE: u8 = 89;

/// Turns shadows on, and adds a white ground at y = 0.
fn add_ground(world: &mut World) {
    world.settings.shadows = true;
    let ground = entity_in(world, &Mesh::square(4000.0), &Material::default());
    world.spawn(Entity { transform: Affine3A::from_rotation_x(-FRAC_PI_2), ..ground }).unwrap();
}

fn shaded_share(picture: &Picture) -> f32 {
    picture.pixels().iter().filter(|pixel| pixel[0] == SHADE).count() as f32
        / picture.pixels().len() as f32
}

/// The shaded share of the ground, under a sun overhead and a layer of `parts` that is far above
/// the camera.
fn share_under(parts: impl FnOnce(&mut World) -> Vec<Entity>) -> f32 {
    let (mut studio, mut world) = Studio::new();
    add_ground(&mut world);
    world.settings.light_direction = Vec3::NEG_Y;
    studio.camera = Camera::looking_at(Vec3::Y * 30.0, Vec3::ZERO, 1.0);
    let parts = parts(&mut world);
    for number in 0..400 {
        let place =
            at(2.0 * (number % 20) as f32 - 19.0, 5000.0, 2.0 * (number / 20) as f32 - 19.0);
        world.spawn_model(&parts, place).unwrap();
    }
    shaded_share(&studio.picture(&mut world))
}

/// It is fine enough to cast as an impostor.
fn ball_in(world: &mut World, material: &Material, radius: f32) -> Entity {
    Entity::new(
        world.add_mesh_with_levels(&ball(20, radius), &[]).unwrap(),
        world.add_material(material).unwrap(),
    )
}

#[test]
fn opaque_things_cast_from_anywhere_and_the_rest_do_not() {
    let plain = Material::default;
    let discarding =
        "vec4 surface(vec4 c, vec3 p, vec3 n, vec2 uv) { if (p.x > 0.0) discard; return c; }";
    let [opaque, unlit, halved, rest @ ..] = [
        plain(),
        Material { lit: false, ..plain() },
        Material { shader: Shader::Surface(discarding.into()), ..plain() },
        Material { casts_shadows: false, ..plain() },
        Material { blend: Some(0.9), ..plain() },
        Material { cutout: Some(2.0), ..plain() },
    ]
    .map(|material| share_under(|world| vec![ball_in(world, &material, 1.0)]));
    assert!(
        opaque > 0.3 && opaque == unlit && (halved / opaque - 0.5).abs() < 0.05,
        "{opaque} {halved}"
    );
    assert_eq!(rest, [0.0; 3]);
}

#[test]
fn the_glass_of_a_model_casts_nothing_even_as_an_impostor() {
    let glass = Material { blend: Some(0.9), ..Material::default() };
    let [alone, in_glass] = [1, 2].map(|parts| {
        share_under(|world| {
            [ball_in(world, &Material::default(), 0.8), ball_in(world, &glass, 1.0)][..parts].into()
        })
    });
    assert!(alone > 0.1 && (alone - in_glass).abs() < 0.02, "{alone} {in_glass}");
}

#[test]
fn a_bare_ground_has_no_acne_under_any_sun_or_projection() {
    let (mut studio, mut world) = Studio::new();
    add_ground(&mut world);
    let (eye, sight) = (Vec3::new(3.0, 1.7, 5.0), Vec3::new(0.2, -0.3, -1.0));
    let to_infinity = Mat4::from_cols_array(&[
        1., 0., 0., 0., 0., 1., 0., 0., 0., 0., -1., -1., 0., 0., -2e-3, 0.,
    ]);
    let cameras = [
        rh::proj::opengl::perspective(2.6, 1.0, 1e-3, 1e3),
        rh::proj::opengl::perspective(0.01, 1.0, 1.0, 1e4),
        rh::proj::opengl::orthographic(-1.0, 1.0, -1.0, 1.0, -1e3, 1e3),
        to_infinity,
    ]
    .map(|projection| Camera::looking_to(eye.as_dvec3(), sight, projection));
    let left_handed = Camera {
        view: lh::view::look_to_mat4(eye, sight, Vec3::Y),
        projection: lh::proj::opengl::perspective(1.0, 1.0, 0.1, 1e3),
    };
    for (number, camera) in cameras.into_iter().chain([left_handed]).enumerate() {
        for height in [0.01, 0.05, 0.3, 1.0, 1e9] {
            (studio.camera, world.settings.light_direction) =
                (camera, Vec3::new(0.8, -height, 0.6));
            let [plain, shadowed] = [false, true].map(|shadows| {
                world.settings.shadows = shadows;
                studio.picture(&mut world)
            });
            assert!(
                plain.pixel(64, 127) != BACKGROUND && plain == shadowed,
                "camera {number}, height {height}"
            );
        }
    }
}

/// Balls, some of which bob with the time and a uniform.
fn meadow(
    studio: &Studio,
    places: &[Vec3],
    lift: f32,
    settings: Settings,
) -> (World, Vec<EntityId>) {
    let mut world = World::new(&studio.gpu);
    add_ground(&mut world);
    let glsl = "uniform float lift; vec3 displace(vec3 p, vec3 place, vec4 data, float time) { return vec3(0, lift + sin(time), 0); }";
    let bobbing = Material {
        vertex_hook: Some(VertexHook { glsl: glsl.into(), reach: 2.0 }),
        ..Material::default()
    };
    let kinds = [Material::default(), bobbing].map(|it| entity_in(&mut world, &ball(3, 0.6), &it));
    let spawn = |&place: &Vec3| {
        let kind = kinds[usize::from(place.y > 1.0)];
        world.spawn(Entity { transform: Affine3A::from_translation(place), ..kind }).unwrap()
    };
    let ids = places.iter().map(spawn).collect();
    world.set_uniform("lift", lift);
    world.settings = settings;
    (world, ids)
}

fn scattered(random: &mut Rng) -> Vec<Vec3> {
    // Those that bob are far off, so that only some maps follow the time.
    let place = |_| Vec3::new(80.0 * random.f32() - 40.0, 0.6, 60.0 * random.f32() - 55.0);
    (0..1500).map(place).map(|it| if it.z < -30.0 { it.with_y(2.0) } else { it }).collect()
}

fn with_shadows() -> Settings {
    let mut settings = Settings::default();
    settings.shadows = true;
    settings
}

#[test]
fn a_picture_with_shadows_never_depends_on_earlier_frames_or_on_grouping() {
    let ((mut studio, _), random) = (Studio::new(), &mut Rng::with_seed(1));
    studio.target = Target::with_reversed_depth(&studio.gpu, UVec2::new(200, 128)).unwrap();
    let (mut places, mut lift, mut eye) = (scattered(random), 0.0, Vec3::new(0.0, 4.0, 8.0));
    let (mut world, ids) = meadow(&studio, &places, lift, with_shadows());
    for step in 0..36 {
        // Several frames of one kind of change, so that the maps settle in between.
        match step / 6 {
            1 => world.time += 0.4,
            2 => {
                let near = (0..places.len()).filter(|&it| places[it].distance(eye) < 16.0);
                let moved = random.choice(near.collect::<Vec<_>>()).unwrap();
                places[moved].x += 0.7;
                world.set_transform(ids[moved], Affine3A::from_translation(places[moved])).unwrap();
            }
            3 if step % 2 == 0 => {
                lift = random.f32();
                world.set_uniform("lift", lift);
            }
            4 if step % 2 == 0 => {
                world.settings.light_direction = Vec3::new(random.f32(), -0.3, random.f32() - 0.5)
            }
            _ => eye += Vec3::new(random.f32() - 0.5, 0.6 * random.f32() - 0.2, -0.3),
        }
        studio.camera = Camera::looking_at(eye, Vec3::new(0.0, 0.0, -12.0), 1.6);
        let picture = studio.picture(&mut world);
        let (mut fresh, _) = meadow(&studio, &places, lift, world.settings);
        (fresh.time, fresh.settings.grouping, fresh.settings.culling) =
            (world.time, step % 2 == 0, step % 3 != 0);
        assert!(
            shaded_share(&picture) > 0.02 && picture == studio.picture(&mut fresh),
            "step {step}"
        );
    }
}

#[test]
fn shadows_count_in_draws_alone_and_a_still_world_keeps_its_maps() {
    let (mut studio, _) = Studio::new();
    let places = scattered(&mut Rng::with_seed(2));
    let mut worlds =
        [Settings::default(), with_shadows()].map(|it| meadow(&studio, &places, 0.0, it).0);
    let mut reusing = 0;
    for step in 0..40 {
        let shift = Vec3::X * 0.02 * step as f32;
        studio.camera = Camera::looking_at(Vec3::new(0.0, 4.0, 8.0) + shift, shift, 1.0);
        let [plain, mut shadowed] = worlds.each_mut().map(|world| studio.stats(world));
        assert!(step > 0 || shadowed.draws > plain.draws + 3);
        reusing += usize::from(shadowed.draws == plain.draws);
        (shadowed.draws, shadowed.cpu_ms, shadowed.gpu_ms) =
            (plain.draws, plain.cpu_ms, plain.gpu_ms);
        assert_eq!(shadowed, plain);
    }
    assert!(reusing > 25, "{reusing}");
}

#[test]
fn shadows_stay_put_as_the_camera_pans() {
    let (mut studio, _) = Studio::new();
    let (mut world, _) = meadow(&studio, &scattered(&mut Rng::with_seed(3)), 0.0, with_shadows());
    // A pixel is an eighth of a unit, which is no whole number of texels along either of the sun's
    // axes.
    let mut panned = |pixels: u32| {
        let projection = rh::proj::opengl::orthographic(-8.0, 8.0, -8.0, 8.0, 1.0, 99.0);
        studio.camera = Camera::looking_to(
            DVec3::new(f64::from(pixels) / 8.0, 50.0, -9.0),
            Vec3::NEG_Y,
            projection,
        );
        studio.picture(&mut world)
    };
    let first = panned(0);
    for pixels in [1, 2, 7, 40, 75] {
        let later = panned(pixels);
        let all = (0..128).flat_map(|y| (0..128 - pixels).map(move |x| (x, y)));
        let changed =
            all.filter(|&(x, y)| first.pixel(x + pixels, y)[0].abs_diff(later.pixel(x, y)[0]) > 4);
        assert!(shaded_share(&later) > 0.02 && changed.count() < 10, "{pixels}");
    }
}

#[test]
fn senseless_suns_and_viewports_draw_without_an_error() {
    let (studio, _) = Studio::new();
    let (mut world, _) = meadow(&studio, &[Vec3::ZERO, Vec3::splat(1e30)], 0.0, with_shadows());
    for direction in [Vec3::ZERO, Vec3::NAN, Vec3::Y, Vec3::splat(1e38)] {
        for size in [UVec2::ZERO, UVec2::ONE, UVec2::new(4000, 1)] {
            world.settings.light_direction = direction;
            world.render(&studio.camera, size).unwrap();
        }
    }
    studio.gpu.check().unwrap();
    world.settings.fog_distance = -1.0;
    assert!(
        world.render(&studio.camera, UVec2::ONE).unwrap_err().to_string().contains("fog_distance")
    );
}
