//! Takes a skinned or morphing mesh from its bind pose to its rest pose.

use super::{buffers::Document, schema::Parsed, skin::Skin};
use crate::mesh::{
    animation::deformation::{
        Deformation, DeformedVertex, MorphTargets, Orientation, turned_over_if,
    },
    data::{Mesh, Vertex},
    memory::{ensure_available, try_collect},
    weld::{Compactor, flat_normal},
};
use bytemuck::{bytes_of, cast_slice};
use glam::Vec3;
use std::{collections::HashMap, hash::BuildHasher, sync::Arc};

/// Builds morph targets, with each distinct row once. Most of a body has the row that adds nothing.
pub struct RowWelder {
    targets: MorphTargets,
    by_hash: HashMap<u64, u32>,
}

impl RowWelder {
    pub fn new(count: usize) -> Self {
        Self { targets: MorphTargets { count, deltas: Vec::new() }, by_hash: HashMap::new() }
    }

    pub fn index_of(&mut self, row: &[[Vec3; 2]]) -> Parsed<u32> {
        let Some(next) = self.targets.deltas.len().checked_div(row.len()) else { return Ok(0) };
        self.by_hash.try_reserve(1)?;
        let hash = self.by_hash.hasher().hash_one(cast_slice::<_, u8>(row));
        let known = *self.by_hash.entry(hash).or_insert(next as u32);
        if known as usize != next && self.targets.row(known) == row {
            return Ok(known);
        }
        self.targets.deltas.try_reserve(row.len())?;
        self.targets.deltas.extend(row);
        Ok(next as u32)
    }

    pub fn finish(mut self) -> Arc<MorphTargets> {
        self.targets.deltas.shrink_to_fit();
        self.targets.into()
    }
}

/// Gives each triangle its own normal, in the bind pose and in each morph target. Triangles go on
/// sharing a vertex only where they agree in all of those.
pub fn flat_shade(document: &Document, mesh: &mut Mesh) -> Parsed<()> {
    let Some(deformation) = &mut mesh.deformation else { return Ok(()) };
    let Deformation { vertices, targets, .. } = &*deformation;
    let corner_bytes =
        size_of::<(Vertex, DeformedVertex)>() + targets.count * size_of::<[Vec3; 2]>();
    document.charge(3 * mesh.triangles.len() * corner_bytes)?;
    let (mut rows, mut row, mut normals) = (RowWelder::new(targets.count), Vec::new(), Vec::new());
    let (mut numbers, mut sources, mut shaded) = (HashMap::new(), Vec::new(), Vec::new());
    for triangle in &mut mesh.triangles {
        let corners = triangle.map(|index| vertices[index as usize]);
        let normal = flat_normal(corners.map(|corner| corner.position));
        let in_target = |target: usize| {
            flat_normal(corners.map(|it| it.position + targets.row(it.morph_vertex)[target][0]))
        };
        normals.clear();
        normals.extend((0..targets.count).map(|target| in_target(target) - normal));
        numbers.try_reserve(3)?;
        sources.try_reserve(3)?;
        shaded.try_reserve(3)?;
        for (index, corner) in triangle.iter_mut().zip(corners) {
            let deltas = targets.row(corner.morph_vertex).iter().zip(&normals);
            row.clear();
            row.extend(deltas.map(|(delta, &normal)| [delta[0], normal]));
            // Adding 0 turns -0 into 0.
            let (normal, morph_vertex) = (normal + 0.0, rows.index_of(&row)?);
            let corner = DeformedVertex { normal, morph_vertex, ..corner };
            let (source, emissive_uv) = (*index, mesh.emissive_uvs.get(*index as usize).copied());
            let key = [
                bytes_of(&corner),
                bytes_of(&mesh.vertices[source as usize]),
                bytes_of(&emissive_uv.unwrap_or_default()),
            ]
            .concat();
            *index = *numbers.entry(key).or_insert_with(|| {
                sources.push(source);
                shaded.push(corner);
                shaded.len() as u32 - 1
            });
        }
    }
    (deformation.vertices, deformation.targets) = (shaded, rows.finish());
    keep(&mut mesh.vertices, &sources)?;
    keep(&mut mesh.emissive_uvs, &sources)
}

/// Moves the vertices. A triangle that the joints mirror is turned over, so that its front stays
/// outside. One that they scale to nothing is removed, unless a clip may open it.
pub fn put_at_rest(mesh: &mut Mesh, skin: Option<&Skin>, compactor: &mut Compactor) -> Parsed<()> {
    let Some(rest) = mesh.deformation.as_ref().map(|it| it.rest.clone()) else { return Ok(()) };
    ensure_available(2 * size_of_val(mesh.vertices()))?;
    let (vertices, orientations) = mesh.posed_vertices(&rest.joints, &rest.weights);
    mesh.vertices = vertices;
    let Some(deformation) = &mut mesh.deformation else { return Ok(()) };
    let shows = |&index: &u32| {
        orientations[index as usize] != Orientation::Collapsed
            || skin.is_some_and(|skin| skin.may_open(&deformation.vertices[index as usize]))
    };
    mesh.triangles.retain(|triangle| triangle.iter().any(shows));
    deformation.turned_over = Orientation::turned_over(&orientations, &mesh.triangles);
    for (triangle, &is_mirrored) in mesh.triangles.iter_mut().zip(&deformation.turned_over) {
        *triangle = turned_over_if(is_mirrored, *triangle);
    }
    let kept = compactor.compact(&mut mesh.triangles, mesh.vertices.len())?;
    keep(&mut deformation.vertices, &kept)?;
    keep(&mut mesh.vertices, &kept)?;
    keep(&mut mesh.emissive_uvs, &kept)
}

/// Replaces a list of vertex data, unless it is empty, by the items at `indices`.
fn keep<T: Copy>(items: &mut Vec<T>, indices: &[u32]) -> Parsed<()> {
    if !items.is_empty() {
        *items = try_collect(indices.iter().map(|&index| items[index as usize]))?;
    }
    Ok(())
}
