//! The step after `instancing.rs`: each instance has a matrix, which changes in every frame, and a
//! colour, which does not. It is still one draw. Esc exits.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)] // GL calls need a current context.

#[allow(dead_code)] // Only its three helpers are used here.
#[path = "instancing.rs"]
mod instancing;

use glam::{Mat4, Quat, Vec3, camera::lh};
use glow::HasContext;
use instanced_cubes::context::{Event, SimpleWindow};
use instancing::{cube, link, upload};
use std::{error::Error, time::Instant};

const VERTEX_SHADER: &str = "#version 330 core
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;
layout(location = 3) in vec3 color;
layout(location = 4) in mat4 model; // It takes locations 4, 5, 6 and 7.
uniform mat4 camera;
out vec3 normal;
out vec3 tint;

void main() {
    tint = color;
    normal = normalize(mat3(model) * facing);
    gl_Position = camera * model * vec4(corner, 1.0);
}";

const FRAGMENT_SHADER: &str = "#version 330 core
in vec3 normal;
in vec3 tint;
out vec4 pixel;

void main() {
    float light = 0.32 + 0.68 * max(dot(normal, normalize(vec3(-0.45, 0.85, -0.55))), 0.0);
    pixel = vec4(tint * light, 1.0);
}";

/// Cube `n` keeps its place in the grid, and turns and swells by its distance from the middle.
fn matrix(n: i32, time: f32) -> Mat4 {
    let place = Vec3::new((n % 25 - 12) as f32, 0.0, (n / 25 - 12) as f32) * 1.12;
    let phase = time - 0.4 * place.length();
    let scale = Vec3::splat(0.65 + 0.25 * phase.sin());
    Mat4::from_scale_rotation_translation(scale, Quat::from_rotation_x(phase), place)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut window = SimpleWindow::open("Matrices", [1280, 800].into())?;
    let gpu = window.gpu().clone();
    let gl: &glow::Context = gpu.raw();

    let (vertices, indices) = cube();
    let program = unsafe { link(gl, VERTEX_SHADER, FRAGMENT_SHADER) }?;
    let camera_uniform = unsafe { gl.get_uniform_location(program, "camera") };
    let matrix_buffer = unsafe { gl.create_buffer() }?;
    unsafe {
        gl.use_program(Some(program));
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));

        // The mesh, as before.
        upload(gl, glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices))?;
        upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices))?;
        for (location, offset) in [(0, 0), (1, 12)] {
            gl.enable_vertex_attrib_array(location);
            gl.vertex_attrib_pointer_f32(location, 3, glow::FLOAT, false, 24, offset);
        }

        // A colour for each instance: red grows along x, and blue along z.
        let color = |n: i32| Vec3::new((n % 25) as f32 / 24.0, 0.6, (n / 25) as f32 / 24.0);
        let colors: Vec<_> = (0..625).map(color).collect();
        upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&colors))?;
        gl.enable_vertex_attrib_array(3);
        gl.vertex_attrib_pointer_f32(3, 3, glow::FLOAT, false, 12, 0);
        gl.vertex_attrib_divisor(3, 1);

        // A matrix for each instance. An attribute holds four floats, so each column is one.
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(matrix_buffer));
        for column in 0..4 {
            let (location, offset) = (4 + column, 16 * column as i32);
            gl.enable_vertex_attrib_array(location);
            gl.vertex_attrib_pointer_f32(location, 4, glow::FLOAT, false, 64, offset);
            gl.vertex_attrib_divisor(location, 1);
        }

        gl.enable(glow::DEPTH_TEST);
        gl.clear_color(11.0 / 255.0, 16.0 / 255.0, 32.0 / 255.0, 1.0);
    }

    let started = Instant::now();
    while !window.events().contains(&Event::Exit) {
        let [width, height] = window.size().as_ivec2().to_array();
        let camera = lh::proj::opengl::perspective(0.55, width as f32 / height as f32, 1.0, 120.0)
            * lh::view::look_at_mat4(Vec3::new(27.0, 30.0, -32.0), Vec3::Y * -4.5, Vec3::Y);
        let time = started.elapsed().as_secs_f32();

        unsafe {
            gl.viewport(0, 0, width, height);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            gl.uniform_matrix_4_f32_slice(camera_uniform.as_ref(), false, camera.as_ref());

            // One upload and one draw, however many cubes move.
            let matrices: Vec<_> = (0..625).map(|n| matrix(n, time)).collect();
            let bytes = bytemuck::cast_slice(&matrices);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(matrix_buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
            gl.draw_elements_instanced(glow::TRIANGLES, 36, glow::UNSIGNED_SHORT, 0, 625);
        }
        window.present()?;
    }
    Ok(gpu.check()?)
}
