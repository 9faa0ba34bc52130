//! KTX2 files of Basis Universal data, ETC1S or UASTC, as `KHR_texture_basisu` uses them.
//!
//! Only the largest level is read, into plain pixels: picking and impostors need those, and the
//! mipmaps are made as for any other picture.

use super::Picture;
use crate::Cause;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;
use ktx2::{ColorModel, Reader};
use std::panic::{UnwindSafe, catch_unwind};

pub const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// Zero where [`decode`] would make no pixels.
pub fn stated_size(bytes: &[u8]) -> UVec2 {
    guarded(|| read_header(bytes)).ok().flatten().unwrap_or_default()
}

/// `None` if it holds another format, or is not one plain 2D picture.
pub fn decode(bytes: &[u8]) -> Result<Option<Picture>, Cause> {
    guarded(|| read_header(bytes)?.map(|size| transcode(bytes, size)).transpose())
}

/// Both crates trust some of what they read, and may panic if that is out of range.
fn guarded<T>(read: impl FnOnce() -> Result<T, Cause> + UnwindSafe) -> Result<T, Cause> {
    catch_unwind(read).unwrap_or_else(|_| Err(broken()))
}

fn read_header(bytes: &[u8]) -> Result<Option<UVec2>, Cause> {
    let reader = Reader::new(bytes)
        .map_err(|error| Cause::new(format!("the KTX2 file is broken: {error}"), error))?;
    let header = reader.header();
    let is_basis = matches!(reader.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC));
    if !is_basis || header.pixel_depth > 0 || header.layer_count > 1 || header.face_count > 1 {
        return Ok(None);
    }
    let size = UVec2::new(header.pixel_width, header.pixel_height);
    if size.max_element() > Picture::MAX_SIDE {
        return Err(format!("the picture is over {} pixels a side", Picture::MAX_SIDE).into());
    }
    // Zstandard's output is allocated at the size that the file claims. A block of 4×4 takes 16
    // bytes.
    let block_bytes = 16 * ((size + 3) / 4).as_u64vec2().element_product();
    if reader.levels().next().is_none_or(|level| level.uncompressed_byte_length > block_bytes) {
        return Err(broken());
    }
    Ok(Some(size))
}

fn transcode(bytes: &[u8], size: UVec2) -> Result<Picture, Cause> {
    let transcoder = Transcoder::new(bytes).map_err(|_| broken())?;
    let mut picture = Picture::try_blank(size)?;
    let out = picture.pixels.as_flattened_mut();
    transcoder
        .transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, out)
        .map_err(|_| broken())?;
    Ok(picture)
}

fn broken() -> Cause {
    "the KTX2 file's Basis Universal data is broken".into()
}
