use super::{
    shapes::{self, GUST_SECONDS},
    terrain::{Terrain, patchiness},
};
use crate::{
    overlay::Card,
    scenes::{
        copies::{Arrangement, Copies, CopiesScene, CopiesSettings},
        outdoors::{self, Flight, HORIZON, Route},
        palette::mix,
        scene::DrawRequest,
    },
    text::counted,
};
use anyhow::Result;
use glam::{Affine3A, Quat, Vec2, Vec3};
use instanced_cubes::{Camera, Gpu};
use std::f32::consts::TAU;

pub const DEFAULT_COUNT: u32 = 100_000;
const UNITS_PER_SECOND: f32 = 9.0;
const CRUISING_HEIGHT: f32 = 7.5;
/// The loop's radius, in sides of the terrain.
const LOOP_RADIUS: f32 = 0.22;

pub struct Field {
    flight: Flight,
    period: f64,
}

impl Field {
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let mut copies = Copies::new(gpu, settings, HORIZON)?;
        let terrain = Terrain::for_copies(copies.count);
        if settings.file.is_none() {
            copies.templates.extend(shapes::templates(&mut copies.scene.world)?);
        }
        scatter(&mut copies, terrain)?;
        outdoors::surround(&mut copies, &terrain.mesh()?, terrain.side, settings)?;
        let route = route(terrain);
        let period = copies.play_at_random_phases(route.lap_seconds)?;
        Ok(CopiesScene::new(copies, Self { flight: Flight::new(route, settings.camera), period }))
    }
}

fn route(terrain: Terrain) -> Route {
    let side = terrain.side;
    let seconds = f64::from(TAU * LOOP_RADIUS * side / UNITS_PER_SECOND).max(20.0);
    Route {
        side,
        ground_height: Box::new(move |place| terrain.height(place)),
        radius: LOOP_RADIUS * side,
        altitude: CRUISING_HEIGHT + 0.003 * side,
        yaw: 0.6,
        pitch: -0.13,
        // A whole number of gusts, so that the trees come round too.
        lap_seconds: (seconds / GUST_SECONDS).round() * GUST_SECONDS,
    }
}

fn scatter(copies: &mut Copies, terrain: Terrain) -> Result<()> {
    let mut generator = fastrand::Rng::with_seed(625);
    let mut random = || generator.f32();
    for _ in 0..copies.count {
        let uv = Vec2::new(random(), random());
        let (template, tint) = match patchiness(uv) + 0.7 * (random() - 0.5) {
            _ if copies.templates.len() == 1 => (0, [255; 3]),
            ..0.5 => (0, mix([190, 215, 215], [255, 255, 225], random())),
            ..0.68 => (1, mix([110, 168, 72], [196, 198, 74], random())),
            _ => (1, mix([244, 186, 62], [214, 86, 50], random())),
        };
        let scale = 0.65 + 0.7 * random();
        let place = terrain.on_mesh(uv) - Vec3::Y * copies.templates[template].bounds[0].y * scale;
        let turn = Quat::from_rotation_y(TAU * random());
        copies.spawn(
            template,
            Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, place),
            tint,
        )?;
    }
    Ok(())
}

impl Arrangement for Field {
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        Ok(self.flight.camera(request, &mut copies.navigator))
    }

    fn card(&self, copies: &Copies) -> Card {
        let subtitle = match copies.scene.lod_error() {
            0.0 => "Every copy in view, at full detail.".into(),
            pixels => format!("Each at the coarsest level of detail within {pixels} pixels."),
        };
        let title = format!("{}. No set-up.", counted(copies.count.into(), "mesh", "meshes"));
        outdoors::card(title, subtitle)
    }

    fn period(&self) -> f64 {
        self.period
    }
}
