//! What shares a draw, counted from the draws that were issued.

use crate::harness::*;
use instanced_cubes::{
    Count, Entity, Material, World,
    entities::Reason,
    glam::{Affine3A, Vec3},
};

fn reasons(world: &World) -> Vec<Reason> {
    world.explain().iter().map(|single| single.reason).collect()
}

#[test]
fn one_copy_past_the_limit_makes_a_second_draw() {
    let (studio, mut world) = Studio::new();
    let tiny = Entity {
        transform: Affine3A::from_scale(Vec3::splat(0.1)),
        ..cube_in(&mut world, &Material::default())
    };
    let copies = spawn_many(&mut world, tiny, 4097);
    assert_eq!(studio.counts(&mut world), [2, 1, 4097, 1]);
    assert_eq!(
        (world.explain()[0].entity, reasons(&world)),
        (copies[4096], vec![Reason::Overflow])
    );

    // Culling comes before the split.
    world.set_transform(copies[7], at(99.0, 0.0, 0.0)).unwrap();
    assert_eq!(studio.counts(&mut world), [1, 1, 4096, 1]);
    world.settings.max_instances = 1000.try_into().unwrap();
    assert_eq!((studio.counts(&mut world), reasons(&world)), ([5, 5, 4096, 1], vec![]));
    world.settings.grouping = false;
    assert_eq!(
        (studio.counts(&mut world), reasons(&world)),
        ([4096, 0, 4096, 0], vec![Reason::GroupingOff; 4096])
    );
}

#[test]
fn equal_but_separate_meshes_do_not_group_and_equal_materials_do() {
    let (studio, mut world) = Studio::new();
    let [first, second] = [(); 2].map(|()| cube_in(&mut world, &Material::default()));
    assert_eq!(first.material, second.material);
    let original = world.spawn(first).unwrap();
    assert_eq!((studio.counts(&mut world), reasons(&world)), ([1, 0, 1, 0], vec![Reason::Alone]));
    world.spawn(second).unwrap();
    assert_eq!(studio.counts(&mut world), [2, 0, 2, 0]);
    assert_eq!(
        reasons(&world),
        [Reason::DuplicateMesh(second.mesh), Reason::DuplicateMesh(first.mesh)]
    );

    let copy = world.copy(original).unwrap();
    world.set_color(copy, [9, 9, 9]).unwrap();
    assert_eq!(studio.counts(&mut world), [2, 1, 3, 1]);
}

#[test]
fn each_reason_for_a_single_draw_is_named() {
    let (studio, mut world) = Studio::new();
    let plain = cube_in(&mut world, &Material::default());
    spawn_many(&mut world, plain, 2);
    world
        .spawn(Entity { transform: Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)), ..plain })
        .unwrap();
    for (material, count) in [
        (Material { color: [1, 2, 3], ..Material::default() }, 1),
        (Material { blend: Some(0.5), ..Material::default() }, 2),
        (raw_material(0.0), 2),
        (surface_material("color.bgra"), 3),
    ] {
        let material = world.add_material(&material).unwrap();
        spawn_many(&mut world, Entity { material, ..plain }, count);
    }
    assert_eq!(studio.counts(&mut world), [8, 2, 11, 2]);
    use Reason::*;
    assert_eq!(
        reasons(&world),
        [Mirrored, DifferentMaterial, Blended, Blended, RawShader, RawShader]
    );
}

#[test]
fn a_still_frame_uploads_nothing_and_an_edit_only_its_record_and_the_slots() {
    const RECORD: u64 = 52;
    let (studio, mut world) = Studio::new();
    let cube = Entity {
        transform: Affine3A::from_scale(Vec3::splat(0.1)),
        ..cube_in(&mut world, &Material::default())
    };
    let ids = spawn_many(&mut world, cube, 3000);
    assert_eq!(studio.stats(&mut world).uploaded_bytes, 3000 * RECORD);
    world
        .set_transform(ids[900], cube.transform)
        .and(world.set_color(ids[900], cube.color))
        .unwrap();
    assert_eq!(studio.stats(&mut world).uploaded_bytes, 0);

    // The first edit makes the records resident.
    let uploads = [1.0, 2.0].map(|x| {
        world.set_transform(ids[10], at(x, 0.0, 0.0)).unwrap();
        world.set_visible(ids[500], x == 2.0).unwrap();
        studio.stats(&mut world).uploaded_bytes
    });
    assert_eq!(uploads[1], 2 * RECORD + 3000 * 4);
}

#[test]
fn a_frame_without_particles_has_its_counts_at_once() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    spawn_many(&mut world, cube, 3);
    assert!(world.completed_stats().is_none());
    let stats = world.render(&studio.camera, studio.target.size()).unwrap();
    assert_eq!(
        [stats.instanced_draws, stats.instances, stats.submitted_draws, stats.instance_groups],
        [1, 3, 3, 1].map(Count::Ready)
    );
    assert_eq!(studio.stats(&mut world).primitives, 36);
}

/// A thousand small cubes in a row, all in view.
fn row(world: &mut World) {
    let cube = cube_in(world, &Material::default());
    let place =
        |n: u16| at(f32::from(n) / 125.0 - 4.0, 0.0, 0.0) * Affine3A::from_scale(Vec3::splat(0.1));
    (0..1000).for_each(|n| _ = world.spawn(Entity { transform: place(n), ..cube }).unwrap());
}

#[test]
fn two_cameras_do_not_undo_each_others_work() {
    let (mut studio, mut world) = Studio::new();
    row(&mut world);
    let mut uploaded = |x: f32| {
        studio.camera =
            instanced_cubes::Camera::looking_at(Vec3::new(x, 0.0, 2.0), Vec3::X * x, 1.0);
        studio.stats(&mut world).uploaded_bytes
    };
    assert!([-3.0, 3.0, -3.0, 3.0].map(&mut uploaded)[0] > 0);
    assert_eq!([-3.0, 3.0, -3.0, 3.0].map(&mut uploaded), [0; 4]);
    assert_eq!([2.0, -3.0, 1.0, -3.0].map(|x| uploaded(x) > 0), [true, false, true, false]);
}
