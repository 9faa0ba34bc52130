//! The nearest entity along a ray, exact to the triangle at full detail.

use super::{
    camera::Camera,
    drawing::Assets,
    handles::EntityId,
    storage::{BatchId, Batcher},
    visibility::{Bvh, Ray, WorldIndex},
    world::World,
};
use crate::{
    Error, Result,
    gl::Rect,
    mesh::{Mesh, Vertex, surface::Surface},
};
use glam::{DAffine3, DVec3, Vec2, Vec3};

/// Where a ray meets an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Which. Of two at the very same distance, it is the one spawned first.
    pub entity: EntityId,
    /// The point in the world.
    pub point: DVec3,
    /// From the ray's origin to the point.
    pub distance: f64,
    /// An index into the triangles of the entity's full mesh.
    pub triangle: usize,
}

/// # Picking
impl World {
    /// The nearest visible entity along a ray, exact to the triangle at full detail. Like a draw, it
    /// passes through back faces and cut-outs. It does not know where GLSL of yours moves vertices.
    ///
    /// The first pick among many entities builds an index, which later ones share.
    pub fn cast_ray(&mut self, origin: DVec3, direction: DVec3) -> Result<Option<Hit>> {
        self.cast(origin, direction, f64::INFINITY)
    }

    /// The same for the ray under a point of the viewport, between the camera's near and far
    /// planes. `pixel` counts from the viewport's top-left corner, so the first one's middle is
    /// (0.5, 0.5).
    pub fn pick(
        &mut self,
        camera: &Camera,
        viewport: impl Into<Rect>,
        pixel: Vec2,
    ) -> Result<Option<Hit>> {
        let size = viewport.into().size;
        let [near, middle, far] = [-1.0, 0.0, 1.0].map(|z| camera.unproject(size, pixel, z));
        // A far plane at infinity may come out on either side.
        let length =
            Some((far - near).dot((middle - near).normalize())).filter(|&length| length > 0.0);
        self.cast(near, middle - near, length.unwrap_or(f64::INFINITY))
    }

    fn cast(&mut self, origin: DVec3, direction: DVec3, length: f64) -> Result<Option<Hit>> {
        let Some(direction) = direction.try_normalize().filter(|_| origin.is_finite()) else {
            return Err(Error::Invalid("a ray needs a finite origin and a direction".into()));
        };
        let segment = Segment { origin, direction, length };
        Ok(nearest_hit(&self.batcher, &self.assets, &mut self.views.index, segment))
    }
}

/// The points from `origin` to `origin + direction * length`. `direction` is of length 1.
#[derive(Clone, Copy)]
struct Segment {
    origin: DVec3,
    direction: DVec3,
    length: f64,
}

/// A limit for the quick tests that is never short of `distance`.
fn loose(distance: f64) -> f32 {
    (distance as f32 * (1.0 + 1e-5)).min(f32::MAX)
}

fn nearest_hit(
    batcher: &Batcher,
    assets: &Assets,
    index: &mut WorldIndex,
    mut segment: Segment,
) -> Option<Hit> {
    let (ray, mut nearest) = (Ray::new(segment.origin, segment.direction), None);
    index.follow(batcher);
    let WorldIndex { of_batches, of_entities } = index;
    let mut limit = loose(segment.length);
    let mut cast_into = |id: BatchId| {
        let batch = batcher.batch(id);
        // Only an empty batch can have lost its mesh or its material.
        let (Ok(mesh), Ok(surface)) =
            (assets.meshes.get(batch.key.mesh), assets.surface(batch.key.material))
        else {
            return loose(segment.length);
        };
        let index = &mut of_entities[id];
        index.follow(batch.spheres(), batch.log());
        index.cast(batch.spheres(), &ray, loose(segment.length), |slot, _| {
            let transform = batch.records()[slot as usize].transform().as_daffine3();
            let serial = batch.member(slot as usize).serial;
            if let Some((distance, triangle)) =
                hit_mesh(&mesh.full, mesh.triangle_tree(), &surface, &transform, segment)
                && nearest.is_none_or(|(_, first)| distance < segment.length || serial < first)
            {
                let (entity, point) =
                    (batcher.entity_in(batch, slot), segment.origin + segment.direction * distance);
                (nearest, segment.length) =
                    (Some((Hit { entity, point, distance, triangle }, serial)), distance);
            }
            loose(segment.length)
        })
    };
    batcher.unsettled().iter().for_each(|&id| limit = cast_into(id));
    of_batches.cast(batcher.spheres(), &ray, limit, |id, _| cast_into(id as BatchId));
    nearest.map(|(hit, _)| hit)
}

/// The distance to the nearest triangle, and its number.
fn hit_mesh(
    mesh: &Mesh,
    tree: &Bvh,
    surface: &Surface,
    transform: &DAffine3,
    segment: Segment,
) -> Option<(f64, usize)> {
    let (determinant, mut nearest) = (transform.matrix3.determinant(), None);
    // A flattened entity has no inverse, so its triangles come to the ray, and all are tried.
    let inverse = Some(determinant)
        .filter(|determinant| determinant.is_normal())
        .map(|_| transform.inverse());
    let (origin, direction) = match &inverse {
        Some(inverse) => {
            (inverse.transform_point3(segment.origin), inverse.transform_vector3(segment.direction))
        }
        None => (segment.origin, segment.direction),
    };
    let mut visit = |triangles: &[u32], _| {
        for &triangle in triangles {
            let corners =
                mesh.triangles()[triangle as usize].map(|index| &mesh.vertices()[index as usize]);
            let places = corners.map(|corner| corner.position.as_dvec3());
            let places = if inverse.is_some() {
                places
            } else {
                places.map(|place| transform.transform_point3(place))
            };
            if let Some((distance, weights)) =
                hit_triangle(places, origin, direction, surface.two_sided)
                && distance <= nearest.map_or(segment.length, |(distance, _)| distance)
                && surface.is_solid_at(&Vertex::between(corners, weights))
            {
                nearest = Some((distance, triangle as usize));
            }
        }
        loose(nearest.map_or(segment.length, |(distance, _)| distance))
    };
    match inverse {
        Some(_) => tree.cast(&Ray::new(origin, direction), loose(segment.length), &mut visit),
        None => visit(tree.slots(), 0.0),
    };
    nearest
}

/// Möller and Trumbore's test. Returns the distance, and the barycentric weights there.
fn hit_triangle(
    [a, b, c]: [DVec3; 3],
    origin: DVec3,
    direction: DVec3,
    two_sided: bool,
) -> Option<(f64, Vec3)> {
    let (across, up, from_a) = (b - a, c - a, origin - a);
    let sideways = direction.cross(up);
    let facing = across.dot(sideways);
    let u = Some(from_a.dot(sideways) / facing)
        .filter(|u| (0.0..=1.0).contains(u) && (two_sided || facing > 0.0))?;
    let turned = from_a.cross(across);
    let (v, distance) = (direction.dot(turned) / facing, up.dot(turned) / facing);
    (v >= 0.0 && u + v <= 1.0 && distance >= 0.0)
        .then(|| (distance, DVec3::new(1.0 - u - v, u, v).as_vec3()))
}
