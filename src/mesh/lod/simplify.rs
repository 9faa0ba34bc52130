//! Ever simpler meshes, made with meshoptimizer.

use super::skinning;
use crate::mesh::data::{Level, Mesh, Vertex};
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex};

/// A normal, a UV, a colour and an emissive UV.
const ATTRIBUTES: usize = 11;
/// What a change of 1 in each costs, against a distance across the whole mesh.
const WEIGHTS: [f32; ATTRIBUTES] = [0.25, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5];
/// Above this many triangles a step keeps only a quarter, since each step's time grows with the
/// triangles that it starts from.
const QUARTERED_ABOVE: usize = 100_000;
/// A level must drop at least this share of the triangles to be worth its draw.
const MIN_SAVING: f32 = 0.15;
const MIN_TRIANGLES: usize = 8;
/// The simplifier's time grows with the square of each vertex's valence. A mesh is left as it is if
/// those squares add up to more than this limit. A regular mesh has 18 for each triangle, and a
/// cone needs over 2,000 sides to exceed it.
const MAX_SQUARED_VALENCES: usize = 1 << 23;
const MAX_SQUARED_VALENCES_PER_TRIANGLE: usize = 256;

/// Whether a step that keeps this ratio of the triangles leaves enough.
pub fn can_simplify(mesh: &Mesh, keep_ratio: f32) -> bool {
    (mesh.triangles().len() as f32 * keep_ratio) as usize >= MIN_TRIANGLES
}

/// Each level keeps about `keep_ratio` of the triangles of the one before. Its error is the
/// simplifier's estimate. The vertices in `locks` stay put. `report` is called with the number of
/// triangles that each step removed.
pub fn chain(full: &Mesh, locks: &[bool], keep_ratio: f32, report: &dyn Fn(usize)) -> Vec<Level> {
    let mut levels = steps(full, locks, keep_ratio, report);
    skinning::drop_influences(full, &mut levels);
    levels
}

fn steps(full: &Mesh, locks: &[bool], keep_ratio: f32, report: &dyn Fn(usize)) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    if !can_simplify(full, keep_ratio) || full.validate().is_err() {
        return levels;
    }
    let Some((welded, mut flags)) = prepare(full, locks) else { return levels };
    loop {
        let (source, error) =
            levels.last().map_or((&welded, 0.0), |level| (&level.mesh, level.error));
        let count = source.triangles().len();
        if !can_simplify(source, keep_ratio) {
            return levels;
        }
        let target = count as f32 * if count > QUARTERED_ABOVE { 0.25 } else { keep_ratio };
        let (mesh, added_error) = simplify(source, &mut flags, target as usize);
        report(count - mesh.triangles().len());
        let kept = mesh.triangles().len() as f32 / count as f32;
        if kept > 1.0 - MIN_SAVING || mesh.validate().is_err() || !added_error.is_finite() {
            return levels;
        }
        // The steps stray independently, so their errors add as squares.
        levels.push(Level { mesh, error: added_error.hypot(error) });
    }
}

fn attributes(mesh: &Mesh, index: usize) -> [f32; ATTRIBUTES] {
    let Vertex { normal: Vec3 { x, y, z }, uv, color, .. } = mesh.vertices()[index];
    let [red, green, blue, alpha] = color.map(|level| f32::from(level) / 255.0);
    let emissive_uv = mesh.emissive_uvs().get(index).copied().unwrap_or_default();
    [x, y, z, uv.x, uv.y, red, green, blue, alpha, emissive_uv.x, emissive_uv.y]
        .map(|value| if value.is_finite() { value } else { 0.0 })
}

/// Welds equal vertices, and protects the seams where colours or UVs jump: two UVs may be close,
/// and yet pick unlike colours from a palette. It also protects those that a clip pulls apart, such
/// as lips. `None` if it would take minutes to simplify.
fn prepare(mesh: &Mesh, locks: &[bool]) -> Option<(Mesh, Vec<SimplifyVertex>)> {
    let vertices = mesh.vertices();
    let positions: Vec<_> = vertices.iter().map(|vertex| vertex.position.to_array()).collect();
    let position_remap = meshopt::generate_position_remap_decoder(&positions);
    let mut valences = vec![0usize; vertices.len()];
    for &index in mesh.triangles().as_flattened() {
        valences[position_remap[index as usize] as usize] += 1;
    }
    let limit = MAX_SQUARED_VALENCES + MAX_SQUARED_VALENCES_PER_TRIANGLE * mesh.triangles().len();
    if valences.iter().map(|valence| valence * valence).sum::<usize>() > limit {
        return None;
    }

    let uvs_and_color =
        |index: usize| (vertices[index].uv, vertices[index].color, mesh.emissive_uv(index));
    let mut is_seam = vec![false; vertices.len()];
    // For each position, a linked list of its distinct vertices.
    let (mut next, mut welded) = (vec![None; vertices.len()], position_remap.clone());
    for (index, &first) in position_remap.iter().enumerate() {
        let first = first as usize;
        is_seam[first] |= uvs_and_color(index) != uvs_and_color(first)
            || skinning::may_separate(mesh, index, first);
        let is_equal = |&other: &usize| {
            uvs_and_color(other) == uvs_and_color(index)
                && vertices[other].normal == vertices[index].normal
                && skinning::deform_alike(mesh, index, other)
        };
        match std::iter::successors(Some(first), |&other| next[other]).take(64).find(is_equal) {
            Some(equal) => welded[index] = equal as u32,
            None if index == first => {}
            None => {
                (welded[index], next[index], next[first]) = (index as u32, next[first], Some(index))
            }
        }
    }
    let flag = |(index, &first): (usize, &u32)| match (locks.get(index), is_seam[first as usize]) {
        (Some(true), _) => SimplifyVertex::Lock,
        (_, true) => SimplifyVertex::Protect,
        _ => SimplifyVertex::None,
    };
    let mut flags: Vec<_> = position_remap.iter().enumerate().map(flag).collect();
    let indices =
        mesh.triangles().as_flattened().iter().map(|&index| welded[index as usize]).collect();
    Some((
        compact(mesh, indices, &mut flags, |index| {
            (
                Vertex { normal: vertices[index].normal.normalize_or_zero(), ..vertices[index] },
                mesh.emissive_uv(index),
            )
        }),
        flags,
    ))
}

