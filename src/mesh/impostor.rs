//! An octahedral impostor: small pictures of a mesh from all round, which one point can show in
//! place of a copy that is only a few pixels wide.
//!
//! A texel is one sample of the surface, neither filtered nor lit. So a pixel that reads it is
//! covered, lit, textured and depth-tested as if the triangles had been rasterised, however small
//! the copy is. `shaders/entities/impostor.vert` and `.frag` read what this writes.

use super::{
    data::{Mesh, Vertex},
    surface::Surface,
};
use glam::{Mat2, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4};

/// Directions along each side of the octahedral map. It is odd, so that the poles and the equator
/// are among them. With `SIDE`, it fills the 65,536 texels that any buffer texture can have.
pub const DIRECTIONS: u32 = 15;
/// Texels along each side of a picture.
pub const SIDE: u32 = 16;
/// How far a point of the surface typically strays, in radii: by the angle to the nearest
/// direction, and by half a texel.
pub const ERROR: f32 = 0.0625;

/// For each direction: the picture's two axes, and then its texels, bottom row first.
///
/// An axis is a vector from the picture's middle to its edge, and how many of those the middle is
/// from `centre`. A texel is four words: the normal and the depth, the colour and the
/// [`uv_rate`], u, and v.
pub fn bake(mesh: &Mesh, centre: Vec3, radius: f32, surface: &Surface) -> Vec<[u32; 4]> {
    let mut texels = Vec::new();
    let mut projected = Vec::with_capacity(mesh.vertices().len());
    for view in 0..DIRECTIONS * DIRECTIONS {
        let toward_eye = direction(UVec2::new(view % DIRECTIONS, view / DIRECTIONS));
        let right = Vec3::Y.cross(toward_eye).normalize_or(Vec3::X);
        let up = toward_eye.cross(right);
        projected.clear();
        projected.extend(mesh.vertices().iter().map(|vertex| {
            let offset = (vertex.position - centre) / radius;
            Vec3::new(offset.dot(right), offset.dot(up), offset.dot(toward_eye))
        }));
        let widen = |(least, most): (Vec2, Vec2), point: &Vec3| {
            (least.min(point.xy()), most.max(point.xy()))
        };
        let (least, most) = projected.iter().fold((Vec2::MAX, Vec2::MIN), widen);
        let (middle, half) = (least.midpoint(most), ((most - least) / 2.0).max(Vec2::splat(1e-3)));
        for (axis, index) in [(right, 0), (up, 1)] {
            let header = (axis * half[index] * radius).extend(middle[index] / half[index]);
            texels.push(header.to_array().map(f32::to_bits));
        }
        // Texel centres fall on whole numbers.
        let texels_per_radius = SIDE as f32 / 2.0 / half;
        for point in &mut projected {
            *point = ((point.xy() - middle + half) * texels_per_radius - 0.5).extend(point.z);
        }
        texels.extend(rasterise(mesh, &projected, texels_per_radius, surface));
    }
    texels
}

/// +Y is in the middle of the map, and -Y at its corners.
fn direction(node: UVec2) -> Vec3 {
    let flat = node.as_vec2() / (DIRECTIONS - 1) as f32 * 2.0 - 1.0;
    let y = 1.0 - flat.abs().element_sum();
    let folded = if y < 0.0 { (1.0 - flat.yx().abs()).copysign(flat) } else { flat };
    Vec3::new(folded.x, y, folded.y).normalize()
}

fn rasterise(
    mesh: &Mesh,
    projected: &[Vec3],
    texels_per_radius: Vec2,
    surface: &Surface,
) -> Vec<[u32; 4]> {
    let mut depths = [f32::MIN; (SIDE * SIDE) as usize];
    let mut texels = vec![[0; 4]; depths.len()];
    for (triangle, corners) in mesh.triangles().iter().zip(mesh.corners()) {
        let [a, b, c] = triangle.map(|index| projected[index as usize]);
        let area = (b - a).xy().perp_dot((c - a).xy());
        if !(area > 0.0 || (surface.two_sided && area < 0.0)) {
            continue;
        }
        // Each cast rounds down what is at least -0.5, so these are the texels within the bounds.
        let from = (a.min(b).min(c).xy() + 0.999).as_uvec2();
        let to = (a.max(b).max(c).xy() + 1.0).as_uvec2().min(UVec2::splat(SIDE));
        for (x, y) in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y))) {
            let [to_a, to_b, to_c] =
                [a, b, c].map(|corner| corner.xy() - UVec2::new(x, y).as_vec2());
            let weights =
                Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b)) / area;
            let (index, depth) = ((y * SIDE + x) as usize, weights.dot(Vec3::new(a.z, b.z, c.z)));
            if weights.min_element() >= 0.0 && depth > depths[index] {
                let sample = Vertex::between(corners, weights);
                if surface.is_solid_at(&sample) {
                    let rate =
                        uv_rate(corners, [a, b, c].map(|corner| corner.xy() / texels_per_radius));
                    (depths[index], texels[index]) =
                        (depth, pack(&sample, area.signum(), depth, rate));
                }
            }
        }
    }
    texels
}

/// How fast a triangle runs across its texture, for each radius on screen, which picks the mipmap
/// as GL would. One mean for the mesh would blur the flat colours of an atlas into their neighbours.
/// It is 160 more than eight times the base-2 logarithm.
fn uv_rate([first, second, third]: [&Vertex; 3], [a, b, c]: [Vec2; 3]) -> u8 {
    let on_texture = Mat2::from_cols(second.uv - first.uv, third.uv - first.uv);
    let derivatives = on_texture * Mat2::from_cols(b - a, c - a).inverse();
    let fastest = derivatives.x_axis.length().max(derivatives.y_axis.length());
    (8.0 * fastest.log2() + 160.5) as u8
}

/// From -1 to 1 becomes a byte from 1 to 255, which leaves a word of 0 for an empty texel.
fn pack(sample: &Vertex, side: f32, depth: f32, uv_rate: u8) -> [u32; 4] {
    let shape =
        (sample.normal * side).extend(depth).clamp(Vec4::NEG_ONE, Vec4::ONE) * 127.0 + 128.5;
    let shape = u32::from_le_bytes(shape.to_array().map(|level| level as u8));
    let [red, green, blue, _] = sample.color;
    [
        shape,
        u32::from_le_bytes([red, green, blue, uv_rate]),
        sample.uv.x.to_bits(),
        sample.uv.y.to_bits(),
    ]
}
