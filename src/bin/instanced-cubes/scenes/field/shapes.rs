//! Generated trees of 300 to 600 triangles each: a trunk, limbs, and sprays of leaves cut out of
//! bent cards. They stand on y = 0.

use crate::scenes::{copies::Template, palette::mix};
use anyhow::Result;
use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3};
use instanced_cubes::{Material, Mesh, Picture, World, entities::VertexHook, mesh::Vertex};
use std::f32::consts::TAU;

/// The wind repeats after this long.
pub const GUST_SECONDS: f64 = 4.0;

/// A tree bends more the higher up, as the gusts roll across the field.
const SWAY: &str = "uniform float gust_seconds;
vec3 displace(vec3 position, vec3 place, vec4 data, float time) {
    float gust = sin(6.2831853 * time / gust_seconds - dot(place.xz, vec2(0.21, 0.09)));
    return vec3(0.017, 0.0, 0.007) * (position.y * position.y * gust);
}";
const SWAY_REACH: f32 = 0.2;

/// From the lengths below to the world's.
const SCALE: f32 = 0.72;
const TEXTURE_SIDE: u32 = 128;
/// A card is a kite, which is widest this far along its stem.
const WIDEST: f32 = 0.6;
/// On the stem, which is solid in both pictures.
const BARK_UV: Vec2 = Vec2::new(0.5, 0.25);
/// Turning by this from one card to the next spreads them evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// A spruce, and a broadleaf whose leaves are pale for each copy to tint.
pub fn templates(world: &mut World) -> Result<[Template; 2]> {
    world.set_uniform("gust_seconds", GUST_SECONDS as f32);
    let mut template = |name, mesh: Mesh, leaf_at: fn(Vec2) -> Option<f32>| {
        let material = Material {
            texture: Some(world.add_texture(&spray(leaf_at))?),
            cutout: Some(0.5),
            two_sided: true,
            vertex_hook: Some(VertexHook { glsl: SWAY.into(), reach: SWAY_REACH }),
            ..Material::default()
        };
        Template::generated(world, name, &mesh, &material)
    };
    Ok([
        template("spruce", spruce()?, needle_at)?,
        template("broadleaf", broadleaf()?, broad_leaf_at)?,
    ])
}

/// `leaf_at` takes the way out from the stem, from -1 to 1, and the way along it, from 0 to 1. It
/// gives the brightness of the leaf there.
fn spray(leaf_at: fn(Vec2) -> Option<f32>) -> Picture {
    Picture::from_fn(UVec2::splat(TEXTURE_SIDE), |x, y| {
        let uv = (UVec2::new(x, y).as_vec2() + 0.5) / TEXTURE_SIDE as f32;
        let place = Vec2::new(2.0 * uv.x - 1.0, uv.y);
        let stem = (place.x.abs() < 0.04 && place.y < 0.8).then_some(0.8);
        let leaf = stem.or(leaf_at(place));
        let shade = (255.0 * leaf.unwrap_or(0.9)) as u8;
        [shade, shade, shade, if leaf.is_some() { 255 } else { 0 }]
    })
}

/// Twigs that sweep toward the tip, and are paler at their ends.
fn needle_at(place: Vec2) -> Option<f32> {
    let (out, width) = (place.x.abs(), (place.y / WIDEST).min((1.0 - place.y) / (1.0 - WIDEST)));
    let twig = (10.0 * (place.y - 0.22 * out) + 0.25 * place.x.signum()).rem_euclid(1.0);
    (out < width && twig < 1.3 - 0.9 * out / width).then_some(0.76 + 0.24 * out / width)
}

/// A fan of pointed leaves, each with a shade of its own.
fn broad_leaf_at(place: Vec2) -> Option<f32> {
    (0..25).find_map(|number| {
        // Rows of five, between the kite's corners.
        let [left, right] = [number % 5, number / 5].map(|step| 0.14 + 0.18 * step as f32);
        let middle =
            Vec2::new(right - left, WIDEST * (left + right) - (2.0 * WIDEST - 1.0) * left * right);
        let axis =
            Vec2::from_angle(-1.6 + 1.5 * middle.x + 0.5 * (number as f32 * GOLDEN_ANGLE).sin());
        let Vec2 { x: along, y: across } =
            axis.rotate((place - middle) * Vec2::new(1.0, 2.0)) / 0.19;
        (across.abs() < 0.55 * (1.0 - along * along))
            .then_some(0.8 + 0.2 * (number * 3 % 7) as f32 / 6.0)
    })
}

/// Whorls of drooping branches, dark at the trunk and pale at the tips.
fn spruce() -> Result<Mesh> {
    const WHORLS: u32 = 11;
    let (mut tree, random) = (Tree::default(), &mut Rng::with_seed(1));
    for whorl in 0..WHORLS {
        let down = whorl as f32 / (WHORLS - 1) as f32;
        let branches = 5 + (4.0 * down) as u32;
        for branch in 0..branches {
            let turn = (branch as f32 + 0.6 * random.f32()) / branches as f32;
            let outward = horizontal(GOLDEN_ANGLE * whorl as f32 + TAU * turn);
            let reach = (0.2 + 0.95 * down) * (0.75 + 0.4 * random.f32());
            let height = 4.0 - 2.95 * down.powf(1.15) + 0.1 * random.f32();
            let card = Card {
                root: Vec3::Y * height,
                along: (outward + Vec3::Y * (0.1 - 0.6 * down.sqrt() - 0.15 * random.f32()))
                    * reach,
                across: Vec3::Y.cross(outward) * (0.08 + 0.33 * reach),
                sag: 0.5,
                colors: [[44, 88, 62], mix([104, 166, 98], [156, 194, 104], random.f32())],
            };
            tree.add_card(card, |_| outward);
        }
    }
    tree.add_limb([Vec3::NEG_Y * 0.15, Vec3::Y * 4.1], [0.1, 0.01], [104, 78, 58]);
    tree.into_mesh()
}

