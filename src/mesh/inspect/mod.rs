//! Finds out what a model's surfaces really show, from points spread evenly over them.
//!
//! A file's flags say too little: BLEND is written for solid walls and for leaves, and nothing says
//! that a texture is an atlas. The points are the same on every run, and their number is bounded,
//! so the cost is one pass over the triangles whatever the size of the textures.

mod alpha;
mod brightness;
mod mipmaps;
mod points;
