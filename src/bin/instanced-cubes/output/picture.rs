//! Pictures as PNG or binary PPM.

use super::destination::{Completion, Destination, cannot_write, extension};
use anyhow::{Result, bail};
use instanced_cubes::Picture;
use std::{io::Write, path::Path};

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
