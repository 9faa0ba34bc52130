//! MTL files: each material's diffuse colour, emission, opacity, textures and cut-out.

use super::{
    map::{self, Map},
    text::{self, Parsed},
    textures::{self, MapFiles, Texture},
};
use crate::{
    Result,
    mesh::{
        data::{Mesh, Vertex},
        locate::{find_beside, original_bytes},
        model::{Model, Part},
    },
    picture::read_file,
};
use glam::DVec3;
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
    /// `Ke` and `map_Ke`.
    emission: Option<[u8; 3]>,
    emission_map: Option<Map>,
}

impl Material {
    fn emissive(&self, has_texture: bool) -> [u8; 3] {
        let is_grey = |[red, green, blue]: [u8; 3]| red == green && green == blue;
        let is_colored = self.map.is_some() || self.color.is_some_and(|color| !is_grey(color));
        match (self.emission.filter(|&color| color != [0; 3]), &self.emission_map) {
            // Exporters that take a map to replace the colour leave the colour black.
            (emission, Some(_)) if has_texture => emission.unwrap_or(WHITE),
            // Some write one grey for every material, which would wash out its colours.
            (Some(emission), None) if !(is_grey(emission) && is_colored) => emission,
            _ => [0; 3],
        }
    }
}

/// A material's base colour texture and its emissive texture.
pub type MaterialTextures = [Option<Texture>; 2];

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
            model: Model::default(),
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
                        let (materials, maps) =
                            text::decode(&path, &read_file(&path)?, |text| parse(text, &path))?;
                        // The first library that defines a name wins.
                        for (name, material) in materials {
                            library.materials.entry(name).or_insert(material);
                        }
                        library.model.files.extend(maps.iter().flat_map(|map| map.files(obj_path)));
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
        [texture, emissive_texture]: MaterialTextures,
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
        let emission_map = material.emission_map.as_ref();
        let emissive_uv = |vertex: &Vertex| map::convert_uv(emission_map, vertex.uv);
        let has_own_uv = |vertex: &Vertex| emissive_uv(vertex) != map::convert_uv(map, vertex.uv);
        if emissive_texture.is_some() && mesh.vertices.iter().any(has_own_uv) {
            mesh.emissive_uvs = mesh.vertices.iter().map(emissive_uv).collect();
        }
        for Vertex { uv, .. } in &mut mesh.vertices {
            *uv = map::convert_uv(map, *uv);
        }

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
        Part {
            color,
            opacity,
            cutout,
            texture,
            sampling: map::sampling(map),
            emissive: material.emissive(emissive_texture.is_some()),
            emissive_texture: emissive_texture.map(|texture| texture.index),
            emissive_sampling: map::sampling(emission_map),
            ..Part::new(mesh)
        }
    }

    /// Reads the pictures of the materials that are used, on all cores.
    pub fn load_textures<'n>(
        &mut self,
        used: impl Iterator<Item = &'n str>,
    ) -> Result<Vec<MaterialTextures>> {
        let files: Vec<_> = used.flat_map(|name| self.find_maps(name)).collect();
        Ok(textures::load(&files, &mut self.model)?.as_chunks().0.to_vec())
    }

    /// The files for each of its [`MaterialTextures`].
    fn find_maps(&mut self, material: &str) -> [MapFiles; 2] {
        let Some(material) = self.materials.get(material) else { return Default::default() };
        let mut find = |map: &Option<Map>| -> Option<PathBuf> {
            let map = map.as_ref()?;
            map.files(self.obj_path).next().or_else(|| {
                self.model
                    .warn(&map.named_in, shown(&format!("cannot find the texture {}", map.name)));
                None
            })
        };
        [[find(&material.map), find(&material.alpha_map)], [find(&material.emission_map), None]]
    }

    fn warn(&mut self, problem: String) {
        self.model.warn(self.obj_path, shown(&problem));
    }
}

/// Text from the file, fit to be shown.
pub fn shown(text: &str) -> String {
    original_bytes(text).display().to_string()
}

/// The materials, and every map that the file names.
fn parse(text: &str, path: &Path) -> Parsed<(HashMap<String, Material>, Vec<Map>)> {
    let (mut materials, mut maps, mut current) = (HashMap::new(), Vec::new(), String::new());
    text::statements(text, |_, keyword, rest| {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            current = text::name(rest).into();
            materials.insert(current.clone(), Material::default());
        }
        let map = map::names_a_picture(&keyword).then(|| map::parse(rest, path)).flatten();
        maps.extend(map.clone());
        let Some(material) = materials.get_mut(&current) else {
            return Ok(());
        };
        let fraction = || match text::numbers(rest.trim_start().trim_start_matches("-halo"))? {
            ([value], 1) if value.is_finite() => Ok(Some(value as f32)),
            _ => Err(format!("{keyword} needs a number from 0 to 1")),
        };
        match keyword.as_str() {
            "kd" => {
                if let Some(color) = parse_color("Kd", rest)? {
                    let full = if color.max_element() > 2.0 { 255.0 } else { 1.0 };
                    material.color = Some((color / full).to_array().map(text::level));
                }
            }
            // A lamp may be far brighter than 1. A `Ke` that cannot be read is not worth an error.
            "ke" => {
                let color = parse_color("Ke", rest).ok().flatten();
                let color = color.map(|color| color / color.max_element().max(1.0));
                material.emission = color.map(|color| color.to_array().map(text::level));
            }
            "d" => material.opacity = fraction()?,
            "tr" => material.transparency = fraction()?,
            "map_kd" => material.map = map,
            "map_d" => material.alpha_map = map,
            "map_ke" => material.emission_map = map,
            _ => {}
        }
        Ok(())
    })?;
    Ok((materials, maps))
}

/// One number for a grey, or three. `None` for the spectral and CIE forms.
fn parse_color(keyword: &str, rest: &str) -> Parsed<Option<DVec3>> {
    if matches!(text::words(rest).next(), Some("spectral" | "xyz")) {
        return Ok(None);
    }
    match text::numbers::<3>(rest)? {
        ([grey, ..], 1) => Ok(Some(DVec3::splat(grey))),
        (color, 3) => Ok(Some(color.into())),
        _ => Err(format!("{keyword} needs one number or three")),
    }
}
