//! Finds the files of a model.

use std::{
    ffi::OsString,
    fs,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

/// Finds a file that was named on another machine: with backslashes, in any case, or by a path
/// whose leading folders exist only there.
pub fn find_beside(naming_file: &Path, name: &str) -> Option<PathBuf> {
    let folder = naming_file.parent()?;
    let exact = folder.join(original_bytes(name));
    let steps: Vec<_> = name.split(['/', '\\']).filter(|step| !step.is_empty()).collect();
    let walk = |skipped| {
        steps[skipped..].iter().try_fold(folder.to_owned(), |path, step| entry_like(&path, step))
    };
    [exact].into_iter().chain((0..steps.len()).filter_map(walk)).find(|path| path.is_file())
}

fn entry_like(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(original_bytes(name))).filter(|exact| exact.exists()).or_else(|| {
        let mut entries = fs::read_dir(Path::new(".").join(folder))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        let wanted = name.to_lowercase();
        entries
            .find(|entry| entry.to_string_lossy().to_lowercase() == wanted)
            .map(|entry| folder.join(entry))
    })
}

/// The first of 256 private-use characters, which stand for bytes that are not UTF-8.
const ESCAPED_BYTES: u32 = 0x10_ff00;

/// Keeps each such byte apart, so that names match as bytes whatever their encoding.
pub fn escape_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks() {
        text.push_str(chunk.valid());
        let escape = |&byte| char::from_u32(ESCAPED_BYTES + u32::from(byte));
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

/// A name with the bytes that the file gave it.
pub fn original_bytes(name: &str) -> OsString {
    let mut bytes = Vec::new();
    for letter in name.chars() {
        match u32::from(letter).checked_sub(ESCAPED_BYTES) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes)
}
