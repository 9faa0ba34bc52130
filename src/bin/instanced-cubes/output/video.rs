//! A recording as a video, encoded by the user's ffmpeg.

use super::{
    console::note,
    destination::{Completion, Destination, Kind, cannot_write, draft_for, extension, publish},
};
use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use instanced_cubes::Picture;
use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};
use tempfile::NamedTempFile;

/// Players want 4:2:0, which needs even sides, and guess the colour space unless it is stated.
/// From 7.1 on, ffmpeg takes the tags from the frames and not from the options.
const YUV_420: &str = "\
    -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709 \
    -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// A GIF counts delays in hundredths of a second, and browsers take a delay of one for ten.
const MAX_GIF_FPS: f64 = 50.0;

/// ffmpeg's arguments for the format that `path` names, if it names one. Each codec is named, or
/// an ffmpeg that lacks it would silently take a worse one.
pub fn encoder_arguments(path: &Path, fps: f64) -> Option<String> {
    Some(match extension(path).as_str() {
        "mp4" => {
            format!("{YUV_420} -c:v libx264 -preset veryfast -crf 18 -movflags +faststart -f mp4")
        }
        "webm" => format!(
            "{YUV_420} -c:v libvpx-vp9 -deadline realtime -cpu-used 6 -row-mt 1 -crf 28 \
             -b:v 0 -f webm"
        ),
        "gif" => {
            let mut drop_frames = String::new();
            if fps > MAX_GIF_FPS {
                note(format_args!(
                    "A GIF plays at most {MAX_GIF_FPS} frames a second, so some are dropped"
                ));
                drop_frames = format!("fps={MAX_GIF_FPS}:eof_action=pass,");
            }
            // One palette for the whole video would make ffmpeg hold every frame in memory.
            let palette =
                "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none";
            format!("-vf {drop_frames}{palette} -f gif")
        }
        _ => return None,
    })
}

pub struct Video {
    ffmpeg: Ffmpeg,
    draft: NamedTempFile,
    path: PathBuf,
    has_frames: bool,
}

struct Ffmpeg {
    process: Child,
    log: File,
}

impl Video {
    pub fn new(destination: &Destination, arguments: &str, size: UVec2, fps: f64) -> Result<Self> {
        let Kind::File(path) = destination.kind() else {
            bail!("{}: a video needs a regular file", cannot_write(destination.path()));
        };
        let draft = draft_for(path).with_context(|| cannot_write(path))?;
        let log = tempfile::tempfile().context("cannot make a file for ffmpeg's messages")?;
        let input =
            format!("-f rawvideo -pix_fmt rgb0 -s {}x{} -framerate {fps} -i -", size.x, size.y);
        let process = Command::new("ffmpeg")
            .args(["-v", "error", "-xerror", "-y"])
            .args(input.split_whitespace().chain(arguments.split_whitespace()))
            // The path is absolute, so ffmpeg cannot take it for an option or a protocol.
            .arg(draft.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            // Ctrl-C is for this program, which then lets ffmpeg finish the video.
            .process_group(0)
            .spawn()
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => anyhow!(
                    "a video needs ffmpeg, which is not on PATH; install it, or record into a folder"
                ),
                _ => anyhow!("cannot start ffmpeg: {error}"),
            })?;
        Ok(Self { ffmpeg: Ffmpeg { process, log }, draft, path: path.clone(), has_frames: false })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let pipe = self.ffmpeg.process.stdin.as_mut().context("ffmpeg has ended")?;
        self.has_frames = true;
        let written = pipe.write_all(picture.pixels().as_flattened()).or_else(|_| {
            self.ffmpeg.wait()?;
            bail!("ffmpeg ended early")
        });
        written.with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self, run: Completion) -> Result<()> {
        if !self.has_frames {
            return Ok(());
        }
        let finished = self.ffmpeg.wait().and_then(|()| publish(self.draft, &self.path, run));
        finished.with_context(|| cannot_write(&self.path))
    }
}

impl Ffmpeg {
    fn wait(&mut self) -> Result<()> {
        let status = self.process.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        // It logs only errors, and can exit with 0 after one, such as a full disk.
        match String::from_utf8_lossy(&log).lines().next() {
            Some(error) => bail!("ffmpeg: {error}"),
            None if !status.success() => bail!("ffmpeg failed ({status})"),
            None => Ok(()),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail harmlessly if it has ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
