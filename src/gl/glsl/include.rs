//! Expands `#include "file"`. `build.rs` compiles this file too, so it uses only `std`.

/// Starts a comment that says where the next line came from, as `file:line`.
pub const ORIGIN: &str = "//# ";

/// Gives a file's text by its name, or says why it cannot.
type Read<'a> = &'a dyn Fn(&str) -> Result<String, String>;

pub fn is_stage(name: &str) -> bool {
    [".vert", ".geom", ".frag"].iter().any(|extension| name.ends_with(extension))
}

/// The name and expanded text of each shader stage among `names`.
pub fn resolve_stages<'a>(
    names: impl Iterator<Item = &'a str>,
    read: Read,
) -> Result<Vec<(String, String)>, String> {
    let resolve = |name: &str| {
        let text = read(name).map_err(|cause| format!("{name}: {cause}"))?;
        let mut expanded = String::new();
        expand(name, &text, read, &mut vec![name.to_owned()], &mut expanded)?;
        Ok((name.to_owned(), expanded))
    };
    names.filter(|name| is_stage(name)).map(resolve).collect()
}

/// A file is included once per stage, which also ends any cycle.
fn expand(
    name: &str,
    text: &str,
    read: Read,
    included: &mut Vec<String>,
    expanded: &mut String,
) -> Result<(), String> {
    expanded.push_str(&format!("{ORIGIN}{name}:1\n"));
    for (line, number) in text.lines().zip(1..) {
        let Some(argument) = line.trim_start().strip_prefix("#include") else {
            expanded.extend([line, "\n"]);
            continue;
        };
        let [_, file, _] = argument.splitn(3, '"').collect::<Vec<_>>()[..] else {
            return Err(format!("{name}:{number}: expected #include \"file\""));
        };
        if !included.iter().any(|seen| seen == file) {
            included.push(file.to_owned());
            let text = read(file)
                .map_err(|cause| format!("{name}:{number}: cannot include {file}: {cause}"))?;
            expand(file, &text, read, included, expanded)?;
        }
        expanded.push_str(&format!("{ORIGIN}{name}:{}\n", number + 1));
    }
    Ok(())
}
