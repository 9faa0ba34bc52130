//! `--record`: while one frame is drawn, the one before is read back and an earlier one written.

use super::{
    clip::{self, Clip},
    destination::{Destination, extension},
    frames::FrameFolder,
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
pub enum Sink {
    Folder(FrameFolder),
    Clip(Clip),
}

impl Sink {
    pub fn new(path: &Path, size: UVec2, fps: f64) -> Result<Self> {
        const NOT_FOLDERS: [&str; 9] =
            ["avi", "m4v", "mkv", "mov", "webp", "png", "ppm", "jpg", "jpeg"];
        if !path.is_dir() {
            if let Some(arguments) = clip::encoder_arguments(path) {
                return Ok(Self::Clip(Clip::new(&Destination::new(path)?, &arguments, size, fps)?));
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
            Self::Clip(clip) => clip.add(picture),
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::Folder(folder) => folder.finish(),
            Self::Clip(clip) => clip.finish(),
        }
    }
}

pub struct Recorder {
    /// The second holds the frame that is on its way back, if `awaits_frame`.
    readbacks: [Readback; 2],
    awaits_frame: bool,
    /// The queue to the writing thread, which hands the sink back when the queue closes.
    writer: Option<(SyncSender<Picture>, JoinHandle<Result<Sink>>)>,
}

impl Recorder {
    pub fn new(mut sink: Sink, target: &Target) -> Result<Self> {
        let readbacks = [Readback::new(target)?, Readback::new(target)?];
        // A slow disk holds up the rendering, so that frames cannot pile up in memory.
        let (queue, pictures) = sync_channel(1);
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || {
            pictures.iter().try_for_each(|picture| sink.add(&picture)).map(|()| sink)
        })?;
        Ok(Self { readbacks, awaits_frame: false, writer: Some((queue, thread)) })
    }

    /// Call after each frame has been issued to `target`.
    pub fn capture(&mut self, target: &Target) -> Result<()> {
        self.readbacks[0].start(target);
        self.send_previous()?;
        self.readbacks.reverse();
        self.awaits_frame = true;
        Ok(())
    }

    /// Dropped without this, a recording replaces nothing.
    pub fn finish(mut self) -> Result<()> {
        self.send_previous()?;
        self.stop_writer()?.finish()
    }

    fn send_previous(&mut self) -> Result<()> {
        if let Some((queue, _)) = &self.writer
            && self.awaits_frame
            && queue.send(self.readbacks[1].finish()?).is_err()
        {
            self.stop_writer()?;
        }
        Ok(())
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
