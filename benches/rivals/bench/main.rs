//! Sets the library beside three-d's `InstancedMesh`, and its OBJ loader beside tobj.
//!
//! `cargo bench --manifest-path benches/rivals/Cargo.toml -- [PART]..`, where a part is `frames`,
//! `meadow`, `scale`, `picking`, `still`, `obj`, or the absolute path of a model to make a meadow of.

mod frames;
mod loader;
mod meadow;
mod obj;
mod picking;
mod scale;
mod sides;
mod still;
mod timing;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut parts: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if parts.is_empty() {
        parts = ["frames", "meadow", "scale", "picking", "still", "obj"].map(String::from).into();
    }
    let gpu = instanced_cubes::context::headless(Default::default())?;
    println!("Renderer: {}", gpu.capabilities().renderer);
    for part in parts {
        match part.as_str() {
            "frames" => frames::run(&gpu)?,
            "still" => still::run(&gpu)?,
            "obj" => obj::run()?,
            "scale" => scale::run(&gpu)?,
            "picking" => picking::run(&gpu)?,
            "meadow" => meadow::run(&gpu, None)?,
            file => meadow::run(&gpu, Some(file))?,
        }
    }
    Ok(gpu.check()?)
}
