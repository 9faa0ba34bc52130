//! Levels of detail and impostors.

use crate::{generated::*, harness::*};
use instanced_cubes::{
    Camera, Entity, Material, Mesh, Picture, World,
    entities::Reason,
    glam::{Affine3A, Quat, UVec2, Vec2, Vec3, camera::rh},
    mesh::{Level, Vertex, levels_of_parts},
};
use std::f32::consts::{PI, TAU};

/// The part of a lumpy ball between two heights, from 0 at the top to 1.
fn lumps(from: f32, to: f32) -> Mesh {
    Mesh::surface(UVec2::new(40, 12), |uv| {
        let (turn, down) = (TAU * uv.x.fract(), PI * (from + (to - from) * uv.y));
        let normal = Vec3::new(down.sin() * turn.sin(), down.cos(), down.sin() * turn.cos());
        (normal * (0.85 + 0.12 * down.sin() * (3.0 * turn).sin()), normal)
    })
}

fn flat_shaded(mesh: &Mesh) -> Mesh {
    let vertices = mesh.triangles().iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize].position);
        [a, b, c].map(|position| {
            Vertex::new(position, (b - a).cross(c - a).normalize_or_zero(), Vec2::ZERO)
        })
    });
    let triangles = (0..mesh.triangles().len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    Mesh::new(vertices.collect(), triangles.collect()).unwrap()
}

/// The upper half takes one flat colour from its texture, as the parts of an atlas do.
fn half_in_one_texel(mesh: &Mesh) -> Mesh {
    with_uvs(mesh, |vertex| match vertex.position.y {
        ..-0.1 => vertex.uv * 4.0,
        _ => Vec2::splat(0.08),
    })
}

/// Loose triangles, which nothing can simplify without thinning them.
fn leaves() -> Mesh {
    let random = &mut fastrand::Rng::with_seed(2);
    let vertices = (0..300).flat_map(|_| {
        let centre = point_in_cube(random, 1.3);
        [(); 3].map(|()| {
            Vertex::new(centre + point_in_cube(random, 0.3), centre.normalize(), Vec2::ZERO)
        })
    });
    Mesh::new(vertices.collect(), (0..300).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect())
        .unwrap()
}

/// 900 copies on a square of side 75, turned at random, some stretched and some mirrored.
fn meadow(world: &mut World, parts: &[(Mesh, Material)]) {
    let levels = levels_of_parts(&parts.iter().map(|(mesh, _)| mesh).collect::<Vec<_>>(), |_| {});
    for ((mesh, material), levels) in parts.iter().zip(levels) {
        let part = Entity::new(
            world.add_mesh_with_levels(mesh, &levels).unwrap(),
            world.add_material(material).unwrap(),
        );
        let random = &mut fastrand::Rng::with_seed(1);
        for copy in 0..900 {
            let scale = [Vec3::ONE, Vec3::new(0.6, 1.5, 0.6), Vec3::new(-1.0, 1.0, 1.0)][copy % 3];
            let place = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 75.0;
            let transform = Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_rotation_y(TAU * random.f32()),
                place,
            );
            world.spawn(Entity { transform, ..part }).unwrap();
        }
    }
}

#[test]
fn the_default_holds_the_picture_rule_for_any_kind_of_model_and_camera() {
    let (mut studio, _) = Studio::new();
    let stripes = Picture::from_fn(UVec2::splat(64), |x, y| {
        [[255, 40, 40, 255], [240; 4], [30, 30, 200, 255]][(x / 11 + y / 22) as usize % 3]
    });
    let (plain, green) =
        (Material::default(), Material { color: [60, 220, 60], ..Material::default() });
    for kind in ["textured", "atlas", "flat", "parts", "leaves"] {
        let mut world = World::new(&studio.gpu);
        let texture = Some(world.add_texture(&stripes).unwrap());
        let parts = match kind {
            "textured" => vec![(lumps(0.0, 1.0), Material { texture, ..plain.clone() })],
            "atlas" => {
                vec![(half_in_one_texel(&lumps(0.0, 1.0)), Material { texture, ..plain.clone() })]
            }
            "flat" => vec![(flat_shaded(&lumps(0.0, 1.0)), plain.clone())],
            "parts" => vec![(lumps(0.0, 0.5), plain.clone()), (lumps(0.5, 1.0), green.clone())],
            _ => vec![(leaves(), Material { two_sided: true, ..green.clone() })],
        };
        meadow(&mut world, &parts);
        let orthographic =
            |reach: f32| rh::proj::opengl::orthographic(-reach, reach, -reach, reach, 1.0, 300.0);
        let from = |eye: Vec3, projection| Camera::looking_to(eye.as_dvec3(), -eye, projection);
        let projection = rh::proj::opengl::perspective(0.9, 1.0, 1.0, 300.0);
        let mut triangles = [0; 2];
        for (name, camera) in [
            ("low", from(Vec3::new(0.0, 5.0, 40.0), projection)),
            ("high", from(Vec3::new(10.0, 60.0, 30.0), projection)),
            ("from below", from(Vec3::new(10.0, -30.0, 30.0), projection)),
            ("orthographic", from(Vec3::new(40.0, 50.0, 60.0), orthographic(16.0))),
            ("far orthographic", from(Vec3::new(40.0, 50.0, 60.0), orthographic(120.0))),
        ] {
            studio.camera = camera;
            let errors = studio.picture_errors(&mut world, UVec2::splat(256));
            assert!(keeps_picture_rule(errors), "{kind}, {name}: {errors:?}");
            let stats = world.completed_stats().unwrap();
            triangles =
                [triangles[0] + stats.triangles, triangles[1] + stats.full_detail_triangles];
        }
        assert!(3 * triangles[0] < triangles[1], "{kind}: {triangles:?}");
    }
}

