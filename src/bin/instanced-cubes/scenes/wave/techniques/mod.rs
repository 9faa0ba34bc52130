//! The ways to draw the same picture. A new one joins [`Technique`], with its shaders in
//! `shaders/wave/`.

mod shapes;
mod technique;

pub use technique::{Technique, TechniqueChoice, point_size};
