//! Levels of detail for the meshes of one model, each with its measured error.

use super::{
    DEFAULT_PIXEL_ERROR,
    measure::{Effort, View, level_error, level_radius},
    scene::{BoundedMesh, Scene},
    simplify,
    surface::Surface,
};
use crate::{
    mesh::data::{Level, Mesh, Vertex},
    picture::srgb,
};
use glam::Affine3A;
use rayon::prelude::*;
use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// A level is never used beyond this many times the size that the simplifier's estimate allows,
/// since details that fall between the samples go unmeasured.
const MAX_GAIN_ON_ESTIMATE: f32 = 8.0;

/// One appearance of a mesh in a model.
#[derive(Clone, Copy)]
pub struct Placed {
    pub mesh: usize,
    pub transform: Affine3A,
    pub color: [u8; 3],
}

impl Mesh {
    /// Ever simpler stand-ins for this mesh, for [`World::add_mesh_with_levels`]. There are none
    /// if it will not simplify. Their errors are measured on the mesh alone, in its vertices'
    /// colours. `Model::levels` also takes in its texture and the surfaces around it.
    ///
    /// [`World::add_mesh_with_levels`]: crate::World::add_mesh_with_levels
    pub fn levels(&self) -> Vec<Level> {
        levels_of_parts(&[self], |_| {}).remove(0)
    }
}

/// [`Mesh::levels`] for the parts of one model, which share their coordinates, on all cores. No
/// crack opens between them, and none pokes through another. `progress` is called with the share
/// done, from 0 to 1.
pub fn levels_of_parts(parts: &[&Mesh], progress: impl Fn(f32) + Sync) -> Vec<Vec<Level>> {
    // Their materials are unknown, so neighbours get unlike colours, and back faces may show.
    let color = |mesh: usize| [1, 2, 4].map(|bit| if mesh & bit == 0 { 255 } else { 90 });
    let placed = |mesh| Placed { mesh, transform: Affine3A::IDENTITY, color: color(mesh) };
    let surfaces = vec![Surface { two_sided: true, ..Surface::default() }; parts.len()];
    let chains = Chains::new(parts, (parts.len(), &placed), &progress);
    chains.measured(&surfaces, &progress)
}

/// How many placements a model has, and a function that gives each by its index.
pub type Placements<'a> = (usize, &'a (dyn Fn(usize) -> Placed + Sync));

/// The simplified meshes of a model, before they are measured.
pub struct Chains<'a> {
    meshes: &'a [&'a Mesh],
    placements: Placements<'a>,
    chains: Vec<Vec<Level>>,
    effort: Effort,
}

/// The share of the time that simplifying takes.
const SIMPLIFYING: f32 = 0.65;

/// Turns amounts of work, which add up to `total`, into progress through `span`.
fn reporter(
    total: usize,
    span: [f32; 2],
    progress: &(dyn Fn(f32) + Sync),
) -> impl Fn(usize) + Sync {
    let done = AtomicUsize::new(0);
    move |amount| {
        let share = (done.fetch_add(amount, Relaxed) + amount) as f32 / total.max(1) as f32;
        progress(span[0] + (span[1] - span[0]) * share.min(1.0));
    }
}

impl<'a> Chains<'a> {
    pub fn new(
        meshes: &'a [&'a Mesh],
        placements: Placements<'a>,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Self {
        let total = meshes.iter().map(|mesh| mesh.triangles().len()).sum();
        let (effort, report) =
            (Effort::for_triangles(total), reporter(total, [0.0, SIMPLIFYING], progress));
        let locks = shared_vertices(meshes, effort.keep_ratio);
        let chain = |(mesh, locks): (&&Mesh, &Vec<bool>)| {
            simplify::chain(mesh, locks, effort.keep_ratio, &report)
        };
        Self {
            meshes,
            placements,
            chains: meshes.par_iter().zip(&locks).map(chain).collect(),
            effort,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.chains.iter().all(Vec::is_empty)
    }

