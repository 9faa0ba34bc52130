//! Sets the library beside three-d's `InstancedMesh` and Godot, and its OBJ loader beside tobj.
//!
//! `cargo bench --manifest-path benches/rivals/Cargo.toml -- [PART]..`, where a part is `frames`,
//! `meadow`, `shadows`, `edits`, `parts`, `scale`, `picking`, `still`, `obj`, or the absolute path of a model
//! to make a meadow of. `parts-of` and `shadows-of` take the model whose path follows them.
//!
//! The part `godot` is followed by such a path. It runs only when it is named, and needs the
//! variable `GODOT`: see `docs/comparing.md`.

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
        match part.as_str() {
            "frames" => frames::run(&gpu)?,
            "still" => still::run(&gpu)?,
            "obj" => obj::run()?,
            "edits" => edits::run(&gpu)?,
            "parts" => parts::run(&gpu, None)?,
            "parts-of" => {
                parts::run(&gpu, Some(&parts.next().ok_or("`parts-of` needs a model after it")?))?
            }
            "shadows" => shadows::run(&gpu, None)?,
            "shadows-of" => shadows::run(
                &gpu,
                Some(&parts.next().ok_or("`shadows-of` needs a model after it")?),
            )?,
            "scale" => scale::run(&gpu)?,
            "picking" => picking::run(&gpu)?,
            "meadow" => meadow::run(&gpu, None)?,
            "godot" => godot::run(&gpu, &parts.next().ok_or("`godot` needs a model after it")?)?,
            file => meadow::run(&gpu, Some(file))?,
        }
    }
    Ok(gpu.check()?)
}
