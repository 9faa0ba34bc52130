//! A run without a window: `--headless`, `--screenshot` and `--record`.

use super::{RunOptions, journal::Journal, player::Player};
use crate::{
    driver::Driver,
    interrupt::Interrupt,
    output::{PictureFile, Recorder, Sink, console},
    scenes::{Input, Key},
};
use anyhow::{Result, bail};
use instanced_cubes::gl::Target;

const DEFAULT_FPS: f64 = 30.0;
const DEFAULT_RECORDING_FRAMES: u64 = 180;

pub fn run(
    options: &RunOptions,
    screenshot: Option<PictureFile>,
    journal: Journal,
    interrupt: &Interrupt,
) -> Result<()> {
    let (size, fps) = (options.scene.size, options.fps.unwrap_or(DEFAULT_FPS));
    let sink = options.record.as_deref().map(|path| Sink::new(path, size, fps)).transpose()?;

    Driver::new(&options.driver).run_headless(|gpu, shaders| {
        let target = Target::new(gpu, size)?;
        let mut recorder = sink.map(|sink| Recorder::new(sink, &target)).transpose()?;
        let mut player = Player::new(gpu, shaders, options, journal.clone())?;
        if options.figures {
            player.input(Input::Press(Key::Figures))?;
        }
        let (limit, seconds_per_frame) = schedule(options, fps, player.period());
        let progress = recorder.is_some().then(|| console::progress(limit));
        // A screenshot needs its last frame whole, even after Ctrl-C.
        let give_up = || screenshot.is_none() && interrupt.is_raised();

        loop {
            if recorder.is_some() {
                let start = options.scene.time.unwrap_or(0.0);
                player.hold_time(start + player.frames_issued() as f64 * seconds_per_frame);
            }
            if !player.render(size, &give_up)? {
                break;
            }
            if let Some((recorder, progress)) = recorder.as_mut().zip(progress.as_ref()) {
                recorder.capture(&target)?;
                progress.set_message(format!("frame {}", player.frames_issued()));
                progress.inc(1);
            }
            gpu.flush();
            player.collect()?;
            if interrupt.is_raised() || Some(player.frames_issued()) == limit {
                break;
            }
        }

        let frames = player.frames_issued();
        player.finish()?;
        if let Some(recorder) = recorder {
            recorder.finish()?;
            if frames == 0 {
                bail!("interrupted before the first frame was recorded");
            }
        }
        drop(progress);
        if let Some(file) = screenshot {
            file.save(&target.read()?)?;
        }
        journal.conclude()
    })
}

/// How many frames to render, if there is a limit, and the time between two that are recorded.
fn schedule(options: &RunOptions, fps: f64, period: f64) -> (Option<u64>, f64) {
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
