//! Measures how bright a model is.

use super::points::{Layer, Point, Texture, area_weight, pick_by_weight, scatter};
use crate::{
    mesh::model::{Model, Placement},
    picture::srgb,
};
use glam::{Vec3A, Vec4};

const POINTS: usize = 2048;
/// The share of a surface that is enough to be noticed.
const NOTICEABLE_SHARE: f32 = 0.05;

impl Model {
    /// The brightness, from 0 to 1, that a twentieth of the model's surface reaches under full
    /// light. It is the greatest sRGB channel of the colour, with textures and emission. A low
    /// value means that the whole model is dark, and not just most of it. With no surface it is 0.
    pub fn peak_brightness(&self) -> f32 {
        let area_of =
            |mesh: &crate::Mesh| mesh.triangles().iter().map(|it| area_weight(mesh, it)).sum();
        let areas: Vec<f64> = self.parts.iter().map(|part| area_of(&part.mesh)).collect();
        let placed_area = |placement: &Placement| {
            let [x, y, z] =
                placement.transform.matrix3.to_cols_array_2d().map(|it| Vec3A::from(it).as_dvec3());
            // Exact for an even scale, and a fair mean for any other.
            let scale = x.cross(y).length() + y.cross(z).length() + z.cross(x).length();
            areas.get(placement.part as usize).map_or(0.0, |area| area * scale)
        };
        let picked = pick_by_weight(self.placements.iter().map(placed_area), POINTS);
        let mut picked: Vec<_> = picked.into_iter().map(|index| &self.placements[index]).collect();
        picked.sort_by_key(|placement| placement.part);

        let mut samples = Vec::new();
        for placements in picked.chunk_by(|a, b| a.part == b.part) {
            let mesh = &self.parts[placements[0].part as usize].mesh;
            let points = scatter(mesh, mesh.triangles(), placements.len());
            samples.extend(
                points.zip(placements).map(|(point, placement)| self.sample(placement, &point)),
            );
        }
        // UVs near the end of the range of `f32` overflow, and read no texel.
        samples.retain(|sample| (sample.brightness + sample.coverage).is_finite());
        samples.sort_by(|a, b| b.brightness.total_cmp(&a.brightness));
        let mut needed =
            NOTICEABLE_SHARE * samples.iter().map(|sample| sample.coverage).sum::<f32>();
        let reached = samples.iter().find(|sample| {
            needed -= sample.coverage;
            needed < 0.0
        });
        reached.map_or(0.0, |sample| srgb::encode(sample.brightness).clamp(0.0, 1.0))
    }

    fn sample(&self, placement: &Placement, point: &Point) -> Sample {
        let index = placement.part as usize;
        let (part, mesh) = (&self.parts[index], &self.parts[index].mesh);
        let texel = |layer| {
            Texture::of(self, index, layer)
                .map_or(Vec4::ONE, |it| it.magnified(point.uv(mesh, layer)))
        };
        let varying = texel(Layer::BaseColor) * point.vertex_color(mesh);
        let color =
            varying.truncate() * srgb::to_linear(part.color) * srgb::to_linear(placement.color);
        let emission = texel(Layer::Emissive).truncate() * srgb::to_linear(part.emissive);
        let coverage = match part.cutout {
            Some(cutoff) if varying.w < cutoff => 0.0,
            _ if part.is_blended() => varying.w * part.opacity,
            _ => 1.0,
        };
        Sample { brightness: (color + emission).max_element(), coverage }
    }
}

struct Sample {
    /// In linear light.
    brightness: f32,
    /// How much of what is behind it the point hides.
    coverage: f32,
}
