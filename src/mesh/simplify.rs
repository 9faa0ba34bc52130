//! Levels of detail, made with meshoptimizer.

use super::data::{Level, Mesh, Vertex};
use crate::parallel;
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex};
use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// A normal, a place on the texture and a colour, against a distance across the whole mesh.
const ATTRIBUTE_WEIGHTS: [f32; 9] = [0.5; 9];
/// Each level has half the triangles of the one before. Above this many it has a quarter, since
/// a step's time follows the triangles that it starts from.
const QUARTERED_ABOVE: usize = 100_000;
/// A level must drop at least this share of the triangles to be worth its draw.
const LEAST_SAVING: f64 = 0.2;
/// Leaves and other loose pieces can collapse one by one, each within a small error. A level that
/// keeps less than this share of the surface would show as thinning, and ends the chain.
const LEAST_AREA: f64 = 0.85;
const FEWEST_TRIANGLES: usize = 8;
/// The simplifier's time grows with the square of each vertex's valence. A mesh is left as it is if
/// those squares add up to more than the first of these, plus the second for each triangle. A
/// regular mesh has 18 for each, and a cone needs over 2,000 sides to be left.
const MOST_SQUARED_VALENCES: (usize, usize) = (1 << 23, 256);

impl Mesh {
    /// Ever simpler stand-ins for this mesh, for [`World::add_mesh_with_levels`]. There are none
    /// if it will not simplify.
    ///
    /// [`World::add_mesh_with_levels`]: crate::World::add_mesh_with_levels
    pub fn levels(&self) -> Vec<Level> {
        chain(self, &vec![false; self.vertices().len()], &|_| {})
    }
}

/// [`Mesh::levels`] for each part of one model, on all cores. The vertices that two parts share
/// stay put, so that no crack opens between them. `progress` hears the share done, from 0 to 1.
pub fn levels_of_parts(parts: &[&Mesh], progress: impl Fn(f32) + Sync) -> Vec<Vec<Level>> {
    let locks = shared_vertices(parts);
    // The steps of a chain start from about twice the mesh's triangles in all.
    let total = 2 * parts.iter().map(|part| part.triangles().len()).sum::<usize>();
    let done = AtomicUsize::new(0);
    let report = |triangles| {
        progress(((done.fetch_add(triangles, Relaxed) + triangles) as f32 / total as f32).min(1.0))
    };
    let chains =
        parallel::map(parts.iter().zip(&locks), |(part, locks)| chain(part, locks, &report));
    progress(1.0);
    chains
}

/// For each vertex of each part, whether another part has one in the same place.
fn shared_vertices(parts: &[&Mesh]) -> Vec<Vec<bool>> {
    const SEVERAL: usize = usize::MAX;
    // Adding 0 turns -0 into 0.
    let place = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
    let mut owners = HashMap::new();
    for (part, mesh) in parts.iter().enumerate().filter(|_| parts.len() > 1) {
        for vertex in mesh.vertices() {
            let owner = owners.entry(place(vertex)).or_insert(part);
            *owner = if *owner == part { part } else { SEVERAL };
        }
    }
    let is_shared = |vertex| owners.get(&place(vertex)) == Some(&SEVERAL);
    parts.iter().map(|mesh| mesh.vertices().iter().map(is_shared).collect()).collect()
}

/// `report` hears how many triangles each step started from.
fn chain(full: &Mesh, locks: &[bool], report: &dyn Fn(usize)) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    if full.validate().is_err() || has_huge_fans(full) {
        return levels;
    }
    let (least_area, mut locks) = (LEAST_AREA * area(full), locks.to_vec());
    loop {
        let (source, error) = levels.last().map_or((full, 0.0), |level| (&level.mesh, level.error));
        let count = source.triangles().len();
        let target = count / if count > QUARTERED_ABOVE { 4 } else { 2 };
        if target < FEWEST_TRIANGLES {
            return levels;
        }
        let (mesh, added_error) = simplify(source, &mut locks, target);
        report(count);
        let kept = mesh.triangles().len() as f64 / count as f64;
        if kept > 1.0 - LEAST_SAVING
            || area(&mesh) < least_area
            || mesh.validate().is_err()
            || !added_error.is_finite()
        {
            return levels;
        }
        // The steps stray independently, so their errors add as squares.
        levels.push(Level { mesh, error: added_error.hypot(error) });
    }
}

