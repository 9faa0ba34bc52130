//! A model's meshes in their places, so that each can be measured among the surfaces around it.

use super::{neighbours, raster::Piece, surface::Surface};
use crate::{
    mesh::data::Mesh,
    spatial::{Aabb, Bvh, NO_SPHERE, transform_sphere},
};
use glam::{Affine3A, Vec4};
use rayon::prelude::*;
use std::sync::OnceLock;

/// A mesh that stands in many places is measured in this many.
const MAX_CONTEXTS: usize = 3;

/// A mesh with its bounds, and a hierarchy of its triangles that is built on first use.
pub struct BoundedMesh<'a> {
    pub mesh: &'a Mesh,
    pub sphere: Vec4,
    aabb: Aabb,
    triangle_tree: OnceLock<Bvh>,
}

impl<'a> BoundedMesh<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let (aabb, sphere) = Mesh::bounding_volumes([mesh].into_iter());
        Self { mesh, sphere, aabb, triangle_tree: OnceLock::new() }
    }
}

/// A mesh's surface in one placement, and its neighbours there in its own coordinates.
pub type Context<'a> = (Surface<'a>, Vec<Piece<'a>>);

/// The number of a placement's mesh, and its transform.
type PlacementOf<'a> = &'a (dyn Fn(usize) -> (usize, Affine3A) + Sync);
type SurfaceOf<'a> = &'a (dyn Fn(usize) -> Surface<'a> + Sync);

pub struct Scene<'a> {
    meshes: Vec<&'a BoundedMesh<'a>>,
    placed: PlacementOf<'a>,
    surface: SurfaceOf<'a>,
    /// For each mesh, the placements in which it is measured, each with those that may touch it.
    contexts: Vec<Vec<(usize, Vec<usize>)>>,
}

impl<'a> Scene<'a> {
    /// `placed` and `surface` describe each of `count` placements.
    pub fn new(
        meshes: Vec<&'a BoundedMesh<'a>>,
        count: usize,
        placed: PlacementOf<'a>,
        surface: SurfaceOf<'a>,
        has_levels: impl Fn(usize) -> bool,
    ) -> Self {
        let sphere = |index: usize| {
            let (mesh, transform) = placed(index);
            meshes.get(mesh).map_or(NO_SPHERE, |mesh| transform_sphere(mesh.sphere, &transform))
        };
        let mut of_mesh = vec![Vec::new(); meshes.len()];
        (0..count)
            .filter(|&it| has_levels(placed(it).0))
            .for_each(|it| of_mesh[placed(it).0].push(it));
        let spread = |all: Vec<usize>| {
            let step = all.len().div_ceil(MAX_CONTEXTS).max(1);
            all.into_iter().step_by(step)
        };
        let chosen: Vec<_> = of_mesh.into_iter().flat_map(spread).collect();

        // The chosen placements are few, so the tree holds those, and every placement searches it.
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
            .for_each(|context| contexts[placed(context.0).0].push(context));
        Self { meshes, placed, surface, contexts }
    }

    pub fn mesh(&self, index: usize) -> &'a BoundedMesh<'a> {
        self.meshes[index]
    }

    /// In how many placements a mesh that has levels is measured.
    pub fn context_count(&self, mesh: usize) -> usize {
        self.contexts[mesh].len()
    }

    pub fn context(&self, mesh: usize, number: usize) -> Context<'a> {
        let (placement, around) = &self.contexts[mesh][number];
        let (own, to_mesh) = (self.meshes[mesh], (self.placed)(*placement).1.inverse());
        let others = around.iter().map(|&other| {
            let (mesh, transform) = (self.placed)(other);
            let BoundedMesh { mesh, aabb, triangle_tree, .. } = self.meshes[mesh];
            let piece = Piece::new(mesh, to_mesh * transform, (self.surface)(other));
            (piece, *aabb, || mesh.cached_triangle_tree(triangle_tree))
        });
        let near = neighbours::near(own.sphere, own.mesh.triangles().len(), others);
        ((self.surface)(*placement), near)
    }
}
