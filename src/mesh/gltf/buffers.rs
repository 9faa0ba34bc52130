//! The bytes behind buffers, views and URIs. Each is read, or decompressed, when first needed.

use super::{
    meshopt,
    schema::{Parsed, Root, at},
};
use crate::{
    Cause,
    mesh::{
        locate::{escape_bytes, find_beside},
        memory::ensure_available,
        model::Model,
    },
    picture::read_file,
};
use base64::{Engine, alphabet, engine};
use serde_json::Value;
use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
    path::{Path, PathBuf},
};

/// Meshopt never packs tighter than this, so a count beyond it is not backed by data.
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
}

/// Where the bytes of a buffer or an image are.
pub enum Location<'a> {
    Memory(Cow<'a, [u8]>),
    File(PathBuf),
}

impl Location<'_> {
    pub fn read(&self) -> Parsed<Cow<'_, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::File(path) => read_named(path).map(Cow::Owned),
        }
    }

    fn into_bytes(self) -> Parsed<Vec<u8>> {
        match self {
            Self::Memory(bytes) => Ok(bytes.into_owned()),
            Self::File(path) => read_named(&path),
        }
    }
}

fn read_named(path: &Path) -> Parsed<Vec<u8>> {
    read_file(path).map_err(|error| Cause::new(error.to_string(), error))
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
            if size > bytes.len().saturating_mul(GREATEST_EXPANSION) {
                return Err(format!(
                    "buffer view {index} claims more than its compressed data can hold"
                )
                .into());
            }
            self.hold(size)?;
            // The decoder makes a copy on the way.
            ensure_available(2 * size)?;
            meshopt::decode(packed, bytes)
                .map_err(|cause| format!("buffer view {index}: {cause}").into())
        })
    }

    /// How many bytes the files have supplied so far.
    pub fn supplied(&self) -> usize {
        self.supplied.get()
    }

    /// Counts bytes as data that the model really has.
    pub fn supply(&self, bytes: usize) {
        self.supplied.set(self.supplied().saturating_add(bytes));
    }

    /// Call before making so many bytes of numbers.
    pub fn charge(&self, bytes: usize) -> Parsed<()> {
        self.read.set(self.read.get().saturating_add(bytes));
        if self.read.get() > self.supplied().saturating_mul(8 * GREATEST_EXPANSION) {
            return Err("it names far more data than it holds".into());
        }
        if self.read.get() > MAX_BYTES_READ {
            return Err("it is over the limit of 4 GiB of unpacked data".into());
        }
        Ok(())
    }

    /// `None` if it names a file that is not there.
    pub fn locate(&self, uri: &str) -> Parsed<Option<Location<'static>>> {
        match uri
            .split_once(':')
            .filter(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(char::is_alphanumeric))
        {
            Some(("data", rest)) => Ok(Some(Location::Memory(decode_data_uri(rest)?.into()))),
            Some(_) => {
                Err(format!("{uri:.100} is a remote address, which is never fetched").into())
            }
            None => Ok(self.files_for(uri).next().map(Location::File)),
        }
    }

    /// Every existing file that the JSON names, whether or not it is needed.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let mut uris = Vec::new();
        for resource in self.root.buffers.iter().chain(&self.root.images) {
            uris.extend(resource.uri.as_deref());
            find_uris(&resource.extensions, &mut uris);
        }
        find_uris(&self.root.extensions, &mut uris);
        uris.retain(|uri| !uri.starts_with("data:"));
        uris.into_iter().flat_map(|uri| self.files_for(uri)).collect()
    }

    /// The files that a URI may mean, the likelier first. Some exporters leave a `%` as it is.
    fn files_for(&self, uri: &str) -> impl Iterator<Item = PathBuf> {
        let decoded = escape_bytes(&percent_encoding::percent_decode_str(uri).collect::<Vec<_>>());
        let literal = (decoded != uri).then(|| uri.to_owned());
        [decoded].into_iter().chain(literal).filter_map(|name| find_beside(self.path, &name))
    }

    fn buffer(&self, index: usize) -> Parsed<&[u8]> {
        match (&at(&self.root.buffers, index, "buffer")?.uri, self.binary_chunk) {
            (None, Some(chunk)) if index == 0 => Ok(chunk),
            (None, _) => Err(format!("buffer {index} has no data").into()),
            (Some(uri), _) => cached(&self.buffers[index], || {
                let location = self
                    .locate(uri)?
                    .ok_or_else(|| format!("cannot find its buffer {uri:.200}"))?;
                let bytes = location.into_bytes()?;
                self.supply(bytes.len());
                self.hold(bytes.len()).map(|()| bytes)
            }),
        }
    }

    /// Call for so many bytes that stay in memory.
    fn hold(&self, bytes: usize) -> Parsed<()> {
        self.held.set(self.held.get() + bytes);
        if self.held.get() as u64 > Model::MAX_FILE_BYTES {
            return Err("its buffers are over the limit of 1 GiB".into());
        }
        Ok(())
    }
}

/// Extensions name sounds, light profiles and schemas in fields such as `uri` and `schemaUri`.
fn find_uris<'a>(value: &'a Value, uris: &mut Vec<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_uris(item, uris)),
        Value::Object(fields) => {
            for (name, field) in fields {
                uris.extend(field.as_str().filter(|_| name == "uri" || name.ends_with("Uri")));
                find_uris(field, uris);
            }
        }
        _ => {}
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
