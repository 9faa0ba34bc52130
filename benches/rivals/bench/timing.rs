use crate::{Result, loader::loader};
use instanced_cubes::{
    Gpu,
    glow::{self, HasContext},
};
use std::{mem::transmute, time::Instant};

/// Runs `sample(side)` for each side by turns, and returns the median of each one's milliseconds.
pub fn medians<const N: usize>(mut sample: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    const SECONDS: f64 = 1.5;
    const TURN_SECONDS: f64 = 0.02;
    let mut samples = [const { Vec::new() }; N];
    let started = Instant::now();
    while started.elapsed().as_secs_f64() < SECONDS || samples.iter().any(|side| side.len() < 3) {
        for (side, samples) in samples.iter_mut().enumerate() {
            let turn = Instant::now();
            while turn.elapsed().as_secs_f64() < TURN_SECONDS {
                samples.push(sample(side)?);
            }
        }
    }
    Ok(samples.map(median))
}

/// The same for means, where some frames do work that others reuse. Each side has as many frames,
/// so they follow one path.
pub fn means<const N: usize>(mut sample: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    const SECONDS: f64 = 1.0;
    const MIN_FRAMES: f64 = 40.0;
    let (started, mut sums, mut frames) = (Instant::now(), [0.0; N], 0.0);
    while started.elapsed().as_secs_f64() < SECONDS || frames < MIN_FRAMES {
        for (side, sum) in sums.iter_mut().enumerate() {
            *sum += sample(side)?;
        }
        frames += 1.0;
    }
    Ok(sums.map(|sum| sum / frames))
}

/// Runs each side a few times, to compile its shaders and fill its caches.
pub fn warm_up(sides: usize, mut sample: impl FnMut(usize) -> Result<f64>) -> Result {
    const FRAMES: usize = 6;
    (0..FRAMES * sides).try_for_each(|frame| sample(frame % sides).map(drop))
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn milliseconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

/// Runs `work` under a conditional render that fails. The driver takes every call and upload,
/// but shades nothing. Turning the rasteriser off would not do: llvmpipe would still run the
/// vertex shaders, on the calling thread.
pub fn without_drawing<T>(gpu: &Gpu, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (gl, load) = (gpu.raw(), loader()?);
    // SAFETY: a `Gpu`'s context is current, the query lives until the end, and these are the
    // signatures of two OpenGL 3.0 functions that glow lacks.
    unsafe {
        let begin: extern "system" fn(u32, u32) = transmute(load(c"glBeginConditionalRender"));
        let end: extern "system" fn() = transmute(load(c"glEndConditionalRender"));
        let nothing_passed = gl.create_query()?;
        gl.begin_query(glow::SAMPLES_PASSED, nothing_passed);
        gl.end_query(glow::SAMPLES_PASSED);
        gl.finish();
        begin(nothing_passed.0.get(), glow::QUERY_WAIT);
        let result = work();
        end();
        gl.delete_query(nothing_passed);
        result
    }
}