    /// The levels that keep the picture at some size, with their errors.
    pub fn measured(
        self,
        surfaces: &[Surface],
        progress: &(dyn Fn(f32) + Sync),
    ) -> Vec<Vec<Level>> {
        if self.is_empty() {
            progress(1.0);
            return self.chains;
        }
        let Self { meshes, placements: (count, placed), chains, effort } = self;
        let simplified = meshes.iter().zip(&chains).filter(|(_, chain)| !chain.is_empty());
        let total: usize = simplified.map(|(mesh, _)| mesh.triangles().len()).sum();
        let report = reporter(total * effort.directions, [SIMPLIFYING, 1.0], progress);
        let bounded: Vec<_> = meshes.par_iter().map(|mesh| BoundedMesh::new(mesh)).collect();
        let place = |index| (placed(index).mesh, placed(index).transform);
        let surface = |index| {
            let Placed { mesh, color, .. } = placed(index);
            Surface { color: surfaces[mesh].color * srgb::to_linear(color), ..surfaces[mesh] }
        };
        let has_levels = |mesh| chains.get(mesh).is_some_and(|it: &Vec<_>| !it.is_empty());
        let scene = Scene::new(bounded.iter().collect(), count, &place, &surface, has_levels);
        let measure = |(index, chain): (usize, Vec<Level>)| {
            let triangles = meshes[index].triangles().len();
            let views = (View::side_for(triangles, total), effort.directions);
            measure(&scene, (index, surfaces[index]), chain, views, || report(triangles))
        };
        let levels = chains.into_par_iter().enumerate().map(measure).collect();
        progress(1.0);
        levels
    }
}

/// For each vertex of each mesh, whether it is on a border that another mesh has too.
fn shared_vertices(meshes: &[&Mesh], keep_ratio: f32) -> Vec<Vec<bool>> {
    const SEVERAL: usize = usize::MAX;
    // Adding 0 turns -0 into 0.
    let key = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
    let mut owners = HashMap::new();
    let is_needed =
        meshes.len() > 1 && meshes.iter().any(|mesh| simplify::can_simplify(mesh, keep_ratio));
    for (index, mesh) in meshes.iter().enumerate().filter(|_| is_needed) {
        for vertex in mesh.vertices() {
            let owner = owners.entry(key(vertex)).or_insert(index);
            *owner = if *owner == index { index } else { SEVERAL };
        }
    }
    let locks = |mesh: &&Mesh| {
        let is_shared = |vertex| owners.get(&key(vertex)) == Some(&SEVERAL);
        let locks: Vec<_> = mesh.vertices().iter().filter(|_| is_needed).map(is_shared).collect();
        // Two meshes that share every vertex are variants of one, and have no border to keep.
        if locks.contains(&false) { locks } else { Vec::new() }
    };
    meshes.par_iter().map(locks).collect()
}

/// Measures a mesh's chain, and keeps the levels that are of use. `surface` is its material if the
/// model places it nowhere.
fn measure(
    scene: &Scene,
    (index, surface): (usize, Surface),
    chain: Vec<Level>,
    (side, count): (usize, usize),
    report: impl Fn() + Sync,
) -> Vec<Level> {
    if chain.is_empty() {
        return chain;
    }
    let mut contexts: Vec<_> =
        (0..scene.context_count(index)).map(|it| scene.context(index, it)).collect();
    contexts.extend(contexts.is_empty().then(|| (surface, Vec::new())));
    let (full, radius) = (scene.mesh(index), scene.mesh(index).sphere.w);
    let radius_limit =
        |level: &Level| MAX_GAIN_ON_ESTIMATE * DEFAULT_PIXEL_ERROR * radius / level.error;
    // This many samples resolve the blocks at the greatest size that a level can have.
    let needed_side =
        |level| ((radius_limit(level) / 2.0).min(side as f32) as usize).next_power_of_two();
    let view = |number: usize| {
        let levels = chain.iter().map(|level| (&level.mesh, needed_side(level)));
        let context = &contexts[number % contexts.len()];
        let errors = View { number, count, side }.compare(full, context, levels);
        report();
        errors
    };
    let views: Vec<_> = (0..count).into_par_iter().map(view).collect();

    // From the coarsest on, a level is kept if it serves a greater size than those before.
    let mut kept: Vec<Level> = Vec::new();
    for (number, level) in chain.into_iter().enumerate().rev() {
        let error = level_error(radius, level_radius(&views, number).min(radius_limit(&level)));
        if error < kept.last().map_or(f32::INFINITY, |coarser| coarser.error) {
            // Triangles are blended in their order, so that is part of how a mesh looks.
            let mesh = match surface.blend {
                Some(_) => level.mesh,
                None => simplify::optimize_vertex_cache(&level.mesh),
            };
            kept.push(Level { mesh, error });
        }
    }
    kept.reverse();
    kept
}
