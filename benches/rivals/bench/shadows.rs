//! The meadow on a ground, without shadows and with them.

use crate::{
    Result,
    meadow::{camera_path, counts, first_mesh, meadow},
    sides::{FRAME, Ours, Scene, Side, Viewpoint},
    timing::{means, milliseconds, warm_up},
};
use instanced_cubes::{
    Entity, Gpu, Material, Mesh,
    gl::Target,
    glam::{Affine3A, Quat, Vec3},
};
use std::f32::consts::FRAC_PI_2;

/// How the meadow changes from one frame to the next.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    CameraMoves,
    CameraTurns,
    /// Any edit makes every shadow map stale, so this is the most that shadows cost.
    EntityMoves,
}

/// The side of a square that holds every copy, and the height at which they stand on it.
pub fn ground_under(mesh: &Mesh, count: usize) -> (f32, f32) {
    let lowest = mesh.vertices().iter().map(|vertex| vertex.position.y).fold(0.0, f32::min);
    (2.5 * (count as f32).sqrt() + 4.0, lowest)
}

pub fn add_ground(ours: &mut Ours, (side, height): (f32, f32)) -> Result {
    let world = &mut ours.world;
    let ground = Entity::new(
        world.add_mesh(&Mesh::square(side))?,
        world.add_material(&Material::default())?,
    );
    let transform =
        Affine3A::from_rotation_translation(Quat::from_rotation_x(-FRAC_PI_2), Vec3::Y * height);
    world.spawn(Entity { transform, color: [102, 153, 68], ..ground })?;
    Ok(())
}

/// The mesh is the first part of the model in `file`, or else a sphere.
pub fn run(gpu: &Gpu, file: Option<&str>) -> Result {
    let _target = Target::new(gpu, FRAME)?;
    let mesh = file.map_or_else(|| Ok(Mesh::sphere(1.0)), first_mesh)?;
    println!("\nA meadow of {} on a ground", file.unwrap_or("spheres"));
    println!(
        "| Copies | In each frame | No shadows, ms | Shadows, ms | Ratio |\n|--:|---|--:|--:|--:|"
    );
    for count in counts(gpu) {
        let (transforms, start) = meadow(count);
        let scene = Scene {
            mesh: &mesh,
            transforms: &transforms,
            tinted: false,
            levels: true,
            viewpoint: start,
        };
        let mut sides = [Ours::new(gpu, &scene)?, Ours::new(gpu, &scene)?];
        sides.iter_mut().try_for_each(|side| add_ground(side, ground_under(&mesh, count)))?;
        sides[1].world.settings.shadows = true;
        for (change, name) in [
            (Change::CameraMoves, "the camera moves"),
            (Change::CameraTurns, "it turns by half a degree too"),
            (Change::EntityMoves, "it moves, and so does one copy"),
        ] {
            let mut steps = [0; 2];
            let mut frame = |side: usize| {
                steps[side] += 1;
                let (step, mut viewpoint) = (steps[side], camera_path(start, steps[side]));
                if change == Change::CameraTurns {
                    viewpoint = turned(viewpoint, step);
                }
                let lifted =
                    Affine3A::from_translation(Vec3::Y * (step % 2) as f32) * transforms[0];
                let moves = Vec::from_iter((change == Change::EntityMoves).then_some((0, lifted)));
                sides[side].look_from(viewpoint);
                milliseconds(|| {
                    gpu.clear([0; 3]);
                    sides[side].frame(&moves)?;
                    gpu.finish();
                    Ok(())
                })
            };
            warm_up(2, &mut frame)?;
            let [off, on] = means(frame)?;
            println!("| {count} | {name} | {off:.2} | {on:.2} | {:.2}x |", on / off);
        }
    }
    Ok(())
}

/// It swings 10° to either side.
fn turned(viewpoint: Viewpoint, step: u32) -> Viewpoint {
    let degrees = 0.5 * ((step % 80) as f32 - 40.0).abs() - 10.0;
    let sight = Quat::from_rotation_y(degrees.to_radians()) * (viewpoint.target - viewpoint.eye);
    Viewpoint { target: viewpoint.eye + sight, ..viewpoint }
}
