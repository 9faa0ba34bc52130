//! An OBJ file's statements, checked but not yet interpreted.

use super::text::{self, Parsed};
use crate::mesh::{memory::OUT_OF_MEMORY, model::Model};
use glam::{DVec3, Vec2, Vec3};
use std::{collections::HashMap, ops::Range};

/// Stands for an index that a corner leaves out.
pub const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub uv: u32,
    pub normal: u32,
}

pub struct Face {
    corners: Range<u32>,
    pub material: u32,
    /// An index into [`Obj::objects`].
    pub object: u32,
}

impl Face {
    pub fn corners(&self) -> Range<usize> {
        self.corners.start as usize..self.corners.end as usize
    }
}

#[derive(Default)]
pub struct Obj {
    pub positions: Vec<DVec3>,
    /// Empty, or one for each position.
    pub colors: Vec<[u8; 4]>,
    pub uvs: Vec<Vec2>,
    /// Of length 1, or zero where the file's is unusable.
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    /// The first has no name, and is for faces before any `usemtl`.
    pub materials: Vec<String>,
    /// The names from `o`, or from `g` in a file that has no `o`. The first is empty likewise.
    pub objects: Vec<String>,
    pub libraries: Vec<String>,
    /// The other files that it names, which are not read.
    pub other_files: Vec<String>,
}

const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

#[derive(Default)]
struct Parser {
    obj: Obj,
    colors: Vec<Vec3>,
    materials: Names,
    objects: Names,
    groups: Names,
    /// For each face, its number among the `groups`.
    face_groups: Vec<u32>,
    /// For each kind, the highest number used and its line. It may be defined further down.
    highest: [(usize, usize); 3],
}

/// Distinct names in the order of their first use, and the one in force.
struct Names {
    list: Vec<String>,
    numbers: HashMap<String, u32>,
    current: u32,
}

impl Default for Names {
    fn default() -> Self {
        Self { list: vec![String::new()], numbers: [(String::new(), 0)].into(), current: 0 }
    }
}

impl Names {
    fn select(&mut self, name: &str) {
        self.current = *self.numbers.entry(name.into()).or_insert_with(|| {
            self.list.push(name.into());
            self.list.len() as u32 - 1
        });
    }
}

pub fn parse(text: &str) -> Parsed<Obj> {
    let mut parser = Parser::default();
    text::statements(text, |line, keyword, rest| parser.statement(line, keyword, rest))?;
    parser.finish()
}

impl Parser {
    fn statement(&mut self, line: usize, keyword: &str, rest: &str) -> Parsed<()> {
        match keyword {
            "v" | "V" => self.vertex(rest)?,
            "vt" | "VT" => {
                let ([u, v], _) = text::numbers(rest)?;
                let uv = Vec2::new(u as f32, v as f32);
                push(&mut self.obj.uvs, if uv.is_finite() { uv } else { Vec2::ZERO })?;
            }
            "vn" | "VN" => {
                let (normal, _) = text::numbers(rest)?;
                push(&mut self.obj.normals, DVec3::from(normal).as_vec3().normalize_or_zero())?;
            }
            "f" | "F" => self.face(line, rest)?,
            "usemtl" => self.materials.select(text::name(rest)),
            "o" => self.objects.select(text::name(rest)),
            "g" => self.groups.select(text::name(rest)),
            "mtllib" => self.obj.libraries.push(text::name(rest).into()),
            "call" | "maplib" | "shadow_obj" | "trace_obj" => {
                let names = text::words(rest).chain([text::name(rest)]);
                self.obj.other_files.extend(names.map(String::from));
            }
            // Lines, curves and the like do not change the surface.
            _ => return Ok(()),
        }
        let triangles = self.obj.corners.len() - 2 * self.obj.faces.len();
        if self.counts().into_iter().chain([triangles]).any(|count| count > Model::MAX_TRIANGLES) {
            return Err(format!(
                "the model is over the limit of {} triangles or vertices",
                Model::MAX_TRIANGLES
            ));
        }
        Ok(())
    }

    fn counts(&self) -> [usize; 3] {
        [self.obj.positions.len(), self.obj.uvs.len(), self.obj.normals.len()]
    }

