//! Wavefront OBJ, as exporters and people write it.
//!
//! The parser is our own because tobj, the usual crate, fails on Latin-1 comments, loses the first
//! vertex after a byte-order mark, knows no `\` continuation, and fans out concave faces wrongly.
//!
//! `parse` reads the statements, `triangulate` and `normals` fill in what the file leaves out,
//! `assemble` makes a mesh for each material, and `mtl` finds the materials, with each `map` and
//! its `textures`.

mod assemble;
mod map;
mod mtl;
mod normals;
mod parse;
mod text;
mod textures;
mod triangulate;

use super::{
    data::Mesh,
    locate::find_beside,
    model::{Model, Placement},
};
use crate::{Error, Result};
use glam::DVec3;
use std::{borrow::Cow, path::Path};

pub fn load(path: &Path, bytes: Cow<[u8]>, fit: bool) -> Result<Model> {
    let mut obj = text::decode(path, &bytes, parse::parse)?;
    drop(bytes);
    let is_closed = is_closed(&obj);
    if fit {
        fit_to_unit_sphere(&mut obj);
    }
    let mut library = mtl::Library::load(path, &obj.libraries)?;
    library.model.files.extend(obj.other_files.iter().filter_map(|name| find_beside(path, name)));
    let mut surfaces = assemble::assemble(&obj).map_err(|cause| Error::file(path, cause))?;
    surfaces.retain(|surface| !surface.triangles.is_empty());
    let textures = library.load_textures(surfaces.iter().map(|surface| surface.material))?;
    let material_count = surfaces.len() as u32;
    for (assemble::Surface { material, vertices, triangles, objects }, texture) in
        surfaces.into_iter().zip(textures)
    {
        let mesh =
            Mesh::new(vertices, triangles).map_err(|error| Error::file(path, error.to_string()))?;
        let mut part = library.apply_material(material, texture, mesh, !obj.colors.is_empty());
        // The inside shows through a cut-out, as it does through an opening.
        part.two_sided = !is_closed || part.cutout.is_some();
        let index = library.model.parts.len() as u32;
        // The objects' names follow the materials'. Faces in no object go by their material.
        let name_of = |object| if object == 0 { index } else { material_count + object - 1 };
        part.named_triangles =
            objects.into_iter().map(|[first, object]| (first, name_of(object))).collect();
        let model = &mut library.model;
        model.placements.push(Placement { name: index, ..Placement::new(index) });
        model.names.push(mtl::shown(material));
        model.parts.push(part);
    }
    library.model.names.extend(obj.objects[1..].iter().map(|name| mtl::shown(name)));
    if library.model.parts.is_empty() {
        return Err(Error::file(path, "none of its faces has any area"));
    }
    Ok(library.model)
}

fn fit_to_unit_sphere(obj: &mut parse::Obj) {
    // A stray vertex that no face uses must not shrink the model.
    let mut is_used = vec![false; obj.positions.len()];
    obj.corners.iter().for_each(|corner| is_used[corner.position as usize] = true);
    let used = || {
        obj.positions.iter().zip(&is_used).filter_map(|(&position, &used)| used.then_some(position))
    };
    let centre = used().fold(DVec3::MAX, DVec3::min).midpoint(used().fold(DVec3::MIN, DVec3::max));
    let radius =
        used().map(|position| position.distance_squared(centre)).fold(0.0, f64::max).sqrt();
    let scale = if radius > 0.0 { radius.recip() } else { 1.0 };
    obj.positions.iter_mut().for_each(|position| *position = (*position - centre) * scale);
}

/// Whether each edge is also run the other way. A hash of each is added and its reverse's taken
/// away, so that they cancel with no table of edges. Corners in one place count as one.
fn is_closed(obj: &parse::Obj) -> bool {
    let mix = |bits: u64| (bits ^ (bits >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    // Adding 0 turns -0 into 0.
    let of_place = |place: &DVec3| {
        (*place + 0.0).to_array().iter().fold(1, |hash, part| mix(hash ^ part.to_bits()))
    };
    let places: Vec<_> = obj.positions.iter().map(of_place).collect();
    let mut balance = 0u64;
    for corners in obj.faces.iter().map(|face| &obj.corners[face.corners()]) {
        let mut from = places[corners[corners.len() - 1].position as usize];
        for to in corners.iter().map(|corner| places[corner.position as usize]) {
            balance = balance.wrapping_add(mix(mix(from) ^ to)).wrapping_sub(mix(mix(to) ^ from));
            from = to;
        }
    }
    balance == 0
}
