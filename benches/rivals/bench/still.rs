//! What a still scene costs as it grows.

use crate::{
    Result,
    frames::wall,
    sides::{FRAME, Ours, Scene, Side},
    timing::{medians, milliseconds, without_drawing},
};
use instanced_cubes::{Gpu, Mesh, gl::Target};
use std::num::NonZeroU32;

pub fn run(gpu: &Gpu) -> Result {
    let _target = Target::new(gpu, FRAME)?;
    println!("\n| Still entities | Limit for a draw | Draws | Issue, ms |\n|--:|--:|--:|--:|");
    for (count, limit) in [(1000, 4096), (100_000, 4096), (1_000_000, 4096), (1_000_000, 1_000_000)]
    {
        let (transforms, viewpoint) = wall(count, 1.0);
        let mut ours = Ours::new(
            gpu,
            &Scene {
                mesh: &Mesh::cube(0.8),
                transforms: &transforms,
                tinted: false,
                levels: false,
                viewpoint,
            },
        )?;
        ours.world.settings.max_instances = NonZeroU32::try_from(limit)?;
        let [ms] = without_drawing(gpu, || {
            medians(|_| {
                let ms = milliseconds(|| ours.frame(&[]));
                gpu.finish();
                ms
            })
        })?;
        let draws = ours.world.completed_stats().ok_or("no finished frame")?.draw_calls;
        println!("| {count} | {limit} | {draws} | {ms:.4} |");
    }
    Ok(())
}
