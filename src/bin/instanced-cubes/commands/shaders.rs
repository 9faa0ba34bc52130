//! `shaders`: the embedded files, written out to start from.

use crate::output::{Destination, console::say};
use anyhow::{Context, Result, bail};
use instanced_cubes::gl::ShaderSet;
use std::{fs, path::PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write to. Files that you have edited there are never replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Options { folder }: &Options) -> Result<()> {
    let files =
        ShaderSet::EMBEDDED_FILES.iter().map(|(name, text)| (folder.join(name), text.as_bytes()));
    for (path, text) in files.clone() {
        if path.exists() && fs::read(&path).ok().as_deref() != Some(text) {
            bail!("{} has been changed; move it, or name another folder", path.display());
        }
    }
    let place = folder.display();
    fs::create_dir_all(folder).with_context(|| format!("cannot create {place}"))?;
    for (path, text) in files {
        Destination::new(&path)?.write(|out| Ok(out.write_all(text)?))?;
    }
    say(format_args!(
        "Wrote the shaders to {place}. Load them with --shaders, then edit wave.glsl."
    ))
}
