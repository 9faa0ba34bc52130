//! `--record`: while one frame is drawn, the one before is read back and an earlier one written.

use super::{
    destination::{Completion, Destination, extension},
    frames::FrameFolder,
    video::{self, Video},
};
use anyhow::{Result, anyhow, bail};
use glam::UVec2;
use instanced_cubes::{
    Picture,
    gl::{Readback, Target},
};
use std::{
    path::Path,
    sync::mpsc::{SyncSender, sync_channel},
    thread::{self, JoinHandle},
};

/// Where the frames go.
enum Sink {
    Folder(FrameFolder),
    Video(Video),
}

impl Sink {
    fn new(path: &Path, size: UVec2, fps: f64) -> Result<Self> {
        const NOT_FOLDERS: [&str; 9] =
            ["avi", "m4v", "mkv", "mov", "webp", "png", "ppm", "jpg", "jpeg"];
        if !path.is_dir() {
            if let Some(arguments) = video::encoder_arguments(path, fps) {
                return Ok(Self::Video(Video::new(
                    &Destination::new(path)?,
                    &arguments,
                    size,
                    fps,
                )?));
            }
            if NOT_FOLDERS.contains(&extension(path).as_str()) {
                bail!(
                    "cannot record {}: name a folder, or an .mp4, .webm or .gif file",
                    path.display()
                );
            }
        }
        Ok(Self::Folder(FrameFolder::new(path)?))
    }

    fn add(&mut self, picture: &Picture) -> Result<()> {
        match self {
            Self::Folder(folder) => folder.add(picture),
            Self::Video(video) => video.add(picture),
        }
    }

    fn finish(self, run: Completion) -> Result<()> {
        match self {
            Self::Folder(folder) => folder.finish(run),
            Self::Video(video) => video.finish(run),
        }
    }
}

/// Reads frames back one behind the GPU, so that neither waits for the other.
pub struct FrameReader {
    /// The second holds the frame that is on its way back, if `is_pending`.
    readbacks: [Readback; 2],
    is_pending: bool,
}

impl FrameReader {
    pub fn new(target: &Target) -> Result<Self> {
        Ok(Self { readbacks: [Readback::new(target)?, Readback::new(target)?], is_pending: false })
    }

    /// Starts on the frame just issued to `target`, and returns the one before.
    pub fn advance(&mut self, target: &Target) -> Result<Option<Picture>> {
        self.readbacks[0].start(target);
        let previous = self.take_pending()?;
        self.readbacks.reverse();
        self.is_pending = true;
        Ok(previous)
    }

    pub fn take_pending(&mut self) -> Result<Option<Picture>> {
        Ok(std::mem::take(&mut self.is_pending).then(|| self.readbacks[1].finish()).transpose()?)
    }
}

/// Writes frames on a thread of its own.
pub struct Recorder {
    /// The queue to that thread, which hands the sink back when the queue closes.
    writer: Option<(SyncSender<Picture>, JoinHandle<Result<Sink>>)>,
}

impl Recorder {
    pub fn new(path: &Path, size: UVec2, fps: f64) -> Result<Self> {
        let mut sink = Sink::new(path, size, fps)?;
        // A slow disk holds up the rendering, so that frames cannot pile up in memory.
        let (queue, pictures) = sync_channel(1);
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || {
            pictures.iter().try_for_each(|picture| sink.add(&picture)).map(|()| sink)
        })?;
        Ok(Self { writer: Some((queue, thread)) })
    }

    pub fn add(&mut self, picture: Picture) -> Result<()> {
        if self.writer.as_ref().is_none_or(|(queue, _)| queue.send(picture).is_err()) {
            self.stop_writer()?;
        }
        Ok(())
    }

    /// Dropped without this, a recording replaces nothing.
    pub fn finish(mut self, run: Completion) -> Result<()> {
        self.stop_writer()?.finish(run)
    }

    fn stop_writer(&mut self) -> Result<Sink> {
        let (queue, thread) =
            self.writer.take().ok_or_else(|| anyhow!("the recording has ended"))?;
        drop(queue);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Recorder {
    /// The process must not exit with a frame half written.
    fn drop(&mut self) {
        let _ = self.stop_writer();
    }
}
