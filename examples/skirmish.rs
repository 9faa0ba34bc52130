//! Two teams of animated units. Click one or drag a rectangle to select, and click with the right
//! button to send the selection there. Esc exits.
//!
//! `cargo run --example skirmish -- knight.glb` uses your character, which should face +Z.

#[path = "../src/bin/instanced-cubes/scenes/crowd/person/mod.rs"]
mod person;

use instanced_cubes::{
    Camera, Entity, Material, Mesh, Result, World,
    context::{Event, MouseButton, SimpleWindow},
    entities::{ModelId, Playback},
    gl::Rect,
    glam::{Affine3A, Quat, UVec2, Vec2, Vec3},
    mesh::Model,
};
use std::{collections::HashSet, env, f32::consts::FRAC_PI_2, process::ExitCode, time::Instant};

const TEAMS: [(f32, [u8; 3]); 2] = [(-1.0, [235, 70, 60]), (1.0, [60, 130, 245])];
const HAZE: [u8; 3] = [190, 205, 220];
/// In units a second, which suits the stride of the generated character's walk.
const SPEED: f32 = 1.3;
/// The layers: what the main view shows, and what the map does.
const FIELD: u32 = 1;
const MAP: u32 = 2;

struct Unit {
    model: ModelId,
    position: Vec3,
    facing: Quat,
    goal: Vec3,
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let file = env::args_os().nth(1);
    let character = file.as_ref().map_or_else(person::model, Model::load_fitted)?;
    let [idle, walk] = ["idle", "walk"].map(|word| {
        let names = || character.clips().iter().map(|clip| clip.name());
        let matching = names().filter(|name| name.to_lowercase().contains(word));
        matching.min_by_key(|name| name.len()).or(names().next())
    });

    let mut window = SimpleWindow::open("Skirmish", [960, 600].into())?;
    let mut world = World::new(window.gpu());
    let settings = &mut world.settings;
    (settings.shadows, settings.ambient, settings.highlight) = (true, 0.55, [255, 250, 170, 120]);
    (settings.fog_distance, settings.fog_color) = (120.0, HAZE);

    let plain = world.add_material(&Material::default())?;
    let ground = Entity::new(world.add_mesh(&Mesh::square(2000.0))?, plain);
    let transform = Affine3A::from_rotation_x(-FRAC_PI_2);
    world.spawn(Entity { transform, color: [125, 165, 90], ..ground })?;

    // A unit is the character, and a dot that stands for it on the map.
    let mut parts = world.add_model(&character)?;
    if file.is_none() {
        parts[person::BODY].takes_model_color = false;
    }
    parts.push(Entity { layers: MAP, ..Entity::new(world.add_mesh(&Mesh::sphere(0.6))?, plain) });
    let mut units = Vec::new();
    for (side, color) in TEAMS {
        for (rank, row) in (0..4u8).flat_map(|rank| (0..8u8).map(move |row| (rank, row))) {
            let (x, z) = (side * (3.0 + 1.6 * f32::from(rank)), 1.6 * f32::from(row) - 7.0);
            let position = Vec3::new(x, -character.bounds()[0].y, z);
            let model = world.spawn_model(&parts, Affine3A::from_translation(position))?;
            world.set_model_color(model, color)?;
            let facing = Quat::from_rotation_y(-side * FRAC_PI_2);
            units.push(Unit { model, position, facing, goal: position });
        }
    }

    let (started, mut selected) = (Instant::now(), HashSet::new());
    let mut dragged: Option<[Vec2; 2]> = None;
    loop {
        let size = window.size();
        let camera = Camera::looking_at(
            Vec3::new(0.0, 9.0, 15.0),
            Vec3::ZERO,
            size.x as f32 / size.y as f32,
        );
        world.settings.layers = FIELD;
        for event in window.events() {
            match (event, dragged) {
                (Event::Exit, _) => return Ok(()),
                (Event::ButtonDown(MouseButton::Left, at), _) => dragged = Some([at, at]),
                (Event::PointerMoved(at), Some([from, _])) => dragged = Some([from, at]),
                (Event::ButtonUp(MouseButton::Left, at), Some([from, _])) => {
                    let entities = if from.distance(at) < 4.0 {
                        Vec::from_iter(world.pick(&camera, size, at)?.map(|hit| hit.entity))
                    } else {
                        world.pick_rectangle(&camera, size, [from, at])?
                    };
                    selected = entities.into_iter().filter_map(|it| world.model_of(it)).collect();
                    for unit in &units {
                        world.set_model_highlighted(unit.model, selected.contains(&unit.model))?;
                    }
                    println!("Selected: {}", selected.len());
                    dragged = None;
                }
                (Event::ButtonDown(MouseButton::Right, at), _) => {
                    if let Some(hit) = world.pick(&camera, size, at)? {
                        send(&mut units, &selected, hit.point.as_vec3());
                    }
                }
                _ => {}
            }
        }

        let now = started.elapsed().as_secs_f64();
        let seconds = (now - std::mem::replace(&mut world.time, now)) as f32;
        for unit in &mut units {
            let is_walking = unit.advance(seconds);
            let transform = Affine3A::from_rotation_translation(unit.facing, unit.position);
            world.set_model_transform(unit.model, transform)?;
            // A clip that already plays just goes on.
            if let Some(clip) = if is_walking { walk } else { idle } {
                world.play(unit.model, Playback { fade: 0.3, ..Playback::new(clip) })?;
            }
        }

        window.gpu().clear(HAZE);
        world.render(&camera, size)?;
        let map = Rect { origin: UVec2::splat(12), size: UVec2::splat(size.y.div_ceil(4)) };
        window.gpu().clear_rect(map, [24, 40, 28]);
        world.settings.layers = MAP;
        world.render(&Camera::looking_at(Vec3::Y * 40.0, Vec3::ZERO, 1.0), map)?;
        for edge in dragged.into_iter().flat_map(|corners| outline(corners, size)) {
            window.gpu().clear_rect(edge, [255; 3]);
        }
        window.present()?;
    }
}

impl Unit {
    /// Turns and walks toward its goal, and says whether it is still on the way.
    fn advance(&mut self, seconds: f32) -> bool {
        let way = self.goal - self.position;
        if way != Vec3::ZERO {
            let heading = Quat::from_rotation_y(way.x.atan2(way.z));
            self.facing = self.facing.rotate_towards(heading, 8.0 * seconds).normalize();
            self.position = self.position.move_towards(self.goal, SPEED * seconds);
        }
        self.position != self.goal
    }
}

/// Sends the selected units to stand around `place`, in the formation that they have now.
fn send(units: &mut [Unit], selected: &HashSet<ModelId>, place: Vec3) {
    let squad: Vec<_> = units.iter_mut().filter(|unit| selected.contains(&unit.model)).collect();
    let middle = squad.iter().map(|unit| unit.position).sum::<Vec3>() / squad.len() as f32;
    for unit in squad {
        unit.goal = unit.position + (place - middle).with_y(0.0);
    }
}

/// The four edges of a dragged rectangle. The pointer counts from the top, and GL from the bottom.
fn outline(corners: [Vec2; 2], window: UVec2) -> [Rect; 4] {
    let [a, b] = corners.map(|at| at.with_y(window.y as f32 - at.y).as_uvec2());
    let (c, d) = (a.with_x(b.x), a.with_y(b.y));
    [(a, c), (c, b), (b, d), (d, a)]
        .map(|(p, q)| Rect { origin: p.min(q), size: p.max(q) - p.min(q) + 1 })
}
