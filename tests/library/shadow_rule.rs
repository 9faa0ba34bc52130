//! A seeded sweep of scenes, suns and cameras, each checked against shadow rays on the CPU.
//!
//! `SHADOW_RULE_SCENES=500 cargo test --release shadow_rule -- --nocapture` is a long run.

use crate::{generated::*, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Entity, Material, Mesh, Picture, World,
    entities::{EntityId, MeshId, VertexHook},
    gl::Target,
    glam::{Affine3A, Quat, UVec2, Vec2, Vec3, camera::rh},
    mesh::Vertex,
};
use std::{
    collections::HashMap,
    f32::consts::{FRAC_PI_2, TAU},
};

const FRAME: UVec2 = UVec2::new(256, 160);
/// The sun grazes a triangle if it is under 6° above it, by its plane or by its normals. A white
/// surface at that angle shows this level.
const GRAZED_SINE: f32 = 0.105;
const GRAZED_LEVEL: u8 = 91;
/// A few pixels are too small a sample, so a share of wrong ones is taken of at least this many.
const MIN_PIXELS: u32 = FRAME.x * FRAME.y / 20;
/// A pixel is left out if it is within this many of a shadow's edge. So is one that near to an
/// entity's outline, since the edge of a shadow may be just behind that.
const EDGE_PIXELS: f32 = 3.0;
/// Under a lower sun than this, an edge is drawn out along the surface, and that margin with it.
const LOW_SINE: f32 = 0.5;
const TIME: f32 = 0.8;
const SWAY: &str = "uniform float unit;
vec3 displace(vec3 position, vec3 place, vec4 data, float time) {
    return vec3(0.25 * unit * time * position.y * position.y, 0.0, 0.0);
}";

/// The same as [`SWAY`], in units of the scene.
fn sway(position: Vec3) -> Vec3 {
    Vec3::X * 0.25 * TIME * position.y * position.y
}

/// A world to draw, and the same at full detail with the sway applied, to cast rays into.
struct Scene {
    drawn: World,
    truth: World,
    meshes: HashMap<MeshId, Mesh>,
    /// From the scene's own units to the world.
    frame: Affine3A,
    unit: f32,
}

impl Scene {
    fn add(
        &mut self,
        mesh: &Mesh,
        material: &Material,
        leaves: Option<&Picture>,
        places: &[Affine3A],
    ) {
        let sways = material.vertex_hook.is_some();
        let [drawn, truth] = [&mut self.drawn, &mut self.truth].map(|world| {
            let texture = leaves.map(|picture| world.add_texture(picture).unwrap());
            world.add_material(&Material { texture, ..material.clone() }).unwrap()
        });
        let shared = self.add_to_truth(mesh.clone());
        let entity =
            Entity::new(self.drawn.add_mesh_with_levels(mesh, &mesh.levels()).unwrap(), drawn);
        for place in places {
            let moved = |vertex: &Vertex| Vertex {
                position: vertex.position + place.matrix3.inverse() * sway(vertex.position),
                ..*vertex
            };
            let own = sways.then(|| self.add_to_truth(map_vertices(mesh, moved)));
            let transform = self.frame * *place;
            self.drawn.spawn(Entity { transform, ..entity }).unwrap();
            self.truth
                .spawn(Entity { transform, ..Entity::new(own.unwrap_or(shared), truth) })
                .unwrap();
        }
    }

    fn add_to_truth(&mut self, mesh: Mesh) -> MeshId {
        let id = self.truth.add_mesh(&mesh).unwrap();
        self.meshes.insert(id, mesh);
        id
    }

    /// `None` for the background.
    fn answer(&mut self, camera: &Camera, pixel: UVec2, toward_sun: Vec3) -> Option<Answer> {
        let seen = self.truth.pick(camera, FRAME, pixel.as_vec2() + 0.5).unwrap()?;
        let Entity { mesh, transform, .. } = self.truth.get(seen.entity).unwrap();
        let [a, b, c] = self.meshes[&mesh].triangles()[seen.triangle].map(|index| {
            transform.matrix3 * self.meshes[&mesh].vertices()[index as usize].position
        });
        let normal = (b - a).cross(c - a).normalize();
        let toward_eye = camera.unproject(FRAME, pixel.as_vec2() + 0.5, -1.0) - seen.point;
        let sine = normal.dot(toward_sun) * normal.dot(toward_eye.as_vec3()).signum();

        let (unit, toward_sun) = (f64::from(self.unit), toward_sun.as_dvec3().normalize());
        let hit = self.truth.cast_ray(seen.point + toward_sun * 500.0 * unit, -toward_sun).unwrap();
        Some(Answer {
            entity: seen.entity,
            is_dark: hit.is_some_and(|hit| hit.distance < 499.999 * unit),
            sine,
        })
    }
}

