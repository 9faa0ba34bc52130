//! MTL files: each material's diffuse colour, opacity, texture and cut-out.

use super::text::{self, Parsed};
use crate::{
    Error, Picture, Result, Sampling, Wrap,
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
    /// For the files of a colour map and an alpha map, the texture and whether it has alpha.
    textures: HashMap<[Option<PathBuf>; 2], Option<(usize, bool)>>,
    pub model: Model,
}

impl<'a> Library<'a> {
    /// `statements` holds the text after each `mtllib`.
    pub fn load(obj_path: &'a Path, statements: &[String]) -> Result<Self> {
        let mut library = Self {
            obj_path,
            materials: HashMap::new(),
            is_complete: true,
            textures: HashMap::new(),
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
                        library.warn(obj_path, format!("cannot find the material file {name}"));
                    }
                }
            }
        }
        Ok(library)
    }

    /// Also turns the mesh's texture coordinates into ours, which run down from the top.
    pub fn apply_material(&mut self, name: &str, mut mesh: Mesh, has_colors: bool) -> Result<Part> {
        let material = self.materials.get(name).cloned().unwrap_or_else(|| {
            if self.is_complete && !name.is_empty() {
                self.warn(self.obj_path, format!("no material file defines {name}"));
            }
            Material::default()
        });
        let map = material.map.as_ref().or(material.alpha_map.as_ref());
        let (scale, offset) = map.map_or((Vec2::ONE, Vec2::ZERO), |map| (map.scale, map.offset));
        for Vertex { uv, .. } in &mut mesh.vertices {
            *uv = Vec2::Y + (*uv * scale + offset) * Vec2::new(1.0, -1.0);
        }
        let wrap = if map.is_some_and(|map| map.clamps) { Wrap::Clamp } else { Wrap::Repeat };

        let (texture, has_alpha) = self.texture([&material.map, &material.alpha_map])?.unzip();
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
        let cutout = (has_alpha == Some(true) && opacity == 1.0).then_some(0.5);
        let sampling = Sampling { wrap: [wrap; 2], nearest: false };
        Ok(Part { color, opacity, cutout, texture, sampling, ..Part::plain(mesh) })
    }

    /// One texture for a colour map and an alpha map, and whether it has alpha.
    fn texture(&mut self, maps: [&Option<Map>; 2]) -> Result<Option<(usize, bool)>> {
        let paths = maps.map(|map| {
            let Map { name, named_in, .. } = map.as_ref()?;
            let found = find_beside(named_in, name).or_else(|| find_beside(self.obj_path, name));
            found.or_else(|| {
                self.warn(named_in, format!("cannot find the texture {name}"));
                None
            })
        });
        if let Some(&known) = self.textures.get(&paths) {
            return Ok(known);
        }
        let picture = match (self.picture(&paths[0])?, self.picture(&paths[1])?) {
            (colors, Some(alphas)) => Some(with_alpha_map(colors, &alphas)),
            (colors, None) => colors,
        };
        let add = |picture: Picture| {
            // Some programs write an alpha channel that is all 0, and mean none.
            let has_alpha =
                !picture.is_opaque() && picture.pixels().iter().any(|pixel| pixel[3] > 0);
            self.model.add_texture(picture).map(|index| (index, has_alpha))
        };
        let texture =
            picture.map(add).transpose().map_err(|cause| Error::file(self.obj_path, cause))?;
        self.textures.insert(paths, texture);
        Ok(texture)
    }

    fn picture(&mut self, path: &Option<PathBuf>) -> Result<Option<Picture>> {
        let Some(path) = path else { return Ok(None) };
        self.model.files.push(path.clone());
        let picture = Picture::load_if_supported(path)?;
        if picture.is_none() {
            self.warn(path, "only PNG, JPEG, WebP, BMP and TGA textures can be shown".into());
        }
        Ok(picture)
    }

    fn warn(&mut self, path: &Path, problem: String) {
        let warning = Error::file(path, shown(&problem)).to_string();
        if !self.model.warnings.contains(&warning) {
            self.model.warnings.push(warning);
        }
    }
}

/// Text from the file, fit to be shown.
pub fn shown(text: &str) -> String {
    original_bytes(text).display().to_string()
}

/// The alpha comes from that of `alphas` if it has any, and else from its grey level.
fn with_alpha_map(colors: Option<Picture>, alphas: &Picture) -> Picture {
    let channel = if alphas.is_opaque() { 1 } else { 3 };
    let size = colors.as_ref().map_or(alphas.size(), |colors| colors.size().max(alphas.size()));
    Picture::from_fn(size, |x, y| {
        let texel = |of: &Picture| of.pixel(x * of.size().x / size.x, y * of.size().y / size.y);
        let [red, green, blue, _] = colors.as_ref().map_or([255; 4], texel);
        [red, green, blue, texel(alphas)[channel]]
    })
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
