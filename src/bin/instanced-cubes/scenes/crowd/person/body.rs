//! The skinned meshes. Each piece is lofted through a stack of level ellipses.

use super::skeleton::{HEEL_Z, Joint, Side, TOE_Z};
use instanced_cubes::glam::{FloatExt, Vec3};
use std::f32::consts::TAU;

// In linear light, as glTF has vertex colours.
const WHITE: Vec3 = Vec3::ONE;
const SKIN: Vec3 = Vec3::new(0.68, 0.38, 0.24);
const HAIR: Vec3 = Vec3::new(0.075, 0.038, 0.02);
const TROUSERS: Vec3 = Vec3::new(0.06, 0.085, 0.15);
const SHOES: Vec3 = Vec3::new(0.62, 0.6, 0.56);

/// A joint's weight goes from 0 to 1 between this far above it and this far below.
const BLEND: f32 = 0.07;

/// The centre's X, Y and Z, and then the radii along X and Z. Radii of 0 close the end.
type Ellipse = [f32; 5];

pub struct Vertex {
    pub position: Vec3,
    /// Of any length.
    pub normal: Vec3,
    pub color: Vec3,
    pub joints: [Joint; 2],
    /// The second joint's. The first has the rest.
    pub weight: f32,
}

#[derive(Default)]
pub struct SkinnedMesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u16; 3]>,
}

pub fn shirt() -> SkinnedMesh {
    let mut mesh = SkinnedMesh::default();
    let torso = [
        [0.0, 1.505, -0.01, 0.0, 0.0],
        [0.0, 1.495, -0.01, 0.07, 0.06],
        [0.0, 1.455, -0.008, 0.165, 0.085],
        [0.0, 1.39, 0.0, 0.185, 0.11],
        [0.0, 1.29, 0.008, 0.175, 0.122],
        [0.0, 1.18, 0.006, 0.16, 0.114],
        [0.0, 1.08, 0.004, 0.156, 0.11],
        [0.0, 0.97, 0.0, 0.176, 0.122],
        [0.0, 0.965, 0.0, 0.0, 0.0],
    ];
    mesh.loft(&torso, 14, Side::Left, WHITE, &[Joint::Chest, Joint::Hips]);
    let sleeve = [
        [0.16, 1.462, -0.005, 0.0, 0.0],
        [0.178, 1.44, -0.005, 0.046, 0.048],
        [0.194, 1.39, -0.003, 0.06, 0.064],
        [0.208, 1.32, 0.0, 0.056, 0.06],
        [0.216, 1.23, 0.0, 0.052, 0.055],
        [0.216, 1.228, 0.0, 0.0, 0.0],
    ];
    for side in Side::BOTH {
        mesh.loft(&sleeve, 10, side, WHITE, &[Joint::UpperArm(side)]);
    }
    mesh
}

pub fn body() -> SkinnedMesh {
    let mut mesh = SkinnedMesh::default();
    add_head(&mut mesh);
    let pelvis = [
        [0.0, 0.99, 0.0, 0.158, 0.106],
        [0.0, 0.92, -0.005, 0.168, 0.114],
        [0.0, 0.85, -0.005, 0.13, 0.09],
        [0.0, 0.81, 0.0, 0.0, 0.0],
    ];
    mesh.loft(&pelvis, 14, Side::Left, TROUSERS, &[Joint::Hips]);
    for side in Side::BOTH {
        add_arm(&mut mesh, side);
        add_leg(&mut mesh, side);
    }
    mesh
}

fn add_head(mesh: &mut SkinnedMesh) {
    let head = [
        [0.0, 1.74, 0.008, 0.08, 0.09],
        [0.0, 1.69, 0.01, 0.089, 0.1],
        [0.0, 1.64, 0.012, 0.087, 0.1],
        [0.0, 1.59, 0.018, 0.076, 0.09],
        [0.0, 1.55, 0.026, 0.056, 0.072],
        [0.0, 1.532, 0.0, 0.046, 0.05],
        [0.0, 1.47, -0.008, 0.052, 0.052],
    ];
    mesh.loft(&head, 12, Side::Left, SKIN, &[Joint::Head, Joint::Chest]);
    let hair = [
        [0.0, 1.805, 0.0, 0.0, 0.0],
        [0.0, 1.795, 0.004, 0.05, 0.062],
        [0.0, 1.765, 0.006, 0.084, 0.1],
        [0.0, 1.725, 0.002, 0.098, 0.113],
        [0.0, 1.68, -0.02, 0.097, 0.096],
        [0.0, 1.62, -0.034, 0.08, 0.072],
        [0.0, 1.575, -0.03, 0.0, 0.0],
    ];
    mesh.loft(&hair, 12, Side::Left, HAIR, &[Joint::Head]);
    let mut bump = |[x, y, z]: [f32; 3], [width, height, depth]: [f32; 3], side, color| {
        let ellipses = [(1.0, 0.0), (0.5, 1.0), (-0.5, 1.0), (-1.0, 0.0)]
            .map(|(up, out)| [x, y + up * height, z, out * width, out * depth]);
        mesh.loft(&ellipses, 6, side, color, &[Joint::Head]);
    };
    bump([0.0, 1.635, 0.11], [0.014, 0.022, 0.017], Side::Left, SKIN);
    for side in Side::BOTH {
        bump([0.036, 1.668, 0.098], [0.011, 0.012, 0.008], side, HAIR);
        bump([0.089, 1.65, 0.008], [0.011, 0.025, 0.016], side, SKIN);
    }
}

