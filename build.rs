//! Embeds `shaders/` in the library, so that the program needs no files at run time.

use std::{env, error::Error, fs, path::Path};

#[path = "src/gl/glsl/include.rs"]
mod include;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");

    let mut files = Vec::new();
    for entry in fs::read_dir("shaders")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if include::is_stage(&name) || name.ends_with(".glsl") {
            files.push((name, fs::read_to_string(entry.path())?));
        }
    }
    files.sort();

    let stages = include::resolve_stages(files.iter().map(|(name, _)| name.as_str()), &|name| {
        fs::read_to_string(Path::new("shaders").join(name)).map_err(|error| error.to_string())
    })?;
    let table = format!(
        "const FILES: &[(&str, &str)] = &{files:?};\nconst STAGES: &[(&str, &str)] = &{stages:?};\n"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("shaders.rs"), table)?;
    Ok(())
}
