//! Levels of detail for the meshes of one model, each with its measured error.

use super::{
    DEFAULT_PIXEL_ERROR,
    error::{BlockErrors, Limits, Reference, max_radius, spread_direction},
    neighbours,
    raster::Piece,
    simplify,
    surface::Surface,
};
use crate::{
    mesh::data::{Level, Mesh, Vertex},
    picture::srgb,
    spatial::{Aabb, Bvh, NO_SPHERE, transform_sphere},
};
use glam::{Affine3A, Vec4};
use rayon::prelude::*;
use std::{
    collections::HashMap,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// A level is never used beyond this many times the size that the simplifier's estimate allows,
/// since details that fall between the samples go unmeasured.
const MAX_GAIN_ON_ESTIMATE: f32 = 8.0;
/// The drift is what moving a white outline on black by an eighth of a pixel gives. The rule would
/// allow much more of near copies, but those are few and so cheap to draw well. It is fitted for an
/// overall error of under 0.5 in the meadow benchmark.
const LIMITS: Limits = Limits { mean: 2.2, bias: 2.5, whole_copies: 11.0, drift: 64.0 };
/// The samples in one view of every mesh of a model, which bounds the time that measuring takes.
const SAMPLE_BUDGET: usize = 1 << 19;
const SIDES: std::ops::RangeInclusive<usize> = 32..=512;
/// A mesh that stands in many places is measured in this many.
const MAX_CONTEXTS: usize = 3;

/// How finely a model's levels are spaced, and from how many directions they are measured.
struct Effort {
    share: f32,
    directions: usize,
}

impl Effort {
    /// A small model is likely to be copied many times, and is quick to work on.
    fn for_triangles(triangles: usize) -> Self {
        match triangles {
            ..50_000 => Self { share: 0.75, directions: 18 },
            _ => Self { share: 0.5, directions: 9 },
        }
    }
}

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
/// crack opens between them, and none pokes through another. `progress` hears the share done, from
/// 0 to 1.
pub fn levels_of_parts(parts: &[&Mesh], progress: impl Fn(f32) + Sync) -> Vec<Vec<Level>> {
    // Their materials are unknown, so neighbours get unlike colours, and back faces may show.
    let color = |mesh: usize| [1, 2, 4].map(|bit| if mesh & bit == 0 { 255 } else { 90 });
    let placed = |mesh| Placed { mesh, transform: Affine3A::IDENTITY, color: color(mesh) };
    let surfaces = || vec![Surface { two_sided: true, ..Surface::default() }; parts.len()];
    let chains = Chains::new(parts, (parts.len(), &placed), &progress);
    chains.measured(&surfaces(), &progress)
}

/// How many placements a model has, and each by its number.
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
        let locks = shared_vertices(meshes, effort.share);
        let chain = |(mesh, locks): (&&Mesh, &Vec<bool>)| {
            simplify::chain(mesh, locks, effort.share, &report)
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
        let Self { meshes, placements, chains, effort } = self;
        let simplified = meshes.iter().zip(&chains).filter(|(_, chain)| !chain.is_empty());
        let total: usize = simplified.map(|(mesh, _)| mesh.triangles().len()).sum();
        let report = reporter(total * effort.directions, [SIMPLIFYING, 1.0], progress);
        let scene = Scene::new(meshes, surfaces, placements, |mesh| {
            chains.get(mesh).is_some_and(|it| !it.is_empty())
        });
        let measure = |(index, chain): (usize, Vec<Level>)| {
            let triangles = meshes[index].triangles().len();
            let samples = (SAMPLE_BUDGET * triangles / total).min((12 * triangles).max(128 * 128));
            let side = (1 << samples.isqrt().max(1).ilog2()).clamp(*SIDES.start(), *SIDES.end());
            scene.measure(index, chain, (side, effort.directions), || report(triangles))
        };
        let levels = chains.into_par_iter().enumerate().map(measure).collect();
        progress(1.0);
        levels
    }
}

/// For each vertex of each mesh, whether it is on a border that another mesh has too.
fn shared_vertices(meshes: &[&Mesh], share: f32) -> Vec<Vec<bool>> {
    const SEVERAL: usize = usize::MAX;
    // Adding 0 turns -0 into 0.
    let key = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
    let mut owners = HashMap::new();
    let is_needed =
        meshes.len() > 1 && meshes.iter().any(|mesh| simplify::can_simplify(mesh, share));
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

/// A model, ready for finding what lies around each of its meshes.
struct Scene<'a> {
    meshes: &'a [&'a Mesh],
    surfaces: &'a [Surface<'a>],
    placed: &'a (dyn Fn(usize) -> Placed + Sync),
    bounds: Vec<(Aabb, Vec4)>,
    triangle_trees: Vec<OnceLock<Bvh>>,
    /// For each mesh, the placements in which it is measured, each with those that may touch it.
    contexts: Vec<Vec<(usize, Vec<usize>)>>,
}

