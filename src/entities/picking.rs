//! The nearest entity along a ray, and the entities in a rectangle, exact to the triangle at full
//! detail.

use super::{
    camera::Camera,
    handles::{EntityId, RigId},
    settings::Settings,
    storage::{Item, Motion, Playing},
    visibility::Visible,
    world::World,
};
use crate::{
    Error, Result,
    gl::Rect,
    mesh::{Mesh, Vertex, animation::rig::Pose, lod::surface::Surface},
    picture::Mipmaps,
    spatial::{Bvh, Ray, transform_sphere},
};
use glam::{Affine3A, DAffine3, DVec3, Mat4, Vec2, Vec3A};
use std::borrow::Cow;

/// The last pose that was worked out, which a model's parts share.
type PoseCache = Option<(RigId, Playing, Pose)>;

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
    /// The nearest visible entity along a ray, exact to the triangle at full detail, in its pose at
    /// [`Self::time`]. Like a draw, it passes through back faces and cut-outs. It also passes
    /// through entities that are not pickable, or on none of [`Settings::layers`]. It does not know
    /// where GLSL of yours moves vertices.
    pub fn cast_ray(&mut self, origin: DVec3, direction: DVec3) -> Result<Option<Hit>> {
        self.cast(origin, direction, f64::INFINITY)
    }

    /// The same for the ray under a point of the viewport, between the camera's near and far
    /// planes. `pixel` counts from the viewport's top-left corner, so the first one's middle is
    /// (0.5, 0.5).
    ///
    /// ```
    /// # use instanced_cubes::{*, glam::*};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// let id = world.spawn(cube)?; // One unit wide, at the origin.
    /// let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
    /// let size = UVec2::splat(400);
    ///
    /// let hit = world.pick(&camera, size, Vec2::new(200.5, 200.5))?.expect("the cube is there");
    /// assert_eq!(hit.entity, id);
    /// assert!((hit.point.z - 0.5).abs() < 1e-4);
    /// assert_eq!(world.pick(&camera, size, Vec2::new(0.5, 0.5))?, None);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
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

    /// The entities that reach into the rectangle between two `corners`, which count as the pixel
    /// of [`Self::pick`] does, in spawn order. It is exact to the triangle, and takes in entities
    /// that others hide, back faces and cut-outs.
    ///
    /// ```
    /// # use instanced_cubes::{*, glam::*};
    /// # let mut world = World::new(&context::headless(Default::default())?);
    /// # let mesh = world.add_mesh(&Mesh::cube(1.0))?;
    /// # let cube = Entity::new(mesh, world.add_material(&Material::default())?);
    /// let at = |x| Entity { transform: Affine3A::from_translation(Vec3::X * x), ..cube };
    /// let (left, _right) = (world.spawn(at(-1.0))?, world.spawn(at(1.0))?);
    /// let camera = Camera::looking_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0);
    ///
    /// let left_half = [Vec2::ZERO, Vec2::new(200.0, 400.0)];
    /// assert_eq!(world.pick_rectangle(&camera, UVec2::splat(400), left_half)?, [left]);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    pub fn pick_rectangle(
        &mut self,
        camera: &Camera,
        viewport: impl Into<Rect>,
        corners: [Vec2; 2],
    ) -> Result<Vec<EntityId>> {
        let viewport = viewport.into();
        let size = viewport.size.as_vec2();
        // A camera whose whole view is the rectangle.
        let scale = size / (corners[1] - corners[0]).abs().max(Vec2::splat(0.01));
        let middle = ((corners[0] + corners[1]) / size - 1.0) * Vec2::new(1.0, -1.0);
        let zoom =
            Mat4::from_scale(scale.extend(1.0)) * Mat4::from_translation(-middle.extend(0.0));
        let settings = Settings { culling: true, lod_error: 0.0, ..self.settings };
        let view = self.view_of(
            &Camera { projection: zoom * camera.projection, ..*camera },
            viewport,
            &settings,
        )?;
        self.prepare()?;
        let (mut visible, frustum, instances) =
            (Visible::default(), view.frustum(), &self.storage.instances);
        visible.cull(&self.storage, self.index.sync(instances.spheres()), &view);

        let (mut found, mut poses) = (Vec::new(), PoseCache::default());
        for item in
            visible.items.into_iter().filter(|it| instances.prefab(it.slot).key.flags.pickable)
        {
            let (batch, transform) =
                (&instances.part(item).batch, instances.record(item).transform());
            let reaches_in = frustum.contains_oriented(batch.mesh.aabb, &transform) || {
                let (mesh, Affine3A { matrix3, translation }) = self.posed(item, &mut poses)?;
                let placed = |corner: &Vertex| {
                    matrix3 * Vec3A::from(corner.position) + (translation - frustum.origin)
                };
                mesh.corners().any(|it| !frustum.clip_triangle(it.map(placed), 0.0).is_empty())
            };
            found.extend(reaches_in.then_some(item));
        }
        found.sort_by_cached_key(|&item| self.storage.spawn_order(item));
        Ok(found.into_iter().filter_map(|item| self.storage.entity_id(item)).collect())
    }

    fn cast(&mut self, origin: DVec3, direction: DVec3, length: f64) -> Result<Option<Hit>> {
        let Some(direction) = direction.try_normalize().filter(|_| origin.is_finite()) else {
            return Err(Error::Invalid("a ray needs a finite origin and a direction".into()));
        };
        self.prepare()?;
        self.index.sync(self.storage.instances.spheres());
        let (storage, ray) = (&self.storage, Ray::new(origin, direction));
        let (mut segment, mut nearest) = (Segment { origin, direction, length }, None);
        let (mut failure, mut poses) = (Ok(()), PoseCache::default());
        self.index.cast(storage.instances.spheres(), &ray, rounded_up(length), |slot| {
            let prefab = storage.instances.prefab(slot);
            let is_wanted =
                prefab.key.flags.pickable && prefab.key.flags.layers & self.settings.layers != 0;
            for (item, part) in storage.items(slot).zip(&prefab.parts).filter(|_| is_wanted) {
                let transform = storage.instances.record(item).transform();
                let sphere = transform_sphere(part.batch.mesh.sphere, &transform);
                if ray.hits([sphere; 4], rounded_up(segment.length)) != 0
                    && let Some((distance, triangle)) = self
                        .hit_item(item, segment, &mut poses)
                        .map_err(|error| failure = Err(error))
                        .ok()
                        .flatten()
                    && nearest.is_none_or(|(first, _)| {
                        distance < segment.length
                            || storage.spawn_order(item) < storage.spawn_order(first)
                    })
                {
                    (nearest, segment.length) = (Some((item, triangle)), distance);
                }
            }
            rounded_up(segment.length)
        });
        failure?;
        let (distance, point) = (segment.length, origin + direction * segment.length);
        Ok(nearest.and_then(|(item, triangle)| {
            Some(Hit { entity: storage.entity_id(item)?, point, distance, triangle })
        }))
    }

    /// An item's full mesh as it is now, and its transform to the world.
    fn posed(&self, item: Item, cache: &mut PoseCache) -> Result<(Cow<'_, Mesh>, Affine3A)> {
        let instances = &self.storage.instances;
        let (batch, transform) = (&instances.part(item).batch, instances.record(item).transform());
        let mesh = self.assets.meshes.get(batch.mesh_id)?;
        let Some((Motion { binding, .. }, playing)) =
            batch.motion.zip(instances.playbacks.get(item.slot))
        else {
            return Ok((Cow::Borrowed(mesh.full()?), transform));
        };
        let stored = self.assets.rigs.stored.get(binding.rig)?;
        cache.take_if(|(rig, known, _)| (*rig, &*known) != (binding.rig, playing));
        let (.., pose) = cache
            .get_or_insert_with(|| (binding.rig, playing.clone(), stored.pose(playing, self.time)));
        let (joints, weights) = pose.of(&stored.rig.bindings()[binding.index as usize]);
        Ok(match &mesh.deformable {
            Some(deformable) => {
                (Cow::Owned(deformable.levels[0].posed(joints, weights)), transform)
            }
            None => (Cow::Borrowed(mesh.full()?), transform * joints[0]),
        })
    }

    fn hit_item(
        &self,
        item: Item,
        segment: Segment,
        poses: &mut PoseCache,
    ) -> Result<Option<(f64, usize)>> {
        let (batch, (mesh, transform)) =
            (&self.storage.instances.part(item).batch, self.posed(item, poses)?);
        // A mesh that was posed for this ray alone is not worth building a hierarchy for.
        let tree = match mesh {
            Cow::Borrowed(_) => Some(self.assets.meshes.get(batch.mesh_id)?.with_tree()?.1),
            Cow::Owned(_) => None,
        };
        let material = self.material(batch.material_id)?;
        let alpha = material
            .texture
            .and_then(|id| self.assets.textures.get(id).ok()?.alpha())
            .map(Mipmaps::without_mipmaps);
        let surface = Surface {
            texture: alpha.as_ref().map(|alpha| (alpha, material.sampling)),
            cutout: material.cutout,
            two_sided: material.two_sided,
            ..Surface::default()
        };
        Ok(hit_mesh(&mesh, tree, &surface, &transform.as_daffine3(), segment))
    }
}

