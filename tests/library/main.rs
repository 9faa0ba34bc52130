//! The public API, on a real headless context.

mod context;
mod damaged_files;
mod editing;
mod gl_state;
mod gltf;
mod gltf_materials;
mod gltf_scenes;
mod gltf_writer;
mod grouping;
mod harness;
mod impostors;
mod inspection;
mod large_worlds;
mod levels;
mod light;
mod looks;
mod materials;
mod models;
mod named_files;
mod obj;
mod particles;
mod picking;
mod picture_files;
mod picture_rule;
mod wrappers;
