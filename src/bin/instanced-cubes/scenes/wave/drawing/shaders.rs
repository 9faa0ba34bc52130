//! The wave's GLSL, and what the program reads from it.

use anyhow::{Context, Result};
use instanced_cubes::gl::{Recipe, ShaderSet};

pub const SHADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/wave_shaders.rs"));

/// The program of the files called `name`.
pub fn recipe(name: &str, defines: Vec<&'static str>) -> Recipe {
    Recipe::Files { name: format!("wave/{name}"), defines, snippets: Vec::new() }
}

/// `WAVE_REACH`, read from the shader so that culling follows an edited wave.
pub fn wave_reach(shaders: &ShaderSet) -> Result<f64> {
    let declared = |line: &str| {
        let (_, value) =
            line.trim_start().strip_prefix("const float WAVE_REACH")?.split_once('=')?;
        value.split(';').next()?.trim().trim_end_matches(['f', 'F']).parse::<f64>().ok()
    };
    let reach = shaders.stage("wave/cubes.vert")?.lines().find_map(declared);
    reach.filter(|reach| (0.0..=1e6).contains(reach)).context(
        "wave.glsl must have a line `const float WAVE_REACH = N;`, with a number from 0 to 1e6",
    )
}
