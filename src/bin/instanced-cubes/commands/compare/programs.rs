//! Puts the original and this program through the same runs.

use super::{
    comparison::{Comparison, Pair, Renderers, Tolerance},
    subprocess::Subprocess,
};
use crate::{interrupt::Interrupt, output::console, quartiles::Quartiles, scenes::Mode};
use anyhow::{Context, Result, bail};
use instanced_cubes::{Picture, context};
use std::{env, fs, path::PathBuf, time::Duration};

/// The tutorial's times and amplitudes.
const CASES: [[&str; 2]; 4] = [["0", "0"], ["2", "0"], ["0", "1.35"], ["2", "1.35"]];

/// The user's build of the C++ program, and how to time it.
pub struct Original {
    pub path: PathBuf,
    pub runs: u32,
    /// The least length of a timed run.
    pub seconds: f64,
    /// How long a run may overstay before it counts as hung.
    pub timeout: f64,
}

pub fn compare(options: &Original, tolerance: Tolerance) -> Result<Comparison> {
    // The original finds its files from the path that it was started by.
    let original = fs::canonicalize(&options.path)
        .with_context(|| format!("cannot find the original at {}", options.path.display()))?;
    if env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        bail!("the original needs an X11 display, and DISPLAY is not set; try xvfb-run");
    }
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let interrupt = Interrupt::on_signals(|_| {})?;
    let side = |name, path, unthrottle| Side {
        program: Subprocess { name, path, folder: folder.path(), interrupt: &interrupt },
        unthrottle,
        timeout: Duration::from_secs_f64(options.timeout),
    };
    let sides = [
        side("the original", original, None),
        side("this program", env::current_exe()?, Some("--no-vsync")),
    ];
    let progress =
        console::progress(Some((Mode::ALL.len() * (CASES.len() + options.runs as usize)) as u64));

    let (mut pairs, mut our_device) = (Vec::new(), None);
    for ([time, amplitude], mode) in
        CASES.into_iter().flat_map(|case| Mode::ALL.map(|mode| (case, mode)))
    {
        let case = format!("time={time} amplitude={amplitude} {}", mode.name());
        progress.set_message(case.clone());
        let theirs = sides[0].capture(time, amplitude, mode, &[])?;
        // The search is slow, so it waits until the original is known to run.
        let (device, _) = match &our_device {
            Some(found) => found,
            None => our_device.insert(sides[1].device_of_window()?),
        };
        let flags: Vec<_> = device.iter().flat_map(|device| ["--device", device]).collect();
        let ours = sides[1].capture(time, amplitude, mode, &flags)?;
        pairs.push(Pair::new(case, [theirs.0, ours.0], Some([theirs.1, ours.1]), tolerance));
        progress.inc(1);
    }

    let mut timings = Vec::new();
    for mode in Mode::ALL {
        progress.set_message(format!("timing {}", mode.name()));
        let (mut frames, mut samples) = ([30; 2], [Vec::new(), Vec::new()]);
        for _ in 0..options.runs {
            for (index, side) in sides.iter().enumerate() {
                samples[index].push(side.time(mode, &mut frames[index], options.seconds)?);
            }
            progress.inc(1);
        }
        if let [Some(theirs), Some(ours)] = samples.map(Quartiles::of) {
            timings.push((mode, [theirs, ours]));
        }
    }
    let renderers = our_device.map(|(_, renderers)| renderers);
    Ok(Comparison { names: ["original".into(), "ours".into()], pairs, timings, renderers })
}

struct Side<'a> {
    program: Subprocess<'a>,
    /// The original has no such flag, and is unthrottled through its environment.
    unthrottle: Option<&'static str>,
    timeout: Duration,
}

impl Side<'_> {
    /// With two GPUs, a window and a capture may not get the same one. This finds the `--device`
    /// that a window gets, if there is one.
    fn device_of_window(&self) -> Result<(Option<String>, Renderers)> {
        let renderer = |flags: &[&str]| {
            let output = self.program.run(&[&["--frames", "1"], flags].concat(), self.timeout)?;
            let name = output.split_once(" on ").and_then(|(_, rest)| rest.rsplit_once("; cubes="));
            anyhow::Ok(name.context("this program did not name its renderer")?.0.to_owned())
        };
        let window = renderer(&[])?;
        let is_same = |device: &String| {
            renderer(&["--headless", "--device", device]).is_ok_and(|name| name == window)
        };
        let device = (0..context::devices()?.len()).map(|index| index.to_string()).find(is_same);
        let our_pictures =
            if device.is_some() { window.clone() } else { renderer(&["--headless"])? };
        Ok((device, Renderers { window, our_pictures }))
    }

    /// The picture, and the draws that it took.
    fn capture(
        &self,
        time: &str,
        amplitude: &str,
        mode: Mode,
        more: &[&str],
    ) -> Result<(Picture, u64)> {
        let (name, file) = (self.program.name, self.program.folder.join("frame.ppm"));
        let path = file.to_str().context("the temporary folder's name is not UTF-8")?;
        let summary = self.run(
            8,
            mode,
            &[&["--time", time, "--amplitude", amplitude, "--screenshot", path], more].concat(),
            Duration::ZERO,
        )?;
        if !file.exists() {
            bail!("{name} exited with 0 but wrote no screenshot");
        }
        let picture = Picture::load(&file)
            .with_context(|| format!("the screenshot of {name} is not a picture"))?;
        fs::remove_file(&file)?;
        Ok((picture, summary?.draws))
    }

    /// Milliseconds for a frame, over a run of at least `seconds`. Raises `frames` until a run is
    /// that long. Each program times its own loop, which leaves its start-up out.
    fn time(&self, mode: Mode, frames: &mut u64, seconds: f64) -> Result<f64> {
        for _ in 0..10 {
            let expected = Duration::from_secs_f64(2.0 * seconds);
            let elapsed = self.run(*frames, mode, self.unthrottle.as_slice(), expected)??.time;
            if elapsed >= seconds {
                return Ok(1e3 * elapsed / *frames as f64);
            }
            *frames = (*frames as f64 * (1.2 * seconds / elapsed).clamp(1.2, 30.0)) as u64;
        }
        bail!("{} reports under {seconds} s however many frames it is given", self.program.name)
    }

    /// The outer error is a failed run, and the inner one a run that printed no summary.
    fn run(
        &self,
        frames: u64,
        mode: Mode,
        more: &[&str],
        expected: Duration,
    ) -> Result<Result<Summary>> {
        let count = frames.to_string();
        let individual = (mode == Mode::Individual).then_some("--individual");
        let arguments = [&["--frames", &count], individual.as_slice(), more].concat();
        let output = self.program.run(&arguments, expected + self.timeout)?;
        let summary = output.lines().rev().find_map(|line| Summary::parse(line, frames));
        Ok(summary.with_context(|| {
            format!(
                "{} did not print \"Completed {frames} frames; last frame draws=...\"",
                self.program.name
            )
        }))
    }
}

struct Summary {
    draws: u64,
    time: f64,
}

impl Summary {
    fn parse(line: &str, frames: u64) -> Option<Self> {
        let figures =
            line.strip_prefix(&format!("Completed {frames} frames; last frame draws="))?;
        let time: f64 = figures.rsplit_once("time=")?.1.trim().parse().ok()?;
        Some(Self {
            draws: figures.split_once(';')?.0.parse().ok()?,
            time: time.is_finite().then_some(time)?,
        })
    }
}