/// Also keeps `flags` in step with the vertices that remain.
fn simplify(
    source: &Mesh,
    flags: &mut Vec<SimplifyVertex>,
    target_triangles: usize,
) -> (Mesh, f32) {
    let skin_attributes = skinning::Attributes::of(source);
    let mut weights = WEIGHTS.to_vec();
    weights.extend(skin_attributes.iter().flat_map(|_| skinning::WEIGHTS));
    let width = weights.len();
    let mut all = Vec::with_capacity(width * source.vertices().len());
    for index in 0..source.vertices().len() {
        all.extend(attributes(source, index));
        all.extend(skin_attributes.iter().flat_map(|it| it.at(index)));
    }
    // An attribute that never varies would cost time and change nothing.
    for (index, weight) in weights.iter_mut().enumerate() {
        if all.chunks(width).all(|of_vertex| of_vertex[index] == all[index]) {
            *weight = 0.0;
        }
    }
    let mut positions: Vec<_> =
        source.vertices().iter().map(|vertex| vertex.position.to_array()).collect();
    let (mut indices, mut error) = (source.triangles().concat(), 0.0);
    // This also moves the vertices that remain. Left on the old surface, they would shrink a
    // rounded mesh, and a field of shrunken copies shows.
    let kept = meshopt::simplify_with_update(
        &mut indices,
        &mut positions,
        &mut all,
        &weights,
        size_of_val(&*weights),
        Some(flags),
        3 * target_triangles,
        f32::MAX,
        // Without `Permissive`, a flat-shaded mesh would be all seams, and stay as it is.
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        Some(&mut error),
    );
    indices.truncate(kept);
    let vertex = |index: usize| {
        let [x, y, z, u, v, red, green, blue, alpha, emissive_uv @ ..]: [f32; ATTRIBUTES] =
            std::array::from_fn(|column| all[index * width + column]);
        let color = [red, green, blue, alpha].map(|level| (level * 255.0 + 0.5) as u8);
        let (position, normal) = (positions[index].into(), Vec3::new(x, y, z));
        (Vertex { position, normal, uv: Vec2::new(u, v), color }, emissive_uv.into())
    };
    (compact(source, indices, flags, vertex), error)
}

/// The same triangles, in the order that reuses the most shaded vertices.
pub fn optimize_vertex_cache(level: &Mesh) -> Mesh {
    let count = level.vertices().len();
    let indices = meshopt::optimize_vertex_cache(level.triangles().as_flattened(), count);
    let vertex = |index: usize| (level.vertices()[index], level.emissive_uv(index));
    compact(level, indices, &mut vec![SimplifyVertex::None; count], vertex)
}

/// A mesh of just the vertices of `source` that `indices` use. `vertex` gives each, with its
/// emissive UV.
fn compact(
    source: &Mesh,
    mut indices: Vec<u32>,
    flags: &mut Vec<SimplifyVertex>,
    vertex: impl Fn(usize) -> (Vertex, Vec2),
) -> Mesh {
    let (mut renumbered, mut kept) = (vec![None; source.vertices().len()], Vec::new());
    for index in &mut indices {
        *index = *renumbered[*index as usize].get_or_insert_with(|| {
            kept.push(*index as usize);
            kept.len() as u32 - 1
        });
    }
    *flags = kept.iter().map(|&old| flags[old]).collect();
    let with_emissive_uvs = if source.emissive_uvs().is_empty() { &[][..] } else { &kept };
    let mut mesh = Mesh {
        vertices: kept.iter().map(|&old| vertex(old).0).collect(),
        triangles: indices.as_chunks().0.to_vec(),
        emissive_uvs: with_emissive_uvs.iter().map(|&old| vertex(old).1).collect(),
        is_simplified: true,
        deformation: None,
    };
    mesh.deformation = source.deformation.as_ref().map(|deformation| {
        skinning::rebind(&mesh, deformation, kept.iter().map(|&old| deformation.vertices[old]))
    });
    mesh
}
