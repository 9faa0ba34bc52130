//! MTL files: each material's diffuse colour, opacity and texture.

use super::{
    Model,
    locate::find_beside,
    text::{self, Parsed},
};
use crate::{Error, Picture, Result, mesh::Vertex};
use glam::Vec2;
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

/// Faces without a material are light grey, unless their vertices are coloured.
const PLAIN: [u8; 3] = [204; 3];
const WHITE: [u8; 3] = [255; 3];

#[derive(Clone, Default)]
struct Material {
    color: Option<[u8; 3]>,
    /// `d`.
    opacity: Option<f32>,
    /// `Tr`, its opposite.
    transparency: Option<f32>,
    map: Option<Map>,
}

#[derive(Clone)]
struct Map {
    name: String,
    /// The MTL file, which the name is relative to.
    named_in: PathBuf,
    scale: Vec2,
    offset: Vec2,
}

pub struct Library<'a> {
    obj_path: &'a Path,
    materials: HashMap<String, Material>,
    /// An undefined material is only worth a warning if no missing file explains it.
    is_complete: bool,
    texture_numbers: HashMap<PathBuf, Option<usize>>,
    pub textures: Vec<Picture>,
    pub warnings: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl<'a> Library<'a> {
    /// `statements` holds the text after each `mtllib`.
    pub fn load(obj_path: &'a Path, statements: &[String]) -> Result<Self> {
        let mut library = Self {
            obj_path,
            materials: HashMap::new(),
            is_complete: true,
            texture_numbers: HashMap::new(),
            textures: Vec::new(),
            warnings: Vec::new(),
            files: vec![obj_path.into()],
        };
        let mut seen = HashSet::new();
        for statement in statements.iter().filter(|statement| !statement.is_empty()) {
            // Spaces either separate several names, or are part of one.
            let is_list =
                statement.split_whitespace().all(|word| word.to_lowercase().ends_with(".mtl"));
            let names = if is_list {
                statement.split_whitespace().collect()
            } else {
                vec![statement.as_str()]
            };
            for name in names.into_iter().filter(|&name| seen.insert(name)) {
                match find_beside(obj_path, name) {
                    Some(path) => {
                        // The first library that defines a name wins.
                        for (name, material) in text::read(&path, |text| parse(text, &path))? {
                            library.materials.entry(name).or_insert(material);
                        }
                        library.files.push(path);
                    }
                    None => {
                        library.is_complete = false;
                        library.warn(obj_path, format!("cannot find the material file {name}"));
                    }
                }
            }
        }
        Ok(library)
    }

    /// The colour, opacity and texture of the named material. Also turns the `vertices`' texture
    /// coordinates into ours, which run down from the top.
    pub fn apply_material(
        &mut self,
        name: &str,
        vertices: &mut [Vertex],
        has_colors: bool,
    ) -> Result<([u8; 3], f32, Option<usize>)> {
        let material = self.materials.get(name).cloned().unwrap_or_else(|| {
            if self.is_complete && !name.is_empty() {
                self.warn(self.obj_path, format!("no material file defines {name}"));
            }
            Material::default()
        });
        let (scale, offset) =
            material.map.as_ref().map_or((Vec2::ONE, Vec2::ZERO), |map| (map.scale, map.offset));
        for Vertex { uv, .. } in vertices {
            *uv = Vec2::Y + (*uv * scale + offset) * Vec2::new(1.0, -1.0);
        }

        let texture = material.map.as_ref().map(|map| self.texture(map)).transpose()?.flatten();
        // Exporters that take a map to replace the colour leave the colour black.
        let color = material.color.filter(|&color| color != [0; 3] || material.map.is_none());
        let color = color.unwrap_or(if has_colors || texture.is_some() { WHITE } else { PLAIN });
        // Some write `Tr 1` for opaque, and no one means a surface to vanish.
        let from_transparency =
            material.transparency.filter(|&part| part < 1.0).map(|part| 1.0 - part);
        Ok((color, material.opacity.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0), texture))
    }

    fn texture(&mut self, map: &Map) -> Result<Option<usize>> {
        let found =
            find_beside(&map.named_in, &map.name).or_else(|| find_beside(self.obj_path, &map.name));
        let key = found.clone().unwrap_or_else(|| map.name.clone().into());
        if let Some(&number) = self.texture_numbers.get(&key) {
            return Ok(number);
        }
        let mut number = None;
        match &found {
            None => self.warn(&map.named_in, format!("cannot find the texture {}", map.name)),
            Some(path) => match Picture::load_if_supported(path)? {
                None => self.warn(path, "only PNG, JPEG, BMP and TGA textures can be shown".into()),
                Some(picture) => {
                    number = Some(self.textures.len());
                    self.textures.push(picture);
                }
            },
        }
        self.files.extend(found);
        if self.textures.iter().map(|texture| texture.pixels().len()).sum::<usize>()
            > Model::MAX_TEXTURE_PIXELS
        {
            let limit = Model::MAX_TEXTURE_PIXELS;
            return Err(Error::file(
                self.obj_path,
                format!("its textures are over the limit of {limit} pixels in all"),
            ));
        }
        self.texture_numbers.insert(key, number);
        Ok(number)
    }

    fn warn(&mut self, path: &Path, problem: String) {
        let problem = text::original_bytes(&problem);
        self.warnings.push(format!("{}: {}", path.display(), problem.display()));
    }
}

