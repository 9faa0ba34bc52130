//! What a moving camera costs as the world grows, with one triangle for each entity.

use crate::{
    Result,
    meadow::{meadow, time_frame},
    sides::{FRAME, Ours, Scene, Viewpoint},
    timing::{medians, milliseconds},
};
use instanced_cubes::{Gpu, Mesh, gl::Target};

pub fn run(gpu: &Gpu) -> Result {
    let _target = Target::new(gpu, FRAME)?;
    let triangle = Mesh::new(Mesh::square(1.0).vertices().to_vec(), vec![[0, 2, 1]])?;
    println!(
        "\n| World | Replaced each frame | In view | Frame, ms | Uploaded bytes |\n|--:|--:|--:|--:|--:|"
    );
    let cases = [
        (10_000, 0, 101.0),
        (1_000_000, 0, 101.0),
        (4_000_000, 0, 101.0),
        (1_000_000, 100, 101.0),
        (1_000_000, 0, 1245.0),
    ];
    let mut worlds = Vec::new();
    for (count, _, far) in cases {
        let (transforms, viewpoint) = meadow(count);
        let viewpoint = Viewpoint { depths: [1.0, far], ..viewpoint };
        let scene = Scene {
            mesh: &triangle,
            transforms: &transforms,
            tinted: false,
            levels: false,
            viewpoint,
        };
        worlds.push((Ours::new(gpu, &scene)?, viewpoint, 0));
    }
    let mut random = fastrand::Rng::with_seed(2);
    let times: [f64; 5] = medians(|case| {
        let ((count, replaced, _), (ours, viewpoint, step)) = (cases[case], &mut worlds[case]);
        let editing = milliseconds(|| {
            for index in (0..replaced).map(|_| random.usize(0..count)) {
                let entity = ours.world.get(ours.ids[index])?;
                ours.world.remove(ours.ids[index])?;
                ours.ids[index] = ours.world.spawn(entity)?;
            }
            Ok(())
        })?;
        Ok(editing + time_frame(gpu, ours, *viewpoint, step)?)
    })?;
    for (((count, replaced, _), (ours, ..)), ms) in cases.into_iter().zip(&mut worlds).zip(times) {
        let stats = ours.world.completed_stats().ok_or("no finished frame")?;
        println!(
            "| {count} | {replaced} | {} | {ms:.3} | {} |",
            stats.submitted_draws, stats.uploaded_bytes
        );
    }
    Ok(())
}
