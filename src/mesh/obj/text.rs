//! What OBJ and MTL files share: statements, names and numbers.

use super::Model;
use crate::{Error, Result};
use std::{borrow::Cow, ffi::OsString, fs::File, io::Read, os::unix::ffi::OsStringExt, path::Path};

/// What is wrong with a file, without its name.
pub type Parsed<T> = Result<T, String>;

pub fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
    let read_bytes = || {
        let file = File::open(path)?;
        let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
        // A pipe has no size, so the reading is bounded too.
        if size > Model::MAX_FILE_BYTES || {
            bytes.try_reserve_exact(size as usize)?;
            file.take(Model::MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64
                > Model::MAX_FILE_BYTES
        } {
            return Err(std::io::Error::other("it is over the limit of 1 GiB"));
        }
        Ok(bytes)
    };
    let bytes = read_bytes().map_err(|error| Error::file(path, error))?;
    let text = match encoding_rs::UTF_8.decode(&bytes) {
        (_, encoding, true) if encoding == encoding_rs::UTF_8 => escape_bytes(&bytes),
        (text, ..) => text,
    };
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Error::file(path, "it is not a text file"));
    }
    parse(text.trim_end_matches(['\0', '\x1a'])).map_err(|cause| Error::file(path, cause))
}

/// The first of 256 private-use characters, which stand for bytes that are not UTF-8.
const ESCAPED_BYTES: u32 = 0x10_ff00;

/// Keeps each such byte apart, so that names match as bytes whatever their encoding.
fn escape_bytes(bytes: &[u8]) -> Cow<'static, str> {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks() {
        text.push_str(chunk.valid());
        let escape = |&byte| char::from_u32(ESCAPED_BYTES + u32::from(byte));
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text.into()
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

/// Calls `handle` with each statement's line number, keyword and the rest of its text. Lines end
/// in LF, CRLF or CR, and go on after a backslash.
pub fn statements(
    text: &str,
    mut handle: impl FnMut(usize, &str, &str) -> Parsed<()>,
) -> Parsed<()> {
    let mut continued = String::new();
    let lines = text.lines().flat_map(|line| line.trim_ascii_end().split('\r')).chain([""]);
    for (line, number) in lines.zip(1..) {
        let line = line.trim();
        if line.starts_with('#') {
            continue;
        }
        if let Some(start) = line.strip_suffix('\\') {
            continued.extend([start, " "]);
            continue;
        }
        let statement = if continued.is_empty() {
            line
        } else {
            continued.push_str(line);
            continued.trim()
        };
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        handle(number, keyword, rest).map_err(|cause| format!("line {number}: {cause}"))?;
        continued.clear();
    }
    Ok(())
}

/// The words before any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    // Old Windows programs print NaN as `1.#QNAN`, where `#` starts no comment.
    let comment = rest.match_indices('#').find(|&(at, _)| !rest[..at].ends_with('.'));
    rest[..comment.map_or(rest.len(), |(at, _)| at)].split_whitespace()
}

/// A name, which may hold spaces, and `#` too, as in `Material #25`.
pub fn name(rest: &str) -> &str {
    rest.split(" # ").next().unwrap_or_default().trim().trim_matches('"')
}

pub fn number(word: &str) -> Parsed<f64> {
    fast_float2::parse(word).or_else(|_| {
        // Words are split at spaces, so a comma inside one is a decimal comma.
        let is_nan = word.contains(".#") || word.contains("nan");
        let parsed =
            if is_nan { Ok(f64::NAN) } else { fast_float2::parse(word.replacen(',', ".", 1)) };
        parsed.map_err(|_| format!("`{word:.40}` is not a number"))
    })
}

/// Up to `N` numbers, with 0 for those that are missing, and how many there were.
pub fn numbers<const N: usize>(rest: &str) -> Parsed<([f64; N], usize)> {
    let (mut values, mut count) = ([0.0; N], 0);
    for (value, word) in values.iter_mut().zip(words(rest)) {
        *value = number(word)?;
        count += 1;
    }
    Ok((values, count))
}

/// From 0 to 1, as a byte.
pub fn level(fraction: f64) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}
