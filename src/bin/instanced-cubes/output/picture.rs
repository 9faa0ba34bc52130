//! Pictures as PNG or binary PPM.

use super::destination::{Completion, Destination, cannot_write, draft_for, extension};
use anyhow::{Context, Result, bail};
use instanced_cubes::Picture;
use std::{
    io::{BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// A file whose name decides its format.
pub struct PictureFile {
    destination: Destination,
    is_png: bool,
}

impl PictureFile {
    pub fn new(path: &Path) -> Result<Self> {
        let is_png = match extension(path).as_str() {
            "png" => true,
            "ppm" | "" => false,
            other => bail!("{}: pictures are .png or .ppm, not .{other}", cannot_write(path)),
        };
        Ok(Self { destination: Destination::new(path)?, is_png })
    }

    pub fn path(&self) -> &Path {
        self.destination.path()
    }

    pub fn save(&self, picture: &Picture, run: Completion) -> Result<()> {
        self.destination.write_from(run, |out| match self.is_png {
            true => Ok(picture.write_png(out)?),
            false => write_ppm(picture, out),
        })
    }
}

/// Saves as the first `screenshot-NNNN.png` that the current folder lacks, and returns its path.
pub fn save_screenshot(picture: &Picture) -> Result<PathBuf> {
    let save = || {
        let folder = std::env::current_dir()?;
        let mut draft = draft_for(&folder.join("screenshot.png"))?;
        picture.write_png(BufWriter::new(draft.as_file()))?;
        let mut number = 1u64;
        loop {
            let path = folder.join(format!("screenshot-{number:04}.png"));
            match draft.persist_noclobber(&path) {
                Ok(_) => return anyhow::Ok(path),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                Err(failure) => return Err(failure.error.into()),
            }
            number += 1;
        }
    };
    save().context("cannot write to the current folder")
}

/// The header is the original's, byte for byte.
pub fn write_ppm(picture: &Picture, out: &mut dyn Write) -> Result<()> {
    write!(out, "P6\n{} {}\n255\n", picture.size().x, picture.size().y)?;
    // A piece at a time, so that the bytes are still in the cache when the kernel copies them.
    let mut rgb = Vec::new();
    for piece in picture.pixels().chunks(1 << 16) {
        drop_alpha(piece, &mut rgb);
        out.write_all(&rgb)?;
    }
    Ok(())
}

fn drop_alpha(pixels: &[[u8; 4]], rgb: &mut Vec<u8>) {
    rgb.resize(3 * pixels.len(), 0);
    for (to, &[red, green, blue, _]) in rgb.as_chunks_mut().0.iter_mut().zip(pixels) {
        *to = [red, green, blue];
    }
}
