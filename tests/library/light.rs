//! Linear light, emission, and what keeps a texture's colours.

use crate::harness::*;
use instanced_cubes::{
    Entity, Material, Mesh, Picture, Sampling, World,
    entities::Shader,
    glam::{Affine3A, UVec2, Vec2, Vec3},
    mesh::Vertex,
};

fn unlit() -> Material {
    Material { lit: false, ..Material::default() }
}

/// The middle of a frame that `mesh` fills.
fn middle(mesh: &Mesh, dress: impl FnOnce(&mut World) -> Material) -> [u8; 3] {
    let (studio, mut world) = Studio::new();
    let material = dress(&mut world);
    let entity = Entity::new(world.add_mesh(mesh).unwrap(), world.add_material(&material).unwrap());
    world.spawn(entity).unwrap();
    let [color @ .., _] = studio.picture(&mut world).pixel(64, 64);
    color
}

#[track_caller]
fn assert_near(color: [u8; 3], expected: [u8; 3]) {
    assert!((0..3).all(|channel| color[channel].abs_diff(expected[channel]) <= 1), "{color:?}");
}

fn grey_checker() -> Picture {
    Picture::from_fn(
        UVec2::splat(1024),
        |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
    )
}

#[test]
fn colours_are_interpolated_filtered_and_multiplied_in_linear_light() {
    let square = Mesh::square(20.0);
    let painted = |vertex: &Vertex| Vertex {
        color: if vertex.uv.x == 0.0 { [255, 0, 128, 255] } else { [0, 255, 128, 255] },
        ..*vertex
    };
    let gradient =
        Mesh::new(square.vertices().iter().map(painted).collect(), square.triangles().to_vec())
            .unwrap();
    assert_near(
        middle(&gradient, |_| Material { color: [255, 255, 128], ..unlit() }),
        [188, 188, 61],
    );
    let textured = |world: &mut World| Material {
        texture: world.add_texture(&grey_checker()).ok(),
        ..unlit()
    };
    assert_near(middle(&square, textured), [188; 3]);
}

#[test]
fn every_level_of_an_unlit_colour_shows_as_itself() {
    let (studio, mut world) = Studio::new();
    let levels = Picture::from_fn(UVec2::splat(16), |x, y| [(16 * y + x) as u8; 4]);
    let (texture, sampling) =
        (world.add_texture(&levels).ok(), Sampling { nearest: true, ..Sampling::default() });
    let material = world.add_material(&Material { texture, sampling, ..unlit() }).unwrap();
    let mesh = world.add_mesh(&Mesh::square(9.0)).unwrap();
    world.spawn(Entity::new(mesh, material)).unwrap();
    let picture = studio.picture(&mut world);
    let shown: std::collections::BTreeSet<_> =
        picture.pixels().iter().filter(|&&it| it != BACKGROUND).map(|it| it[0]).collect();
    assert_eq!(shown.len(), 256);
}

#[test]
fn light_is_linear_between_the_full_colour_and_the_ambient_share_of_it() {
    for (toward_light, expected) in [
        (Vec3::Z, [200, 100, 20]),
        (Vec3::NEG_Z, [70, 35, 7]),
        (Vec3::new(0.866, 0.0, 0.5), [153, 77, 15]),
    ] {
        let lit = |world: &mut World| {
            world.settings.light_direction = -toward_light;
            Material { color: [200, 100, 20], ..Material::default() }
        };
        assert_near(middle(&Mesh::square(2.0), lit), expected);
    }
}

#[test]
fn emission_ignores_the_light_and_can_have_uvs_of_its_own() {
    let halves = Picture::from_fn(UVec2::new(2, 1), |x, _| {
        [[255, 128, 0, 255], [0, 0, 255, 255]][x as usize]
    });
    for (u, expected) in [(0.25, [255, 128, 0]), (0.75, [0, 0, 255])] {
        let mesh = Mesh::square(2.0).with_emissive_uvs(vec![Vec2::new(u, 0.5); 4]).unwrap();
        let glowing = |world: &mut World| Material {
            color: [0; 3],
            emissive: [255; 3],
            emissive_texture: world.add_texture(&halves).ok(),
            ..Material::default()
        };
        assert_eq!(middle(&mesh, glowing), expected);
    }
}

#[test]
fn a_mipmap_limit_keeps_the_colours_of_an_atlas_apart() {
    let atlas = Picture::from_fn(UVec2::splat(256), |x, _| {
        if x / 16 == 6 { [40, 200, 40, 255] } else { [220, 40, 40, 255] }
    });
    let square = Mesh::square(2.0);
    let stripe =
        |vertex: &Vertex| Vertex { uv: Vec2::new(104.0 / 256.0, vertex.uv.y * 30.0), ..*vertex };
    let mesh =
        Mesh::new(square.vertices().iter().map(stripe).collect(), square.triangles().to_vec())
            .unwrap();
    let [free, limited] = [None, Some(3)].map(|max_mip_level| {
        let sampling = Sampling { max_mip_level, ..Sampling::default() };
        middle(&mesh, |world| Material {
            texture: world.add_texture(&atlas).ok(),
            sampling,
            ..unlit()
        })
    });
    assert!(free[0] > 150 && limited == [40, 200, 40], "{free:?}, {limited:?}");
}

#[test]
fn raising_black_keeps_dark_colours_in_order() {
    let steps = [0, 20, 40, 60, 200].map(|level| {
        middle(&Mesh::square(2.0), |world| {
            (world.settings.least_brightness, world.settings.light_direction) = (0.28, Vec3::NEG_Z);
            Material { color: [level; 3], ..Material::default() }
        })[0]
    });
    assert!(steps[0] > 60 && steps.is_sorted_by(|a, b| a + 8 < *b) && steps[4] == 200, "{steps:?}");
}

#[test]
fn a_tiny_scale_keeps_the_light() {
    let [plain, tiny] = [1.0, 1e-12].map(|scale| {
        let (studio, mut world) = Studio::new();
        let ball = Entity {
            mesh: world.add_mesh(&Mesh::sphere(2.0 / scale)).unwrap(),
            ..cube_in(&mut world, &Material::default())
        };
        world
            .spawn(Entity { transform: Affine3A::from_scale(Vec3::splat(scale)), ..ball })
            .unwrap();
        let [color @ .., _] = studio.picture(&mut world).pixel(70, 55);
        color
    });
    assert!(plain[0] > 200);
    assert_near(tiny, plain);
}

#[test]
fn a_raw_shader_reads_a_texture_as_it_is_stored() {
    let color = middle(&Mesh::square(2.0), |world| {
        let Shader::Raw { vertex, .. } = raw_material(0.0).shader else { unreachable!() };
        let fragment = "#version 330 core\nuniform sampler2D any; out vec4 pixel; void main() { pixel = texture(any, vec2(0.5)); }".into();
        let texture =
            world.add_texture(&Picture::from_fn(UVec2::ONE, |_, _| [128, 64, 9, 255])).ok();
        Material { shader: Shader::Raw { vertex, fragment }, texture, ..Material::default() }
    });
    assert_eq!(color, [128, 64, 9]);
}
