//! MTL files: each material's diffuse colour, opacity, texture and cut-out.

use super::{
    text::{self, Parsed},
    textures::{self, MapFiles, Texture},
};
use crate::{
    Result, Sampling, Wrap,
    mesh::{
        data::{Mesh, Vertex},
        locate::{find_beside, original_bytes, read_file},
        model::{Model, Part},
    },
};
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
    /// `map_d`.
    alpha_map: Option<Map>,
}

#[derive(Clone)]
struct Map {
    name: String,
    /// The MTL file, which the name is relative to.
    named_in: PathBuf,
    scale: Vec2,
    offset: Vec2,
    clamps: bool,
}

pub struct Library<'a> {
    obj_path: &'a Path,
    materials: HashMap<String, Material>,
    /// An undefined material is only worth a warning if no missing file explains it.
    is_complete: bool,
    pub model: Model,
}

impl<'a> Library<'a> {
    /// `statements` holds the text after each `mtllib`.
    pub fn load(obj_path: &'a Path, statements: &[String]) -> Result<Self> {
        let mut library = Self {
            obj_path,
            materials: HashMap::new(),
            is_complete: true,
            model: Model { files: vec![obj_path.into()], ..Model::default() },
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
                        for (name, material) in
                            text::decode(&path, &read_file(&path)?, |text| parse(text, &path))?
                        {
                            library.materials.entry(name).or_insert(material);
                        }
                        library.model.files.push(path);
                    }
                    None => {
                        library.is_complete = false;
                        library.warn(format!("cannot find the material file {name}"));
                    }
                }
            }
        }
        Ok(library)
    }

    /// Also turns the mesh's texture coordinates into ours, which run down from the top.
    pub fn apply_material(
        &mut self,
        name: &str,
        texture: Option<Texture>,
        mut mesh: Mesh,
        has_colors: bool,
    ) -> Part {
        let material = self.materials.get(name).cloned().unwrap_or_else(|| {
            if self.is_complete && !name.is_empty() {
                self.warn(format!("no material file defines {name}"));
            }
            Material::default()
        });
        let map = material.map.as_ref().or(material.alpha_map.as_ref());
        let (scale, offset) = map.map_or((Vec2::ONE, Vec2::ZERO), |map| (map.scale, map.offset));
        for Vertex { uv, .. } in &mut mesh.vertices {
            *uv = Vec2::Y + (*uv * scale + offset) * Vec2::new(1.0, -1.0);
        }
        let wrap = if map.is_some_and(|map| map.clamps) { Wrap::Clamp } else { Wrap::Repeat };

        let has_alpha = texture.is_some_and(|texture| texture.has_alpha);
        let texture = texture.map(|texture| texture.index);
        // Exporters that take a map to replace the colour leave the colour black.
        let color = material.color.filter(|&color| color != [0; 3] || material.map.is_none());
        let color =
            color.unwrap_or(if has_colors || (texture.is_some() && material.map.is_some()) {
                WHITE
            } else {
                PLAIN
            });
        // Some write `Tr 1` for opaque, and no one means a surface to vanish.
        let from_transparency =
            material.transparency.filter(|&part| part < 1.0).map(|part| 1.0 - part);
        let opacity = material.opacity.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0);
        let cutout = (has_alpha && opacity == 1.0).then_some(0.5);
        let sampling = Sampling { wrap: [wrap; 2], ..Sampling::default() };
        Part { color, opacity, cutout, texture, sampling, ..Part::plain(mesh) }
    }

    /// Reads the pictures of the materials that are used, on all cores. Returns each one's texture.
    pub fn load_textures<'n>(
        &mut self,
        used: impl Iterator<Item = &'n str>,
    ) -> Result<Vec<Option<Texture>>> {
        let files: Vec<_> = used.map(|name| self.find_maps(name)).collect();
        textures::load(&files, &mut self.model)
    }

    fn find_maps(&mut self, material: &str) -> MapFiles {
        let Some(material) = self.materials.get(material) else { return MapFiles::default() };
        [&material.map, &material.alpha_map].map(|map| {
            let Map { name, named_in, .. } = map.as_ref()?;
            let found = find_beside(named_in, name).or_else(|| find_beside(self.obj_path, name));
            found.or_else(|| {
                self.model.warn(named_in, shown(&format!("cannot find the texture {name}")));
                None
            })
        })
    }

    fn warn(&mut self, problem: String) {
        self.model.warn(self.obj_path, shown(&problem));
    }
}

/// Text from the file, fit to be shown.
pub fn shown(text: &str) -> String {
    original_bytes(text).display().to_string()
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
            "map_kd" => material.map = parse_map(rest, path),
            "map_d" => material.alpha_map = parse_map(rest, path),
            _ => {}
        }
        Ok(())
    })?;
    Ok(materials)
}

/// Options come first, and all that follows them is the file's name.
fn parse_map(statement: &str, path: &Path) -> Option<Map> {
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
        let most = if matches!(option, "-s" | "-o" | "-t" | "-mm") { 3 } else { 1 };
        rest = arguments;
        for index in 0..most {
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