impl<'a> Scene<'a> {
    fn new(
        meshes: &'a [&'a Mesh],
        surfaces: &'a [Surface<'a>],
        (count, placed): Placements<'a>,
        has_levels: impl Fn(usize) -> bool,
    ) -> Self {
        let bounds: Vec<_> =
            meshes.par_iter().map(|mesh| Mesh::bounding_volumes([*mesh].into_iter())).collect();
        let sphere = |index: usize| {
            let Placed { mesh, transform, .. } = placed(index);
            bounds.get(mesh).map_or(NO_SPHERE, |&(_, sphere)| transform_sphere(sphere, &transform))
        };
        let mut of_mesh = vec![Vec::new(); meshes.len()];
        (0..count)
            .filter(|&it| has_levels(placed(it).mesh))
            .for_each(|it| of_mesh[placed(it).mesh].push(it));
        let spread = |all: Vec<usize>| {
            let step = all.len().div_ceil(MAX_CONTEXTS).max(1);
            all.into_iter().step_by(step)
        };
        let chosen: Vec<_> = of_mesh.into_iter().flat_map(spread).collect();

        // The chosen placements are the few, so every placement is looked up among those.
        let tree = Bvh::new(&chosen.iter().map(|&it| sphere(it)).collect::<Vec<_>>());
        let touched = |other: usize| {
            let (around, chosen, sphere) = (Aabb::of_sphere(sphere(other)), &chosen, &sphere);
            let near = tree.search(|aabb| aabb.overlaps(around));
            let touches = move |&it: &usize| {
                chosen[it] != other && Aabb::of_sphere(sphere(chosen[it])).overlaps(around)
            };
            near.into_iter().map(|it| it as usize).filter(touches).map(move |it| (it, other))
        };
        let (mut around, mut contexts) =
            (vec![Vec::new(); chosen.len()], vec![Vec::new(); meshes.len()]);
        let pairs: Vec<_> = (0..count).into_par_iter().flat_map_iter(touched).collect();
        pairs.into_iter().for_each(|(it, other)| around[it].push(other));
        chosen
            .into_iter()
            .zip(around)
            .for_each(|context| contexts[placed(context.0).mesh].push(context));
        let triangle_trees = meshes.iter().map(|_| OnceLock::new()).collect();
        Self { meshes, surfaces, placed, bounds, triangle_trees, contexts }
    }

    fn surface(&self, Placed { mesh, color, .. }: Placed) -> Surface<'a> {
        Surface { color: self.surfaces[mesh].color * srgb::to_linear(color), ..self.surfaces[mesh] }
    }

    /// A placement's surface, and its neighbours in its mesh's coordinates.
    fn context(&self, (placement, around): &(usize, Vec<usize>)) -> (Surface<'a>, Vec<Piece<'_>>) {
        let own = (self.placed)(*placement);
        let (sphere, to_mesh) = (self.bounds[own.mesh].1, own.transform.inverse());
        let others = around.iter().map(|&other| {
            let other = (self.placed)(other);
            let (mesh, tree) = (self.meshes[other.mesh], &self.triangle_trees[other.mesh]);
            let piece = Piece::new(mesh, to_mesh * other.transform, self.surface(other));
            (piece, self.bounds[other.mesh].0, || mesh.cached_triangle_tree(tree))
        });
        (
            self.surface(own),
            neighbours::near(sphere, self.meshes[own.mesh].triangles().len(), others),
        )
    }

    fn measure(
        &self,
        index: usize,
        chain: Vec<Level>,
        (side, directions): (usize, usize),
        report: impl Fn() + Sync,
    ) -> Vec<Level> {
        if chain.is_empty() {
            return chain;
        }
        let mut contexts: Vec<_> = self.contexts[index].iter().map(|it| self.context(it)).collect();
        contexts.extend(contexts.is_empty().then(|| (self.surfaces[index], Vec::new())));
        let sphere = self.bounds[index].1;
        let radius_limit =
            |level: &Level| MAX_GAIN_ON_ESTIMATE * DEFAULT_PIXEL_ERROR * sphere.w / level.error;
        let view = |number: usize| {
            let (surface, neighbours) = &contexts[number % contexts.len()];
            let piece = |mesh| [Piece::new(mesh, Affine3A::IDENTITY, *surface)];
            let direction = (spread_direction(number, directions), number);
            let reference =
                Reference::new([&piece(self.meshes[index]), neighbours], sphere, side, direction);
            let compare = |level| {
                // This many samples resolve the blocks at the greatest size that it can have.
                let enough =
                    ((radius_limit(level) / 2.0).min(side as f32) as usize).next_power_of_two();
                reference.compare_mesh(&piece(&level.mesh), side / enough.clamp(side.min(64), side))
            };
            let errors: Vec<BlockErrors> =
                chain.iter().map(compare).take_while(|it| !it.is_hopeless(&LIMITS)).collect();
            report();
            errors
        };
        let views: Vec<_> = (0..directions).into_par_iter().map(view).collect();

        // From the coarsest on, a level is kept if it serves a greater size than those before.
        let mut kept: Vec<Level> = Vec::new();
        let hopeful = views.iter().map(Vec::len).min().unwrap_or(0);
        for (number, level) in chain.into_iter().take(hopeful).enumerate().rev() {
            let measured =
                max_radius(&views.iter().map(|view| &view[number]).collect::<Vec<_>>(), &LIMITS);
            let error = DEFAULT_PIXEL_ERROR * sphere.w / measured.min(radius_limit(&level));
            if error < kept.last().map_or(f32::INFINITY, |coarser| coarser.error) {
                // Triangles are blended in their order, so that is part of how a mesh looks.
                let mesh = match self.surfaces[index].blend {
                    Some(_) => level.mesh,
                    None => simplify::optimize_vertex_cache(&level.mesh),
                };
                kept.push(Level { mesh, error });
            }
        }
        kept.reverse();
        kept
    }
}
