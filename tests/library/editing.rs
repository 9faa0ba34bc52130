//! Handles, bad arguments, and a world edited at random.

use crate::harness::*;
use instanced_cubes::{
    Camera, Entity, Error, Material, Mesh, World,
    entities::EntityId,
    glam::{Affine3A, EulerRot, Quat, Vec3},
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use std::collections::HashMap;

#[test]
fn a_stale_handle_is_an_error_and_never_another_entity() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    let removed = world.spawn(cube).unwrap();
    world.remove(removed).unwrap();
    let same_slot = world.spawn(cube).unwrap();

    let mut other = World::new(&studio.gpu);
    let other_cube = cube_in(&mut other, &Material::default());
    let foreign = other.spawn(other_cube).unwrap();
    for id in [removed, foreign] {
        for outcome in [
            world.set_transform(id, at(1.0, 0.0, 0.0)),
            world.set_color(id, [0; 3]),
            world.set_visible(id, false),
            world.copy(id).map(drop),
            world.remove(id),
        ] {
            assert!(matches!(outcome, Err(Error::Stale("entity"))));
        }
    }
    assert!(matches!(world.spawn(other_cube), Err(Error::Stale("mesh"))));
    assert_eq!((world.get(same_slot).unwrap(), world.entity_count()), (cube, 1));

    studio.stats(&mut world);
    assert!(world.remove_mesh(cube.mesh).is_err());
    world.remove(same_slot).unwrap();
    world.remove_mesh(cube.mesh).unwrap();
    assert!(matches!(world.spawn(cube), Err(Error::Stale("mesh"))));
    assert_eq!(studio.counts(&mut world), [0; 4]);
}

#[test]
fn bad_arguments_name_the_broken_rule_and_change_nothing() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    let id = world.spawn(cube).unwrap();
    let vertices = Mesh::square(1.0).vertices().to_vec();
    for (outcome, rule) in [
        (world.set_transform(id, at(f32::NAN, 0.0, 0.0)), "finite"),
        (world.set_transform(id, Affine3A::from_scale(Vec3::INFINITY)), "finite"),
        (
            world
                .add_material(&Material { blend: Some(f32::NAN), ..Material::default() })
                .map(drop),
            "0 to 1",
        ),
        (world.add_material(&surface_material("nonsense")).map(drop), "surface shader:2:"),
        (
            world
                .render(&Camera::looking_at(Vec3::ZERO, Vec3::ZERO, 1.0), studio.target.size())
                .map(drop),
            "finite",
        ),
        (Mesh::new(vertices.clone(), vec![[0, 1, 4]]).map(drop), "vertex 4"),
        (Mesh::new(vertices, Vec::new()).map(drop), "at least one triangle"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(rule), "{message}");
    }
    assert_eq!((world.get(id).unwrap(), studio.counts(&mut world)), (cube, [1, 0, 1, 0]));
}

#[derive(Clone, Debug)]
enum Edit {
    Spawn(Index, Affine3A, [u8; 3]),
    Copy(Index),
    Move(Index, Affine3A),
    Recolor(Index, [u8; 3]),
    Show(Index, bool),
    SetMaterial(Index, Index),
    SetMesh(Index, Index),
    Highlight(Index, bool),
    Layers(Index, u32),
    SpawnModel(Box<[(Index, Affine3A); 3]>, Affine3A),
    MoveModel(Index, Affine3A),
    MoveAll(Affine3A),
    Remove(Index),
    Render,
    MoveCamera(f32),
}

/// Some mirrored, some uneven, some out of view, and some in one place so that depths tie.
fn transform() -> impl Strategy<Value = Affine3A> {
    let scale = || prop_oneof![5 => 0.3..2.5f32, 1 => -2.0..-0.3f32];
    let parts = (
        [scale(), scale(), scale()],
        [0.0..6.0f32, 0.0..6.0],
        [-7.0..7.0f32, -7.0..7.0, -6.0..11.0],
    );
    let anywhere = parts.prop_map(|(scale, [yaw, pitch], translation)| {
        Affine3A::from_scale_rotation_translation(
            scale.into(),
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0),
            translation.into(),
        )
    });
    prop_oneof![4 => anywhere, 1 => Just(Affine3A::IDENTITY)]
}

