//! Expands `#include "file"`, which names a file in the including file's own folder.

use std::collections::BTreeMap;

/// Starts a comment that says where the next line came from, as `file:line`.
pub const ORIGIN: &str = "//# ";

/// Appends `files[name]` to `expanded`. A file is included once, which also ends any cycle.
pub fn expand(
    files: &BTreeMap<String, String>,
    name: &str,
    included: &mut Vec<String>,
    expanded: &mut String,
) -> Result<(), String> {
    let text = files.get(name).ok_or_else(|| format!("there is no shader file {name}"))?;
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    included.push(name.to_owned());
    expanded.push_str(&format!("{ORIGIN}{name}:1\n"));
    for (line, number) in text.lines().zip(1..) {
        let Some(argument) = line.trim_start().strip_prefix("#include") else {
            expanded.extend([line, "\n"]);
            continue;
        };
        let [_, file, _] = argument.splitn(3, '"').collect::<Vec<_>>()[..] else {
            return Err(format!("{name}:{number}: expected #include \"file\""));
        };
        let path = format!("{folder}{file}");
        if !files.contains_key(&path) {
            return Err(format!("{name}:{number}: cannot include {file}: not found"));
        }
        if !included.contains(&path) {
            expand(files, &path, included, expanded)?;
        }
        expanded.push_str(&format!("{ORIGIN}{name}:{}\n", number + 1));
    }
    Ok(())
}
