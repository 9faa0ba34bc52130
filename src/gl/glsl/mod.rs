//! GLSL files, and the way back from a compiler's line numbers to those files.

mod include;

use crate::{Error, Result};
use include::ORIGIN;
use std::{collections::BTreeMap, fmt, sync::Arc};

/// GLSL files by name, such as `water/surface.frag`. They may `#include "file"` from their own
/// folder. Collect one from pairs of name and text. Clones are cheap.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ShaderSet(Arc<BTreeMap<String, String>>);

impl ShaderSet {
    /// The name and text of each file, in the order of their names.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The text of one file, with its includes expanded.
    pub fn stage(&self, name: &str) -> Result<String> {
        let mut text = String::new();
        include::expand(&self.0, name, &mut Vec::new(), &mut text).map_err(Error::Shader)?;
        Ok(text)
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The name that each program's stage files share.
    pub(super) fn programs(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.strip_suffix(".vert"))
    }
}

impl<N: Into<String>, T: Into<String>> FromIterator<(N, T)> for ShaderSet {
    /// Of two files with one name, the later wins.
    fn from_iter<I: IntoIterator<Item = (N, T)>>(files: I) -> Self {
        Self(Arc::new(files.into_iter().map(|(name, text)| (name.into(), text.into())).collect()))
    }
}

impl fmt::Debug for ShaderSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// Marks `text` as starting at line 1 of `name`.
pub(super) fn named(name: &str, text: &str) -> String {
    format!("{ORIGIN}{name}:1\n{text}\n")
}

/// Inserts a `#define` for each of `names` after `#version`, which must come first.
pub(super) fn with_defines(source: &str, names: &[&str]) -> String {
    let mut text = String::new();
    for (line, number) in source.lines().zip(1..) {
        text.extend([line, "\n"]);
        if line.trim_start().starts_with("#version")
            && !names.is_empty()
            && let Some((file, next_line)) = origin(source, number + 1)
        {
            text.extend(names.iter().flat_map(|name| ["#define ", name, "\n"]));
            text.push_str(&format!("{ORIGIN}{file}:{next_line}\n"));
        }
    }
    text
}

/// Rewrites a compiler's log so that each line names the file that the user edits.
pub(super) fn locate_errors(source: &str, log: &str) -> String {
    let locate = |line: &str| {
        // Mesa writes `0:12(3): text`, NVIDIA `0(12) : text`, and AMD `ERROR: 0:12: text`.
        let place = line.trim_start_matches("ERROR: ").trim_start_matches("WARNING: ");
        let place = place.strip_prefix("0:").or(place.strip_prefix("0("))?;
        let number = place.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let (file, number) = origin(source, number)?;
        Some(format!("{file}:{number}: {}", place.split_once(": ")?.1))
    };
    let lines = log.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| locate(line).unwrap_or_else(|| line.into())).collect::<Vec<_>>().join("\n")
}

/// The file and line that became line `number` of `source`.
fn origin(source: &str, number: usize) -> Option<(&str, usize)> {
    let above: Vec<_> = source.lines().take(number.checked_sub(1)?).collect();
    above.iter().rev().enumerate().find_map(|(distance, line)| {
        let (file, first) = line.strip_prefix(ORIGIN)?.rsplit_once(':')?;
        Some((file, first.parse::<usize>().ok()? + distance))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(main: &str) -> Result<String, String> {
        let set = ShaderSet::from_iter([
            ("main.vert", main),
            ("outer.glsl", "outer_1\r\n#include \"inner.glsl\" // why\r\nouter_3"),
            ("inner.glsl", "#include \"outer.glsl\"\ninner_2"),
        ]);
        set.stage("main.vert").map_err(|error| error.to_string())
    }

    #[test]
    fn every_vendors_log_is_traced_through_includes_and_defines() {
        let source = expand("#version 330\nmain_2\n#include \"outer.glsl\"\nmain_4").unwrap();
        let source = with_defines(&source, &["ONE", "TWO"]);
        for (word, place) in [
            ("main_2", "main.vert:2"),
            ("inner_2", "inner.glsl:2"),
            ("outer_3", "outer.glsl:3"),
            ("main_4", "main.vert:4"),
        ] {
            assert_eq!(source.matches(word).count(), 1);
            let n = source.lines().position(|line| line == word).unwrap() + 1;
            for log in [format!("0:{n}(3): x"), format!("0({n}) : x"), format!("ERROR: 0:{n}: x")] {
                assert_eq!(locate_errors(&source, &log), format!("{place}: x"));
            }
        }
    }

    #[test]
    fn a_bad_include_names_its_line() {
        let missing = expand("\n#include \"gone.glsl\"").unwrap_err();
        assert_eq!(missing, "main.vert:2: cannot include gone.glsl: not found");
        assert_eq!(expand("#include <x>").unwrap_err(), "main.vert:1: expected #include \"file\"");
    }
}