/// A trunk that forks, with a clump of leaves on each limb.
fn broadleaf() -> Result<Mesh> {
    const CLUMPS: u32 = 9;
    const CARDS: u32 = 14;
    const BARK: [u8; 3] = [112, 96, 128];
    let (mut tree, random) = (Tree::default(), &mut Rng::with_seed(2));
    let (fork, crown) = (Vec3::new(0.04, 1.15, 0.0), Vec3::Y * 2.0);
    tree.add_limb([Vec3::NEG_Y * 0.15, fork], [0.12, 0.075], BARK);
    for clump in 0..CLUMPS {
        let way = spiral(clump, CLUMPS, -0.35) * Vec3::new(0.88, 0.95, 0.88);
        let (middle, radius) =
            (crown + way * (0.8 + 0.35 * random.f32()), 0.26 + 0.12 * random.f32());
        tree.add_limb([fork - Vec3::Y * 0.3 * random.f32(), middle], [0.05, 0.015], BARK);
        for number in 0..CARDS {
            let normal = spiral(number, CARDS, -0.5);
            let across = normal.cross(horizontal(TAU * random.f32()) + Vec3::Y).normalize();
            let along = (across.cross(normal) + (0.1 + 0.6 * random.f32()) * normal) * 0.72;
            let root = middle + normal * radius * Vec3::new(1.1, 0.75, 1.1) - along / 2.0;
            let exposure = 0.45 + 0.3 * normal.y + 0.3 * normal.dot(way) + 0.2 * random.f32();
            let colors = [0.0, 0.25].map(|tip| mix([150, 160, 150], [255; 3], exposure + tip));
            let card = Card { root, along, across: across * 0.36, sag: 0.35, colors };
            tree.add_card(card, |point| (point - crown).normalize());
        }
    }
    tree.into_mesh()
}

fn horizontal(angle: f32) -> Vec3 {
    Vec3::new(angle.sin(), 0.0, angle.cos())
}

/// One of `count` directions that are evenly spread from straight up to a height of `lowest`.
fn spiral(number: u32, count: u32, lowest: f32) -> Vec3 {
    let height = 1.0 - (1.0 - lowest) * (number as f32 + 0.3) / count as f32;
    horizontal(GOLDEN_ANGLE * number as f32) * (1.0 - height * height).sqrt() + Vec3::Y * height
}

/// One spray of leaves.
struct Card {
    root: Vec3,
    /// From the root to the tip, and from the stem to an edge.
    along: Vec3,
    across: Vec3,
    /// How far its edges hang below the stem, as a share of `across`.
    sag: f32,
    /// At the root and at the tip.
    colors: [[u8; 3]; 2],
}

#[derive(Default)]
struct Tree {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Tree {
    /// `paint` takes a vertex's UV in the piece, and gives its UV in the tree and its colour.
    fn add(
        &mut self,
        (vertices, triangles): (&[Vertex], &[[u32; 3]]),
        paint: impl Fn(Vec2) -> (Vec2, [u8; 3]),
    ) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|it| first + it)));
        self.vertices.extend(vertices.iter().map(|vertex| {
            let (uv, [red, green, blue]) = paint(vertex.uv);
            Vertex { uv, color: [red, green, blue, 255], ..*vertex }
        }));
    }

    fn add_limb(&mut self, [from, to]: [Vec3; 2], radii: [f32; 2], color: [u8; 3]) {
        let axis = (to - from).normalize();
        let side = axis.any_orthonormal_vector();
        let tube = Mesh::surface(UVec2::new(5, 1), |Vec2 { x: turn, y: down }| {
            // The seam must close exactly, or simplifying would open it.
            let outward = glam::Quat::from_axis_angle(axis, TAU * turn.fract()) * side;
            (to.lerp(from, down) + outward * (radii[1] + (radii[0] - radii[1]) * down), outward)
        });
        self.add((tube.vertices(), tube.triangles()), |_| (BARK_UV, color));
    }

    /// Its normals lean `outward` from the crown, so that the tree is lit as one rounded mass.
    fn add_card(&mut self, card: Card, outward: impl Fn(Vec3) -> Vec3) {
        let Card { root, along, across, sag, colors } = card;
        let normal = along.cross(across).normalize();
        // The middle, and then the kite's corners.
        let uvs = [(0.5, WIDEST), (0.5, 0.0), (0.0, WIDEST), (0.5, 1.0), (1.0, WIDEST)];
        let vertices = uvs.map(Vec2::from).map(|uv| {
            let side = 2.0 * uv.x - 1.0;
            let arch =
                0.45 * uv.y * (1.0 - uv.y) * along.length() - sag * side.abs() * across.length();
            let point = root + along * uv.y + across * side + normal * arch;
            Vertex::new(point, (normal + outward(point)).normalize_or(normal), uv)
        });
        let piece = (&vertices[..], &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]][..]);
        self.add(piece, |uv| (uv, mix(colors[0], colors[1], uv.y)));
    }

    fn into_mesh(mut self) -> Result<Mesh> {
        self.vertices.iter_mut().for_each(|vertex| vertex.position *= SCALE);
        Ok(Mesh::new(self.vertices, self.triangles)?)
    }
}
