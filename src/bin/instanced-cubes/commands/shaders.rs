//! `shaders`: the embedded files, written out to start from.

use crate::{
    frame::shader_files,
    output::{Destination, console::say},
};
use anyhow::{Context, Result, bail};
use std::{fs, path::Path};

pub fn run(folder: &Path) -> Result<()> {
    let embedded = shader_files().embedded;
    let files = embedded.iter().map(|(name, text)| (folder.join(name), text.as_bytes()));
    for (path, text) in files.clone() {
        if path.exists() && fs::read(&path).ok().as_deref() != Some(text) {
            bail!("{} has been changed; move it, or name another folder", path.display());
        }
    }
    for (path, text) in files {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent)
            .with_context(|| format!("cannot create {}", parent.display()))?;
        Destination::new(&path)?.write(|out| Ok(out.write_all(text)?))?;
    }
    say(format_args!(
        "Wrote the shaders to {}. Load them with --shaders, then edit wave/wave.glsl.",
        folder.display()
    ))
}