    fn vertex(&mut self, rest: &str) -> Parsed<()> {
        let ([x, y, z, red, green, blue], count) = text::numbers(rest)?;
        let position = DVec3::new(x, y, z);
        if count < 3 || !position.as_vec3().is_finite() {
            return Err("a vertex needs three finite numbers".into());
        }
        if count == 6 {
            self.colors.resize(self.obj.positions.len(), Vec3::NAN);
            push(&mut self.colors, DVec3::new(red, green, blue).as_vec3())?;
        }
        push(&mut self.obj.positions, position)
    }

    fn face(&mut self, line: usize, rest: &str) -> Parsed<()> {
        let (start, counts) = (self.obj.corners.len(), self.counts());
        for word in text::words(rest) {
            let malformed =
                || format!("`{word:.40}` is not a face's corner, such as 7, 7/2 or 7/2/5");
            let mut indices = [ABSENT; 3];
            for (kind, digits) in word.as_bytes().split(|&byte| byte == b'/').enumerate() {
                if digits.is_empty() && kind > 0 {
                    continue;
                }
                let number = whole_number(digits).filter(|_| kind < 3).ok_or_else(malformed)?;
                let index = if number < 0 { counts[kind] as i64 + number } else { number - 1 };
                // Some exporters write 0 for a texture coordinate or normal that they lack.
                if number == 0 && kind > 0 {
                    continue;
                } else if index < 0 {
                    return Err(no_such(kind, number, counts[kind]));
                } else if index as usize >= self.highest[kind].0 {
                    self.highest[kind] = (index as usize + 1, line);
                }
                indices[kind] = index as u32;
            }
            let [position, uv, normal] = indices;
            push(&mut self.obj.corners, Corner { position, uv, normal })?;
            if self.obj.corners.len() - start > Model::MAX_FACE_CORNERS {
                return Err(format!(
                    "the face is over the limit of {} corners",
                    Model::MAX_FACE_CORNERS
                ));
            }
        }
        if self.obj.corners.len() - start < 3 {
            return Err("a face needs at least three corners".into());
        }
        let corners = start as u32..self.obj.corners.len() as u32;
        let (material, object) = (self.materials.current, self.objects.current);
        push(&mut self.face_groups, self.groups.current)?;
        push(&mut self.obj.faces, Face { corners, material, object })
    }

    fn finish(mut self) -> Parsed<Obj> {
        for (kind, ((number, line), count)) in
            self.highest.into_iter().zip(self.counts()).enumerate()
        {
            // A file stripped of all its normals or texture coordinates still has its shape.
            if number > count && (kind == 0 || count > 0) {
                return Err(format!("line {line}: {}", no_such(kind, number as i64, count)));
            }
        }
        if self.obj.faces.is_empty() {
            return Err(match self.obj.positions.len() {
                0 => "it is neither glTF nor OBJ: it has no vertices or faces".into(),
                count => format!(
                    "it has {count} vertices but no faces; points and lines cannot be drawn"
                ),
            });
        }
        if !self.colors.is_empty() {
            self.colors.resize(self.obj.positions.len(), Vec3::NAN);
            // Scanners write colours from 0 to 255, and everyone else from 0 to 1.
            let full =
                if self.colors.iter().any(|color| color.max_element() > 2.0) { 255.0 } else { 1.0 };
            let bytes = |color: &Vec3| match color.is_nan() {
                true => [255; 4],
                false => (color / full).extend(1.0).to_array().map(|part| text::level(part.into())),
            };
            self.obj.colors = self.colors.iter().map(bytes).collect();
        }
        if self.objects.list.len() == 1 {
            self.objects = self.groups;
            let faces = self.obj.faces.iter_mut().zip(self.face_groups);
            faces.for_each(|(face, group)| face.object = group);
        }
        Ok(Obj { materials: self.materials.list, objects: self.objects.list, ..self.obj })
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> Parsed<()> {
    list.try_reserve(1).map_err(|_| OUT_OF_MEMORY)?;
    list.push(item);
    Ok(())
}

fn no_such(kind: usize, number: i64, count: usize) -> String {
    format!("a face uses {} {number}, but there are {count}, numbered from 1", KINDS[kind])
}

/// Faces are most of a file, and this spares each index a UTF-8 check.
fn whole_number(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let append = |number: i64, digit: &u8| {
        digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'))
    };
    (1..=18)
        .contains(&digits.len())
        .then(|| digits.iter().try_fold(0, append))?
        .map(|number| sign * number)
}
