//! Refuses an output that is also another output, or an input, under whatever name.

use super::{destination::follow_links, frames::is_own_name};
use anyhow::{Result, bail};
use std::{
    fs,
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
};

#[derive(Clone, PartialEq)]
enum Identity {
    /// Its device and inode.
    Existing(u64, u64),
    New(PathBuf),
}

impl Identity {
    /// `None` for a device such as `/dev/null`, which any number of outputs may share.
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(file) if file.file_type().is_char_device() => None,
            Ok(file) => Some(Self::Existing(file.dev(), file.ino())),
            Err(_) => follow_links(path.components().as_path()).ok().map(Self::New),
        }
    }
}

#[derive(Clone, Default)]
pub struct OutputPaths {
    outputs: Vec<Identity>,
}

impl OutputPaths {
    /// Any of `paths` may be a folder that frames are recorded into.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<Self> {
        let paths: Vec<_> = paths.into_iter().flatten().collect();
        let identities = |paths: &[&PathBuf]| Self {
            outputs: paths.iter().filter_map(|path| Identity::of(path)).collect(),
        };
        for (index, path) in paths.iter().enumerate() {
            if identities(&[&paths[..index], &paths[index + 1..]].concat()).would_replace(path) {
                bail!("{} is named for two outputs", path.display());
            }
        }
        Ok(identities(&paths))
    }

    pub fn protect(&self, inputs: &[PathBuf]) -> Result<()> {
        match inputs.iter().find(|input| self.would_replace(input)) {
            Some(input) => bail!("{} is an input, and an output would replace it", input.display()),
            None => Ok(()),
        }
    }

    fn would_replace(&self, path: &Path) -> bool {
        let is_output =
            |path: &Path| Identity::of(path).is_some_and(|it| self.outputs.contains(&it));
        let is_frame = |path: PathBuf| {
            path.file_name().is_some_and(is_own_name) && path.parent().is_some_and(is_output)
        };
        is_output(path) || follow_links(path).is_ok_and(is_frame)
    }
}
