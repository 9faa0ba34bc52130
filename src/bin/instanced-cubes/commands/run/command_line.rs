//! A command that can be pasted into a POSIX shell, whatever its words hold.

use crate::scenes::Flag;
use std::{ffi::OsStr, fmt, os::unix::ffi::OsStrExt, path::Path};

/// All of it is quoted already.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    words: Vec<String>,
    /// Each one's name, and how it is written.
    flags: Vec<(String, String)>,
}

impl CommandLine {
    pub fn add_word(&mut self, word: &OsStr) {
        self.words.push(shell_word(word));
    }

    pub fn add_path(&mut self, path: &Path) {
        let folder = if looks_like_flag(path.as_os_str()) { "." } else { "" };
        self.add_word(Path::new(folder).join(path).as_os_str());
    }

    /// Adds a flag, or replaces it. One without a `value` is a switch.
    pub fn set(&mut self, name: &str, value: Option<&OsStr>) {
        self.remove(name);
        let value = value.map_or(String::new(), |value| {
            format!("{}{}", if looks_like_flag(value) { '=' } else { ' ' }, shell_word(value))
        });
        self.flags.push((name.into(), format!("--{name}{value}")));
    }

    pub fn remove(&mut self, name: &str) {
        self.flags.retain(|(other, _)| other != name);
    }

    pub fn apply(&mut self, Flag { name, value }: Flag) {
        match value {
            Some(value) => self.set(name, Some(value.as_ref())),
            None => self.remove(name),
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.words.iter().chain(self.flags.iter().map(|(_, written)| written));
        f.write_str(&all.map(String::as_str).collect::<Vec<_>>().join(" "))
    }
}

fn looks_like_flag(word: &OsStr) -> bool {
    word.as_bytes().starts_with(b"-")
}

/// What a terminal would act on, or could not show, is left for `printf` to make. The usual crates
/// for quoting print such bytes as they are.
fn shell_word(word: &OsStr) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+.,/:@".contains(byte);
    if !word.is_empty() && word.as_bytes().iter().all(is_plain) {
        return word.to_string_lossy().into();
    }
    let printed = |byte: &u8| format!(r#"'"$(printf '\{byte:03o}')"'"#);
    let mut quoted = String::new();
    for chunk in word.as_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\'' => quoted += r"'\''",
                // A shell drops the newline from what `printf` makes.
                _ if character == '\n' || !character.is_control() => quoted.push(character),
                _ => quoted.extend(character.to_string().as_bytes().iter().map(printed)),
            }
        }
        quoted.extend(chunk.invalid().iter().map(printed));
    }
    format!("'{quoted}'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_every_byte() {
        let every_byte: Vec<u8> = (1..=255).collect();
        for word in [&every_byte[..], b"", b"a b", b"it's\n", b"~", "$(x) `y` \u{9b}é!".as_bytes()]
        {
            let quoted = shell_word(OsStr::from_bytes(word));
            assert!(!quoted.contains(|it: char| it.is_control() && it != '\n'));
            let script = format!("printf '<%s>' {quoted}");
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(output.stdout, [b"<", word, b">"].concat());
        }
    }
}
