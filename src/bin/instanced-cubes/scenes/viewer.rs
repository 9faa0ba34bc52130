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
use instanced_cubes::{Camera, Gpu, entities::DrawCounts};

const USUAL_EYE: DVec3 = DVec3::new(0.6, 0.5, 1.0);
/// The room around a model, which is loaded to fit a sphere of radius 1.
const MARGIN: f32 = 0.01;
/// In the coordinates of the first camera, so that the side which shows first is lit.
const LIGHT_DIRECTION: Vec3 = Vec3::new(0.35, -0.5, -0.8);

pub struct Viewer {
    camera: FittedCamera,
    has_reversed_depth: bool,
    /// How many times larger the whole model is than what was fitted, if strays were left out.
    stray_ratio: Option<f32>,
}

impl Viewer {
    /// `settings` must name a file.
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let mut copies = Copies::new(gpu, settings, BACKGROUND)?;
        let (whole, main) = (copies.templates[0].bounds, copies.templates[0].main_bounds);
        let ([min, max], diagonal) = (main.unwrap_or(whole), whole[0].distance(whole[1]));
        copies.spawn(0, Affine3A::from_translation(-min.midpoint(max)), [255; 3])?;
        let stray_ratio = main.map(|_| diagonal / min.distance(max));
        let margin = MARGIN / stray_ratio.unwrap_or(1.0);
        let mut camera = FittedCamera::new((max - min) / 2.0, margin, USUAL_EYE, settings)
            .with_strays(main.map_or(0.0, |_| diagonal));
        let to_world = camera.camera(1.0).view.transpose();
        copies.scene.world.settings.light_direction = to_world.transform_vector3(LIGHT_DIRECTION);
        (copies.scene.has_shadows, copies.scene.has_fine_shadows) = (true, true);
        Ok(CopiesScene::new(
            copies,
            Self { camera, stray_ratio, has_reversed_depth: gpu.capabilities().clip_control },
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
        let hint = self.stray_ratio.map_or(String::new(), |ratio| {
            let ratio = grouped(ratio.round() as u64);
            format!("\nThe view fits the main part. Far objects make the whole {ratio} times as large: zoom out to see them")
        });
        Some(format!("{objects}; {meshes}; {triangles}; {draws}{hint}"))
    }
}

fn figures(copies: &Copies) -> [String; 3] {
    let (model, DrawCounts { grouped: with, individual: without }) =
        (&copies.templates[0], copies.scene.world.draw_counts());
    [
        counted(model.part_count() as u64, "object", "objects"),
        counted(model.distinct_meshes as u64, "distinct mesh", "distinct meshes"),
        format!("{} with instancing, {} without", counted(with, "draw", "draws"), grouped(without)),
    ]
}
