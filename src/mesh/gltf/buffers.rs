//! The bytes behind buffers, views and URIs. Each is read, or decompressed, when first needed.

use super::{
    meshopt,
    schema::{Parsed, Root, at},
};
use crate::{
    Cause,
    mesh::{
        locate::{escape_bytes, find_beside, read_file},
        model::Model,
    },
};
use base64::{Engine, alphabet, engine};
use std::{
    cell::{Cell, OnceCell, RefCell},
    path::{Path, PathBuf},
};

/// No codec here packs tighter than this, so a count beyond it is not backed by data.
const GREATEST_EXPANSION: usize = 2048;
/// A file can name the same bytes again and again. All of its reading is held to this many.
const MAX_BYTES_READ: usize = 4 << 30;

pub struct Document<'a> {
    pub root: &'a Root,
    pub path: &'a Path,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    decompressed: Vec<OnceCell<Vec<u8>>>,
    /// The bytes that the files have supplied, those held in memory, and those read as numbers.
    supplied: Cell<usize>,
    held: Cell<usize>,
    read: Cell<usize>,
    pub files: RefCell<Vec<PathBuf>>,
}

impl<'a> Document<'a> {
    pub fn new(
        root: &'a Root,
        path: &'a Path,
        binary_chunk: Option<&'a [u8]>,
        file_bytes: usize,
    ) -> Self {
        Self {
            root,
            path,
            binary_chunk,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            decompressed: vec![OnceCell::new(); root.buffer_views.len()],
            supplied: Cell::new(file_bytes),
            held: Cell::new(0),
            read: Cell::new(0),
            files: RefCell::new(vec![path.into()]),
        }
    }

    pub fn view(&self, index: usize) -> Parsed<&[u8]> {
        let view = at(&self.root.buffer_views, index, "buffer view")?;
        let slice = |buffer, offset: usize, length| {
            let bytes = self.buffer(buffer)?.get(offset..).and_then(|rest| rest.get(..length));
            bytes.ok_or_else(|| {
                Cause::from(format!("buffer view {index} runs past the end of buffer {buffer}"))
            })
        };
        let Some(packed) = &view.extensions.meshopt else {
            return slice(view.buffer, view.byte_offset, view.byte_length);
        };
        cached(&self.decompressed[index], || {
            let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            let size = packed.count.saturating_mul(packed.byte_stride);
            if size > Self::most_from(bytes) {
                return Err(format!(
                    "buffer view {index} claims more than its compressed data can hold"
                )
                .into());
            }
            self.hold(size)?;
            meshopt::decode(packed, bytes)
                .map_err(|cause| format!("buffer view {index}: {cause}").into())
        })
    }

    /// The most that these compressed bytes can expand to.
    pub fn most_from(compressed: &[u8]) -> usize {
        compressed.len().saturating_mul(GREATEST_EXPANSION).min(Model::MAX_FILE_BYTES as usize)
    }

    /// How many bytes the files have supplied so far.
    pub fn supplied(&self) -> usize {
        self.supplied.get()
    }

    /// Call before making so many bytes of numbers.
    pub fn charge(&self, bytes: usize) -> Parsed<()> {
        self.read.set(self.read.get().saturating_add(bytes));
        if self.read.get()
            > MAX_BYTES_READ.min(self.supplied().saturating_mul(8 * GREATEST_EXPANSION))
        {
            return Err(
                "its meshes and instances name far more data than it holds, or over 4 GiB".into()
            );
        }
        Ok(())
    }

    /// `None` if it names a file that is not there.
    pub fn resolve(&self, uri: &str) -> Parsed<Option<Vec<u8>>> {
        let bytes = match uri
            .split_once(':')
            .filter(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(char::is_alphanumeric))
        {
            Some(("data", rest)) => decode_data_uri(rest)?,
            Some(_) => {
                return Err(
                    format!("{uri:.100} is a remote address, which is never fetched").into()
                );
            }
            None => {
                // Some exporters leave a `%` as it is.
                let decoded =
                    escape_bytes(&percent_encoding::percent_decode_str(uri).collect::<Vec<_>>());
                let Some(path) =
                    find_beside(self.path, &decoded).or_else(|| find_beside(self.path, uri))
                else {
                    return Ok(None);
                };
                let bytes =
                    read_file(&path).map_err(|error| Cause::new(error.to_string(), error))?;
                self.files.borrow_mut().push(path);
                bytes
            }
        };
        self.supplied.set(self.supplied() + bytes.len());
        Ok(Some(bytes))
    }

    fn buffer(&self, index: usize) -> Parsed<&[u8]> {
        match (&at(&self.root.buffers, index, "buffer")?.uri, self.binary_chunk) {
            (None, Some(chunk)) if index == 0 => Ok(chunk),
            (None, _) => Err(format!("buffer {index} has no data").into()),
            (Some(uri), _) => cached(&self.buffers[index], || {
                let bytes = self
                    .resolve(uri)?
                    .ok_or_else(|| format!("cannot find its buffer {uri:.200}"))?;
                self.hold(bytes.len()).map(|()| bytes)
            }),
        }
    }

    /// Call for so many bytes that stay in memory.
    pub fn hold(&self, bytes: usize) -> Parsed<()> {
        self.held.set(self.held.get() + bytes);
        if self.held.get() as u64 > Model::MAX_FILE_BYTES {
            return Err("its buffers and picture files are over the limit of 1 GiB".into());
        }
        Ok(())
    }
}

fn cached(cell: &OnceCell<Vec<u8>>, make: impl FnOnce() -> Parsed<Vec<u8>>) -> Parsed<&[u8]> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => make().map(|bytes| cell.get_or_init(|| bytes).as_slice()),
    }
}

fn decode_data_uri(rest: &str) -> Parsed<Vec<u8>> {
    let any_padding = engine::GeneralPurposeConfig::new()
        .with_decode_padding_mode(engine::DecodePaddingMode::Indifferent);
    let (_, text) = rest.split_once(";base64,").ok_or("a data URI is not in base64")?;
    let decoded = engine::GeneralPurpose::new(&alphabet::STANDARD, any_padding).decode(text);
    decoded.map_err(|error| Cause::new(format!("a data URI is broken: {error}"), error))
}
