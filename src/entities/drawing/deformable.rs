//! A mesh that clips skin or morph, in its bind pose.

use crate::{
    Gpu, Result,
    gl::{
        Attribute::{Bits, Color, Floats, Words},
        GeometryPool, Layout, PooledGeometry, PooledTexels, TexelPool,
    },
    mesh::{
        Mesh, Vertex,
        animation::deformation::{DeformedVertex, MAX_INFLUENCES, MorphTargets},
    },
};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

const LAYOUT: Layout = Layout {
    first_location: 0,
    attributes: &[Floats(3), Floats(3), Floats(2), Color, Floats(2), Words, Words, Bits],
};

/// As in `animation.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BindVertex {
    vertex: Vertex,
    emissive_uv: Vec2,
    /// Each has a joint in its upper half and a weight in its lower, the heaviest first.
    influences: [u32; MAX_INFLUENCES],
    /// The address of its first morph target.
    targets: u32,
}

pub struct Deformable {
    /// The full mesh first. Baking and picking pose them on the CPU.
    pub levels: Vec<Mesh>,
    /// `None` until a clip is played.
    pub uploaded: Option<Uploaded>,
}

pub struct Uploaded {
    pub levels: Vec<PooledGeometry>,
    /// Some vertex has more than four joints.
    pub has_many_joints: bool,
    pub targets: Option<PooledTexels>,
}

impl Deformable {
    /// `None` unless they all deform.
    pub fn new<'a>(levels: impl Iterator<Item = &'a Mesh> + Clone) -> Option<Self> {
        let deform = levels.clone().all(|level| level.deformation.is_some());
        deform.then(|| Self { levels: levels.cloned().collect(), uploaded: None })
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        pool: &mut GeometryPool,
        poses: &mut TexelPool,
    ) -> Result<()> {
        let Some(full) = self.levels[0].deformation.as_ref().filter(|_| self.uploaded.is_none())
        else {
            return Ok(());
        };
        let targets = (full.targets.count > 0)
            .then(|| poses.add(gpu, &target_texels(&full.targets)))
            .transpose()?;
        let first_target = targets.as_ref().map_or(0, PooledTexels::address);
        let upload = |level: &Mesh| {
            let deformed = level.deformation.iter().flat_map(|it| &it.vertices);
            let vertex = |(index, it): (usize, &DeformedVertex)| BindVertex {
                vertex: Vertex {
                    position: it.position,
                    normal: it.normal,
                    ..level.vertices()[index]
                },
                emissive_uv: level.emissive_uv(index),
                influences: packed_influences(it),
                targets: first_target + it.morph_vertex * full.targets.count as u32,
            };
            let vertices: Vec<_> = deformed.enumerate().map(vertex).collect();
            pool.add(gpu, (&vertices, LAYOUT), level.bind_triangles().as_flattened())
        };
        self.uploaded = Some(Uploaded {
            levels: self.levels.iter().map(upload).collect::<Result<_>>()?,
            has_many_joints: full.vertices.iter().any(|vertex| vertex.weights[4] > 0.0),
            targets,
        });
        Ok(())
    }
}

/// The weights add up to 65,535 exactly, or a model far from its origin would be torn.
fn packed_influences(vertex: &DeformedVertex) -> [u32; MAX_INFLUENCES] {
    let mut weights = vertex.weights.map(|weight| (weight * 65_535.0).round() as u32);
    weights[0] = 65_535 - weights[1..].iter().sum::<u32>();
    std::array::from_fn(|index| u32::from(vertex.joints[index]) << 16 | weights[index])
}

/// What a target adds to a position, and in 10 bits each from -2 to 2 what it adds to a normal.
fn target_texels(targets: &MorphTargets) -> Vec<[u32; 4]> {
    let texel = |&[position, normal]: &[Vec3; 2]| {
        let steps = (normal.clamp(Vec3::splat(-2.0), Vec3::splat(2.0)) * 255.0 + 512.5).as_uvec3();
        let [x, y, z] = position.to_array().map(f32::to_bits);
        [x, y, z, steps.x | steps.y << 10 | steps.z << 20]
    };
    targets.deltas.iter().map(texel).collect()
}
