//! What OBJ and MTL files share: statements, names and numbers.

use crate::{Error, Result, mesh::locate::escape_bytes};
use std::path::Path;

/// What is wrong with a file, without its name.
pub type Parsed<T> = Result<T, String>;

pub fn decode<T>(path: &Path, bytes: &[u8], parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
    let text = match encoding_rs::UTF_8.decode(bytes) {
        (_, encoding, true) if encoding == encoding_rs::UTF_8 => escape_bytes(bytes).into(),
        (text, ..) => text,
    };
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Error::file(path, "it is not a text file"));
    }
    parse(text.trim_end_matches(['\0', '\x1a'])).map_err(|cause| Error::file(path, cause))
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
