//! `--stats`: one line of JSON for each frame.

use super::destination::{Destination, Kind, cannot_write, draft_for, publish};
use anyhow::{Context, Result};
use instanced_cubes::gl::query::FrameStats;
use serde_json::json;
use std::{fs, fs::File, io::Write, path::PathBuf};
use tempfile::TempPath;

/// The file grows as the run goes, so that it can be followed. It only ever ends on a whole line.
pub struct StatsFile {
    destination: Destination,
    /// Opened with the first frame, so that a run that cannot start disturbs nothing.
    open: Option<Open>,
}

struct Open {
    file: File,
    whole_bytes: u64,
    /// The file that this one replaces and its path, kept until the run ends.
    displaced: Option<(TempPath, PathBuf)>,
}

impl StatsFile {
    pub fn new(destination: Destination) -> Self {
        Self { destination, open: None }
    }

    pub fn write(&mut self, stats: &FrameStats) -> Result<()> {
        let to_nanosecond = |ms: f64| (ms * 1e6).round() / 1e6;
        let line = json!({
            "frame": stats.frame,
            "draws": stats.draws,
            "draw_calls": stats.draw_calls,
            "instanced_draws": stats.instanced_draws,
            "instances": stats.instances,
            "submitted_draws": stats.submitted_draws,
            "instance_groups": stats.instance_groups,
            "primitives": stats.primitives,
            "uploaded_bytes": stats.uploaded_bytes,
            "cpu_ms": to_nanosecond(stats.cpu_ms),
            "gpu_ms": stats.gpu_ms.map(to_nanosecond),
        });
        self.append(&format!("{line}\n")).with_context(|| cannot_write(self.destination.path()))
    }

    fn append(&mut self, line: &str) -> Result<()> {
        let path = match self.destination.kind() {
            Kind::Stream(stream) => return Ok((&*stream).write_all(line.as_bytes())?),
            Kind::File(path) => path,
        };
        let open = match &mut self.open {
            Some(open) => open,
            None => self.open.insert(Open::new(path.clone())?),
        };
        if let Err(error) = open.file.write_all(line.as_bytes()) {
            open.file.set_len(open.whole_bytes)?;
            if let Some((kept, path)) = open.displaced.take() {
                kept.persist(path)?;
            }
            return Err(error.into());
        }
        open.whole_bytes += line.len() as u64;
        Ok(())
    }
}

impl Open {
    fn new(path: PathBuf) -> Result<Self> {
        let draft = draft_for(&path)?;
        let file = draft.as_file().try_clone()?;
        let mut displaced = None;
        if path.exists() {
            let kept = draft_for(&path)?.into_temp_path();
            fs::rename(&path, &kept)?;
            displaced = Some((kept, path.clone()));
        }
        publish(draft, &path)?;
        Ok(Self { file, whole_bytes: 0, displaced })
    }
}
