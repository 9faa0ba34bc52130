//! Picking, against brute force and against the picture.

use crate::harness::*;
use fastrand::Rng;
use instanced_cubes::{
    Entity, Material, Mesh, Picture, World,
    entities::EntityId,
    glam::{Affine3A, DMat3, DVec3, Quat, UVec2, Vec2, Vec3},
};

fn vector(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// Uneven, and mirrored half of the time.
fn placement(random: &mut Rng, spread: f32) -> Affine3A {
    let (scale, turn) = (vector(random), Quat::from_scaled_axis(vector(random) * 3.0));
    Affine3A::from_scale_rotation_translation(
        scale + scale.signum() * 0.2,
        turn,
        vector(random) * spread,
    )
}

/// Solves for every triangle in the world's coordinates. Back faces count.
fn brute_force(
    world: &World,
    ids: &[EntityId],
    mesh: &Mesh,
    origin: DVec3,
    direction: DVec3,
) -> Option<(f64, EntityId)> {
    let mut hits = Vec::new();
    for (id, entity) in
        ids.iter().map(|&id| (id, world.get(id).unwrap())).filter(|(_, entity)| entity.visible)
    {
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|index| {
                entity
                    .transform
                    .as_daffine3()
                    .transform_point3(mesh.vertices()[index as usize].position.into())
            });
            let DVec3 { x: u, y: v, z: distance } =
                DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a);
            hits.extend(
                (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then_some((distance, id)),
            );
        }
    }
    hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn a_ray_finds_what_brute_force_finds_while_the_world_changes() {
    for (count, mesh, spread) in [(30, Mesh::sphere(1.0), 3.0), (5000, Mesh::cube(1.0), 25.0)] {
        let ((studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(count));
        let material =
            world.add_material(&Material { two_sided: true, ..Material::default() }).unwrap();
        let entity =
            Entity::new(world.add_mesh_with_levels(&mesh, &mesh.levels()).unwrap(), material);
        let mut ids: Vec<_> = (0..count)
            .map(|_| {
                world.spawn(Entity { transform: placement(random, spread), ..entity }).unwrap()
            })
            .collect();
        let mut hits = 0;
        for round in 0..120 {
            let (index, transform) = (random.usize(..ids.len()), placement(random, spread));
            match round % 5 {
                0 => world.set_transform(ids[index], transform).unwrap(),
                1 => world.set_visible(ids[index], random.bool()).unwrap(),
                2 => world.remove(ids.swap_remove(index)).unwrap(),
                3 => ids.push(world.spawn(Entity { transform, ..entity }).unwrap()),
                _ => drop(studio.stats(&mut world)),
            }
            // Aimed near what has just changed.
            let origin = (vector(random) * spread).as_dvec3();
            let direction = ((Vec3::from(transform.translation) + vector(random) * 0.2).as_dvec3()
                - origin)
                .normalize();
            let (hit, expected) = (
                world.cast_ray(origin, direction * 7.0).unwrap(),
                brute_force(&world, &ids, &mesh, origin, direction),
            );
            assert_eq!(hit.map(|hit| hit.entity), expected.map(|(_, id)| id), "round {round}");
            if let Some((hit, (distance, _))) = hit.zip(expected) {
                assert!(hit.point.distance(origin + direction * distance) < 1e-9);
                hits += 1;
            }
        }
        assert!((30..120).contains(&hits), "{hits}");
    }
}

#[test]
fn a_pick_names_the_entity_that_the_pixel_shows() {
    let ((studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(1));
    let holes = Picture::from_fn(UVec2::splat(64), |x, y| {
        [255, 255, 255, 255 * u8::from(x / 32 == y / 32)]
    });
    let texture = Some(world.add_texture(&holes).unwrap());
    let cube = cube_in(
        &mut world,
        &Material { texture, cutout: Some(0.5), lit: false, ..Material::default() },
    );
    for red in (10..250).step_by(4) {
        world
            .spawn(Entity { transform: placement(random, 3.0), color: [red, 0, 0], ..cube })
            .unwrap();
    }
    let (picture, mut wrong, mut hits) = (studio.picture(&mut world), 0, 0);
    for (x, y) in (0..128).flat_map(|y| (0..128).map(move |x| (x, y))) {
        let hit = world
            .pick(&studio.camera, studio.target.size(), Vec2::new(x as f32, y as f32) + 0.5)
            .unwrap();
        let red = hit.map_or(0, |hit| world.get(hit.entity).unwrap().color[0]);
        (wrong, hits) = (
            wrong + usize::from(red.abs_diff(picture.pixel(x, y)[0]) > 1),
            hits + usize::from(hit.is_some()),
        );
    }
    // The rasteriser rounds corners, and the filter rounds alpha.
    assert!(hits > 2000 && wrong < hits / 50, "{wrong} of {hits}");
}

#[test]
fn layers_leave_an_entity_out_of_a_camera_and_pickable_out_of_picks() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material { lit: false, ..Material::default() });
    let [front, back] = [(2.0, 200), (0.0, 100)].map(|(z, red)| {
        world.spawn(Entity { transform: at(0.0, 0.0, z), color: [red, 0, 0], ..cube }).unwrap()
    });
    let seen = |world: &mut World| {
        let hit = world.pick(&studio.camera, studio.target.size(), Vec2::splat(64.0)).unwrap();
        (studio.picture(world).pixel(64, 64)[0], hit.unwrap().entity)
    };
    world.set_layers(front, 2).unwrap();
    assert_eq!(seen(&mut world), (200, front));
    world.settings.layers = 1;
    assert_eq!(seen(&mut world), (100, back));
    world.settings.layers = 3;
    world.set_pickable(front, false).unwrap();
    assert_eq!(seen(&mut world), (200, back));
}

#[test]
fn a_rectangle_holds_the_entities_that_would_paint_a_pixel_of_it() {
    let ((studio, mut world), random) = (Studio::new(), &mut Rng::with_seed(7));
    let cube = cube_in(&mut world, &Material::default());
    let parts = [-0.8, 0.8].map(|x| Entity { transform: at(x, 0.0, 0.0), ..cube });
    let models: Vec<_> =
        (0..25).map(|_| world.spawn_model(&parts, placement(random, 3.5)).unwrap()).collect();
    let ids: Vec<_> =
        models.iter().flat_map(|&model| world.model_entities(model).unwrap().to_vec()).collect();
    let found = world
        .pick_rectangle(
            &studio.camera,
            studio.target.size(),
            [Vec2::new(100.0, 20.0), Vec2::new(50.0, 70.0)],
        )
        .unwrap();
    assert!((5..40).contains(&found.len()));
    for id in ids {
        let mut alone = World::new(&studio.gpu);
        let entity = Entity {
            transform: world.get(id).unwrap().transform,
            ..cube_in(&mut alone, &Material::default())
        };
        alone.spawn(entity).unwrap();
        let picture = studio.picture(&mut alone);
        let paints = |margin: u32| {
            (20 - margin..70 + margin)
                .any(|y| (50 - margin..100 + margin).any(|x| picture.pixel(x, y) != BACKGROUND))
        };
        assert!(if found.contains(&id) { paints(3) } else { !paints(0) });
    }
}
