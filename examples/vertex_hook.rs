//! The tutorial's wave through the library: a vertex hook moves 625 cubes in one draw, and nothing
//! is uploaded after the first frame. Esc exits. Flags: `--frames N`, `--time T`.

use instanced_cubes::{
    Camera, Entity, Material, Mesh, World,
    context::{Event, SimpleWindow},
    entities::{Shader, VertexHook},
    gl::Rect,
    glam::{Affine3A, UVec2, Vec3, Vec4, camera::lh},
};
use std::{env, error::Error, time::Instant};

/// Each cube's `data` holds the phases of the two waves where it stands.
const HOOK: &str = "uniform float amplitude;
vec3 displace(vec3 position, vec3 place, vec4 data, float time) {
    return vec3(0.0, amplitude * (sin(data.x - 1.8 * time) + 0.35 * cos(data.y + time)), 0.0);
}";

const SURFACE: &str = "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) {
    float phase = dot(position, vec3(0.022, 0.055, 0.018));
    vec3 hue = 0.55 + 0.45 * cos(6.2831853 * (phase + vec3(0.02, 0.35, 0.65)));
    float light = 0.32 + 0.68 * max(dot(normal, normalize(vec3(-0.45, 0.85, -0.55))), 0.0);
    float edge = smoothstep(0.425, 0.455, 0.92 * max(abs(uv.x - 0.5), abs(uv.y - 0.5)));
    return vec4(hue * light + edge * vec3(0.12, 0.18, 0.22), 1.0);
}";

fn main() -> Result<(), Box<dyn Error>> {
    let value_of = |flag| env::args().skip_while(|word| word != flag).nth(1);
    let frames: u64 = value_of("--frames").map_or(Ok(u64::MAX), |count| count.parse())?;
    let held_time: Option<f64> = value_of("--time").map(|time| time.parse()).transpose()?;

    let mut window = SimpleWindow::open("A vertex hook", UVec2::new(1280, 800))?;
    let mut world = World::new(window.gpu());
    let material = world.add_material(&Material {
        vertex_hook: Some(VertexHook { glsl: HOOK.into(), reach: 1.35 * 1.35 }),
        shader: Shader::Surface(SURFACE.into()),
        lit: false,
        ..Material::default()
    })?;
    world.set_uniform("amplitude", 1.35);
    let cube = Entity::new(world.add_mesh(&Mesh::cube(0.92))?, material);
    for n in 0..625i16 {
        let place = Vec3::new((n % 25 - 12).into(), 0.0, (n / 25 - 12).into()) * 1.12;
        let data = Vec4::new(0.65 * place.length(), 0.5 * place.x + 0.35 * place.z, 0.0, 0.0);
        world.spawn(Entity { transform: Affine3A::from_translation(place), data, ..cube })?;
    }

    let camera = Camera {
        view: lh::view::look_at_mat4(Vec3::new(27.0, 25.0, -32.0), Vec3::ZERO, Vec3::Y),
        projection: lh::proj::opengl::orthographic(-25.0, 25.0, -11.82, 11.82, 0.1, 120.0),
    };
    let started = Instant::now();
    for frame in 0..frames {
        if window.events().contains(&Event::Exit) {
            break;
        }
        world.time = held_time.unwrap_or(started.elapsed().as_secs_f64());
        let UVec2 { x: width, y: height } = window.size();
        let band = Rect {
            origin: UVec2::new(0, height * 70 / 800),
            size: UVec2::new(width, height * 605 / 800),
        };
        window.gpu().clear([11, 16, 32]);
        let stats = world.render(&camera, band)?;
        if frame == 1 {
            println!("Draws: {}; bytes uploaded: {}", stats.draw_calls, stats.uploaded_bytes);
        }
        window.present()?;
    }
    Ok(())
}
