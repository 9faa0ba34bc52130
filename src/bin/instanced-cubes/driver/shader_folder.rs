//! `--shaders DIR`: shaders from disk, reloaded when they are saved.

use crate::{output::console::note, scenes::wave};
use anyhow::{Context, Result};
use instanced_cubes::{Gpu, gl::ShaderSet};
use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Rereading a few kilobytes is cheap, and works however an editor saves and on any file system.
const CHECK_INTERVAL: Duration = Duration::from_millis(200);

pub struct ShaderFolder {
    folder: PathBuf,
    /// What the files last held, good or not, so that a fault is reported once.
    last_read: Result<ShaderSet, String>,
    checked: Instant,
}

impl ShaderFolder {
    /// Fails if the shaders do not compile: there is no last good set yet.
    pub fn load(gpu: &Gpu, folder: &Path) -> Result<Self> {
        let place = folder.display();
        let set = read(folder).map_err(anyhow::Error::msg).with_context(|| {
            format!(
                "cannot load shaders from {place} (`instanced-cubes shaders DIR` writes a full set)"
            )
        })?;
        apply(gpu, &set).with_context(|| format!("in {place}"))?;
        Ok(Self { folder: folder.into(), last_read: Ok(set), checked: Instant::now() })
    }

    /// Says whether new shaders are now in use.
    pub fn reload_if_saved(&mut self, gpu: &Gpu) -> bool {
        if self.checked.elapsed() < CHECK_INTERVAL {
            return false;
        }
        self.checked = Instant::now();
        let now = read(&self.folder);
        if now == self.last_read {
            return false;
        }
        self.last_read = now.clone();
        let outcome = now.map_err(anyhow::Error::msg).and_then(|set| apply(gpu, &set));
        match &outcome {
            Ok(()) => note(format_args!("Reloaded the shaders in {}", self.folder.display())),
            Err(error) => note(format_args!("{error:#}\nThe last good shaders stay in use.")),
        }
        outcome.is_ok()
    }
}

fn read(folder: &Path) -> Result<ShaderSet, String> {
    let read =
        |name: &str| Ok(encoding_rs::UTF_8.decode(&fs::read(folder.join(name))?).0.into_owned());
    ShaderSet::load(read).map_err(|error| error.to_string())
}

fn apply(gpu: &Gpu, set: &ShaderSet) -> Result<()> {
    wave::wave_reach(set)?;
    Ok(gpu.use_shaders(set.clone())?)
}
