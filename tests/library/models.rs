//! One handle for many entities.

use crate::harness::*;
use instanced_cubes::{
    Entity, Material, Mesh, Picture,
    glam::{Affine3A, UVec2, Vec3, Vec4},
    mesh::{Model, Part, Placement},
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
    let unrelated = world.spawn(cube).unwrap();
    assert_eq!(world.model_of(unrelated), None);
    world.remove_model(copy).unwrap();
    assert!(world.remove_model(copy).is_err());
    let broken = [cube, Entity { transform: at(f32::NAN, 0.0, 0.0), ..cube }];
    assert!(world.spawn_model(&broken, Affine3A::IDENTITY).is_err());
    assert_eq!(world.entity_count(), 4);
}

#[test]
fn each_setter_of_a_model_reaches_every_part_whether_or_not_one_has_been_edited() {
    let (studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    let parts = [
        Entity { transform: at(-2.0, 0.0, 0.0), ..cube },
        Entity { takes_model_color: false, ..cube },
        Entity { transform: at(2.0, 0.0, 0.0), color: [128; 3], ..cube },
    ];
    let pictures = [false, true].map(|is_split| {
        let model = world.spawn_model(&parts, Affine3A::IDENTITY).unwrap();
        let ids = world.model_entities(model).unwrap().to_vec();
        (0..usize::from(is_split)).for_each(|_| world.set_tag(ids[0], 1).unwrap());
        world.set_model_transforms(&[model], |_| at(0.0, 1.0, 0.0)).unwrap();
        world.set_model_color(model, [255, 128, 0]).unwrap();
        world.set_model_opacity(model, 9).and(world.set_model_data(model, Vec4::ONE)).unwrap();
        world.set_model_tag(model, 7).and(world.set_model_layers(model, 6)).unwrap();
        world
            .set_model_pickable(model, false)
            .and(world.set_model_highlighted(model, true))
            .unwrap();
        for ((id, part), color) in
            ids.into_iter().zip(parts).zip([[255, 128, 0], [255; 3], [128, 61, 0]])
        {
            let (transform, data) = (at(0.0, 1.0, 0.0) * part.transform, Vec4::ONE);
            let expected = Entity {
                transform,
                color,
                opacity: 9,
                data,
                tag: 7,
                layers: 6,
                pickable: false,
                highlighted: true,
                ..part
            };
            assert_eq!(world.get(id).unwrap(), expected);
        }
        assert_eq!(
            (world.models().collect::<Vec<_>>(), world.entities().count()),
            (vec![model], 3)
        );
        let picture = studio.picture(&mut world);
        world.remove_model(model).unwrap();
        picture
    });
    let [red, green, blue, _] = pictures[0].pixel(64, 50);
    assert!(pictures[0] == pictures[1] && red > blue && blue > green);
}

#[test]
fn unloading_a_model_frees_what_only_it_has() {
    let (studio, mut world) = Studio::new();
    let mut model = Model::default();
    model.textures.push(Picture::from_fn(UVec2::ONE, |_, _| [9; 4]));
    (model.parts, model.placements) =
        (vec![Part::new(Mesh::cube(1.0)); 2], [0, 1].map(Placement::new).into());
    model.parts[1].texture = Some(0);
    let [first, second] = [(); 2].map(|()| world.add_model(&model).unwrap());
    let texture = world.material(first[1].material).unwrap().texture.unwrap();
    let spawned = world.spawn_model(&first, Affine3A::IDENTITY).unwrap();
    studio.stats(&mut world);
    assert!(world.remove_assets(&first).is_err());
    world.remove_model(spawned).and(world.remove_assets(&first)).unwrap();
    assert!(
        world.spawn(first[0]).is_err()
            && world.material(first[1].material).is_err()
            && world.remove_texture(texture).is_err()
    );

    // The plain material is the second model's too.
    world.spawn_model(&second, Affine3A::IDENTITY).unwrap();
    assert_eq!(studio.counts(&mut world)[2], 2);
}
