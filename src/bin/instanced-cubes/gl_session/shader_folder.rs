//! `--shaders DIR`: shaders from disk, reloaded when they are saved.

use crate::output::console::note;
use anyhow::{Context, Result};
use instanced_cubes::{Gpu, gl::ShaderSet};
use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Rereading a few kilobytes is cheap, and works however an editor saves and on any file system.
const CHECK_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct ShaderFiles {
    /// The name and text of each file that a folder must replace.
    pub embedded: Vec<(&'static str, &'static str)>,
    /// Refuses edits that would compile, but that the program could not follow.
    pub validate: fn(&ShaderSet) -> Result<()>,
}

pub struct ShaderFolder {
    folder: PathBuf,
    files: ShaderFiles,
    /// What the files last held, good or not, so that a fault is reported once.
    last_read: Result<ShaderSet, String>,
    checked: Instant,
}

impl ShaderFolder {
    /// Fails if the shaders do not compile: there is no last good set yet.
    pub fn load(gpu: &Gpu, folder: &Path, files: ShaderFiles) -> Result<Self> {
        let (place, last_read) = (folder.display(), files.read(folder));
        let set = last_read.clone().map_err(anyhow::Error::msg);
        let set = set.with_context(|| format!("cannot load shaders from {place}"))?;
        files.apply(gpu, set).with_context(|| format!("in {place}"))?;
        Ok(Self { folder: folder.into(), files, last_read, checked: Instant::now() })
    }

    /// Says whether new shaders are now in use.
    pub fn reload_if_saved(&mut self, gpu: &Gpu) -> bool {
        if self.checked.elapsed() < CHECK_INTERVAL {
            return false;
        }
        self.checked = Instant::now();
        let now = self.files.read(&self.folder);
        if now == self.last_read {
            return false;
        }
        self.last_read = now.clone();
        let outcome = now.map_err(anyhow::Error::msg).and_then(|set| self.files.apply(gpu, set));
        match &outcome {
            Ok(()) => note(format_args!("Reloaded the shaders in {}", self.folder.display())),
            Err(error) => note(format_args!("{error:#}\nThe last good shaders stay in use.")),
        }
        outcome.is_ok()
    }
}

impl ShaderFiles {
    fn read(&self, folder: &Path) -> Result<ShaderSet, String> {
        const ADVICE: &str = "`instanced-cubes shaders NEW` writes a full set";
        let mut names = self.embedded.iter().rev().filter_map(|(name, _)| name.split_once('/'));
        // Such a file would be passed over, and its edits silently lost.
        if let Some((owner, file)) = names.find(|(_, file)| folder.join(file).exists()) {
            return Err(format!(
                "{file} belongs in the subfolder {owner}/; {ADVICE}, into which you can copy an \
                 edited wave.glsl or palette.glsl"
            ));
        }
        let read = |&(name, _): &(&'static str, _)| match fs::read(folder.join(name)) {
            Ok(bytes) => Ok((name, encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
            Err(error) => Err(format!("{name}: {error}; {ADVICE}")),
        };
        self.embedded.iter().map(read).collect()
    }

    fn apply(&self, gpu: &Gpu, set: ShaderSet) -> Result<()> {
        (self.validate)(&set)?;
        Ok(gpu.use_shaders(set)?)
    }
}
