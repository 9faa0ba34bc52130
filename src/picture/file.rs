//! Reading and writing picture files.

use super::Picture;
use crate::{Cause, Error, Result};
use glam::UVec2;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader, ImageResult, Limits, codecs::png::PngEncoder,
};
use std::{
    fs::{File, Permissions},
    io::{self, BufWriter, Cursor, Read, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

const MAX_BYTES: u64 = 1 << 30;

/// Holds pictures, which may be read side by side, to a number of pixels in all.
pub(crate) struct PixelBudget {
    limit: usize,
    taken: AtomicUsize,
}

impl PixelBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, taken: AtomicUsize::new(0) }
    }

    /// Call before the pixels are made.
    pub fn take(&self, pixels: usize) -> Result<(), Cause> {
        if self.taken.fetch_add(pixels, Relaxed) + pixels > self.limit {
            return Err(
                format!("the textures are over the limit of {} pixels in all", self.limit).into()
            );
        }
        Ok(())
    }
}

impl Picture {
    /// Reads a PNG, JPEG, WebP, BMP or TGA file, whatever it is called, and turns it as its EXIF data
    /// says.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unsupported = || Error::file(path, "it is not a PNG, JPEG, WebP, BMP or TGA picture");
        Self::load_if_supported(path, &PixelBudget::new(usize::MAX))?.ok_or_else(unsupported)
    }

    /// `None` if the file is of another format, and an error if it is broken.
    pub(crate) fn load_if_supported(path: &Path, budget: &PixelBudget) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| Error::file(path, error))?;
        let is_named_tga =
            ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Tga);
        Self::decode_if_supported(&bytes, is_named_tga, budget)
            .map_err(|cause| Error::file(path, cause))
    }

    /// The same for a file's bytes. TGA has no signature, so it is what remains, and only its name
    /// can tell a broken one from something else.
    pub(crate) fn decode_if_supported(
        bytes: &[u8],
        is_named_tga: bool,
        budget: &PixelBudget,
    ) -> Result<Option<Self>, Cause> {
        let guess = image::guess_format(bytes).ok();
        let format = guess.unwrap_or(ImageFormat::Tga);
        if !format.reading_enabled() {
            return Ok(None);
        }
        if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
            return Err("the JPEG is cut short".into());
        }
        let decoder = read_header(bytes, format);
        if let Ok((width, height)) = decoder.as_ref().map(ImageDecoder::dimensions) {
            budget.take(width as usize * height as usize)?;
        }
        match decoder.and_then(decode) {
            Ok(picture) if picture.pixels.is_empty() => Err("the picture has no pixels".into()),
            Ok(picture) => Ok(Some(picture)),
            Err(_) if guess.is_none() && !is_named_tga => Ok(None),
            Err(error @ ImageError::Limits(_)) => Err(Cause::new(
                format!("the picture is over {} pixels a side, or 1 GiB", Self::MAX_SIDE),
                error,
            )),
            Err(error) => Err(Cause::new(error.to_string(), error)),
        }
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

fn read_header(bytes: &[u8], format: ImageFormat) -> ImageResult<impl ImageDecoder> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(Picture::MAX_SIDE);
    limits.max_image_height = Some(Picture::MAX_SIDE);
    limits.max_alloc = Some(MAX_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits.clone());
    let decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    Ok(decoder)
}

fn decode(mut decoder: impl ImageDecoder) -> ImageResult<Picture> {
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let size = image.dimensions().into();
    Ok(Picture { size, pixels: bytemuck::cast_slice_box(image.into_raw().into()).into() })
}

/// Whether an end-of-image marker follows the first scan. The decoder fills in what is missing
/// without a word.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    loop {
        bytes = match *bytes {
            [0xff, START_OF_SCAN, ..] => {
                return bytes.windows(2).any(|pair| pair == [0xff, END_OF_IMAGE]);
            }
            // Segments are skipped whole, since one may hold a thumbnail with markers of its own.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &bytes[1..],
            [] => return false,
        }
    }
}