fn spawn() -> impl Strategy<Value = Edit> {
    (any::<Index>(), transform(), any::<[u8; 3]>())
        .prop_map(|(kind, transform, color)| Edit::Spawn(kind, transform, color))
}

fn edit() -> impl Strategy<Value = Edit> {
    let which = any::<Index>;
    prop_oneof![
        2 => spawn(),
        1 => which().prop_map(Edit::Copy),
        4 => (which(), transform()).prop_map(|(which, to)| Edit::Move(which, to)),
        2 => (which(), any::<[u8; 3]>()).prop_map(|(which, to)| Edit::Recolor(which, to)),
        2 => (which(), any::<bool>()).prop_map(|(which, to)| Edit::Show(which, to)),
        1 => (which(), which()).prop_map(|(which, to)| Edit::SetMaterial(which, to)),
        1 => (which(), which()).prop_map(|(which, to)| Edit::SetMesh(which, to)),
        1 => (which(), any::<bool>()).prop_map(|(which, to)| Edit::Highlight(which, to)),
        1 => (which(), 0..4u32).prop_map(|(which, to)| Edit::Layers(which, to)),
        2 => ([(); 3].map(|()| (which(), transform())), transform())
            .prop_map(|(parts, to)| Edit::SpawnModel(parts.into(), to)),
        2 => (which(), transform()).prop_map(|(which, to)| Edit::MoveModel(which, to)),
        1 => (-0.3..0.3f32).prop_map(|angle| Edit::MoveAll(Affine3A::from_rotation_z(angle))),
        4 => which().prop_map(Edit::Remove),
        4 => Just(Edit::Render),
        1 => (-4.0..4.0f32).prop_map(Edit::MoveCamera),
    ]
}

/// Mostly of one kind, so that one group is large enough to be split into several draws.
fn kinds(world: &mut World) -> Vec<Entity> {
    let cube = cube_in(world, &Material::default());
    let ball = Entity { mesh: world.add_mesh(&Mesh::sphere(0.6)).unwrap(), ..cube };
    let mut with_material =
        |entity, material| Entity { material: world.add_material(&material).unwrap(), ..entity };
    let glass = with_material(ball, Material { blend: Some(0.5), ..Material::default() });
    let others = [
        ball,
        glass,
        Entity { mesh: cube.mesh, ..glass },
        with_material(cube, raw_material(2.0)),
        with_material(cube, surface_material("color.gbra")),
    ];
    [[cube; 5], others].concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(4096),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edited_world_looks_like_one_built_fresh(
        spawns in prop::collection::vec(spawn(), 1..120),
        edits in prop::collection::vec(edit(), 0..250),
    ) {
        let (mut studio, mut world) = Studio::new();
        world.settings.max_instances = 7.try_into().unwrap();
        world.settings.layers = 1;
        let (own_kinds, mut locals) = (kinds(&mut world), HashMap::new());
        // What the world should hold, in spawn order, kept without asking it.
        let mut expected: Vec<(EntityId, Entity)> = Vec::new();
        for edit in spawns.into_iter().chain(edits) {
            apply(edit, &mut studio, &mut world, (&mut expected, &mut locals), &own_kinds);
        }
        let edited = studio.picture(&mut world);

        let mut fresh = World::new(&studio.gpu);
        let fresh_kinds = kinds(&mut fresh);
        fresh.settings.layers = 1;
        in_drawing_order(&world, &mut expected, |&(id, _)| id);
        for (id, entity) in &expected {
            prop_assert_eq!(world.get(*id).unwrap(), *entity);
            let twin = |same: fn(&Entity, &Entity) -> bool| {
                fresh_kinds[own_kinds.iter().position(|kind| same(kind, entity)).unwrap()]
            };
            let mesh = twin(|a, b| a.mesh == b.mesh).mesh;
            let material = twin(|a, b| a.material == b.material).material;
            fresh.spawn(Entity { mesh, material, ..*entity }).unwrap();
        }
        prop_assert!(studio.picture(&mut fresh) == edited);
        for (grouping, culling) in [(false, true), (false, false), (true, false)] {
            (world.settings.grouping, world.settings.culling) = (grouping, culling);
            let picture = studio.picture(&mut world);
            prop_assert!(picture == edited, "grouping {}, culling {}", grouping, culling);
        }
    }
}

