//! Sets the library beside three-d's `InstancedMesh` and Godot, and its OBJ loader beside tobj.
//!
//! `cargo bench --manifest-path benches/rivals/Cargo.toml -- [PART]..`, where a part is `frames`,
//! `meadow`, `shadows`, `edits`, `parts`, `scale`, `picking`, `still`, `obj`, or the absolute path of a model
//! to make a meadow of. `parts-of`, `shadows-of` and `crowd-of` take the model whose path follows them.
//!
//! The parts `godot` and `godot-shadows` are followed by such a path too. They run only when they
//! are named, and need the variable `GODOT`: see `docs/comparing.md`.

mod crowd;
mod edits;
mod frames;
mod godot;
mod godot_process;
mod loader;
mod meadow;
mod obj;
mod parts;
mod picking;
mod scale;
mod shadows;
mod sides;
mod still;
mod timing;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut parts: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if parts.is_empty() {
        parts =
            ["frames", "meadow", "shadows", "edits", "parts", "scale", "picking", "still", "obj"]
                .map(String::from)
                .into();
    }
    let gpu = instanced_cubes::context::headless(Default::default())?;
    println!("Renderer: {}", gpu.capabilities().renderer);
    let mut parts = parts.into_iter();
    while let Some(part) = parts.next() {
        let mut model = || parts.next().ok_or(format!("`{part}` needs a model after it"));
        match part.as_str() {
            "frames" => frames::run(&gpu)?,
            "still" => still::run(&gpu)?,
            "obj" => obj::run()?,
            "edits" => edits::run(&gpu)?,
            "parts" => parts::run(&gpu, None)?,
            "parts-of" => parts::run(&gpu, Some(&model()?))?,
            "shadows" => shadows::run(&gpu, None)?,
            "shadows-of" => shadows::run(&gpu, Some(&model()?))?,
            "crowd-of" => crowd::run(&gpu, &model()?)?,
            "scale" => scale::run(&gpu)?,
            "picking" => picking::run(&gpu)?,
            "meadow" => meadow::run(&gpu, None)?,
            "godot" => godot::run(&gpu, &model()?)?,
            "godot-shadows" => godot::run_with_shadows(&gpu, &model()?)?,
            file => meadow::run(&gpu, Some(file))?,
        }
    }
    Ok(gpu.check()?)
}
