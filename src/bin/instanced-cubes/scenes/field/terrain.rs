//! The ground.

use crate::scenes::palette::{mix, painted};
use glam::{UVec2, Vec2, Vec3};
use instanced_cubes::{Mesh, Result};

/// Each copy has this much ground to itself, on average.
const AREA_FOR_A_COPY: f32 = 9.0;
const PATCHES: u32 = 96;

/// A square of hills in a shallow bowl, so that the far ones show over the near.
#[derive(Clone, Copy)]
pub struct Terrain {
    pub side: f32,
}

impl Terrain {
    pub fn for_copies(count: u32) -> Self {
        Self { side: (count as f32 * AREA_FOR_A_COPY).sqrt().max(24.0) }
    }

    /// The smooth height at (x, z).
    pub fn height(self, place: Vec2) -> f32 {
        let at = place / self.side;
        let hills = (at.x * 23.0 + 1.0).sin() * (at.y * 19.0).cos()
            + 0.6 * (at.x * 31.0 - at.y * 37.0).sin();
        self.side * (0.011 * hills + 0.13 * at.length_squared())
    }

    /// The point of the mesh at (u, v), which lies on one of its flat triangles.
    pub fn on_mesh(self, uv: Vec2) -> Vec3 {
        let (corner, within) = ((uv * PATCHES as f32).floor(), (uv * PATCHES as f32).fract());
        let height = |step: Vec2| self.point((corner + step) / PATCHES as f32).y;
        let (near, within) = if within.element_sum() < 1.0 {
            (Vec2::ZERO, within)
        } else {
            (Vec2::ONE, 1.0 - within)
        };
        let [base, across, down] =
            [Vec2::ZERO, Vec2::X, Vec2::Y].map(|step| height((near - step).abs()));
        self.point(uv).with_y(base + within.dot(Vec2::new(across, down) - base))
    }

    pub fn mesh(self) -> Result<Mesh> {
        let sheet = Mesh::surface(UVec2::splat(PATCHES), |uv| {
            let slope = |step: Vec2| self.point(uv + step * 0.002) - self.point(uv - step * 0.002);
            (self.point(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize())
        });
        painted(&sheet, |vertex| mix([104, 146, 66], [190, 184, 88], patchiness(vertex.uv)))
    }

    fn point(self, uv: Vec2) -> Vec3 {
        let place = (uv - 0.5) * self.side;
        Vec3::new(place.x, self.height(place), place.y)
    }
}

/// From 0 to 1, varying slowly over the ground. It sorts the woods from the meadows.
pub fn patchiness(uv: Vec2) -> f32 {
    0.5 + 0.3 * (uv.x * 41.0 + 2.0 * (uv.y * 17.0).sin()).sin()
        + 0.2 * (uv.y * 53.0 + uv.x * 11.0).sin()
}
