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
mod inspection;
mod large_worlds;
mod levels;
mod looks;
mod materials;
mod models;
mod named_files;
mod obj;
mod particles;
mod picking;
mod picture_files;
mod wrappers;