/// What the rays find at the point under a pixel.
#[derive(Clone, Copy)]
struct Answer {
    entity: EntityId,
    is_dark: bool,
    /// Of the sun's angle above the side of its triangle that shows.
    sine: f32,
}

fn ground_height(hills: f32, place: Vec2) -> f32 {
    hills * (0.21 * place.x).sin() * (0.17 * place.y).cos()
}

/// Balls, boxes and swaying trees on a ground that may roll, and a tower that may be out of view.
fn populate(scene: &mut Scene, random: &mut Rng) {
    let (plain, hills) = (Material::default(), if random.bool() { 0.0 } else { 1.5 });
    let ground = Mesh::surface(UVec2::splat(if hills > 0.0 { 60 } else { 1 }), |uv| {
        let (place, height) = ((uv - 0.5) * 120.0, |place| ground_height(hills, place));
        let slope = |step: Vec2| height(place - step / 2.0) - height(place + step / 2.0);
        (
            Vec3::new(place.x, height(place), place.y),
            Vec3::new(slope(Vec2::X), 1.0, slope(Vec2::Y)).normalize(),
        )
    });
    scene.add(&ground, &plain, None, &[Affine3A::IDENTITY]);
    let mut scatter = |count, lift: f32| -> Vec<_> {
        let place = |_| {
            let spot = (Vec2::new(random.f32(), random.f32()) - 0.5) * 110.0;
            let (size, turn) =
                (log_uniform(random, 0.7, 1.6), Quat::from_rotation_y(TAU * random.f32()));
            let height = ground_height(hills, spot) + lift * size;
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(size),
                turn,
                Vec3::new(spot.x, height, spot.y),
            )
        };
        (0..count).map(place).collect()
    };
    let lumpy = merged([(ball(16, 1.0), Affine3A::IDENTITY), (ball(10, 0.5), at(0.9, 0.8, 0.0))]);
    scene.add(&lumpy, &plain, None, &scatter(260, 0.9));
    scene.add(&Mesh::cube(1.6), &plain, None, &scatter(60, 0.6));

    let holes = Picture::from_fn(UVec2::splat(64), |x, y| {
        [255, 255, 255, 255 * u8::from((x / 16 + y / 32) % 2 == 0)]
    });
    let crown = ball(12, 1.1);
    let trunk = with_uvs(&tube(10, 0.15, 1.6), |_| Vec2::splat(0.1));
    let tree = merged([(crown, at(0.0, 2.0, 0.0)), (trunk, at(0.0, 0.5, 0.0))]);
    let vertex_hook = Some(VertexHook { glsl: SWAY.into(), reach: 2.0 * scene.unit });
    let leafy = Material { cutout: Some(0.5), two_sided: true, vertex_hook, ..plain.clone() };
    scene.add(&tree, &leafy, Some(&holes), &scatter(200, 0.0));
    let tower = scatter(1, 0.0)[0] * Affine3A::from_scale(Vec3::new(4.0, 60.0, 4.0));
    scene.add(&Mesh::cube(1.0), &plain, None, &[tower]);
}

/// At the middle of the view, a unit takes 5 to 40 pixels.
fn any_camera(scene: &Scene, random: &mut Rng, is_orthographic: bool) -> Camera {
    let toward_eye = Quat::from_rotation_y(TAU * random.f32())
        * Quat::from_rotation_x(-log_uniform(random, 0.3, 1.5))
        * Vec3::Z;
    let (half, unit) =
        (FRAME.as_vec2() / 2.0 / log_uniform(random, 5.0, 40.0) * scene.unit, scene.unit);
    let (distance, projection) = match log_uniform(random, 0.3, 1.2) {
        _ if is_orthographic => (
            300.0 * unit,
            rh::proj::opengl::orthographic(-half.x, half.x, -half.y, half.y, unit, 900.0 * unit),
        ),
        angle => (
            half.y / (angle / 2.0).tan(),
            rh::proj::opengl::perspective(angle, 1.6, 0.01 * unit, 1e3 * unit),
        ),
    };
    let target = Vec3::new(random.f32() - 0.5, 0.04, random.f32() - 0.5) * 50.0;
    let eye = scene.frame.as_daffine3().transform_point3(target.as_dvec3())
        + (toward_eye * distance).as_dvec3();
    Camera::looking_to(eye, -toward_eye, projection)
}

