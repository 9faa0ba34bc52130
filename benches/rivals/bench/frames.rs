//! Frames of moving entities, against three-d.

use crate::{
    Result,
    sides::{FRAME, Ours, Scene, Side, ThreeD, Viewpoint, three_d_context},
    timing::{medians, milliseconds, without_drawing},
};
use instanced_cubes::{
    Gpu, Mesh,
    gl::Target,
    glam::{Affine3A, Quat, Vec3},
};

const FIELD_OF_VIEW: f32 = 0.8;
const SPACING: f32 = 1.5;

/// `count` entities on a wall of the frame's shape, and the place from which `share` of them
/// are in view.
pub fn wall(count: usize, share: f32) -> (Vec<Affine3A>, Viewpoint) {
    let rows = (count as f32 * FRAME.y as f32 / FRAME.x as f32).sqrt().round() as usize;
    let columns = count.div_ceil(rows);
    let middle = Vec3::new(columns as f32 - 1.0, rows as f32 - 1.0, 0.0) / 2.0;
    let place = |index: usize| {
        (Vec3::new((index % columns) as f32, (index / columns) as f32, 0.0) - middle) * SPACING
    };
    // Entities that the frame's edge cuts are in view too, which adds about one row.
    let rows_in_view =
        if share < 1.0 { rows as f32 * share.sqrt() - 0.8 } else { rows as f32 + 2.0 };
    let distance = rows_in_view * SPACING / 2.0 / (FIELD_OF_VIEW / 2.0).tan();
    let depths = [distance / 2.0, distance * 2.0];
    let viewpoint = Viewpoint {
        eye: Vec3::Z * distance,
        target: Vec3::ZERO,
        field_of_view: FIELD_OF_VIEW,
        depths,
    };
    ((0..count).map(|index| Affine3A::from_translation(place(index))).collect(), viewpoint)
}

/// Two sets of moves to alternate between, each for `percent` of the entities, scattered.
fn moves(transforms: &[Affine3A], percent: usize) -> [Vec<(usize, Affine3A)>; 2] {
    let count = transforms.len();
    let scattered = |n: usize| if percent == 100 { n } else { n * 61_813 % count };
    [0.3, -0.3].map(|angle| {
        let nudge = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(angle),
            Vec3::X * angle / 3.0,
        );
        (0..count * percent / 100)
            .map(scattered)
            .map(|index| (index, transforms[index] * nudge))
            .collect()
    })
}

pub fn run(gpu: &Gpu) -> Result {
    let (target, context) = (Target::new(gpu, FRAME)?, three_d_context()?);
    println!("\n| Mesh | Entities | In view | Moving | Timed | three-d, ms | Ours, ms | Ratio |");
    println!("|---|--:|--:|--:|---|--:|--:|--:|");
    let (cube, sphere) = (Mesh::cube(0.8), Mesh::sphere(0.5));
    for (name, mesh, tinted) in
        [("cube", &cube, false), ("tinted cube", &cube, true), ("sphere", &sphere, false)]
    {
        for (count, share) in [(1000, 1.0), (1000, 0.1), (100_000, 1.0), (100_000, 0.1)] {
            let (transforms, viewpoint) = wall(count, share);
            let scene = Scene { mesh, transforms: &transforms, tinted, levels: false, viewpoint };
            let mut theirs = ThreeD::new(&context, &scene);
            let mut ours = Ours::new(gpu, &scene)?;
            let first_moves = &moves(&transforms, 100)[0];
            require_same_picture(gpu, &target, [&mut theirs, &mut ours], first_moves)?;
            let in_view = ours.world.completed_stats().ok_or("no finished frame")?.submitted_draws;

            for (whole, percent, pans) in [
                (false, 100, false),
                (false, 1, false),
                (true, 100, false),
                (true, 0, false),
                (true, 0, true),
            ] {
                // Issuing a frame costs the same for any mesh.
                if !whole && (name != "cube" || share < 1.0) {
                    continue;
                }
                let (moves, mut turns) = (moves(&transforms, percent), [0, 0]);
                let sides: [&mut dyn Side; 2] = [&mut theirs, &mut ours];
                let mut sample = |side: usize| {
                    turns[side] += 1;
                    sides[side].look_from(viewpoint.moved(if pans {
                        0.02 * (turns[side] % 50) as f32
                    } else {
                        0.0
                    }));
                    let ms = milliseconds(|| {
                        if whole {
                            gpu.clear([0; 3]);
                        }
                        sides[side].frame(&moves[turns[side] % 2])?;
                        if whole {
                            gpu.finish();
                        }
                        Ok(())
                    });
                    gpu.finish();
                    ms
                };
                let [theirs, ours] = if whole {
                    medians(sample)?
                } else {
                    without_drawing(gpu, || medians(&mut sample))?
                };
                let (timed, ratio) =
                    (if whole { "whole frame" } else { "update and issue" }, theirs / ours);
                let moving = if pans { "camera".into() } else { format!("{percent}%") };
                println!(
                    "| {name} | {count} | {in_view} | {moving} | {timed} | {theirs:.4} | {ours:.4} | {ratio:.2}x |"
                );
            }
        }
    }
    Ok(())
}

/// Also warms both sides up.
pub fn require_same_picture(
    gpu: &Gpu,
    target: &Target,
    sides: [&mut dyn Side; 2],
    moves: &[(usize, Affine3A)],
) -> Result {
    let mut pictures = Vec::new();
    for side in sides {
        gpu.clear([0; 3]);
        side.frame(moves)?;
        pictures.push(target.read()?);
    }
    let pairs = || pictures[0].pixels().iter().zip(pictures[1].pixels());
    let covered = pairs().filter(|(theirs, _)| theirs[0] > 0).count();
    let differing = pairs().filter(|(theirs, ours)| theirs[0].abs_diff(ours[0]) > 1).count();
    if covered == 0 || differing * 100 > covered {
        return Err(format!("the pictures differ in {differing} of {covered} pixels").into());
    }
    Ok(())
}
