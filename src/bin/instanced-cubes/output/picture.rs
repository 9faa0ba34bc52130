//! Pictures as PNG or binary PPM.

use super::destination::{Destination, cannot_write, extension};
use anyhow::{Result, bail};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use instanced_cubes::Picture;
use std::{io::Write, path::Path};

/// A file whose name decides its format.
pub struct PictureFile {
    pub destination: Destination,
    encode: fn(&Picture, &mut dyn Write) -> Result<()>,
}

impl PictureFile {
    pub fn new(path: &Path) -> Result<Self> {
        let encode = match extension(path).as_str() {
            "png" => write_png,
            "ppm" | "" => write_ppm,
            other => bail!("{}: pictures are .png or .ppm, not .{other}", cannot_write(path)),
        };
        Ok(Self { destination: Destination::new(path)?, encode })
    }

    pub fn save(&self, picture: &Picture) -> Result<()> {
        self.destination.write(|out| (self.encode)(picture, out))
    }
}

pub fn write_png(picture: &Picture, out: &mut dyn Write) -> Result<()> {
    let (size, mut rgb) = (picture.size(), Vec::new());
    drop_alpha(picture.pixels(), &mut rgb);
    Ok(PngEncoder::new(out).write_image(&rgb, size.x, size.y, ExtendedColorType::Rgb8)?)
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