/// The points from `origin` to `origin + direction * length`. `direction` is of length 1.
#[derive(Clone, Copy)]
struct Segment {
    origin: DVec3,
    direction: DVec3,
    length: f64,
}

/// A limit for the `f32` bounding tests, which is never less than `distance`.
fn rounded_up(distance: f64) -> f32 {
    (distance as f32 * (1.0 + 1e-5)).min(f32::MAX)
}

/// The distance to the nearest triangle, and its index.
fn hit_mesh(
    mesh: &Mesh,
    tree: Option<&Bvh>,
    surface: &Surface,
    transform: &DAffine3,
    segment: Segment,
) -> Option<(f64, usize)> {
    let (determinant, mut nearest) = (transform.matrix3.determinant(), None);
    // A flattened entity has no inverse. Its triangles are then all transformed and tested in the
    // world's coordinates.
    let inverse = Some(determinant)
        .filter(|determinant| determinant.is_normal())
        .map(|_| transform.inverse());
    let (origin, direction) = match &inverse {
        Some(inverse) => {
            (inverse.transform_point3(segment.origin), inverse.transform_vector3(segment.direction))
        }
        None => (segment.origin, segment.direction),
    };
    let mut visit = |triangles: &[u32]| {
        for &triangle in triangles {
            let corners =
                mesh.triangles()[triangle as usize].map(|index| &mesh.vertices()[index as usize]);
            let positions = corners.map(|corner| corner.position.as_dvec3());
            let positions = if inverse.is_some() {
                positions
            } else {
                positions.map(|position| transform.transform_point3(position))
            };
            if let Some((distance, weights)) =
                hit_triangle(positions, origin, direction, surface.two_sided)
                && distance <= nearest.map_or(segment.length, |(distance, _)| distance)
                && let (uv, alpha) = Vertex::uv_and_alpha(corners, weights)
                && surface.opacity_at(uv, alpha).is_some()
            {
                nearest = Some((distance, triangle as usize));
            }
        }
        rounded_up(nearest.map_or(segment.length, |(distance, _)| distance))
    };
    match inverse.and(tree) {
        Some(tree) => {
            tree.cast(&Ray::new(origin, direction), rounded_up(segment.length), &mut visit)
        }
        None => _ = visit(&(0..mesh.triangles().len() as u32).collect::<Vec<_>>()),
    }
    nearest
}

/// Möller and Trumbore's test. Returns the distance, and the barycentric weights of b and c.
fn hit_triangle(
    [a, b, c]: [DVec3; 3],
    origin: DVec3,
    direction: DVec3,
    two_sided: bool,
) -> Option<(f64, Vec2)> {
    let (edge_b, edge_c, from_a) = (b - a, c - a, origin - a);
    let p = direction.cross(edge_c);
    let determinant = edge_b.dot(p);
    let u = Some(from_a.dot(p) / determinant)
        .filter(|u| (0.0..=1.0).contains(u) && (two_sided || determinant > 0.0))?;
    let q = from_a.cross(edge_b);
    let (v, distance) = (direction.dot(q) / determinant, edge_c.dot(q) / determinant);
    (v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then(|| (distance, Vec2::new(u as f32, v as f32)))
}
