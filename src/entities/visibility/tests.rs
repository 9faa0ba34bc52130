use super::{SpatialIndex, View, Visible};
use crate::{
    entities::{
        camera::Camera,
        entity::Entity,
        settings::Settings,
        storage::{
            Storage,
            testing::{Stock, any_transform},
        },
    },
    spatial::Ray,
};
use fastrand::Rng;
use glam::{Affine3A, DVec3, UVec2, Vec3, Vec3A, camera::rh};
use std::collections::BTreeSet;

const SIDE: f32 = 900.0;

/// Large enough for every step to be shared among threads. The tree is compared with a plain pass,
/// and that with the geometry.
#[test]
fn the_index_and_the_threads_change_no_list_and_no_ray() {
    let (mut stock, mut storage, random) =
        (Stock::default(), Storage::default(), &mut Rng::with_seed(2));
    let kinds = [(); 400].map(|()| stock.entity());
    let parts = [0, 1, 399].map(|kind| Entity {
        transform: Affine3A::from_translation(Vec3::Y * kind as f32 / 200.0),
        ..kinds[kind]
    });
    let any_entity = |random: &mut Rng| {
        let kinds_in_use = if random.bool() { 2 } else { 400 };
        Entity { transform: any_transform(random, SIDE), ..kinds[random.usize(..kinds_in_use)] }
    };
    let mut ids: Vec<_> =
        (0..70_000).map(|_| storage.spawn(&any_entity(random), &stock).unwrap()).collect();
    (0..5000).for_each(|_| {
        _ = storage.spawn_model(&parts, &any_transform(random, SIDE), &stock).unwrap()
    });

    let (mut index, mut indexed_rounds) = (SpatialIndex::default(), 0);
    for round in 0..24 {
        for _ in 0..if round == 20 { 5000 } else { 300 } {
            let which = random.usize(..ids.len());
            let slot = storage.isolate(ids[which], &stock).unwrap();
            match random.u8(..3) {
                0 => storage.instances.set_transform(slot, &any_transform(random, SIDE)).unwrap(),
                1 => storage.instances.set_visible(slot, random.bool()),
                _ => {
                    storage.remove(ids[which], &stock).unwrap();
                    ids[which] = storage.spawn(&any_entity(random), &stock).unwrap();
                }
            }
        }
        index.note_edits(&storage.instances.take_edits(), storage.instances.spheres());
        index.sync(storage.instances.spheres());
        let (eye, far) = (
            any_transform(random, SIDE).translation + Vec3A::Y * 4.0,
            [40.0, 300.0, 2000.0][round % 3],
        );
        let camera = Camera::looking_to(
            eye.as_dvec3(),
            (-eye).into(),
            rh::proj::opengl::perspective(1.0, 1.5, 0.5, far),
        );
        let view =
            View::new(&camera, UVec2::new(600, 400).into(), &Settings::default(), 255.0).unwrap();
        indexed_rounds +=
            usize::from(index.candidates(&view.frustum(), storage.instances.spheres()).is_some());

        let [with_tree, without] = [&index, &SpatialIndex::default()].map(|index| {
            let (mut visible, mut met) = (Visible::default(), BTreeSet::new());
            visible.cull(&storage, index, &view);
            let ray = Ray::new(eye.as_dvec3().with_y(0.0), DVec3::new(1.0, 0.0, 0.3));
            index.cast(storage.instances.spheres(), &ray, 200.0, |slot| {
                met.insert(slot);
                200.0
            });
            (
                visible.lists.iter().map(|list| (list.key, list.range.clone())).collect::<Vec<_>>(),
                visible.items,
                met,
            )
        });
        assert!(with_tree == without, "round {round}");

        let (lists, items, _) = without;
        assert!(lists.is_sorted_by(|a, b| a.0 < b.0));
        assert!(
            lists.iter().all(|(_, range)| items[range.clone()].is_sorted_by_key(|item| item.slot))
        );
        let listed: BTreeSet<_> = items.iter().map(|item| item.slot).collect();
        for (sphere, slot) in storage.instances.spheres().iter().zip(0..) {
            let clip = camera.view_projection() * sphere.with_w(1.0);
            let is_in_view = sphere.w > 0.0 && clip.truncate().abs().max_element() < clip.w;
            assert!(!is_in_view || listed.contains(&slot), "round {round}, slot {slot}");
        }
    }
    assert!((5..20).contains(&indexed_rounds), "{indexed_rounds}");
}
