//! One handle for many entities.

use crate::harness::*;
use instanced_cubes::{
    Entity, Material,
    glam::{Affine3A, Vec3},
};

#[test]
fn one_handle_moves_hides_copies_and_removes_a_whole_model() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    let parts = [-2.0, 0.0, 2.0].map(|x| Entity { transform: at(x, 0.0, 0.0), ..cube });
    let model = world.spawn_model(&parts, at(0.0, 1.0, 0.0)).unwrap();
    world.set_model_visible(model, false).unwrap();
    assert_eq!(studio.counts(&mut world)[2], 0);

    let copy = world.copy_model(model).unwrap();
    world.set_model_transform(copy, at(0.0, -2.0, 0.0)).unwrap();
    assert!(world.set_model_transform(copy, Affine3A::from_scale(Vec3::NAN)).is_err());
    let last = world.model_entities(copy).unwrap()[2];
    assert_eq!(
        (world.get(last).unwrap().transform, world.model_of(last)),
        (at(2.0, -2.0, 0.0), Some(copy))
    );
    assert_eq!(studio.counts(&mut world), [1, 1, 3, 1]);

    world.remove(last).unwrap();
    let stranger = world.spawn(cube).unwrap();
    assert_eq!(world.model_of(stranger), None);
    world.remove_model(copy).unwrap();
    assert!(world.remove_model(copy).is_err());
    let broken = [cube, Entity { transform: at(f32::NAN, 0.0, 0.0), ..cube }];
    assert!(world.spawn_model(&broken, Affine3A::IDENTITY).is_err());
    assert_eq!(world.entity_count(), 4);
}
