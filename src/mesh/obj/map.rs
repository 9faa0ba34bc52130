//! An MTL statement that names a picture, such as `map_Kd`.

use super::text;
use crate::{Sampling, Wrap, mesh::locate::find_beside};
use glam::Vec2;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Map {
    pub name: String,
    /// The MTL file, which the name is relative to.
    pub named_in: PathBuf,
    scale: Vec2,
    offset: Vec2,
    clamps: bool,
}

impl Map {
    /// The files that the name may mean, the likeliest first. It may be relative to the OBJ file,
    /// and options may follow it, as in Maya's `bump wall.png -bm 0.5`.
    pub fn files<'a>(&'a self, obj_path: &'a Path) -> impl Iterator<Item = PathBuf> {
        let before_options =
            self.name.match_indices(" -").map(|(at, _)| text::name(&self.name[..at]));
        let names = [self.name.as_str()].into_iter().chain(before_options.take(MAX_OPTIONS));
        names.flat_map(move |name| {
            [&self.named_in, obj_path].into_iter().filter_map(|file| find_beside(file, name))
        })
    }
}

/// Bounds the search for where a name ends.
const MAX_OPTIONS: usize = 8;

pub fn names_a_picture(keyword: &str) -> bool {
    keyword.starts_with("map_") || matches!(keyword, "bump" | "decal" | "disp" | "norm" | "refl")
}

/// Turns the file's texture coordinates into ours, which run down from the top.
pub fn convert_uv(map: Option<&Map>, uv: Vec2) -> Vec2 {
    Vec2::Y + map.map_or(uv, |map| uv * map.scale + map.offset) * Vec2::new(1.0, -1.0)
}

pub fn sampling(map: Option<&Map>) -> Sampling {
    let wrap = if map.is_some_and(|map| map.clamps) { Wrap::Clamp } else { Wrap::Repeat };
    Sampling { wrap: [wrap; 2], ..Sampling::default() }
}

/// Options come first, and all that follows them is the file's name.
pub fn parse(statement: &str, path: &Path) -> Option<Map> {
    fn split(rest: &str) -> (&str, &str) {
        let (word, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        (word, rest.trim_start())
    }
    let (mut scale, mut offset, mut rest) = (Vec2::ONE, Vec2::ZERO, statement.trim_start());
    let mut clamps = false;
    while let (option, arguments) = split(rest)
        && option.starts_with('-')
        && !arguments.is_empty()
    {
        // Each option has one argument. These four may have up to two more numbers.
        let max_arguments = if matches!(option, "-s" | "-o" | "-t" | "-mm") { 3 } else { 1 };
        rest = arguments;
        for index in 0..max_arguments {
            let (word, after) = split(rest);
            match (option, index, text::number(word)) {
                (_, 1.., Err(_)) => break,
                ("-clamp", ..) => clamps = word.eq_ignore_ascii_case("on"),
                ("-s", 0..2, Ok(value)) => scale[index] = value as f32,
                ("-o", 0..2, Ok(value)) => offset[index] = value as f32,
                _ => {}
            }
            rest = after;
        }
    }
    let name = Some(text::name(rest)).filter(|name| !name.is_empty())?;
    Some(Map { name: name.into(), named_in: path.into(), scale, offset, clamps })
}
