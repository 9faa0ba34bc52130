//! Predicts each technique's frame time, for `auto`.
//!
//! Timing the techniques at start-up would be slow, and would make the picture depend on chance.
//! So this counts the work in a view, and prices it by a fit to `bench` over 80
//! assorted views: on llvmpipe for software renderers, and on an NVIDIA H200 for GPUs.

use super::{
    choice::Situation,
    grid::{HALF_SIDE, Order, Tiles},
    technique::{Rung, point_size},
};
use glam::DVec3;

/// How much of each kind of work a frame takes.
#[derive(Default)]
struct Work {
    frames: f64,
    cubes: f64,
    /// Pixels inside a shape, hidden or not.
    fragments: f64,
    /// Pixels along a shape's width and height: small shapes waste parts of pixel blocks.
    edges: f64,
    /// Cells that rays walk through.
    steps: f64,
    /// Pixels that show and cost extra, for the depth test or for `snap.glsl`.
    extras: f64,
}

pub fn cheapest(situation: &Situation, rungs: impl Iterator<Item = Rung>) -> Rung {
    let Situation { camera, grid, reach, driver } = *situation;
    let cubes = Tiles::in_view(grid, 1, camera, reach, Order::NearestFirst).count() as f64;
    let nanoseconds = |rung| {
        let Work { frames, cubes, fragments, edges, steps, extras } = work(situation, rung, cubes);
        let amounts = [frames, cubes, fragments, edges, steps, extras];
        amounts
            .iter()
            .zip(prices(rung, driver.software))
            .map(|(amount, price)| amount * price)
            .sum::<f64>()
    };
    let priced = rungs.map(|rung| (rung, nanoseconds(rung)));
    priced.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(Rung::Culled, |(rung, _)| rung)
}

/// Nanoseconds for one of each of [`Work`]'s fields, in their order.
fn prices(rung: Rung, software: bool) -> [f64; 6] {
    match (software, rung) {
        (true, Rung::Tutorial | Rung::Culled) => [43e4, 780.0, 1.4, 140.0, 0.0, 7.8],
        (true, Rung::Faces) => [50e4, 320.0, 3.0, 68.0, 0.0, 0.0],
        (true, Rung::Points) => [89e4, 160.0, 1.6, 18.0, 0.0, 13.0],
        (true, Rung::Rays) => [190e4, 0.0, 15.0, 0.0, 0.94, 0.0],
        (false, Rung::Tutorial | Rung::Culled) => [17e4, 20.0, 0.0, 0.41, 0.0, 0.19],
        (false, Rung::Faces) => [9.3e4, 7.6, 0.082, 0.22, 0.0, 0.0],
        (false, Rung::Points) => [10e4, 1.4, 0.12, 0.0, 0.0, 0.18],
        (false, Rung::Rays) => [10e4, 0.0, 0.25, 0.0, 0.04, 0.05],
    }
}

fn work(situation: &Situation, rung: Rung, cubes_in_view: f64) -> Work {
    /// Rounding an outline makes a ray test about this much dearer.
    const SNAPPED_TEST: f64 = 2.0;
    let Situation { camera, grid, reach, .. } = *situation;
    let (cube, field) = (DVec3::splat(2.0 * HALF_SIDE), situation.slab(grid));
    let on_screen = camera.outline(field).min(camera.viewport.size.as_dvec2()).element_product();
    let pixels = on_screen.min(camera.area(field));
    // The share of the field that is in view, as a number of cubes.
    let cubes = f64::from(grid).powi(2) * pixels / camera.area(field);
    let snap = situation.snap(rung);
    let test = if snap.outline { SNAPPED_TEST } else { 1.0 };
    let extras = if snap.shading || rung.order(situation.driver) == Order::NearestFirst {
        pixels.min(cubes * camera.area(cube))
    } else {
        0.0
    };

    if rung == Rung::Rays {
        let side = rung.tile_side(grid).min(grid);
        let fragments = test * cubes / f64::from(side).powi(2)
            * camera.area(if side == 1 { cube } else { situation.slab(side) });
        let cells_crossed = cubes * camera.area(situation.slab(1)) / pixels;
        // A grazing ray meets a crest long before it has crossed the slab.
        let steps = pixels * cells_crossed.min((4.0 * reach * cells_crossed).sqrt());
        return Work { frames: 1.0, fragments, steps, extras, ..Work::default() };
    }
    let area =
        if rung == Rung::Points { test * point_size(camera).powi(2) } else { camera.area(cube) };
    let edges = cubes * camera.outline(cube).element_sum();
    Work { frames: 1.0, cubes: cubes_in_view, fragments: cubes * area, edges, steps: 0.0, extras }
}