#[test]
fn each_entity_takes_its_own_level_and_a_level_is_a_group() {
    let (studio, mut world) = Studio::new();
    let ball = Mesh::sphere(1.0);
    let supplied = [Level { mesh: Mesh::cube(1.0), error: 0.1 }];
    let entity = Entity {
        mesh: world.add_mesh_with_levels(&ball, &supplied).unwrap(),
        ..cube_in(&mut world, &Material::default())
    };
    // A unit is 137 pixels over its distance, so the cube will do from 27 away, or 55 when doubled.
    for (z, scale) in [(0.0, 1.0), (-15.0, 1.0), (-22.0, 1.0), (-30.0, 2.0)] {
        world
            .spawn(Entity {
                transform: at(0.0, 0.0, z) * Affine3A::from_scale(Vec3::splat(scale)),
                ..entity
            })
            .unwrap();
    }
    let stats = studio.stats(&mut world);
    assert_eq!(
        (stats.triangles, stats.full_detail_triangles, stats.primitives),
        (3 * 768 + 12, 4 * 768, 3 * 768 + 12)
    );
    assert_eq!(
        (studio.counts(&mut world), world.explain()[0].reason),
        ([2, 1, 4, 1], Reason::OwnLevel)
    );
    world.settings.lod_error = 0.0;
    assert_eq!(studio.stats(&mut world).triangles, 4 * 768);

    world.settings.lod_error = f32::NAN;
    assert!(world.render(&studio.camera, studio.target.size()).is_err());
    assert!(
        world.add_mesh_with_levels(&ball, &[Level { error: -1.0, mesh: ball.clone() }]).is_err()
    );
}

#[test]
fn a_plain_mesh_is_drawn_as_given_and_grouping_changes_no_pixel_of_an_impostor() {
    let (mut studio, mut world) = Studio::new();
    meadow(&mut world, &[(lumps(0.0, 1.0), Material::default())]);
    studio.camera = Camera::looking_at(Vec3::new(0.0, 40.0, 60.0), Vec3::ZERO, 1.0);
    let grouped = studio.picture(&mut world);
    assert_eq!(studio.stats(&mut world).triangles, 0);
    world.settings.grouping = false;
    assert!(studio.picture(&mut world) == grouped);

    let cube = cube_in(&mut world, &Material::default());
    spawn_many(&mut world, cube, 100);
    assert_eq!(studio.stats(&mut world).triangles, 1200);
}

#[test]
fn an_impostor_is_not_shared_with_a_material_that_cuts_it_differently() {
    let (mut studio, _) = Studio::new();
    studio.camera = Camera::looking_at(Vec3::Z * 60.0, Vec3::ZERO, 1.0);
    let holes = Picture::from_fn(UVec2::splat(8), |x, _| [255, 255, 255, 255 * (x % 2) as u8]);
    let [alone, after_a_solid_one] = [false, true].map(|has_solid| {
        let mut world = World::new(&studio.gpu);
        let mesh = world.add_mesh_with_levels(&Mesh::sphere(2.0), &[]).unwrap();
        let texture = Some(world.add_texture(&holes).unwrap());
        let [solid, cut] = [None, Some(0.5)].map(|cutout| {
            let material = Material { texture, cutout, ..Material::default() };
            Entity::new(mesh, world.add_material(&material).unwrap())
        });
        let solids = spawn_many(&mut world, solid, if has_solid { 100 } else { 0 });
        studio.stats(&mut world);
        solids.into_iter().for_each(|id| world.set_visible(id, false).unwrap());
        spawn_many(&mut world, cut, 100);
        assert_eq!(studio.stats(&mut world).triangles, 0);
        studio.picture(&mut world)
    });
    assert!(alone == after_a_solid_one && alone.pixels().iter().any(|&pixel| pixel != BACKGROUND));
}

#[test]
fn the_border_between_two_parts_is_the_same_at_every_level() {
    let halves = [lumps(0.0, 0.5), lumps(0.5, 1.0)];
    let border = |mesh: &Mesh| {
        let on_it = mesh.vertices().iter().filter(|vertex| {
            halves
                .iter()
                .all(|half| half.vertices().iter().any(|other| other.position == vertex.position))
        });
        on_it
            .map(|vertex| vertex.position.to_array().map(f32::to_bits))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let chains = levels_of_parts(&halves.each_ref(), |_| {});
    assert!(chains.iter().all(|chain| chain.len() >= 3) && border(&halves[0]).len() == 40);
    assert!(chains.iter().flatten().all(|level| border(&level.mesh) == border(&halves[0])));
}

#[test]
fn a_fan_that_would_take_minutes_to_simplify_is_left_as_it_is() {
    let cone = |sides| {
        Mesh::surface(UVec2::new(sides, 2), |uv| {
            let outward = Quat::from_rotation_y(TAU * uv.x.fract()) * Vec3::Z;
            ((outward - Vec3::Y) * uv.y, outward)
        })
    };
    assert!(!cone(200).levels().is_empty() && cone(50_000).levels().is_empty());
}
