//! What is found by looking at a model's surfaces: their alpha, safe mipmaps and brightness.

use crate::{generated::with_uvs, gltf_writer::Gltf};
use instanced_cubes::{
    Mesh, Picture,
    glam::{Affine3A, UVec2, Vec2, Vec3},
    mesh::{Model, Part, Placement},
};
use serde_json::json;

const WHOLE: [[f32; 2]; 2] = [[0.0; 2], [1.0; 2]];

/// A square that shows the rectangle between two texture coordinates.
fn card(corners: [[f32; 2]; 2]) -> Mesh {
    let [min, max] = corners.map(Vec2::from);
    with_uvs(&Mesh::square(1.0), |it| min + it.uv * (max - min))
}

fn picture(paint: impl FnMut(u32, u32) -> [u8; 4]) -> Picture {
    Picture::from_fn(UVec2::splat(256), paint)
}

fn blended(mesh: &Mesh, alpha: impl Fn(u32, u32) -> f32) -> Gltf {
    let mut file = Gltf::of(mesh);
    file.texture(&picture(|x, y| [0, 200, 0, (alpha(x, y) * 255.0) as u8]));
    file.json["materials"][0]["alphaMode"] = json!("BLEND");
    file
}

fn alpha_mode(file: &Gltf) -> &'static str {
    let part = file.load().unwrap().parts.remove(0);
    match (part.blended, part.cutout) {
        (true, _) => "blend",
        (false, Some(_)) => "cut-out",
        (false, None) => "opaque",
    }
}

#[test]
fn a_blended_part_is_drawn_as_the_alpha_under_it_needs() {
    let (whole, left) = (card(WHOLE), card([[0.01, 0.0], [0.49, 1.0]]));
    let leaves = |x: u32, y: u32| {
        (12.0 - (UVec2::new(x, y) % 32).as_vec2().distance(Vec2::splat(16.0))) / 2.0
    };
    let half_glass = |x: u32, _| if x < 128 { 1.0 } else { 0.4 };
    let window = |x: u32, y: u32| if x < 64 && y < 64 { 0.3 } else { 1.0 };
    assert_eq!(alpha_mode(&blended(&whole, |_, _| 1.0)), "opaque");
    assert_eq!(alpha_mode(&blended(&left, half_glass)), "opaque");
    assert_eq!(alpha_mode(&blended(&whole, leaves)), "cut-out");
    assert_eq!(alpha_mode(&blended(&whole, |x, y| f32::from((x, y) != (77, 9)))), "cut-out");
    assert_eq!(alpha_mode(&blended(&whole, half_glass)), "blend");
    assert_eq!(alpha_mode(&blended(&whole, window)), "blend");
    assert_eq!(alpha_mode(&blended(&whole, |x, _| x as f32 / 255.0)), "blend");

    let mut faded = blended(&whole, leaves);
    faded.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, 0.5]);
    assert_eq!(alpha_mode(&faded), "blend");
    for (alpha, expected) in [(1.0, "opaque"), (0.5, "blend")] {
        let mut file = blended(&whole, |_, _| 1.0);
        file.primitive()["attributes"]["COLOR_0"] =
            json!(file.floats(&[[1.0, 1.0, 1.0, alpha]; 4]));
        assert_eq!(alpha_mode(&file), expected);
    }
}

fn mip_limit(mesh: &Mesh, texture: &Picture) -> Option<u8> {
    let mut file = Gltf::of(mesh);
    file.texture(texture);
    file.load().unwrap().parts[0].sampling.max_mip_level
}

/// A green swatch, 32 texels square, in a field of red.
fn atlas() -> Picture {
    picture(|x, y| if (x / 32, y / 32) == (2, 2) { [40, 200, 40, 255] } else { [220, 40, 40, 255] })
}

/// A line down the swatch's middle, which stops 8 texels short of each end.
const IN_SWATCH: [[f32; 2]; 2] = [[80.0 / 256.0, 72.0 / 256.0], [80.0 / 256.0, 88.0 / 256.0]];

#[test]
fn mipmaps_stop_before_they_reach_across_an_atlas() {
    assert_eq!(mip_limit(&card(IN_SWATCH), &atlas()), Some(4));
    assert_eq!(mip_limit(&card([IN_SWATCH[0]; 2]), &atlas()), None);

    let mut model = Model::default();
    let mut part = Part::new(
        card(WHOLE)
            .with_emissive_uvs(card(IN_SWATCH).vertices().iter().map(|it| it.uv).collect())
            .unwrap(),
    );
    (part.texture, part.emissive_texture) = (Some(0), Some(0));
    (model.parts, model.textures) = (vec![part], vec![atlas()]);
    model.limit_mipmaps();
    let part = &model.parts[0];
    assert_eq!(
        (part.sampling.max_mip_level, part.emissive_sampling.max_mip_level),
        (None, Some(4))
    );
}

#[test]
fn a_whole_or_tiled_picture_keeps_its_mipmaps() {
    let random = &mut fastrand::Rng::with_seed(1);
    let noise = picture(|_, _| [random.u8(..), random.u8(..), random.u8(..), 255]);
    let checker = picture(|x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    for texture in [noise, checker, atlas()] {
        for mesh in [card(WHOLE), card([[0.0; 2], [7.0, 3.0]]), Mesh::cube(1.0)] {
            assert_eq!(mip_limit(&mesh, &texture), None);
        }
    }
}

#[test]
fn peak_brightness_is_what_a_noticeable_share_of_the_surface_reaches() {
    let level = |model: &Model| (model.peak_brightness() * 255.0).round();
    let mut model = Model::default();
    assert_eq!(level(&model), 0.0);
    let (mut dark, mut bright) = (Placement::new(0), Placement::new(0));
    (dark.color, bright.color) = ([10, 20, 5], [200, 0, 0]);
    model.parts.push(Part::new(card(IN_SWATCH)));
    for (side, expected) in [(0.1, 20.0), (0.4, 200.0)] {
        bright.transform = Affine3A::from_scale(Vec3::splat(side));
        model.placements = vec![dark, bright];
        assert_eq!(level(&model), expected);
    }

    (model.placements, model.textures) = (vec![Placement::new(0)], vec![atlas()]);
    model.parts[0].texture = Some(0);
    assert_eq!(level(&model), 200.0, "only the texels that it uses count");
    (model.parts[0].color, model.parts[0].emissive) = ([0; 3], [0, 0, 90]);
    assert_eq!(level(&model), 90.0);
}

#[test]
fn a_texture_with_no_pixels_counts_as_none() {
    let mut model = Model::default();
    model.parts.push(Part::new(Mesh::sphere(1.0)));
    model.placements.push(Placement::new(0));
    let plain = (model.levels(|_| ()), model.peak_brightness());
    assert!(!plain.0[0].is_empty());
    model.parts[0].texture = Some(0);
    for size in [UVec2::ZERO, UVec2::new(0, 4)] {
        model.textures = vec![Picture::new(size, Vec::new()).unwrap()];
        assert_eq!((model.levels(|_| ()), model.peak_brightness()), plain);
    }
}
