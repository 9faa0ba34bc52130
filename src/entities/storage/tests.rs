use super::{
    Edits, Storage,
    testing::{Stock, any_transform},
};
use crate::entities::entity::Entity;
use fastrand::Rng;
use glam::{Affine3A, Vec3};

fn three_parts(stock: &mut Stock) -> [Entity; 3] {
    [-2.0, 0.0, 2.0]
        .map(|x| Entity { transform: Affine3A::from_translation(Vec3::X * x), ..stock.entity() })
}

#[test]
fn moving_many_on_all_cores_equals_moving_them_one_by_one() {
    let (mut stock, random) = (Stock::default(), &mut Rng::with_seed(1));
    let (ball, parts) = (stock.entity(), three_parts(&mut stock));
    let moves: Vec<_> = (0..60_000).map(|_| any_transform(random, 500.0)).collect();
    let [bulk, single] = [true, false].map(|in_bulk| {
        let mut storage = Storage::default();
        let mut ids: Vec<_> = (0..40_000).map(|_| storage.spawn(&ball, &stock).unwrap()).collect();
        let models: Vec<_> = (0..20_000)
            .map(|_| storage.spawn_model(&parts, &Affine3A::IDENTITY, &stock).unwrap())
            .collect();
        // Out of order, with repeats, and with parts that must leave their models.
        ids.reverse();
        ids.extend_from_within(..9000);
        ids.extend(models[..50].iter().map(|&model| storage.model_entities(model).unwrap()[1]));
        if in_bulk {
            storage.set_transforms(&ids, |index| moves[index], &stock).unwrap();
            storage.set_model_transforms(&models[25..], |index| moves[index]).unwrap();
        } else {
            for (&id, transform) in ids.iter().zip(&moves) {
                let slot = storage.isolate(id, &stock).unwrap();
                storage.instances.set_transform(slot, transform).unwrap();
            }
            models[25..]
                .iter()
                .zip(&moves)
                .for_each(|(&id, to)| storage.set_model_transform(id, to).unwrap());
        }
        let state = |id| {
            storage.find(id).map(|item| {
                (storage.instances.entity(item), storage.instances.state(item.slot).is_mirrored())
            })
        };
        (
            storage.entity_ids().map(|id| state(id).unwrap()).collect::<Vec<_>>(),
            storage.instances.spheres().to_vec(),
        )
    });
    assert!(bulk == single && bulk.0.len() == 100_000);
}

#[test]
fn a_bad_bulk_move_changes_only_what_it_says() {
    let (mut stock, mut storage) = (Stock::default(), Storage::default());
    let ball = stock.entity();
    let mut ids: Vec<_> = (0..20_000).map(|_| storage.spawn(&ball, &stock).unwrap()).collect();
    let x_of = |storage: &Storage, id| {
        storage.instances.entity(storage.find(id).unwrap()).transform.translation.x
    };
    let to = |index: usize| {
        Affine3A::from_translation(Vec3::X * if index == 3 { f32::NAN } else { 5.0 })
    };
    storage.remove(ids[9], &stock).unwrap();
    assert!(storage.set_transforms(&ids, to, &stock).is_err() && x_of(&storage, ids[0]) == 0.0);
    ids.remove(9);
    assert!(storage.set_transforms(&ids, to, &stock).is_err());
    assert_eq!([2, 3, 4].map(|index| x_of(&storage, ids[index])), [5.0, 0.0, 5.0]);
}

#[test]
fn a_model_is_one_instance_until_a_part_is_edited_and_no_edit_touches_another_slot() {
    let (mut stock, mut storage) = (Stock::default(), Storage::default());
    let (parts, other) = (three_parts(&mut stock), stock.entity());
    let models: Vec<_> = (0..1000)
        .map(|_| storage.spawn_model(&parts, &Affine3A::IDENTITY, &stock).unwrap())
        .collect();
    assert_eq!((storage.instances.spheres().len(), storage.instances.entity_count()), (1000, 3000));
    storage.instances.take_edits();

    let ids = storage.model_entities(models[7]).unwrap().to_vec();
    let slot = storage.isolate(ids[2], &stock).unwrap();
    let content = super::Content::of(&other);
    storage.instances.change_prefab(slot, &stock, |key| key.content = content).unwrap();
    let edits = storage.instances.take_edits();
    assert!(matches!(edits, Edits::Few(slots) if slots == [7, 1000, 1001, 1002]));
    let now: Vec<_> =
        ids.iter().map(|&id| storage.instances.entity(storage.find(id).unwrap())).collect();
    assert_eq!(now, [parts[0], parts[1], Entity { transform: parts[2].transform, ..other }]);

    models.into_iter().for_each(|model| storage.remove_model(model).unwrap());
    assert!(
        storage.instances.entity_count() == 0
            && !(0..10).any(|rank| storage.instances.prefabs.uses(rank))
    );
}
