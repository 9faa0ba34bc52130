//! Lists the files in each folder of `shaders/`, for the folder's owner to embed with
//! `include!(concat!(env!("OUT_DIR"), "/FOLDER_shaders.rs"))`.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    for folder in fs::read_dir("shaders")? {
        let folder = folder?;
        if !folder.file_type()?.is_dir() {
            continue;
        }
        let owner = folder.file_name().display().to_string();
        let mut files = Vec::new();
        for file in fs::read_dir(folder.path())? {
            let name = format!("{owner}/{}", file?.file_name().display());
            if [".vert", ".geom", ".frag", ".glsl"].iter().any(|end| name.ends_with(end)) {
                let text = fs::read_to_string(Path::new("shaders").join(&name))?;
                files.push((name, text));
            }
        }
        files.sort();
        let list = Path::new(&env::var("OUT_DIR")?).join(format!("{owner}_shaders.rs"));
        fs::write(list, format!("&{files:?}"))?;
    }
    Ok(())
}
