//! The program's imports point one way, as `docs/architecture.md` says.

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
const WAVE: [&str; 6] = ["field", "techniques", "settings", "choice", "drawing", "scene"];

/// The `use` statements of each file in `path`, or of the file itself, less those of its tests.
fn imports(path: &Path, found: &mut BTreeMap<String, String>) {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .for_each(|entry| imports(&entry.unwrap().path(), found));
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap();
    let statements = text.split("#[cfg(test)]").next().unwrap().split("use ").skip(1);
    let own = statements.filter(|rest| rest.starts_with("crate::") || rest.starts_with("super::"));
    found.insert(
        path.display().to_string(),
        own.map(|rest| rest.split_inclusive(';').next().unwrap()).collect(),
    );
}

/// `is_layer` says whether the word at an offset in some `use` statements names a layer.
fn require_order(folder: &str, layers: &[&str], is_layer: impl Fn(&str, usize) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin/instanced-cubes").join(folder);
    for (rank, layer) in layers.iter().enumerate() {
        let mut files = BTreeMap::new();
        imports(&folder.join(layer), &mut files);
        for (file, statements) in files {
            for higher in &layers[rank + 1..] {
                let mut uses =
                    statements.match_indices(higher).filter(|&(at, _)| is_layer(&statements, at));
                assert!(uses.next().is_none(), "{file} uses {higher}");
            }
        }
    }
}

fn starts_word(text: &str, at: usize) -> bool {
    !text[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
}

#[test]
fn each_layer_of_the_program_uses_only_those_below_it() {
    let in_crate_path =
        |text: &str, at| text[..at].rsplit(';').next().unwrap().starts_with("crate::");
    require_order("", &PROGRAM, |text, at| starts_word(text, at) && in_crate_path(text, at));
}

#[test]
fn each_part_of_the_wave_uses_only_those_before_it() {
    // `scenes::scene` is the trait, and `scenes` the folder above.
    require_order("scenes/wave", &WAVE, |text, at| {
        starts_word(text, at)
            && !text[at..].starts_with("scenes")
            && !text[at..].starts_with("scene::{Draw")
    });
}
