//! Linear and coloured light, emission, fog, and what keeps a texture's colours.

use crate::{generated::*, harness::*};
use instanced_cubes::{
    Camera, Entity, Material, Mesh, Picture, Sampling, World,
    entities::{Emitter, Shader},
    glam::{Affine3A, UVec2, Vec2, Vec3, camera::rh},
    mesh::Vertex,
};

fn unlit() -> Material {
    Material { lit: false, ..Material::default() }
}

/// The middle of a frame that `mesh` fills.
fn middle(mesh: &Mesh, material_of: impl FnOnce(&mut World) -> Material) -> [u8; 3] {
    let (studio, mut world) = Studio::new();
    let material = material_of(&mut world);
    let entity = entity_in(&mut world, mesh, &material);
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
    let gradient = map_vertices(&square, painted);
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
    let square =
        entity_in(&mut world, &Mesh::square(9.0), &Material { texture, sampling, ..unlit() });
    world.spawn(square).unwrap();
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
    let mesh = with_uvs(&Mesh::square(2.0), |it| Vec2::new(104.0 / 256.0, it.uv.y * 30.0));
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
        let ball = entity_in(&mut world, &Mesh::sphere(2.0 / scale), &Material::default());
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

#[test]
fn the_sun_the_sky_and_the_ground_each_light_the_side_that_faces_them() {
    let (mut studio, mut world) = Studio::new();
    let cube = cube_in(&mut world, &Material::default());
    world.spawn(cube).unwrap();
    let light = &mut world.settings;
    (light.light_direction, light.ambient) = (Vec3::NEG_X, 1.0);
    (light.sun_color, light.sky_color, light.ground_color) =
        ([250, 200, 90], [0, 0, 255], [255, 0, 0]);
    for (side, expected) in [
        (Vec3::X, [250, 200, 90]),
        (Vec3::Y, [0, 0, 255]),
        (Vec3::NEG_Y, [255, 0, 0]),
        (Vec3::Z, [188, 0, 188]),
    ] {
        studio.camera = Camera::looking_at(side * 5.0, Vec3::ZERO, 1.0);
        let [color @ .., _] = studio.picture(&mut world).pixel(64, 64);
        assert_near(color, expected);
    }
}

#[test]
fn fog_halves_the_light_at_its_distance_unless_a_material_declines() {
    let glowing = Material { color: [0; 3], emissive: [255, 0, 0], ..Material::default() };
    for (material, distance, expected) in [
        (Material { color: [255, 0, 0], ..unlit() }, 10.0, [188, 0, 188]),
        (glowing.clone(), 5.0, [137, 0, 225]),
        (Material { fog: false, ..glowing }, 5.0, [255, 0, 0]),
    ] {
        let foggy = |world: &mut World| {
            (world.settings.fog_distance, world.settings.fog_color) = (distance, [0, 0, 255]);
            material
        };
        assert_near(middle(&Mesh::square(2.0), foggy), expected);
    }
}

#[test]
fn fog_is_even_across_an_orthographic_view_and_reaches_particles() {
    let (mut studio, mut world) = Studio::new();
    studio.camera.projection = rh::proj::opengl::orthographic(-9.0, 9.0, -9.0, 9.0, 0.0, 99.0);
    (world.settings.fog_distance, world.settings.fog_color) = (10.0, [0; 3]);
    let wall = entity_in(&mut world, &Mesh::square(20.0), &unlit());
    let wall = world.spawn(wall).unwrap();
    assert!(studio.picture(&mut world).pixels().iter().all(|pixel| pixel[0].abs_diff(188) <= 1));

    world.remove(wall).unwrap();
    let (radius, size, colors) = (0.0, 1.0, [[255; 3]; 2]);
    world.add_emitter(&Emitter { radius, size, colors, ..Emitter::default() }).unwrap();
    let brightest = studio.picture(&mut world).pixels().iter().map(|pixel| pixel[0]).max().unwrap();
    assert!((180..=189).contains(&brightest), "{brightest}");
}

#[test]
fn impostors_take_coloured_light_and_fog_as_meshes_do() {
    let (mut studio, mut world) = Studio::new();
    let mesh = world.add_mesh_with_levels(&Mesh::sphere(1.0), &[]).unwrap();
    let ball = Entity { mesh, color: [250, 200, 160], ..cube_in(&mut world, &Material::default()) };
    for number in 0..900 {
        let transform = at(2.3 * (number % 30) as f32 - 34.0, 0.0, -2.3 * (number / 30) as f32);
        world.spawn(Entity { transform, ..ball }).unwrap();
    }
    let light = &mut world.settings;
    (light.sun_color, light.sky_color, light.ground_color) =
        ([255, 220, 60], [40, 90, 255], [255, 40, 40]);
    (light.ambient, light.fog_distance) = (0.8, 60.0);
    studio.camera = Camera::looking_at(Vec3::new(0.0, 20.0, 25.0), Vec3::NEG_Z * 25.0, 1.0);
    let errors = studio.picture_errors(&mut world, UVec2::splat(160));
    assert!(keeps_picture_rule(errors) && studio.stats(&mut world).triangles == 0, "{errors:?}");
}
