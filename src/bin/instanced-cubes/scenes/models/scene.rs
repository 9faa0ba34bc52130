use super::{formation::Formation, knot::knot};
use crate::{
    overlay::Card,
    scenes::{
        copies::{Arrangement, Copies, CopiesScene, CopiesSettings, FittedCamera, Template},
        palette::{BACKGROUND, rainbow},
        scene::DrawRequest,
    },
    text::counted,
};
use anyhow::Result;
use glam::{Affine3A, Vec3};
use instanced_cubes::{Camera, Gpu, Material};

pub const DEFAULT_COUNT: u32 = 1000;
const TURN_SECONDS: f64 = 10.0;

pub struct Models {
    formation: Formation,
    posed_at: Option<f64>,
    camera: FittedCamera,
    period: f64,
}

impl Models {
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let mut copies = Copies::new(gpu, settings, BACKGROUND)?;
        let formation = Formation::new(copies.count);
        let world = &mut copies.scene.world;
        world.settings.light_direction = Vec3::new(0.35, -0.65, -0.68);
        if settings.file.is_none() {
            copies.templates.push(Template::generated(
                world,
                "knot",
                &knot(settings.shaped_for),
                &Material::default(),
            )?);
        }
        for copy in 0..formation.count {
            let tint =
                if settings.file.is_some() { [255; 3] } else { rainbow(formation.ripple(copy)) };
            copies.spawn(0, Affine3A::IDENTITY, tint)?;
        }
        let period = copies.play_at_random_phases(TURN_SECONDS)?;
        Ok(CopiesScene::new(
            copies,
            Self { camera: formation.camera(settings), formation, posed_at: None, period },
        ))
    }
}

impl Arrangement for Models {
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        if self.posed_at.replace(request.time) != Some(request.time) {
            let turns = request.turns(TURN_SECONDS);
            copies.pose(|copy| self.formation.pose(copy, turns))?;
        }
        Ok(self.camera.camera(request.aspect_ratio(), copies))
    }

    fn card(&self, _: &Copies) -> Card {
        let title =
            format!("{}. One shape.", counted(self.formation.count.into(), "model", "models"));
        Card::new(title, "Shared meshes. Per-instance model matrices.")
    }

    fn period(&self) -> f64 {
        self.period
    }
}
