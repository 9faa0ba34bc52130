//! A model file as it was authored, still and fitted, and what instancing bought for it.

use super::{
    copies::{Arrangement, Copies, CopiesScene, CopiesSettings, FittedCamera},
    input::Input,
    palette::BACKGROUND,
    scene::DrawRequest,
};
use crate::{
    overlay::Card,
    text::{counted, grouped},
};
use anyhow::Result;
use glam::{Affine3A, DVec3, Vec3};
use instanced_cubes::{Camera, Gpu};

const USUAL_EYE: DVec3 = DVec3::new(0.6, 0.5, 1.0);
/// In the camera's coordinates, so that whichever side shows is lit.
const LIGHT_DIRECTION: Vec3 = Vec3::new(0.35, -0.5, -0.8);

pub struct Viewer {
    camera: FittedCamera,
    has_reversed_depth: bool,
}

impl Viewer {
    /// `settings` must name a file.
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let mut copies = Copies::new(gpu, settings, BACKGROUND)?;
        let [least, most] = copies.templates[0].bounds;
        copies.spawn(0, Affine3A::from_translation(-least.midpoint(most)), [255; 3])?;
        let camera = FittedCamera::new((most - least) / 2.0, 0.01, USUAL_EYE, settings);
        Ok(CopiesScene::new(
            copies,
            Self { camera, has_reversed_depth: gpu.capabilities().clip_control },
        ))
    }
}

impl Arrangement for Viewer {
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        let (aspect_ratio, world) = (request.aspect_ratio(), &mut copies.scene.world);
        let camera = match self.has_reversed_depth {
            true => self.camera.camera(aspect_ratio),
            false => self.camera.camera_for_fixed_point_depth(aspect_ratio, world),
        };
        world.settings.light_direction = camera.view.transpose().transform_vector3(LIGHT_DIRECTION);
        Ok(camera)
    }

    fn input(&mut self, copies: &mut Copies, input: Input) {
        self.camera.input(input, copies);
    }

    fn card(&self, copies: &Copies) -> Card {
        let [objects, meshes, draws] = figures(copies);
        Card {
            keys: "DRAG  orbit     RIGHT DRAG  pan     WHEEL  zoom     CLICK  pick     R  reset     ESC  exit",
            backdrop: Some(BACKGROUND),
            ..Card::new(format!("{objects}. {meshes}."), format!("{draws}."))
        }
    }

    fn period(&self) -> f64 {
        1.0
    }

    fn summary(&self, copies: &Copies) -> Option<String> {
        let [objects, meshes, draws] = figures(copies);
        let triangles = counted(copies.templates[0].triangles as u64, "triangle", "triangles");
        Some(format!("{objects}; {meshes}; {triangles}; {draws}"))
    }
}

fn figures(copies: &Copies) -> [String; 3] {
    let (model, [with, without]) = (&copies.templates[0], copies.scene.world.draw_counts());
    [
        counted(model.parts.len() as u64, "object", "objects"),
        counted(model.distinct_meshes as u64, "distinct mesh", "distinct meshes"),
        format!("{} with instancing, {} without", counted(with, "draw", "draws"), grouped(without)),
    ]
}
