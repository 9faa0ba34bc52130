//! Hands the library a context that the program made itself, and mixes in GL calls of its own.
#![allow(unsafe_code)]

use glutin::{
    api::egl,
    config::{ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::ContextAttributesBuilder,
    prelude::*,
};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, World,
    gl::Target,
    glam::{UVec2, Vec3},
    glow::{self, HasContext},
};
use std::sync::Arc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = egl::device::Device::query_devices()?.last().ok_or("no EGL device")?;
    let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
    // SAFETY: no native handles are involved, and `_context` outlives everything below it.
    let (_context, gl) = unsafe {
        let display = egl::display::Display::with_device(&device, None)?;
        let config = display.find_configs(template.build())?.next().ok_or("no EGL config")?;
        let context =
            display.create_context(&config, &ContextAttributesBuilder::new().build(None))?;
        let context = context.make_current_surfaceless()?;
        (
            context,
            Arc::new(glow::Context::from_loader_function_cstr(|name| {
                display.get_proc_address(name)
            })),
        )
    };

    // SAFETY: the context stays current on this thread until `main` returns.
    let gpu = unsafe { Gpu::from_glow(gl.clone()) }?;
    let target = Target::new(&gpu, UVec2::splat(64))?;
    let mut world = World::new(&gpu);
    let ball = world.add_mesh(&Mesh::sphere(1.0))?;
    let flat = world.add_material(&Material { lit: false, ..Material::default() })?;
    world.spawn(Entity { color: [255, 0, 0], ..Entity::new(ball, flat) })?;

    // SAFETY: the context is current.
    unsafe {
        gl.clear_color(0.0, 0.0, 1.0, 1.0);
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
    }
    world.render(&Camera::looking_at(Vec3::Z * 4.0, Vec3::ZERO, 1.0), target.size())?;

    let picture = target.read()?;
    assert_eq!((picture.pixel(32, 32), picture.pixel(0, 0)), ([255, 0, 0, 255], [0, 0, 255, 255]));
    println!("A red ball on the program's own blue.");
    Ok(gpu.check()?)
}