/// For the pixels that should be lit and those that should be dark, how many are wrong and in all.
fn tally(answers: &[Option<Answer>], [plain, shadowed]: [Picture; 2]) -> [[u32; 2]; 2] {
    let (mut counts, answer) = ([[0; 2]; 2], |x: u32, y: u32| answers[(y * FRAME.x + x) as usize]);
    for (x, y) in (0..FRAME.y).flat_map(|y| (0..FRAME.x).map(move |x| (x, y))) {
        let Some(Answer { entity, is_dark, sine: sine @ GRAZED_SINE.. }) = answer(x, y) else {
            continue;
        };
        let margin = (EDGE_PIXELS * (LOW_SINE / sine).max(1.0)).round() as u32;
        let around = |at: u32, size: u32| at.saturating_sub(margin)..size.min(at + margin + 1);
        let agrees = |u, v| {
            answer(u, v).is_some_and(|other| (other.entity, other.is_dark) == (entity, is_dark))
        };
        let [before, after] = [&plain, &shadowed].map(|picture| f32::from(picture.pixel(x, y)[1]));
        if before > GRAZED_LEVEL.into()
            && around(y, FRAME.y).all(|v| around(x, FRAME.x).all(|u| agrees(u, v)))
        {
            let is_wrong = if is_dark { after > 0.5 * before } else { after < 0.85 * before };
            let [wrong, all] = &mut counts[usize::from(is_dark)];
            (*wrong, *all) = (*wrong + u32::from(is_wrong), *all + 1);
        }
    }
    counts
}

#[test]
fn shadows_fall_where_rays_from_the_sun_are_stopped() {
    let first = env_number("SHADOW_RULE_FIRST", 0);
    let (mut studio, _) = Studio::new();
    let (mut failures, mut totals) = (Vec::new(), [[0; 2]; 2]);
    for seed in first..first + env_number("SHADOW_RULE_SCENES", 6) {
        let random = &mut Rng::with_seed(seed);
        // In metres, in millimetres, a thousandth of the size, and far from the origin.
        let (unit, offset) =
            [(1.0, 0.0), (1000.0, 0.0), (0.001, 0.0), (1.0, 1e5)][seed as usize % 4];
        let frame = at(offset, 0.0, -offset) * Affine3A::from_scale(Vec3::splat(unit));
        let mut scene = Scene {
            drawn: World::new(&studio.gpu),
            truth: World::new(&studio.gpu),
            meshes: HashMap::new(),
            frame,
            unit,
        };
        populate(&mut scene, random);
        scene.drawn.set_uniform("unit", unit);
        (scene.drawn.time, scene.drawn.settings.ambient) = (TIME.into(), 0.0);
        let create = if seed % 3 == 0 { Target::new } else { Target::with_reversed_depth };
        studio.target = create(&studio.gpu, FRAME).unwrap();

        // A grazing sun, one overhead, and one between.
        for (view, elevation) in
            [log_uniform(random, 0.12, 0.35), FRAC_PI_2, log_uniform(random, 0.3, 1.3)]
                .into_iter()
                .enumerate()
        {
            let bearing = Quat::from_rotation_y(TAU * random.f32());
            let toward_sun = bearing * Vec3::new(0.0, elevation.sin(), elevation.cos().max(0.0));
            studio.camera = any_camera(&scene, random, (seed as usize + view).is_multiple_of(3));
            scene.drawn.settings.light_direction = -toward_sun;
            let pictures = [false, true].map(|shadows| {
                scene.drawn.settings.shadows = shadows;
                studio.picture(&mut scene.drawn)
            });
            let pixels = (0..FRAME.y).flat_map(|y| (0..FRAME.x).map(move |x| UVec2::new(x, y)));
            let answers: Vec<_> =
                pixels.map(|pixel| scene.answer(&studio.camera, pixel, toward_sun)).collect();
            let counts @ [lit, dark] = tally(&answers, pictures);
            if 200 * lit[0] > lit[1].max(MIN_PIXELS) || 50 * dark[0] > dark[1].max(MIN_PIXELS) {
                failures.push(format!("seed {seed}, view {view}: lit {lit:?}, dark {dark:?}"));
            }
            totals =
                [0, 1].map(|kind| [0, 1].map(|column| totals[kind][column] + counts[kind][column]));
        }
    }
    println!("Wrong, of all: lit {:?}, dark {:?}", totals[0], totals[1]);
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(totals.iter().all(|&[_, all]| all > 10_000), "{totals:?}");
}
