//! What `World::render` promises a host program about GL's state.
#![allow(unsafe_code)]

use crate::harness::*;
use instanced_cubes::{
    Entity, Material, Picture, World,
    entities::Emitter,
    glam::{Affine3A, UVec2, Vec3},
    glow::{self, HasContext},
};

#[test]
fn render_ignores_the_hosts_state_and_leaves_what_it_says() {
    let (studio, mut world) = Studio::new();
    let gl = studio.gpu.raw();
    let texture =
        Some(world.add_texture(&Picture::from_fn(UVec2::ONE, |_, _| [9, 200, 9, 255])).unwrap());
    let solid = cube_in(&mut world, &Material { texture, ..Material::default() });
    let glass = cube_in(&mut world, &Material { blend: Some(0.5), ..Material::default() });
    world.spawn(solid).unwrap();
    // Drawn last, it turns depth writes off and the front face round.
    world
        .spawn(Entity { transform: Affine3A::from_scale(Vec3::new(-3.0, 3.0, 3.0)), ..glass })
        .unwrap();
    world.add_emitter(&Emitter::default()).unwrap();
    let expected = studio.picture(&mut world);

    studio.gpu.clear([0, 0, 40]);
    // SAFETY: these only set state.
    unsafe {
        gl.viewport(0, 0, 1, 1);
        gl.scissor(0, 0, 1, 1);
        [glow::SCISSOR_TEST, glow::BLEND, glow::CULL_FACE]
            .into_iter()
            .for_each(|name| gl.enable(name));
        gl.disable(glow::DEPTH_TEST);
        gl.depth_func(glow::NEVER);
        gl.depth_mask(false);
        gl.blend_func(glow::ZERO, glow::ZERO);
        gl.blend_equation(glow::MIN);
        gl.cull_face(glow::FRONT_AND_BACK);
        gl.active_texture(glow::TEXTURE5);
        gl.use_program(None);
    }
    // SAFETY: each name is one integer.
    let get = |name| unsafe { gl.get_parameter_i32(name) } as u32;
    let untouched = [
        glow::DRAW_FRAMEBUFFER_BINDING,
        glow::STENCIL_TEST,
        glow::PRIMITIVE_RESTART,
        glow::RASTERIZER_DISCARD,
    ];
    let before = untouched.map(get);
    world.render(&studio.camera, studio.target.size()).unwrap();

    let promised =
        [glow::VERTEX_ARRAY_BINDING, glow::SCISSOR_TEST, glow::DEPTH_WRITEMASK, glow::FRONT_FACE];
    assert_eq!((promised.map(get), untouched.map(get)), ([0, 0, 1, glow::CCW], before));
    assert!(studio.target.read().unwrap() == expected);
    studio.gpu.bind_window();
    assert_eq!(get(glow::DRAW_FRAMEBUFFER_BINDING), 0);
}

/// A slab over a cube, which it shades.
fn add_shaded_cube(world: &mut World) {
    let cube = cube_in(world, &Material::default());
    world.spawn(Entity { transform: Affine3A::from_scale(Vec3::splat(5.0)), ..cube }).unwrap();
    world.spawn(Entity { transform: at(1.0, 2.0, 4.0), ..cube }).unwrap();
    world.settings.light_direction = Vec3::new(-0.5, -0.8, -1.0);
}

#[test]
fn shadows_work_in_a_hosts_multisampled_framebuffer_and_leave_it_bound() {
    let (studio, mut world) = Studio::new();
    let gl = studio.gpu.raw();
    add_shaded_cube(&mut world);
    let plain = studio.picture(&mut world);
    world.settings.shadows = true;
    let expected = studio.picture(&mut world);
    let apart = |a: &Picture, b: &Picture| {
        a.pixels().iter().zip(b.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 80).count()
    };
    assert!(apart(&plain, &expected) > 150);

    let mut world = World::new(&studio.gpu);
    add_shaded_cube(&mut world);
    world.settings.shadows = true;
    // SAFETY: these make objects and set state, and each name that is read has room for its value.
    unsafe {
        let single = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
        let multisampled = studio.bind_multisampled(glow::DRAW_FRAMEBUFFER);
        gl.depth_range_f32(0.25, 0.75);
        studio.stats(&mut world);

        let bound = [glow::DRAW_FRAMEBUFFER_BINDING, glow::READ_FRAMEBUFFER_BINDING]
            .map(|name| gl.get_parameter_framebuffer(name));
        let mut depth_range = [0.0; 2];
        gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut depth_range);
        assert_eq!((bound, depth_range), ([multisampled, single], [0.25, 0.75]));
        assert!(!gl.is_enabled(glow::DEPTH_CLAMP) && !gl.is_enabled(glow::POLYGON_OFFSET_FILL));

        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, multisampled);
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, single);
        gl.blit_framebuffer(0, 0, 128, 128, 0, 0, 128, 128, glow::COLOR_BUFFER_BIT, glow::NEAREST);
    }
    assert!(apart(&studio.target.read().unwrap(), &expected) < 60);
    assert!(apart(&studio.target.read().unwrap(), &plain) > 150);
}

#[test]
fn shadow_maps_exist_only_while_shadows_are_in_use() {
    let (studio, mut world) = Studio::new();
    add_shaded_cube(&mut world);
    let (gl, names) = (studio.gpu.raw(), || (1..100).filter_map(std::num::NonZeroU32::new));
    // SAFETY: these only ask.
    let objects = || unsafe {
        let textures = names().filter(|&name| gl.is_texture(glow::NativeTexture(name)));
        (
            textures.count(),
            names().filter(|&name| gl.is_framebuffer(glow::NativeFramebuffer(name))).count(),
        )
    };
    let counts = [(false, 1), (true, 3), (false, 600)].map(|(shadows, frames)| {
        world.settings.shadows = shadows;
        (0..frames).for_each(|_| _ = world.render(&studio.camera, UVec2::splat(8)).unwrap());
        objects()
    });
    assert_eq!(counts, [(0, 1), (1, 2), (0, 1)]);
}
