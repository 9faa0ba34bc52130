//! Worlds large enough for the spatial index and the resident records.

use crate::{generated::point_in_cube, harness::*};
use fastrand::Rng;
use instanced_cubes::{
    Camera, Entity, Material, Mesh, World,
    entities::EntityId,
    glam::{Affine3A, DVec3, Mat4, Quat, Vec2, Vec3, camera::rh},
};

const SIDE: f32 = 120.0;

/// Mostly small. Some are huge, tiny, sheared or mirrored, and some in one place so that depths
/// tie.
fn any_transform(random: &mut Rng) -> Affine3A {
    let (turn, place) = (
        Quat::from_scaled_axis(point_in_cube(random, 6.0)),
        point_in_cube(random, SIDE) * Vec3::new(1.0, 0.05, 1.0),
    );
    let scaled = |scale| Affine3A::from_scale_rotation_translation(scale, turn, place);
    match random.u32(0..4000) {
        0 => at(0.0, -3000.0, 0.0) * scaled(Vec3::splat(3000.0)),
        1..20 => scaled(Vec3::splat(1e-5)),
        20..60 => scaled(Vec3::new(4.0, 0.2, 1.0)) * Affine3A::from_quat(turn),
        60..70 => scaled(Vec3::NEG_ONE),
        70..90 => Affine3A::IDENTITY,
        _ => scaled(Vec3::splat(0.3 + random.f32())),
    }
}

/// Its far plane is near or far, so that it sees few entities or most. At times it is inside one.
fn any_camera(random: &mut Rng) -> Camera {
    let eye = if random.u32(0..8) == 0 {
        Vec3::ZERO
    } else {
        point_in_cube(random, SIDE) * Vec3::new(1.0, 0.1, 1.0)
    };
    let reach = [10.0, 25.0, 300.0][random.usize(0..3)];
    let projection = match random.u32(0..4) {
        0 => rh::proj::opengl::orthographic(-reach, reach, -reach, reach, 0.0, reach),
        _ => rh::proj::opengl::perspective(1.2, 1.0, 0.05, reach),
    };
    Camera::looking_to(eye.as_dvec3(), point_in_cube(random, 9.0) - eye, projection)
}

fn kinds(world: &mut World, count: usize) -> Vec<Entity> {
    let ball = Mesh::surface([6, 4].into(), |uv| {
        let normal = Quat::from_rotation_y(uv.x * std::f32::consts::TAU)
            * Quat::from_rotation_x(uv.y * 3.1)
            * Vec3::Y;
        (normal * 0.5, normal)
    });
    let mesh = world.add_mesh_with_levels(&ball, &ball.levels()).unwrap();
    let material = |kind: usize| Material {
        two_sided: kind % 2 == 1,
        color: [255, !(kind as u8), !((kind >> 8) as u8)],
        blend: (kind % 50 == 49).then_some(0.5),
        ..Material::default()
    };
    (0..count).map(|kind| Entity::new(mesh, world.add_material(&material(kind)).unwrap())).collect()
}