fn parse(text: &str, path: &Path) -> Parsed<HashMap<String, Material>> {
    let (mut materials, mut current) = (HashMap::new(), String::new());
    text::statements(text, |_, keyword, rest| {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            current = text::name(rest).into();
            materials.insert(current.clone(), Material::default());
        }
        let Some(material) = materials.get_mut(&current) else {
            return Ok(());
        };
        let fraction = || match text::numbers(rest.trim_start().trim_start_matches("-halo"))? {
            ([value], 1) if value.is_finite() => Ok(Some(value as f32)),
            _ => Err(format!("{keyword} needs a number from 0 to 1")),
        };
        match keyword.as_str() {
            "kd" if matches!(text::words(rest).next(), Some("spectral" | "xyz")) => {}
            "kd" => {
                let color = match text::numbers::<3>(rest)? {
                    ([grey, ..], 1) => [grey; 3],
                    (color, 3) => color,
                    _ => return Err("Kd needs one number or three".into()),
                };
                let full = if color.iter().any(|&part| part > 2.0) { 255.0 } else { 1.0 };
                material.color = Some(color.map(|part| text::level(part / full)));
            }
            "d" => material.opacity = fraction()?,
            "tr" => material.transparency = fraction()?,
            "map_kd" => {
                material.map = Some(parse_map(rest, path)).filter(|map| !map.name.is_empty())
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(materials)
}

/// Options come first, and all that follows them is the file's name.
fn parse_map(statement: &str, path: &Path) -> Map {
    fn split(rest: &str) -> (&str, &str) {
        let (word, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        (word, rest.trim_start())
    }
    let (mut scale, mut offset, mut rest) = (Vec2::ONE, Vec2::ZERO, statement.trim_start());
    while let (option, arguments) = split(rest)
        && option.starts_with('-')
        && !arguments.is_empty()
    {
        // Each option has one argument. These four may have up to two more numbers.
        let most = if matches!(option, "-s" | "-o" | "-t" | "-mm") { 3 } else { 1 };
        rest = arguments;
        for index in 0..most {
            let (word, after) = split(rest);
            match (option, index, text::number(word)) {
                (_, 1.., Err(_)) => break,
                ("-s", 0..2, Ok(value)) => scale[index] = value as f32,
                ("-o", 0..2, Ok(value)) => offset[index] = value as f32,
                _ => {}
            }
            rest = after;
        }
    }
    Map { name: text::name(rest).into(), named_in: path.into(), scale, offset }
}
