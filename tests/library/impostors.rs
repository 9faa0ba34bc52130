//! Impostors with the caller's GLSL, levels and framebuffers.
#![allow(unsafe_code)]

use crate::harness::*;
use instanced_cubes::{
    Camera, Entity, Material, Mesh, Picture, World,
    entities::{Shader, VertexHook},
    glam::{Affine3A, DVec3, UVec2, Vec3, Vec4, camera::rh},
    glow::{self, HasContext},
    mesh::Level,
};

/// A wall of 24 by 24 models that fills the studio's view, each with a radius of about two pixels.
fn wall(world: &mut World, parts: &[Entity]) {
    for n in 0..576u16 {
        let place = at(f32::from(n % 24) * 0.39 - 4.5, f32::from(n / 24) * 0.39 - 4.5, 0.0);
        let model =
            world.spawn_model(parts, place * Affine3A::from_scale(Vec3::splat(0.16))).unwrap();
        world.set_model_data(model, Vec4::splat(f32::from(n % 2))).unwrap();
    }
}

fn ball_in(world: &mut World, material: &Material) -> Entity {
    let ball = Mesh::sphere(1.0);
    Entity::new(
        world.add_mesh_with_levels(&ball, &ball.levels()).unwrap(),
        world.add_material(material).unwrap(),
    )
}

fn mean(picture: &Picture) -> Vec3 {
    let levels = picture
        .pixels()
        .iter()
        .map(|pixel| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()));
    levels.sum::<Vec3>() / picture.pixels().len() as f32
}

#[test]
fn a_surface_shader_sees_the_same_on_an_impostor_as_on_its_mesh() {
    for shown in [
        "color.bgr",
        "normal * 0.5 + 0.5",
        "position * 0.1 + 0.5",
        "vec3(uv.y, 0.0, 1.0 - uv.y)",
        "ic_data.xyz",
    ] {
        let (mut studio, mut world) = Studio::new();
        let material = Material {
            color: [255, 140, 20],
            lit: true,
            ..surface_material(&format!("vec4({shown}, 1.0)"))
        };
        let ball = ball_in(&mut world, &material);
        wall(&mut world, &[ball]);
        let errors = studio.picture_errors(&mut world, UVec2::splat(128));
        assert!(
            keeps_picture_rule(errors) && world.completed_stats().unwrap().triangles == 0,
            "{shown}: {errors:?}"
        );
        assert!(mean(&studio.picture(&mut world)).x > 3.0, "{shown}");
    }
}

#[test]
fn the_callers_glsl_may_use_any_name_without_the_librarys_prefix() {
    let names = "uniform vec2 eye, light, sphere, viewport, origin, side, picture, ambient, pixel, view_projection;
        struct Record { int x; };";
    let [plain, crowded] = ["", names].map(|names| {
        let (studio, mut world) = Studio::new();
        world.set_uniform("origin", instanced_cubes::glam::Vec2::splat(3.0));
        let glsl = format!(
            "{names} vec3 displace(vec3 p, vec3 at, vec4 data, float time) {{ return vec3(0.0); }}"
        );
        let shader = Shader::Surface(format!(
            "{names} vec4 surface(vec4 c, vec3 p, vec3 n, vec2 uv) {{ return c; }}"
        ));
        let ball = ball_in(
            &mut world,
            &Material {
                vertex_hook: Some(VertexHook { glsl, reach: 0.0 }),
                shader,
                ..Material::default()
            },
        );
        wall(&mut world, &[ball]);
        assert_eq!(studio.stats(&mut world).triangles, 0);
        world.spawn(ball).unwrap();
        studio.picture(&mut world)
    });
    assert!(plain == crowded);
}

#[test]
fn a_model_is_one_impostor_that_keeps_each_parts_colour_and_tint() {
    let (mut studio, mut world) = Studio::new();
    let parts =
        [([255; 3], -0.5, true), ([255, 0, 0], 0.5, false)].map(|(color, y, takes_model_color)| {
            let transform = at(0.0, y, 0.0) * Affine3A::from_scale(Vec3::splat(0.6));
            Entity {
                transform,
                takes_model_color,
                ..ball_in(&mut world, &Material { color, lit: false, ..Material::default() })
            }
        });
    wall(&mut world, &parts);
    world
        .models()
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|model| world.set_model_color(model, [0, 255, 0]).unwrap());
    assert!(keeps_picture_rule(studio.picture_errors(&mut world, UVec2::splat(128))));
    assert_eq!(
        (studio.counts(&mut world), studio.stats(&mut world).triangles),
        ([1, 0, 576, 1], 0)
    );
    let colors: std::collections::BTreeSet<_> =
        studio.picture(&mut world).pixels().iter().copied().collect();
    assert_eq!(colors, [BACKGROUND, [0, 255, 0, 255], [255, 0, 0, 255]].into());
}

