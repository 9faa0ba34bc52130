//! Generated trees of about 2,000 triangles each: a trunk, and sprays of leaves cut out of bent
//! cards. They stand on y = 0.

use super::terrain::mix;
use crate::scenes::copies::Template;
use anyhow::Result;
use glam::{UVec2, Vec2, Vec3};
use instanced_cubes::{Material, Mesh, Picture, World, entities::VertexHook, mesh::Vertex};
use std::f32::consts::{PI, TAU};

/// The wind repeats after this long.
pub const GUST_SECONDS: f64 = 4.0;

/// A tree bends more the higher up, as the gusts roll across the field.
const SWAY: &str = "uniform float gust_seconds;
vec3 displace(vec3 position, vec3 place, vec4 data, float time) {
    float gust = sin(6.2831853 * time / gust_seconds - dot(place.xz, vec2(0.21, 0.09)));
    return vec3(0.018, 0.0, 0.008) * (position.y * position.y * gust);
}";
const SWAY_REACH: f32 = 0.2;

const CARDS: u32 = 160;
/// A card's patches, across and along.
const CARD_PATCHES: UVec2 = UVec2::new(2, 3);
const PICTURE_SIDE: u32 = 64;
/// On the stem, which is solid in both pictures.
const BARK_UV: Vec2 = Vec2::new(0.5, 0.25);
/// Turning by this from one card to the next spreads them evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// A spruce, and a broadleaf whose leaves are pale for each copy to tint.
pub fn templates(world: &mut World) -> Result<[Template; 2]> {
    world.set_uniform("gust_seconds", GUST_SECONDS as f32);
    let mut template = |name, mesh: Mesh, is_leaf: fn(Vec2) -> bool| {
        let material = Material {
            texture: Some(world.add_texture(&spray(is_leaf))?),
            cutout: Some(0.5),
            two_sided: true,
            vertex_hook: Some(VertexHook { glsl: SWAY.into(), reach: SWAY_REACH }),
            ..Material::default()
        };
        Template::generated(world, name, &mesh, &material)
    };
    Ok([
        template("spruce", spruce()?, is_needle)?,
        template("broadleaf", broadleaf()?, is_broad_leaf)?,
    ])
}

/// `is_leaf` takes the distance from the stem and the way along it, each from 0 to 1.
fn spray(is_leaf: fn(Vec2) -> bool) -> Picture {
    Picture::from_fn(UVec2::splat(PICTURE_SIDE), |x, y| {
        let uv = (UVec2::new(x, y).as_vec2() + 0.5) / PICTURE_SIDE as f32;
        let place = Vec2::new((2.0 * uv.x - 1.0).abs(), uv.y);
        let shade = (205.0 + 50.0 * place.x) as u8;
        let is_solid = (place.x < 0.06 && place.y < 0.9) || is_leaf(place);
        [shade, shade, shade, if is_solid { 255 } else { 0 }]
    })
}

fn is_needle(Vec2 { x: out, y: along }: Vec2) -> bool {
    out < (PI * along.powf(1.4)).sin() * 0.95
        && (9.0 * (along - 0.25 * out)).rem_euclid(1.0) < 1.0 - 0.5 * out
}

fn is_broad_leaf(place: Vec2) -> bool {
    [(0.45, 0.2), (0.55, 0.47), (0.42, 0.72), (0.0, 0.85)]
        .into_iter()
        .any(|middle| ((place - Vec2::from(middle)) / Vec2::new(0.42, 0.135)).length() < 1.0)
}

fn spruce() -> Result<Mesh> {
    tree(2.8, [92, 66, 48], |down, outward| {
        let (reach, root) = (0.16 + 0.78 * down, Vec3::Y * (3.0 - 2.3 * down));
        let along = (outward - Vec3::Y * 0.55) * reach;
        Card {
            root,
            along,
            across: Vec3::Y.cross(outward) * (0.1 + 0.2 * reach),
            colors: [[26, 74, 58], [84, 150, 92]],
        }
    })
}

fn broadleaf() -> Result<Mesh> {
    tree(1.6, [120, 104, 150], |down, outward| {
        let height = 1.0 - 1.75 * down;
        let normal = outward * (1.0 - height * height).sqrt() + Vec3::Y * height;
        let radius = 0.62 + 0.16 * (97.0 * down).sin();
        let across = Vec3::Y.cross(outward);
        let along = (across.cross(normal) + 0.5 * normal) * 0.42;
        let colors = [0.0, 0.35].map(|tip| mix([150, 160, 150], [255; 3], 0.9 - down + tip));
        Card {
            root: Vec3::Y * 1.5 + normal * radius - along / 2.0,
            along,
            across: across * 0.24,
            colors,
        }
    })
}

/// One spray of leaves.
struct Card {
    root: Vec3,
    /// From the root to the tip, and from the stem to an edge.
    along: Vec3,
    across: Vec3,
    /// At the root and at the tip.
    colors: [[u8; 3]; 2],
}

/// `card_at` takes the way down the crown, from 0 to 1, and a level direction.
fn tree(trunk_height: f32, bark: [u8; 3], card_at: impl Fn(f32, Vec3) -> Card) -> Result<Mesh> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut add = |piece: Mesh, paint: &dyn Fn(Vec2) -> (Vec2, [u8; 3])| {
        let first = vertices.len() as u32;
        triangles
            .extend(piece.triangles().iter().map(|corners| corners.map(|corner| first + corner)));
        vertices.extend(piece.vertices().iter().map(|vertex| {
            let (uv, [red, green, blue]) = paint(vertex.uv);
            Vertex { uv, color: [red, green, blue, 255], ..*vertex }
        }));
    };
    let level = |angle: f32| Vec3::new(angle.sin(), 0.0, angle.cos());
    let trunk = Mesh::surface(UVec2::new(8, 5), |Vec2 { x: turn, y: down }| {
        // The seam must close exactly, or simplifying would open it.
        let outward = level(TAU * turn.fract());
        (
            outward * (0.02 + 0.1 * down) + Vec3::Y * (trunk_height - down * (trunk_height + 0.15)),
            outward,
        )
    });
    add(trunk, &|_| (BARK_UV, bark));
    for number in 0..CARDS {
        let Card { root, along, across, colors } =
            card_at((number as f32 + 0.5) / CARDS as f32, level(GOLDEN_ANGLE * number as f32));
        let normal = along.cross(across).normalize();
        let card = Mesh::surface(CARD_PATCHES, |uv| {
            let side = 2.0 * uv.x - 1.0;
            let arch = (uv.y * (1.0 - uv.y) - 0.15 * side * side) * 0.3 * along.length();
            (root + along * uv.y + across * side + normal * arch, normal)
        });
        add(card, &|uv| (uv, mix(colors[0], colors[1], uv.y)));
    }
    Ok(Mesh::new(vertices, triangles)?)
}
