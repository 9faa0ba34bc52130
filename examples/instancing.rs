//! GPU instancing in one file: 625 waving cubes in one draw, or in 625 with the same pixels.
//! I switches mode and Esc exits. Flags: `--individual`, `--frames N`, `--time T`.
// The GL calls are unsafe because they need a current context, which the window provides.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, clippy::missing_safety_doc)]

use glam::{Vec3, Vec4, camera::lh};
use glow::HasContext;
use instanced_cubes::context::{Event, SimpleWindow}; // Only the window is the library's.
use std::{env, error::Error, time::Instant};

const VERTEX_SHADER: &str = "#version 330 core
layout(location = 0) in vec3 corner;   // These two advance with each vertex,
layout(location = 1) in vec3 facing;
layout(location = 2) in vec4 instance; // and this one with each instance.
uniform vec4 placement;                // Without instancing, this takes its place.
uniform bool instanced;
uniform mat4 camera;
uniform float time;
out vec3 world, local, normal;

void main() {
    vec3 centre = instanced ? instance.xyz : placement.xyz;
    // The wave moves here, so the instance buffer never has to change.
    centre.y += 1.35 * (sin(0.65 * length(centre.xz) - 1.8 * time)
                        + 0.35 * cos(0.5 * centre.x + 0.35 * centre.z + time));
    world = centre + corner;
    local = corner;
    normal = facing;
    gl_Position = camera * vec4(world, 1.0);
}";

const FRAGMENT_SHADER: &str = "#version 330 core
in vec3 world, local, normal;
out vec4 pixel;

void main() {
    float phase = dot(world, vec3(0.022, 0.055, 0.018));
    vec3 hue = 0.55 + 0.45 * cos(6.2831853 * (phase + vec3(0.02, 0.35, 0.65)));
    float light = 0.32 + 0.68 * max(dot(normal, normalize(vec3(-0.45, 0.85, -0.55))), 0.0);
    vec3 size = abs(local); // Near an edge, two of these are at their limit.
    float median = max(min(size.x, size.y), min(max(size.x, size.y), size.z));
    pixel = vec4(hue * light + smoothstep(0.425, 0.455, median) * vec3(0.12, 0.18, 0.22), 1.0);
}";

fn main() -> Result<(), Box<dyn Error>> {
    let value_of = |flag| env::args().skip_while(|word| word != flag).nth(1);
    let frames: u64 = value_of("--frames").map_or(Ok(u64::MAX), |count| count.parse())?;
    let held_time: Option<f32> = value_of("--time").map(|time| time.parse()).transpose()?;
    let mut instanced = !env::args().any(|word| word == "--individual");

    let mut window = SimpleWindow::open("Instancing", [1280, 800].into())?;
    let gpu = window.gpu().clone();
    let gl: &glow::Context = gpu.raw();

    // One cube, and one vec4 for each copy of it: where it stands, and a float to spare.
    let (vertices, indices) = cube();
    let at = |cell: i32| (cell - 12) as f32 * 1.12;
    let places: Vec<_> = (0..625).map(|n| Vec4::new(at(n % 25), 0.0, at(n / 25), 0.0)).collect();

    let program = unsafe { link(gl, VERTEX_SHADER, FRAGMENT_SHADER) }?;
    let uniform = |name| unsafe { gl.get_uniform_location(program, name) };
    unsafe {
        gl.use_program(Some(program));
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));

        // 1. The mesh, as in any draw.
        upload(gl, glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices))?;
        upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices))?;
        gl.enable_vertex_attrib_array(0);
        gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 24, 0);
        gl.enable_vertex_attrib_array(1);
        gl.vertex_attrib_pointer_f32(1, 3, glow::FLOAT, false, 24, 12);

        // 2. The instance buffer: one more attribute, a vec4.
        upload(gl, glow::ARRAY_BUFFER, bytemuck::cast_slice(&places))?;
        gl.enable_vertex_attrib_array(2);
        gl.vertex_attrib_pointer_f32(2, 4, glow::FLOAT, false, 16, 0);

        // 3. The divisor. At 0 an attribute advances with each vertex, at 1 with each instance.
        gl.vertex_attrib_divisor(2, 1);

        gl.enable(glow::DEPTH_TEST);
        gl.clear_color(11.0 / 255.0, 16.0 / 255.0, 32.0 / 255.0, 1.0);
    }

    let started = Instant::now();
    for _ in 0..frames {
        for event in window.events() {
            match event {
                Event::Exit => return Ok(()),
                Event::Letter('i') => instanced = !instanced,
                _ => {}
            }
        }
        // An orthographic camera. The viewport leaves room where the demo has its captions.
        let [width, height] = window.size().as_ivec2().to_array();
        let half_width = 25.0 * (width as f32 / height as f32) / 1.6;
        let camera =
            lh::proj::opengl::orthographic(-half_width, half_width, -11.82, 11.82, 0.1, 120.0)
                * lh::view::look_at_mat4(Vec3::new(27.0, 25.0, -32.0), Vec3::ZERO, Vec3::Y);
        let time = held_time.unwrap_or(started.elapsed().as_secs_f32());

        unsafe {
            gl.viewport(0, height * 70 / 800, width, height * 605 / 800);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            gl.uniform_matrix_4_f32_slice(uniform("camera").as_ref(), false, camera.as_ref());
            gl.uniform_1_f32(uniform("time").as_ref(), time);
            gl.uniform_1_i32(uniform("instanced").as_ref(), instanced.into());

            if instanced {
                // 4. One draw: 36 indices, 625 times over.
                gl.draw_elements_instanced(glow::TRIANGLES, 36, glow::UNSIGNED_SHORT, 0, 625);
            } else {
                // What it replaces: a uniform and a draw for each cube.
                let placement = uniform("placement");
                for place in &places {
                    gl.uniform_4_f32_slice(placement.as_ref(), place.as_ref());
                    gl.draw_elements(glow::TRIANGLES, 36, glow::UNSIGNED_SHORT, 0);
                }
            }
        }
        window.present()?;
    }
    Ok(gpu.check()?) // The GL objects go with the context.
}

/// Four corners for each face, each with the face's normal, and two triangles between them.
pub fn cube() -> (Vec<[Vec3; 2]>, Vec<u16>) {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for axis in 0..3 {
        let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        for facing in [normal, -normal] {
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u16 + corner));
            vertices.extend([-u - v, u - v, u + v, v - u].map(|to| [(facing + to) * 0.46, facing]));
        }
    }
    (vertices, indices)
}

/// Fills a new buffer, and leaves it bound to `target`.
pub unsafe fn upload(gl: &glow::Context, target: u32, bytes: &[u8]) -> Result<(), String> {
    unsafe {
        gl.bind_buffer(target, Some(gl.create_buffer()?));
        gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
    }
    Ok(())
}

/// Compiles the two shaders into a program.
pub unsafe fn link(
    gl: &glow::Context,
    vertex: &str,
    fragment: &str,
) -> Result<glow::Program, String> {
    let stages = [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)];
    unsafe {
        let program = gl.create_program()?;
        for (kind, source) in stages {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader));
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program));
        }
        Ok(program)
    }
}
