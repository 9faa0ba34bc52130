//! `--samples`, in every scene.

use crate::harness::*;
use instanced_cubes::{Picture, glam::UVec2};

/// Each pixel is the mean of a square of `side` by `side`.
fn shrunk(picture: &Picture, side: u32) -> Picture {
    picture.downsampled(side.try_into().unwrap())
}

fn mean_distance(a: &Picture, b: &Picture) -> f64 {
    let distance = |(a, b): (&[u8; 4], &[u8; 4])| {
        (0..3).map(|i| a[i].abs_diff(b[i])).max().map_or(0.0, f64::from)
    };
    a.pixels().iter().zip(b.pixels()).map(distance).sum::<f64>() / a.pixels().len() as f64
}

#[test]
fn a_supersampled_frame_is_the_mean_of_a_larger_one() {
    let sandbox = Sandbox::new();
    for scene in [
        "--grid 300",
        "--scene groups --particles 50",
        "--scene models --count 9 --lod-error 0",
        "--scene squares",
    ] {
        for side in [2, 4] {
            let shot = |size: UVec2, samples| {
                sandbox.screenshot(&format!(
                    "{scene} --time 1 --no-overlay --size {}x{} --samples {samples}",
                    size.x, size.y
                ))
            };
            // At this height the wave's viewport scales exactly.
            let size = UVec2::new(256, 160);
            assert_eq!(
                pixels_apart(&shot(size, side * side), &shrunk(&shot(size * side, 1), side), 2),
                0,
                "{scene}"
            );
        }
    }
}

#[test]
fn sixteen_samples_are_far_closer_to_the_true_picture() {
    let sandbox = Sandbox::new();
    let shot = |more: &str| sandbox.screenshot(&format!("--grid 500 --time 2 --no-overlay {more}"));
    let truth = shrunk(&shot("--size 3072x1920 --technique tutorial"), 12);
    let [one, sixteen] = [1, 16].map(|samples| {
        mean_distance(&shot(&format!("--size 256x160 --samples {samples}")), &truth)
    });
    assert!(sixteen <= 0.35 * one, "{sixteen} against {one}");
}

#[test]
fn the_modes_are_identical_and_the_draws_the_same_at_every_count() {
    let sandbox = Sandbox::new();
    for samples in [4, 16] {
        for scene in ["", "--grid 90", "--grid 60 --technique points", "--scene groups"] {
            sandbox
                .run(&format!("verify --size 320x200 --time 2 --samples {samples} {scene}"))
                .succeeds();
        }
    }
}

#[test]
fn more_samples_than_a_frame_can_hold_are_refused() {
    Sandbox::new().run("--headless --size 8192x8192 --samples 16").refuses("at most --samples 4");
    Sandbox::new().run("--headless --samples 2").refuses("possible values: 1, 4, 16");
}

/// Its samples are longer than the driver's longest target, so it is drawn in two tiles.
#[test]
fn a_long_frame_can_have_sixteen_samples() {
    let sandbox = Sandbox::new();
    for (scene, size) in [
        ("--zoom 30", UVec2::new(8192, 40)),
        ("--grid 300 --zoom 50 --technique rays", UVec2::new(8191, 40)),
        ("--grid 300 --zoom 100 --technique points", UVec2::new(20, 4160)),
        ("--scene models --count 400 --zoom 30 --lod-error 0", UVec2::new(8191, 20)),
        ("--scene squares", UVec2::new(20, 8192)),
    ] {
        let shot = |samples| {
            let size = format!("--size {}x{} --samples {samples}", size.x, size.y);
            sandbox.screenshot(&format!("{scene} --time 1 --no-overlay {size}"))
        };
        let [one, four, sixteen] = [1, 4, 16].map(shot);
        // Any shift or seam would take it further from four samples than one sample is.
        let (near, far) = (mean_distance(&sixteen, &four), mean_distance(&one, &four));
        assert!(0.0 < near && near < 0.6 * far, "{scene}: {near} against {far}");
    }
    sandbox.run("verify --size 8192x100 --samples 16 --time 1 --amplitude 1").succeeds();
}
