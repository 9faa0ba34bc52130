//! From the bytes of a picture file to its pixels.

use super::{Picture, file::MAX_FILE_BYTES, ktx2};
use crate::Cause;
use glam::UVec2;
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult,
    Limits, RgbaImage, error::LimitErrorKind,
};
use std::io::Cursor;

impl Picture {
    /// The size that a file's header states. It is zero where decoding would make no pixels.
    pub(crate) fn stated_size(bytes: &[u8]) -> UVec2 {
        if bytes.starts_with(ktx2::SIGNATURE) {
            return ktx2::stated_size(bytes);
        }
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        read_header(bytes, format).map_or(UVec2::ZERO, |decoder| decoder.dimensions().into())
    }

    /// `None` if the bytes are of another format, and an error if they are broken. TGA has no
    /// signature, so it is what remains, and only its name can tell a broken one from the rest.
    pub(crate) fn decode_if_supported(
        bytes: &[u8],
        is_named_tga: bool,
    ) -> Result<Option<Self>, Cause> {
        if bytes.starts_with(ktx2::SIGNATURE) {
            return ktx2::decode(bytes);
        }
        let guess = image::guess_format(bytes).ok();
        let format = guess.unwrap_or(ImageFormat::Tga);
        if !format.reading_enabled() {
            return Ok(None);
        }
        if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
            return Err("the JPEG is cut short".into());
        }
        let decoded = match read_header(bytes, format) {
            Ok(decoder) => {
                let blank = Self::try_blank(decoder.dimensions().into())?;
                decode(decoder, blank)
            }
            Err(error) => Err(error),
        };
        match decoded {
            Ok(picture) if picture.pixels.is_empty() => Err("the picture has no pixels".into()),
            Ok(picture) => Ok(Some(picture)),
            Err(_) if guess.is_none() && !is_named_tga => Ok(None),
            Err(ImageError::Limits(error)) => {
                let limit = match error.kind() {
                    LimitErrorKind::DimensionError => format!("{} pixels a side", Self::MAX_SIDE),
                    _ => "1 GiB once decoded".into(),
                };
                Err(Cause::new(format!("the picture is over {limit}"), ImageError::Limits(error)))
            }
            Err(error) => Err(Cause::new(error.to_string(), error)),
        }
    }

    /// Clear black, or an error if there is no memory for it.
    pub(crate) fn try_blank(size: UVec2) -> Result<Self, Cause> {
        let pixels = bytemuck::try_zeroed_vec(size.x as usize * size.y as usize)
            .map_err(|()| format!("there is not enough memory for {}x{} pixels", size.x, size.y))?;
        Ok(Self { size, pixels })
    }

    /// The pixel that would be `at` that place if the picture were stretched to `size`.
    pub(crate) fn stretched_pixel(&self, at: UVec2, size: UVec2) -> [u8; 4] {
        let UVec2 { x, y } = if size == self.size { at } else { at * self.size / size };
        self.pixel(x, y)
    }
}

fn read_header(bytes: &[u8], format: ImageFormat) -> ImageResult<impl ImageDecoder> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(Picture::MAX_SIDE);
    limits.max_image_height = Some(Picture::MAX_SIDE);
    limits.max_alloc = Some(MAX_FILE_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits.clone());
    let decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    Ok(decoder)
}

/// Eight-bit pixels are decoded straight into `picture` and widened there, so there is no second
/// copy.
fn decode(mut decoder: impl ImageDecoder, mut picture: Picture) -> ImageResult<Picture> {
    let (orientation, color_type) = (decoder.orientation()?, decoder.color_type());
    let (length, bytes) = (decoder.total_bytes() as usize, picture.pixels.as_flattened_mut());
    if color_type.bytes_per_pixel() == color_type.channel_count() {
        decoder.read_image(&mut bytes[..length])?;
    } else {
        bytes.copy_from_slice(&DynamicImage::from_decoder(decoder)?.into_rgba8());
    }
    match color_type {
        ColorType::L8 => widen(bytes, |[grey]| [grey, grey, grey, 255]),
        ColorType::La8 => widen(bytes, |[grey, alpha]| [grey, grey, grey, alpha]),
        ColorType::Rgb8 => widen(bytes, |[red, green, blue]| [red, green, blue, 255]),
        _ => {}
    }
    let (Picture { size, pixels }, whole) = (picture, "a picture has a pixel for each place");
    let image = RgbaImage::from_raw(size.x, size.y, pixels.into_flattened()).expect(whole);
    let mut image = DynamicImage::from(image);
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let size = image.dimensions().into();
    Ok(Picture { size, pixels: bytemuck::cast_slice_box(image.into_raw().into()).into() })
}

/// Turns pixels of `N` bytes at the start of `bytes` into RGBA that fills it. Going backwards, it
/// overwrites only what it has read.
fn widen<const N: usize>(bytes: &mut [u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) {
    for index in (0..bytes.len() / 4).rev() {
        let pixel = to_rgba(bytes.as_chunks().0[index]);
        bytes.as_chunks_mut().0[index] = pixel;
    }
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