fn apply(
    edit: Edit,
    studio: &mut Studio,
    world: &mut World,
    (expected, locals): (&mut Vec<(EntityId, Entity)>, &mut HashMap<EntityId, Affine3A>),
    kinds: &[Entity],
) {
    match edit {
        Edit::Spawn(kind, transform, color) => {
            let entity = Entity { transform, color, ..*kind.get(kinds) };
            expected.push((world.spawn(entity).unwrap(), entity));
        }
        Edit::Render => _ = studio.stats(world),
        Edit::MoveCamera(x) => {
            studio.camera = Camera::looking_at(Vec3::new(x, 1.0, 10.0), Vec3::X * x, 1.0)
        }
        Edit::SpawnModel(parts, to) => {
            let small = Affine3A::from_scale(Vec3::splat(0.4));
            let parts = parts.map(|(kind, transform)| Entity {
                transform: small * transform,
                ..*kind.get(kinds)
            });
            let spawned = world.spawn_model(&parts, to).unwrap();
            for (&id, part) in world.model_entities(spawned).unwrap().iter().zip(parts) {
                expected.push((id, Entity { transform: to * part.transform, ..part }));
                locals.insert(id, part.transform);
            }
        }
        _ if expected.is_empty() => {}
        Edit::MoveModel(which, to) => {
            let Some(moved) = world.model_of(which.get(expected).0) else { return };
            world.set_model_transform(moved, to).unwrap();
            for (id, entity) in
                expected.iter_mut().filter(|(id, _)| world.model_of(*id) == Some(moved))
            {
                entity.transform = to * locals[id];
            }
        }
        Edit::MoveAll(by) => {
            let mut plain: Vec<_> =
                expected.iter_mut().filter(|(id, _)| !locals.contains_key(id)).collect();
            plain.iter_mut().for_each(|(_, entity)| entity.transform = by * entity.transform);
            let ids: Vec<_> = plain.iter().map(|(id, _)| *id).collect();
            world.set_transforms(&ids, |index| plain[index].1.transform).unwrap();
        }
        Edit::SetMesh(which, kind) => {
            which.get_mut(expected).1.mesh = kind.get(kinds).mesh;
            world.set_mesh(which.get(expected).0, kind.get(kinds).mesh).unwrap();
        }
        Edit::Highlight(which, to) => {
            which.get_mut(expected).1.highlighted = to;
            world.set_highlighted(which.get(expected).0, to).unwrap();
        }
        Edit::Layers(which, to) => {
            which.get_mut(expected).1.layers = to;
            world.set_layers(which.get(expected).0, to).unwrap();
        }
        Edit::Copy(which) => {
            let (id, entity) = *which.get(expected);
            expected.push((world.copy(id).unwrap(), Entity { visible: true, ..entity }));
        }
        Edit::Move(which, to) => {
            which.get_mut(expected).1.transform = to;
            world.set_transform(which.get(expected).0, to).unwrap();
        }
        Edit::Recolor(which, to) => {
            which.get_mut(expected).1.color = to;
            world.set_color(which.get(expected).0, to).unwrap();
        }
        Edit::Show(which, to) => {
            which.get_mut(expected).1.visible = to;
            world.set_visible(which.get(expected).0, to).unwrap();
        }
        Edit::SetMaterial(which, kind) => {
            which.get_mut(expected).1.material = kind.get(kinds).material;
            world.set_material(which.get(expected).0, kind.get(kinds).material).unwrap();
        }
        Edit::Remove(which) => {
            world.remove(expected.remove(which.index(expected.len())).0).unwrap()
        }
    }
}
