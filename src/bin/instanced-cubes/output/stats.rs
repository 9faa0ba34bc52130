//! `--stats`: one line of JSON for each frame.

use super::destination::{
    Completion, Destination, Kind, cannot_write, draft_for, note_kept_beside, sibling,
};
use anyhow::{Context, Result};
use instanced_cubes::gl::query::FrameStats;
use serde_json::json;
use std::{
    fs,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

/// The file grows as the run goes, so that it can be followed. It only ever ends on a whole line.
/// Dropped without `finish`, it puts an earlier file back.
pub struct StatsFile {
    destination: Destination,
    /// Opened with the first frame, so that a run that cannot start disturbs nothing.
    open: Option<Open>,
}

struct Open {
    file: File,
    whole_bytes: u64,
    path: PathBuf,
    /// Where the file that was at `path` waits until the run has ended.
    earlier: Option<PathBuf>,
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
            "triangles": stats.triangles,
            "full_detail_triangles": stats.full_detail_triangles,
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
            return Err(error.into());
        }
        open.whole_bytes += line.len() as u64;
        Ok(())
    }

    pub fn finish(mut self, run: Completion) -> Result<()> {
        let finished = self.open.as_mut().map_or(Ok(()), |open| open.finish(run));
        finished.with_context(|| cannot_write(self.destination.path()))
    }
}

impl Open {
    fn new(path: PathBuf) -> Result<Self> {
        let draft = draft_for(&path)?;
        let file = draft.as_file().try_clone()?;
        let earlier = path.exists().then(|| move_aside(&path, "earlier")).transpose()?;
        let open = Self { file, whole_bytes: 0, path, earlier };
        draft.persist(&open.path).map_err(|failure| failure.error)?;
        Ok(open)
    }

    fn finish(&mut self, run: Completion) -> Result<()> {
        let Some(earlier) = &self.earlier else {
            return Ok(());
        };
        if run == Completion::CutShort {
            let part = move_aside(&self.path, "partial")?;
            fs::rename(earlier, &self.path)?;
            note_kept_beside(&self.path, &part);
        } else {
            fs::remove_file(earlier)?;
        }
        self.earlier = None;
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(earlier) = &self.earlier {
            // If even this fails, the earlier file is still there under its other name.
            let _ = fs::rename(earlier, &self.path);
        }
    }
}

fn move_aside(path: &Path, label: &str) -> Result<PathBuf> {
    let place = sibling(path, label)?.into_temp_path();
    fs::rename(path, &place)?;
    Ok(place.keep()?)
}