fn add_arm(mesh: &mut SkinnedMesh, side: Side) {
    let arm = [
        [0.214, 1.25, 0.0, 0.043, 0.046],
        [0.221, 1.19, 0.0, 0.041, 0.043],
        [0.225, 1.14, 0.0, 0.038, 0.04],
        [0.229, 1.09, 0.0, 0.04, 0.042],
        [0.234, 1.0, 0.0, 0.033, 0.035],
        [0.237, 0.92, 0.0, 0.023, 0.027],
        [0.238, 0.87, 0.004, 0.027, 0.044],
        [0.234, 0.815, 0.004, 0.023, 0.038],
        [0.228, 0.79, 0.004, 0.0, 0.0],
    ];
    mesh.loft(&arm, 8, side, SKIN, &[Joint::UpperArm(side), Joint::Forearm(side)]);
}

fn add_leg(mesh: &mut SkinnedMesh, side: Side) {
    let leg = [
        [0.075, 0.98, 0.0, 0.07, 0.08],
        [0.083, 0.9, 0.0, 0.087, 0.098],
        [0.088, 0.82, 0.002, 0.086, 0.094],
        [0.09, 0.69, 0.004, 0.076, 0.082],
        [0.089, 0.56, 0.004, 0.063, 0.067],
        [0.088, 0.5, 0.005, 0.06, 0.064],
        [0.088, 0.44, 0.0, 0.059, 0.063],
        [0.088, 0.33, -0.006, 0.058, 0.064],
        [0.088, 0.16, -0.002, 0.046, 0.05],
        [0.088, 0.09, 0.0, 0.046, 0.052],
    ];
    let joints = [Joint::Hips, Joint::Thigh(side), Joint::Shin(side), Joint::Foot(side)];
    mesh.loft(&leg, 10, side, TROUSERS, &joints);
    let (middle, half_length) = (TOE_Z.midpoint(HEEL_Z), (TOE_Z - HEEL_Z) / 2.0);
    let shoe = [
        [0.088, 0.115, 0.0, 0.0, 0.0],
        [0.088, 0.1, 0.004, 0.042, 0.056],
        [0.088, 0.06, middle - 0.012, 0.05, half_length - 0.008],
        [0.088, 0.028, middle, 0.055, half_length + 0.008],
        [0.088, 0.0, middle, 0.052, half_length],
        [0.088, 0.0, middle, 0.0, 0.0],
    ];
    mesh.loft(&shoe, 10, side, SHOES, &[Joint::Foot(side)]);
}

impl SkinnedMesh {
    /// Adds a smooth surface through `ellipses`, which are given for the left side. They and the
    /// `chain` of joints that it follows run from the top down.
    fn loft(&mut self, ellipses: &[Ellipse], edges: u16, side: Side, color: Vec3, chain: &[Joint]) {
        let mut rings = Vec::new();
        for &[x, y, z, radius_x, radius_z] in ellipses {
            let (first, (joints, weight)) = (self.vertices.len() as u16, skin_weights(chain, y));
            let corners = if radius_x == 0.0 { 1 } else { edges };
            self.vertices.extend((0..corners).map(|corner| {
                let (sin, cos) = (TAU * f32::from(corner) / f32::from(edges)).sin_cos();
                let position = Vec3::new(side.sign() * x + radius_x * sin, y, z + radius_z * cos);
                Vertex { position, normal: Vec3::ZERO, color, joints, weight }
            }));
            rings.push(move |corner: u16| first + corner % corners);
        }
        for (above, below) in rings.iter().zip(&rings[1..]) {
            for corner in 0..edges {
                self.add_triangle([above(corner), below(corner), above(corner + 1)]);
                self.add_triangle([above(corner + 1), below(corner), below(corner + 1)]);
            }
        }
    }

    /// Leaves out one with no area, as half of those at a closed end are.
    fn add_triangle(&mut self, triangle: [u16; 3]) {
        let [a, b, c] = triangle.map(|index| self.vertices[usize::from(index)].position);
        let normal = (b - a).cross(c - a);
        if normal != Vec3::ZERO {
            self.triangles.push(triangle);
            for index in triangle {
                self.vertices[usize::from(index)].normal += normal;
            }
        }
    }
}

/// The two joints of `chain` that meet nearest to the height `y`, and the lower one's weight.
fn skin_weights(chain: &[Joint], y: f32) -> ([Joint; 2], f32) {
    // Two bones meet where the child's joint is.
    let height_above = |pair: &[Joint]| {
        let child = if pair[0].parent() == Some(pair[1]) { pair[0] } else { pair[1] };
        y - child.position().y
    };
    let nearest =
        chain.windows(2).min_by(|a, b| height_above(a).abs().total_cmp(&height_above(b).abs()));
    nearest.map_or(([chain[0]; 2], 0.0), |pair| {
        let weight = f32::inverse_lerp(BLEND, -BLEND, height_above(pair)).clamp(0.0, 1.0);
        ([pair[0], pair[1]], weight)
    })
}
