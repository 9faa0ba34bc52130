//! Lighting, winding, blending and shaders, judged by their pixels.

use crate::{generated::map_vertices, harness::*};
use instanced_cubes::{
    Entity, Material, Mesh, Picture, World,
    glam::{Affine3A, Mat4, Vec3},
    mesh::Vertex,
};

fn picture_of(studio: &Studio, mesh: &Mesh, transform: Affine3A) -> Picture {
    let mut world = World::new(&studio.gpu);
    let entity = entity_in(&mut world, mesh, &Material::default());
    world.spawn(Entity { transform, ..entity }).unwrap();
    studio.picture(&mut world)
}

#[test]
fn an_uneven_or_mirrored_entity_looks_like_a_mesh_scaled_beforehand() {
    let (studio, _) = Studio::new();
    let ball = Mesh::sphere(0.8);
    for scale in [Vec3::new(1.0, 5.0, 1.0), Vec3::new(-1.0, 1.0, 1.0), Vec3::new(3.0, -1.0, 0.5)] {
        let scaled = |vertex: &Vertex| Vertex {
            position: vertex.position * scale,
            normal: (vertex.normal / scale).normalize(),
            ..*vertex
        };
        let rewound = |&[a, b, c]: &[u32; 3]| {
            if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] }
        };
        let baked = Mesh::new(
            ball.vertices().iter().map(scaled).collect(),
            ball.triangles().iter().map(rewound).collect(),
        );
        let expected = picture_of(&studio, &baked.unwrap(), Affine3A::IDENTITY);
        let actual = picture_of(&studio, &ball, Affine3A::from_scale(scale));
        assert_ne!(actual.pixel(64, 64), BACKGROUND);
        assert!(
            expected.pixels().iter().zip(actual.pixels()).all(|(a, b)| a[0].abs_diff(b[0]) <= 1),
            "{scale}"
        );
    }
}

#[test]
fn back_faces_are_culled_under_a_camera_of_either_handedness() {
    let (mut studio, _) = Studio::new();
    for _ in 0..2 {
        let shows = |turn| {
            picture_of(&studio, &Mesh::square(2.0), Affine3A::from_rotation_y(turn)).pixel(64, 64)
                != BACKGROUND
        };
        assert_eq!([shows(0.0), shows(3.0)], [true, false]);
        studio.camera.projection *= Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    }
}

#[test]
fn a_long_entity_shows_although_its_centre_is_out_of_view() {
    let (studio, _) = Studio::new();
    let beam = at(20.0, 0.0, 0.0)
        * Affine3A::from_rotation_z(1.57)
        * Affine3A::from_scale(Vec3::new(1.0, -32.0, 1.0));
    assert_ne!(picture_of(&studio, &Mesh::cube(1.0), beam).pixel(126, 64), BACKGROUND);
}

#[test]
fn blended_entities_go_back_to_front_over_the_opaque_with_ties_in_spawn_order() {
    let (studio, mut world) = Studio::new();
    let glass =
        cube_in(&mut world, &Material { blend: Some(0.5), lit: false, ..Material::default() });
    let solid = cube_in(&mut world, &Material { lit: false, ..Material::default() });
    for (entity, z, color) in [
        (glass, 2.0, [0, 160, 0]),
        (glass, 2.0, [160, 0, 0]),
        (glass, 0.0, [0, 0, 160]),
        (solid, -2.0, [0; 3]),
        (glass, -4.0, [255; 3]),
    ] {
        world.spawn(Entity { transform: at(0.0, 0.0, z), color, ..entity }).unwrap();
    }
    let pixel = studio.picture(&mut world).pixel(64, 64);
    assert!(
        pixel.iter().zip([80, 40, 20, 255]).all(|(level, expected)| level.abs_diff(expected) <= 1),
        "{pixel:?}"
    );
}

#[test]
fn custom_shaders_take_effect_and_a_raw_one_is_never_culled() {
    let (studio, mut world) = Studio::new();
    let swapped = cube_in(&mut world, &surface_material("color.bgra"));
    world.spawn(Entity { color: [200, 0, 10], transform: at(0.0, 3.0, 0.0), ..swapped }).unwrap();
    let shifted = cube_in(&mut world, &raw_material(50.0));
    world.spawn(Entity { color: [7, 8, 9], transform: at(50.0, 0.0, 0.0), ..shifted }).unwrap();
    let picture = studio.picture(&mut world);
    assert_eq!([picture.pixel(64, 22), picture.pixel(64, 64)], [[10, 0, 200, 255], [7, 8, 9, 255]]);
}

#[test]
fn vertex_material_and_entity_colours_multiply() {
    let (studio, mut world) = Studio::new();
    let mesh = map_vertices(&Mesh::square(2.0), |&it| Vertex { color: [51, 255, 255, 0], ..it });
    let material = Material { color: [255, 102, 255], lit: false, ..Material::default() };
    let square = entity_in(&mut world, &mesh, &material);
    world.spawn(Entity { color: [255, 255, 153], ..square }).unwrap();
    assert_eq!(studio.picture(&mut world).pixel(64, 64), [51, 102, 153, 255]);
}
