use super::{
    camera::Camera,
    technique::{Rung, Technique, point_size},
};
use instanced_cubes::gl::Capabilities;
pub struct Situation<'a> {
    pub camera: &'a Camera,
    pub grid: u32,
    pub reach: f64,
    pub cubes: f64,
    pub capabilities: &'a Capabilities,
}
impl Situation<'_> {
    pub fn choose(&self, technique: Technique) -> Rung {
        let r =
            technique.rung().unwrap_or(if self.cubes > 5000.0 { Rung::Rays } else { Rung::Points });
        if r != Rung::Tutorial && self.camera.may_cut_cubes(self.grid, self.reach) {
            return Rung::Culled;
        }
        if r == Rung::Points && point_size(self.camera) > self.capabilities.max_point_size as f64 {
            return Rung::Faces;
        }
        r
    }
}