#[test]
fn the_callers_own_coarse_levels_are_used_before_any_impostor() {
    let (studio, mut world) = Studio::new();
    // The cube may be used up to a radius of 3.3 pixels.
    let levels = [Level { mesh: Mesh::cube(1.1), error: 0.15 }];
    let mesh = world.add_mesh_with_levels(&Mesh::sphere(1.0), &levels).unwrap();
    let ball = Entity { mesh, ..cube_in(&mut world, &Material::default()) };
    (0..5).for_each(|_| wall(&mut world, &[ball]));
    assert_eq!(studio.stats(&mut world).triangles, 12 * 5 * 576);
}

#[test]
fn boxes_and_panes_get_no_impostor() {
    for material in [Material::default(), Material { blend: Some(0.5), ..Material::default() }] {
        let (mut studio, mut world) = Studio::new();
        studio.camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
        let mesh = if material.blend.is_some() { Mesh::sphere(1.0) } else { Mesh::cube(1.4) };
        let entity = Entity {
            mesh: world.add_mesh_with_levels(&mesh, &[]).unwrap(),
            ..cube_in(&mut world, &material)
        };
        (0..if material.blend.is_some() { 1 } else { 5 }).for_each(|_| wall(&mut world, &[entity]));
        let stats = studio.stats(&mut world);
        assert_eq!(stats.triangles, stats.full_detail_triangles);
    }
}

#[test]
fn tiny_impostors_keep_their_cover_in_a_multisampled_framebuffer() {
    let (studio, mut world) = Studio::new();
    let (ball, random) = (
        ball_in(&mut world, &Material { lit: false, ..Material::default() }),
        &mut fastrand::Rng::with_seed(1),
    );
    for _ in 0..3000 {
        let transform = at(8.0 * random.f32() - 4.0, 8.0 * random.f32() - 4.0, 0.0)
            * Affine3A::from_scale(Vec3::splat(0.035));
        world.spawn(Entity { transform, ..ball }).unwrap();
    }
    let (plain, gl) = (mean(&studio.picture(&mut world)).x, studio.gpu.raw());
    assert_eq!(studio.stats(&mut world).triangles, 0);
    // SAFETY: reads state only.
    let resolved = unsafe { gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING) };
    studio.bind_multisampled(glow::FRAMEBUFFER);
    studio.stats(&mut world);
    // SAFETY: both framebuffers are alive.
    unsafe {
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, resolved);
        gl.blit_framebuffer(0, 0, 128, 128, 0, 0, 128, 128, glow::COLOR_BUFFER_BIT, glow::NEAREST);
    }
    let multisampled = mean(&studio.target.read().unwrap()).x;
    assert!(
        plain > 20.0 && (multisampled / plain - 1.0).abs() < 0.03,
        "{multisampled} and {plain}"
    );
}

#[test]
fn impostors_follow_the_callers_depth_range() {
    let (mut studio, mut world) = Studio::new();
    studio.camera = Camera::looking_to(
        DVec3::Z * 10.0,
        Vec3::NEG_Z,
        rh::proj::opengl::orthographic(-4.6, 4.6, -4.6, 4.6, 1.0, 20.0),
    );
    let ball = ball_in(&mut world, &Material::default());
    wall(&mut world, &[ball]);
    let cube = cube_in(&mut world, &Material { color: [200, 0, 0], ..Material::default() });
    for (x, z) in [(-2.0, 3.0), (2.0, -3.0)] {
        world
            .spawn(Entity {
                transform: at(x, 0.0, z) * Affine3A::from_scale(Vec3::splat(3.0)),
                ..cube
            })
            .unwrap();
    }
    let expected = studio.picture(&mut world);
    for [near, far] in [[0.0, 0.25], [0.75, 1.0]] {
        // SAFETY: sets state only.
        unsafe { studio.gpu.raw().depth_range_f64(near, far) };
        assert!(studio.picture(&mut world) == expected);
    }
}
