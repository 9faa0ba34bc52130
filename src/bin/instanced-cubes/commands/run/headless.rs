//! A run without a window: `--headless`, `--screenshot` and `--record`.

use super::{context::RunContext, options::Options, player::Player};
use crate::{
    frame::target_for,
    output::{FrameReader, Recorder, console},
};
use anyhow::Result;
use instanced_cubes::Picture;

const DEFAULT_FPS: f64 = 30.0;
const DEFAULT_RECORDING_FRAMES: u64 = 180;

pub fn run(context: &RunContext) -> Result<()> {
    let RunContext { options, session, results, interrupt, .. } = context;
    let (size, fps) = (options.show.size, options.fps.unwrap_or(DEFAULT_FPS));
    let recorder =
        options.record.as_deref().map(|path| Recorder::new(path, size, fps)).transpose()?;
    results.set_recorder(recorder);

    session.run_headless(|gpu, shaders| {
        let target = target_for(gpu, &options.show.scene, size)?;
        let mut reader = options.record.is_some().then(|| FrameReader::new(&target)).transpose()?;
        let mut player = Player::new(gpu, context, Some(&target), shaders)?;
        let (limit, seconds_per_frame) = schedule(options, fps, player.period());
        results.plan(limit);
        let progress = reader.is_some().then(|| console::progress(limit));
        // A screenshot needs its last frame whole, even after Ctrl-C.
        let is_cancelled = || options.screenshot.is_none() && interrupt.is_raised();

        loop {
            if reader.is_some() {
                let start = options.show.time.unwrap_or(0.0);
                player.hold_time(start + player.frames_issued() as f64 * seconds_per_frame);
            }
            if !player.render(&is_cancelled)? {
                break;
            }
            if let Some(reader) = &mut reader {
                results.record(reader.advance(&target)?)?;
            }
            gpu.flush();
            // The next slow frame may be abandoned, and this one must not be lost with it.
            if let (true, Some(reader)) = (player.end_frame(), &mut reader) {
                results.record(reader.take_pending()?)?;
            }
            player.collect()?;
            if let Some(progress) = &progress {
                progress.set_message(format!("frame {}", player.frames_issued()));
                progress.inc(1);
            }
            if interrupt.is_raised() || Some(player.frames_issued()) == limit {
                break;
            }
        }

        drop(progress);
        if let Some(reader) = &mut reader {
            results.record(reader.take_pending()?)?;
        }
        player.finish()?;
        let mut last_frame = options.screenshot.is_some().then(|| target.read()).transpose()?;
        last_frame.iter_mut().filter(|_| options.transparent).for_each(Picture::unpremultiply);
        session.require_no_error(gpu)?;
        results.conclude(last_frame.as_ref())
    })
}

/// How many frames to render, if there is a limit, and the time between two that are recorded.
fn schedule(options: &Options, fps: f64, period: f64) -> (Option<u64>, f64) {
    if options.looped {
        // The step bends a little, so that the frame after the last would be the first.
        let frames = (period * fps).round().max(1.0);
        return (Some(frames as u64), period / frames);
    }
    let usual = match (&options.record, &options.screenshot) {
        (Some(_), _) => DEFAULT_RECORDING_FRAMES,
        (None, Some(_)) => 1,
        (None, None) => 0,
    };
    (Some(options.frames.unwrap_or(usual)).filter(|&frames| frames > 0), fps.recip())
}
