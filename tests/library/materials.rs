//! Cut-outs, opacity, vertex hooks, and removing what is no longer needed.

use crate::{gltf_writer::load, harness::*};
use instanced_cubes::{
    Entity, Material, Mesh, Picture, World,
    entities::VertexHook,
    glam::{Affine3A, UVec2, Vec3, Vec4},
};

const GREEN: [u8; 4] = [0, 200, 0, 255];

/// Green bars over three eighths of it, on clear magenta.
fn bars() -> Picture {
    Picture::from_fn(UVec2::splat(64), |x, _| if x % 8 < 3 { GREEN } else { [255, 0, 255, 0] })
}

fn count(picture: &Picture, wanted: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels().iter().filter(|&&pixel| wanted(pixel)).count()
}

fn shifting(world: &mut World, reach: f32) -> Entity {
    let glsl = "uniform float gain;
        vec3 displace(vec3 position, vec3 place, vec4 data, float time) { return gain * time * data.xyz * data.w; }";
    world.set_uniform("gain", 0.5);
    world.time = 2.0;
    cube_in(
        world,
        &Material {
            vertex_hook: Some(VertexHook { glsl: glsl.into(), reach }),
            ..Material::default()
        },
    )
}

#[test]
fn cut_outs_group_and_keep_their_coverage_and_colour_in_the_distance() {
    let [near, far] = [1u8, 12].map(|side| {
        let (studio, mut world) = Studio::new();
        let texture = Some(world.add_texture(&bars()).unwrap());
        let material = world.add_material(&Material {
            texture,
            cutout: Some(0.5),
            lit: false,
            ..Material::default()
        });
        let step = 8.0 / f32::from(side);
        let card = Entity::new(world.add_mesh(&Mesh::square(step)).unwrap(), material.unwrap());
        for n in 0..side * side {
            let [x, y] = [n % side, n / side].map(|cell| (f32::from(cell) + 0.5) * step - 4.0);
            world.spawn(Entity { transform: at(x, y, 0.0), ..card }).unwrap();
        }
        assert_eq!(studio.stats(&mut world).draw_calls, 1);
        let picture = studio.picture(&mut world);
        let is_green =
            |[red, green, blue, _]: [u8; 4]| red == 0 && blue == 0 && green.abs_diff(200) <= 3;
        assert_eq!(count(&picture, |pixel| pixel != BACKGROUND && !is_green(pixel)), 0);
        count(&picture, is_green)
    });
    assert!(near > 4000 && near.abs_diff(far) < near / 10, "{near} and {far}");
}

#[test]
fn an_obj_is_cut_out_clamped_and_two_sided_as_its_files_say() {
    let mut png = Vec::new();
    bars().write_png(&mut png).unwrap();
    let corners = "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\n";
    let open = "f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\n";
    let part = |faces: &str, lines: &str| {
        let (obj, mtl) = (format!("{corners}{faces}"), format!("newmtl a\n{lines}"));
        load(&[("m.obj", obj.as_bytes()), ("m.mtl", mtl.as_bytes()), ("t.png", &png)])
            .unwrap()
            .parts
            .remove(0)
    };
    assert!(part(open, "").two_sided && !part(&format!("{open}f 2/1 3/1 4/1"), "").two_sided);
    assert_eq!(
        ["", "map_Kd t.png", "map_d t.png"].map(|lines| part(open, lines).cutout),
        [None, Some(0.5), Some(0.5)]
    );
    assert_ne!(
        part(open, "map_Kd -clamp on t.png").sampling,
        part(open, "map_Kd -clamp off t.png").sampling
    );
}

#[test]
fn an_entitys_opacity_fades_a_blended_material_and_no_other() {
    for (blend, red) in [(Some(1.0), 51), (None, 255)] {
        let (studio, mut world) = Studio::new();
        let cube = cube_in(&mut world, &Material { blend, lit: false, ..Material::default() });
        let id = world.spawn(cube).unwrap();
        world.set_opacity(id, 51).and(world.set_color(id, [255, 0, 0])).unwrap();
        assert_eq!(studio.picture(&mut world).pixel(64, 64)[0], red);
    }
}

#[test]
fn a_vertex_hook_groups_moves_within_its_reach_and_is_not_culled() {
    // With so many more in view, the records become resident.
    for others in [0, 2000] {
        let (studio, mut hooked) = Studio::new();
        let mut plain = World::new(&studio.gpu);
        let (cube, still) =
            (shifting(&mut hooked, 16.0), cube_in(&mut plain, &Material::default()));
        let transform = at(0.0, 2.0, 0.0) * Affine3A::from_scale(Vec3::splat(0.125));
        spawn_many(&mut hooked, Entity { transform, ..cube }, others);
        spawn_many(&mut plain, Entity { transform, ..still }, others);
        // The second starts outside the view, and the third asks for more than the reach.
        for (from, by, to) in [(0.0, 2.0, 2.0), (-12.0, 12.0, 0.0), (-18.0, 64.0, -2.0)] {
            let id = hooked.spawn(Entity { transform: at(from, 0.0, 0.0), ..cube }).unwrap();
            hooked.set_data(id, Vec4::new(by / 2.0, 0.0, 0.0, 2.0)).unwrap();
            plain.spawn(Entity { transform: at(to, 0.0, 0.0), ..still }).unwrap();
        }
        let id = hooked.spawn(cube).unwrap();
        let uploads = [true, false, true, false].map(|visible| {
            hooked.set_visible(id, visible).unwrap();
            studio.stats(&mut hooked).uploaded_bytes
        });
        assert!(others == 0 || uploads[3] < 5 * others as u64);
        let (shown, stats) = (studio.picture(&mut hooked), studio.stats(&mut hooked));
        assert_eq!((stats.draw_calls, stats.uploaded_bytes), (1, 0));
        assert!(
            shown == studio.picture(&mut plain) && count(&shown, |pixel| pixel != BACKGROUND) > 500
        );
    }
}

#[test]
fn materials_and_textures_can_be_removed_once_nothing_has_them() {
    let (studio, mut world) = Studio::new();
    let texture = world.add_texture(&bars()).unwrap();
    let material = Material { texture: Some(texture), ..Material::default() };
    let cube = cube_in(&mut world, &material);
    let id =
        world.spawn(Entity { transform: Affine3A::from_scale(Vec3::splat(2.0)), ..cube }).unwrap();
    studio.stats(&mut world);
    assert!(
        world.remove_material(cube.material).is_err() && world.remove_texture(texture).is_err()
    );
    world
        .remove(id)
        .and(world.remove_material(cube.material))
        .and(world.remove_texture(texture))
        .unwrap();
    assert!(world.spawn(cube).is_err() && world.add_material(&material).is_err());
    assert_eq!(studio.stats(&mut world).draw_calls, 0);
}
