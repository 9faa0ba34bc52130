//! What `World::render` promises a host program about GL's state.
#![allow(unsafe_code)]

use crate::harness::*;
use instanced_cubes::{
    Entity, Material, Picture,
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
