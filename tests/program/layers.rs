//! Imports point one way, as `docs/architecture.md` says.

use std::{collections::BTreeMap, fs, path::Path};

/// Each may use only those before it.
const PROGRAM: [&str; 13] = [
    "text",
    "layout",
    "interrupt",
    "out_of_memory",
    "quartiles",
    "image_diff",
    "output",
    "overlay",
    "gl_session",
    "scenes",
    "frame",
    "commands",
    "cli",
];
const LIBRARY: [&str; 8] =
    ["error", "picture", "spatial", "picture_rule", "gl", "context", "mesh", "entities"];
const ENTITIES: [&str; 3] = ["storage", "visibility", "drawing"];
/// What `lib.rs` exports from each layer, and so is imported without the layer's name.
const EXPORTS: [(&str, &str); 9] = [
    ("Picture", "picture"),
    ("Sampling", "picture"),
    ("Gpu", "gl"),
    ("FrameStats", "gl"),
    ("Mesh", "mesh"),
    ("Camera", "entities"),
    ("Entity", "entities"),
    ("Material", "entities"),
    ("World", "entities"),
];
const WAVE: [&str; 6] = ["field", "techniques", "settings", "choice", "drawing", "scene"];

/// The `use` statements of each file in `path`, or of the file itself, less those of its tests.
fn imports(path: &Path, found: &mut BTreeMap<String, String>) {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .for_each(|entry| imports(&entry.unwrap().path(), found));
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap();
    let statements = text.split("\nmod tests {").next().unwrap().split("use ").skip(1);
    let own = statements.filter(|rest| rest.starts_with("crate::") || rest.starts_with("super::"));
    found.insert(
        path.display().to_string(),
        own.map(|rest| rest.split_inclusive(';').next().unwrap()).collect(),
    );
}

/// Fails if a layer imports one that comes later, by way of a path that starts at `root`.
fn require_order(folder: &str, layers: &[&str], root: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    for (rank, layer) in layers.iter().enumerate() {
        let mut files = BTreeMap::new();
        imports(&folder.join(layer), &mut files);
        for (file, statements) in files {
            for path in statements.split_terminator(';').flat_map(paths) {
                let Some(rest) = path.strip_prefix(root) else { continue };
                let name = rest.split("::").next().unwrap();
                let exported = EXPORTS.iter().find(|it| root == "crate::" && it.0 == name);
                let used = exported.map_or(name, |it| it.1);
                assert!(!layers[rank + 1..].contains(&used), "{file} uses {path}");
            }
        }
    }
}

/// `a::{b, c::{d, e}}` gives `a::b`, `a::c::d` and `a::c::e`.
fn paths(statement: &str) -> Vec<String> {
    let (mut prefixes, mut found) = (vec![String::new()], Vec::new());
    for piece in format!("{statement},").split_inclusive(['{', '}', ',']) {
        let (text, end) = piece.split_at(piece.len() - 1);
        let path = format!("{}{}", prefixes.last().unwrap(), text.trim());
        if end == "{" {
            prefixes.push(path);
            continue;
        }
        found.extend((!text.trim().is_empty()).then_some(path));
        if end == "}" {
            prefixes.pop();
        }
    }
    found
}

#[test]
fn nested_imports_are_read_as_whole_paths() {
    assert_eq!(paths("a::{b,\n c::{d, e},\n}"), ["a::b", "a::c::d", "a::c::e"]);
}

#[test]
fn each_layer_of_the_program_uses_only_those_below_it() {
    require_order("src/bin/instanced-cubes", &PROGRAM, "crate::");
    require_order("src/bin/instanced-cubes/scenes/wave", &WAVE, "crate::scenes::wave::");
    require_order("src/bin/instanced-cubes/scenes/wave", &WAVE, "super::");
}

#[test]
fn each_layer_of_the_library_uses_only_those_below_it() {
    require_order("src", &LIBRARY, "crate::");
    require_order("src/entities", &ENTITIES, "crate::entities::");
}
