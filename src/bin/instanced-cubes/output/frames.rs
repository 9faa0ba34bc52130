//! A recording as a folder of numbered PPM files.
//!
//! The folder never holds frames of two recordings, and nothing is deleted that this program did
//! not write. A hidden list in the folder tells its own frames from anyone else's.

use super::{
    destination::{Completion, Destination, cannot_write, draft_for, note_kept_beside},
    picture::write_ppm,
};
use anyhow::{Context, Result, bail};
use instanced_cubes::Picture;
use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::{self, File},
    io::Write,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const LIST: &str = ".instanced-cubes-frames";

pub struct FrameFolder {
    folder: PathBuf,
    /// While an earlier recording is in the folder, the new one waits here.
    staging_dir: Option<TempDir>,
    written: u64,
}

impl FrameFolder {
    pub fn new(folder: &Path) -> Result<Self> {
        let prepare = || {
            fs::create_dir_all(folder)?;
            draft_for(&folder.join(LIST))?;
            let staging_dir = match own_frames(folder)?.is_empty() {
                true => None,
                false => Some(
                    tempfile::Builder::new().prefix("partial-").rand_bytes(4).tempdir_in(folder)?,
                ),
            };
            anyhow::Ok(Self { folder: folder.into(), staging_dir, written: 0 })
        };
        prepare().with_context(|| format!("cannot record into {}", folder.display()))
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let folder = self.staging_dir.as_ref().map_or(&*self.folder, TempDir::path);
        let path = folder.join(frame_name(self.written));
        Destination::new(&path)?.write(|out| write_ppm(picture, out))?;
        let list_frame = || {
            let mut list = File::options().create(true).append(true).open(folder.join(LIST))?;
            anyhow::Ok(list.write_all(format!("{}\n", fingerprint(&path)?).as_bytes())?)
        };
        if let Err(error) = list_frame() {
            // Unlisted, it would pass for someone else's and block the next recording.
            fs::remove_file(&path)?;
            return Err(error.context(cannot_write(&path)));
        }
        self.written += 1;
        Ok(())
    }

    /// Replaces the earlier recording, if there is one and the new one is whole.
    pub fn finish(self, run: Completion) -> Result<()> {
        let Some(staging_dir) = self.staging_dir.filter(|_| self.written > 0) else {
            return Ok(());
        };
        if run == Completion::CutShort {
            note_kept_beside(&self.folder, &staging_dir.keep());
            return Ok(());
        }
        // If the replacing fails half way, the new frames must not be deleted too.
        let staging_dir = staging_dir.keep();
        let replace = || {
            own_frames(&self.folder)?.iter().try_for_each(fs::remove_file)?;
            for name in [LIST.into()].into_iter().chain((0..self.written).map(frame_name)) {
                fs::rename(staging_dir.join(&name), self.folder.join(&name))?;
            }
            anyhow::Ok(fs::remove_dir(&staging_dir)?)
        };
        let [folder, new] = [&self.folder, &staging_dir].map(|path| path.display());
        replace().with_context(|| format!("cannot replace the recording in {folder} with {new}"))
    }
}

fn frame_name(index: u64) -> String {
    format!("frame-{index:04}.ppm")
}

fn is_frame_name(name: &str) -> bool {
    let number = name.strip_prefix("frame-").and_then(|rest| rest.strip_suffix(".ppm"));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}

/// Whether a recording may write or delete a file of this name in its folder.
pub fn is_own_name(name: &OsStr) -> bool {
    name == LIST || name.to_str().is_some_and(is_frame_name)
}

/// The frames in `folder`. Fails if any is not as this program left it.
fn own_frames(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let listed: HashSet<_> = list.lines().collect();
    let mut frames = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_frame_name(&name) {
            if !listed.contains(fingerprint(&entry.path())?.as_str()) {
                bail!(
                    "it holds {name}, which this program did not write; move it, or name another folder"
                );
            }
            frames.push(entry.path());
        }
    }
    Ok(frames)
}

/// Changes if the file is edited or replaced.
fn fingerprint(path: &Path) -> Result<String> {
    let (name, file) =
        (path.file_name().unwrap_or_default().display(), fs::symlink_metadata(path)?);
    Ok(format!("{name} {} {}.{:09}", file.len(), file.mtime(), file.mtime_nsec()))
}
