//! Reading and writing picture files.

use super::Picture;
use crate::{Error, Result};
use glam::UVec2;
use image::{ExtendedColorType, ImageEncoder, ImageError, ImageFormat, codecs::png::PngEncoder};
use std::{
    fs::{File, Permissions},
    io::{self, BufWriter, Read, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The whole of a picture's file or a model's. One that is over the limit is refused unread.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let size = file.metadata()?.len();
        if size <= MAX_FILE_BYTES {
            bytes.try_reserve_exact(size as usize)?;
            // A pipe has no size, so the reading is bounded too.
            if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES {
                return Ok(bytes);
            }
        }
        Err(io::Error::other("it is over the limit of 1 GiB"))
    };
    read().map_err(|error| Error::file(path, error))
}

impl Picture {
    /// Reads a PNG, JPEG, WebP, KTX2 (Basis Universal), BMP or TGA file, whatever it is called, and
    /// turns it as its EXIF data says.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unsupported = || {
            Error::file(
                path,
                "it is not a PNG, JPEG, WebP, Basis Universal KTX2, BMP or TGA picture",
            )
        };
        Self::load_if_supported(path)?.ok_or_else(unsupported)
    }

    /// `None` if the file is of another format, and an error if it is broken.
    pub(crate) fn load_if_supported(path: &Path) -> Result<Option<Self>> {
        let is_named_tga =
            ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Tga);
        Self::decode_if_supported(&read_file(path)?, is_named_tga)
            .map_err(|cause| Error::file(path, cause))
    }

    /// Writes a PNG file. If that fails, a file that was there stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::file(path, "pictures are saved as .png"));
        }
        let save = || {
            let folder = path.parent().unwrap_or(path);
            let usual = Permissions::from_mode(0o666);
            let temporary = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
            self.write_png(BufWriter::new(temporary.as_file()))?;
            temporary.persist(path).map(drop).map_err(|failure| failure.error)
        };
        save().map_err(|error| Error::file(path, error))
    }

    /// Writes PNG data to `out`, without alpha if every pixel is opaque.
    pub fn write_png(&self, mut out: impl Write) -> io::Result<()> {
        let (encoder, UVec2 { x, y }) = (PngEncoder::new(&mut out), self.size);
        let written = if self.is_opaque() {
            let rgb: Vec<_> = self.pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
            encoder.write_image(rgb.as_flattened(), x, y, ExtendedColorType::Rgb8)
        } else {
            encoder.write_image(self.pixels.as_flattened(), x, y, ExtendedColorType::Rgba8)
        };
        written.map_err(|error| match error {
            ImageError::IoError(error) => error,
            other => io::Error::other(other),
        })?;
        out.flush()
    }
}
