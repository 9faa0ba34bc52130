//! A path to write to, checked early and replaced whole or not at all.

use super::console;
use anyhow::{Context, Result, bail};
use std::{
    fs::{self, File, Metadata, Permissions},
    io::{self, BufWriter, Write},
    os::{
        fd::AsFd,
        unix::fs::{FileTypeExt, MetadataExt, PermissionsExt},
    },
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// Whether a run got to its set length. One without a set length always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    Whole,
    CutShort,
}

pub struct Destination {
    /// As the user gave it.
    path: PathBuf,
    kind: Kind,
}

pub(super) enum Kind {
    /// A pipe or a device, which cannot be replaced and is written as it is.
    Stream(File),
    /// A regular file, at this path once links are followed.
    File(PathBuf),
}

impl Destination {
    /// Fails now, before any rendering, if `path` cannot be written.
    pub fn new(path: &Path) -> Result<Self> {
        let kind = classify(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), kind })
    }

    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(Self::new).transpose()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.kind
    }

    /// If `write` or the disk fails, an existing file stays as it was.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.write_from(Completion::Whole, write)
    }

    /// The same, for the result of a run that may have been cut short.
    pub fn write_from(
        &self,
        run: Completion,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let buffered = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out)?;
            anyhow::Ok(out.flush()?)
        };
        let written = match &self.kind {
            Kind::Stream(stream) => buffered(stream),
            Kind::File(path) => draft_for(path).and_then(|draft| {
                buffered(draft.as_file())?;
                publish(draft, path, run)
            }),
        };
        written.with_context(|| cannot_write(&self.path))
    }

    pub fn write_json(&self, value: &serde_json::Value) -> Result<()> {
        self.write(|out| Ok(writeln!(out, "{value:#}")?))
    }
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A temporary file beside `path`, with the permissions that `path` has or would get.
pub(super) fn draft_for(path: &Path) -> Result<NamedTempFile> {
    sibling(path, "partial")
}

/// `a.mp4` gives `a.LABEL-XXXX.mp4`. It is not hidden, so that it can be found after a crash.
pub(super) fn sibling(path: &Path, label: &str) -> Result<NamedTempFile> {
    let folder = path.parent().context("it has no folder")?;
    let prefix = format!("{:.40}.{label}-", path.file_stem().unwrap_or_default().to_string_lossy());
    let suffix = path.extension().map(|end| format!(".{:.10}", end.to_string_lossy()));
    let create = |name: &Path| File::options().write(true).create_new(true).open(name);
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(4)
        .suffix(&suffix.unwrap_or_default())
        .make_in(folder, create)?;
    if let Ok(existing) = fs::metadata(path) {
        // Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(Permissions::from_mode(existing.mode() & 0o777));
    }
    Ok(file)
}

/// Moves `draft` to `path`, unless that would put a part in place of an earlier whole.
pub(super) fn publish(draft: NamedTempFile, path: &Path, run: Completion) -> Result<()> {
    if run == Completion::CutShort && path.exists() {
        note_kept_beside(path, &draft.keep()?.1);
    } else {
        draft.persist(path).map_err(|failure| failure.error)?;
    }
    Ok(())
}

pub(super) fn note_kept_beside(earlier: &Path, part: &Path) {
    console::note(format_args!(
        "The run was cut short, so {} stays as it was. The new part is in {}",
        earlier.display(),
        part.display()
    ));
}

fn classify(path: &Path) -> Result<Kind> {
    match fs::metadata(path) {
        Ok(existing) => {
            if let Some(stdout) = as_stdout(&existing) {
                console::yield_stdout();
                return Ok(Kind::Stream(stdout));
            }
            // Opening changes nothing, and fails for a folder or a read-only file.
            let file = File::options().write(true).open(path)?;
            if !existing.is_file() {
                return Ok(Kind::Stream(file));
            }
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    let resolved = follow_links(path)?;
    draft_for(&resolved)?;
    Ok(Kind::File(resolved))
}

/// Standard output, if `target` is the pipe or file that it goes to.
fn as_stdout(target: &Metadata) -> Option<File> {
    let stdout = File::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    let own = stdout.metadata().ok()?;
    let same = (own.dev(), own.ino()) == (target.dev(), target.ino());
    (same && !own.file_type().is_char_device()).then_some(stdout)
}

/// Like `fs::canonicalize`, but the file itself need not exist.
pub(super) fn follow_links(path: &Path) -> Result<PathBuf> {
    // A loop of links is an error here, which ends the recursion.
    match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        found => return Ok(found?),
    }
    let absolute = std::path::absolute(path)?;
    let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) else {
        bail!("it names no file");
    };
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        bail!("it names a folder");
    }
    match fs::read_link(&absolute) {
        Ok(target) => follow_links(&folder.join(target)),
        Err(_) => Ok(fs::canonicalize(folder)?.join(name)),
    }
}
