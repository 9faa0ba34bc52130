//! What a pick costs as the world grows.

use crate::{
    Result,
    meadow::meadow,
    sides::{FRAME, Ours, Scene},
    timing::milliseconds,
};
use instanced_cubes::{Gpu, Mesh, glam::Vec2};

const PICKS: usize = 20_000;

pub fn run(gpu: &Gpu) -> Result {
    println!(
        "\n| Spheres | First pick, ms | Hits | Median, µs | 99th percentile, µs |\n|--:|--:|--:|--:|--:|"
    );
    let (mesh, mut random) = (Mesh::sphere(1.0), fastrand::Rng::with_seed(3));
    for count in [10_000, 1_000_000] {
        let (transforms, viewpoint) = meadow(count);
        let scene =
            Scene { mesh: &mesh, transforms: &transforms, tinted: false, levels: true, viewpoint };
        let (mut world, camera, mut hits) = (Ours::new(gpu, &scene)?.world, viewpoint.camera(), 0);
        let pick = |_| {
            let pixel = Vec2::new(random.f32(), random.f32()) * FRAME.as_vec2();
            milliseconds(|| {
                hits += usize::from(world.pick(&camera, FRAME, pixel)?.is_some());
                Ok(())
            })
        };
        let mut times = (0..PICKS).map(pick).collect::<Result<Vec<_>>>()?;
        let first = times[0];
        times.sort_by(f64::total_cmp);
        let [median, slow] = [50, 99].map(|percent| times[PICKS * percent / 100] * 1e3);
        println!("| {count} | {first:.1} | {}% | {median:.1} | {slow:.1} |", 100 * hits / PICKS);
    }
    Ok(())
}