fn area(mesh: &Mesh) -> f64 {
    let doubled = |[a, b, c]: [&Vertex; 3]| {
        (b.position - a.position).as_dvec3().cross((c.position - a.position).as_dvec3()).length()
    };
    mesh.corners().map(doubled).sum::<f64>() / 2.0
}

fn has_huge_fans(mesh: &Mesh) -> bool {
    let positions: Vec<_> =
        mesh.vertices().iter().map(|vertex| vertex.position.to_array()).collect();
    let (same_place, mut valences) =
        (meshopt::generate_position_remap_decoder(&positions), vec![0; positions.len()]);
    for &index in mesh.triangles().as_flattened() {
        valences[same_place[index as usize] as usize] += 1usize;
    }
    let (for_any, for_each) = MOST_SQUARED_VALENCES;
    valences.iter().map(|valence| valence * valence).sum::<usize>()
        > for_any + for_each * mesh.triangles().len()
}

/// Also keeps `locks` in step with the vertices that remain.
fn simplify(source: &Mesh, locks: &mut Vec<bool>, target_triangles: usize) -> (Mesh, f32) {
    let attributes_of = |vertex: &Vertex| {
        let ([x, y, z], [u, v]) = (vertex.normal.to_array(), vertex.uv.to_array());
        let [red, green, blue, alpha] = vertex.color.map(|level| f32::from(level) / 255.0);
        [x, y, z, u, v, red, green, blue, alpha]
            .map(|value| if value.is_finite() { value } else { 0.0 })
    };
    let mut attributes: Vec<_> = source.vertices().iter().map(attributes_of).collect();
    // An attribute that never varies would cost time and change nothing.
    let varies =
        |index: usize| attributes.iter().any(|of_vertex| of_vertex[index] != attributes[0][index]);
    let weights: [f32; 9] =
        std::array::from_fn(|index| if varies(index) { ATTRIBUTE_WEIGHTS[index] } else { 0.0 });
    let mut positions: Vec<_> =
        source.vertices().iter().map(|vertex| vertex.position.to_array()).collect();
    let flags: Vec<_> = locks
        .iter()
        .map(|&lock| if lock { SimplifyVertex::Lock } else { SimplifyVertex::None })
        .collect();
    let (mut indices, mut error) = (source.triangles().concat(), 0.0);
    // This also moves the vertices that remain. Left on the old surface, they would shrink a
    // rounded mesh, and a field of shrunken copies shows.
    let kept = meshopt::simplify_with_update(
        &mut indices,
        &mut positions,
        attributes.as_flattened_mut(),
        &weights,
        size_of_val(&weights),
        Some(&flags),
        3 * target_triangles,
        f32::MAX,
        // Without `Permissive`, a flat-shaded mesh would be all seams, and stay as it is.
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        Some(&mut error),
    );
    let mut indices = meshopt::optimize_vertex_cache(&indices[..kept], source.vertices().len());

    let mut renumbered = vec![None; source.vertices().len()];
    let (mut vertices, mut kept_locks) = (Vec::new(), Vec::new());
    for index in &mut indices {
        let old = *index as usize;
        *index = *renumbered[old].get_or_insert_with(|| {
            let [x, y, z, u, v, color @ ..] = attributes[old];
            vertices.push(Vertex {
                position: positions[old].into(),
                normal: Vec3::new(x, y, z),
                uv: Vec2::new(u, v),
                color: color.map(|level| (level * 255.0 + 0.5) as u8),
            });
            kept_locks.push(locks[old]);
            vertices.len() as u32 - 1
        });
    }
    *locks = kept_locks;
    (Mesh { vertices, triangles: indices.as_chunks().0.to_vec(), emissive_uvs: Vec::new() }, error)
}