/// Draws a world under random edits and cameras, and compares each picture and pick with those of a
/// fresh world.
fn check_against_fresh_worlds(seed: u64, kind_count: usize, rounds: usize) {
    let (mut studio, mut world) = Studio::new();
    let (random, own_kinds) = (&mut Rng::with_seed(seed), kinds(&mut world, kind_count));
    world.settings.lod_error = [0.0, 0.5][seed as usize % 2];
    // Each kind starts in a patch of its own, so that whole batches leave the view.
    let kind_at = |transform: Affine3A| {
        let patch = (transform.translation / SIDE + 0.5) * 32.0;
        if kind_count > 2 { (patch.x as usize * 32 + patch.z as usize) % kind_count } else { 0 }
    };
    // What the world should hold, in spawn order, and the kind of each.
    let mut model: Vec<(EntityId, usize, Entity)> = Vec::new();
    let mut cameras = [(); 3].map(|()| any_camera(random));
    for round in 0..rounds {
        let edits = match round {
            0 => 6000,
            _ if kind_count > 2 => [0, 1, 5, 20, 20, 50][random.usize(0..6)],
            _ => [0, 1, 5, 50, 50, if round > 30 { 2500 } else { 9 }][random.usize(0..6)],
        };
        for _ in 0..edits {
            let which = random.usize(0..model.len().max(1));
            let edit =
                if round == 0 { 0 } else { random.u32(0..if round % 9 == 0 { 9 } else { 8 }) };
            let transform = any_transform(random);
            if edit < 2 {
                let (kind, color) = (kind_at(transform), [(); 3].map(|()| random.u8(..)));
                let entity = Entity { transform, color, ..own_kinds[kind] };
                model.push((world.spawn(entity).unwrap(), kind, entity));
            } else if edit < 4 {
                world.remove(model.remove(which).0).unwrap();
            } else {
                let (id, kind, entity) = &mut model[which];
                match edit {
                    4 | 5 => entity.transform = transform,
                    6 => entity.visible ^= true,
                    7 => entity.color = [(); 3].map(|()| random.u8(..)),
                    _ => *kind ^= 1,
                }
                world.set_transform(*id, entity.transform).unwrap();
                world.set_visible(*id, entity.visible).unwrap();
                world.set_color(*id, entity.color).unwrap();
                world.set_material(*id, own_kinds[*kind].material).unwrap();
            }
        }
        if round % 35 == 34 {
            model
                .iter_mut()
                .for_each(|(.., entity)| entity.transform = at(0.3, 0.0, 0.0) * entity.transform);
            let ids: Vec<_> = model.iter().map(|&(id, ..)| id).collect();
            world.set_transforms(&ids, |index| model[index].2.transform).unwrap();
        }
        // Three cameras take turns. Each stays, creeps or jumps.
        let camera = &mut cameras[round / 4 % 3];
        match random.u32(0..6) {
            0 => *camera = any_camera(random),
            1..4 => camera.view *= Mat4::from_translation(point_in_cube(random, 1.0)),
            _ => {}
        }
        studio.camera = *camera;

        let mut fresh = World::new(&studio.gpu);
        let fresh_kinds = kinds(&mut fresh, kind_count);
        (fresh.settings.culling, fresh.settings.lod_error) = (false, world.settings.lod_error);
        let mut ordered = model.clone();
        in_drawing_order(&world, &mut ordered, |&(id, ..)| id);
        for (_, kind, entity) in ordered {
            let Entity { mesh, material, .. } = fresh_kinds[kind];
            fresh.spawn(Entity { mesh, material, ..entity }).unwrap();
        }
        let [edited, expected] = [&mut world, &mut fresh].map(|world| {
            let row = (0..128u8).step_by(16).map(|x| Vec2::new(x.into(), 64.0));
            let pick = |pixel| world.pick(&studio.camera, studio.target.size(), pixel).unwrap();
            let points: Vec<_> = row.map(pick).map(|hit| hit.map(|hit| hit.point)).collect();
            (points, studio.picture(world))
        });
        assert!(edited == expected, "seed {seed}, round {round}");
    }
}

#[test]
fn an_indexed_and_edited_world_looks_like_one_built_afresh_without_culling() {
    (0..4).for_each(|seed| check_against_fresh_worlds(seed, 2, 60));
}

#[test]
fn so_does_a_world_of_many_small_batches() {
    (0..2).for_each(|seed| check_against_fresh_worlds(seed, 1024, 40));
}

#[test]
fn a_moving_camera_sends_four_bytes_for_each_entity_in_view() {
    let (mut studio, mut world) = Studio::new();
    let (random, cube) = (&mut Rng::with_seed(1), cube_in(&mut world, &Material::default()));
    for _ in 0..20_000 {
        world
            .spawn(Entity {
                transform: Affine3A::from_translation(point_in_cube(random, SIDE)),
                ..cube
            })
            .unwrap();
    }
    // The records become resident over a few frames.
    for step in 0..7u8 {
        studio.camera = Camera::looking_at(Vec3::new(step.into(), 0.0, 100.0), Vec3::ZERO, 1.0);
        let stats = studio.stats(&mut world);
        assert!(
            stats.submitted_draws > 5000
                && (step < 5 || stats.uploaded_bytes <= 4 * stats.submitted_draws)
        );
    }
}

#[test]
fn a_scene_a_million_units_out_keeps_its_picture() {
    let (mut studio, _) = Studio::new();
    let [near, far] = [0.0, 1e6].map(|distance| {
        let (mut world, shift) =
            (World::new(&studio.gpu), Vec3::new(distance, -distance, distance));
        let ball = entity_in(&mut world, &Mesh::sphere(0.4), &Material::default());
        for n in 0..25u8 {
            let place = shift + Vec3::new(f32::from(n % 5) - 2.0, 0.25, f32::from(n / 5) - 2.0);
            world.spawn(Entity { transform: Affine3A::from_translation(place), ..ball }).unwrap();
        }
        let eye = shift.as_dvec3() + DVec3::new(2.51, 3.02, 4.33);
        studio.camera = Camera::looking_to(
            eye,
            Vec3::new(-2.5, -3.0, -4.3),
            rh::proj::opengl::perspective(0.9, 1.0, 0.1, 50.0),
        );
        studio.picture(&mut world)
    });
    let differing =
        near.pixels().iter().zip(far.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 1).count();
    assert!(near.pixel(64, 60) != BACKGROUND && differing <= 2, "{differing}");
}
