use super::{
    flight::Flight,
    shapes,
    terrain::{self, HORIZON, Terrain, mix, patchiness},
};
use crate::{
    overlay::Card,
    scenes::{
        copies::{Arrangement, Copies, CopiesScene, CopiesSettings},
        input::Input,
        scene::DrawRequest,
    },
    text::counted,
};
use anyhow::Result;
use glam::{Affine3A, Quat, Vec2, Vec3};
use instanced_cubes::{Camera, Entity, Gpu, Material};
use std::f32::consts::TAU;

pub const DEFAULT_COUNT: u32 = 100_000;
/// About 24° above the horizon.
const SUN_DIRECTION: Vec3 = Vec3::new(-0.75, -0.35, -0.2);
/// The haze scales with the ground, down to this for a few copies.
const MIN_FOG_DISTANCE: f32 = 400.0;

pub struct Field {
    count: u32,
    flight: Flight,
}

impl Field {
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let mut copies = Copies::new(gpu, settings, HORIZON)?;
        let (count, terrain) = (copies.count, Terrain::for_copies(copies.count));
        if settings.file.is_none() {
            copies.templates.extend(shapes::templates(&mut copies.scene.world)?);
        }
        scatter(&mut copies, terrain, count)?;

        copies.scene.has_shadows = true;
        let world = &mut copies.scene.world;
        let light = &mut world.settings;
        (light.light_direction, light.sun_color) = (SUN_DIRECTION, [255, 242, 212]);
        (light.ambient, light.sky_color, light.ground_color) =
            (0.62, [186, 208, 255], [170, 160, 130]);
        light.fog_distance = (1.5 * terrain.side).max(MIN_FOG_DISTANCE);
        // Added last and so drawn last, when the depth test can skip what the copies hide.
        let ground = Entity::new(
            world.add_mesh(&terrain.mesh()?)?,
            world.add_material(&Material::default())?,
        );
        world.spawn(ground)?;
        if settings.background.is_none() {
            let glowing = Material {
                lit: false,
                two_sided: true,
                casts_shadows: false,
                fog: false,
                ..Material::default()
            };
            let sky = Entity::new(world.add_mesh(&terrain::sky()?)?, world.add_material(&glowing)?);
            world.spawn(Entity {
                transform: Affine3A::from_scale(Vec3::splat(8.0 * terrain.side)),
                ..sky
            })?;
        }
        Ok(CopiesScene::new(copies, Self { count, flight: Flight::new(terrain, settings) }))
    }
}

fn scatter(copies: &mut Copies, terrain: Terrain, count: u32) -> Result<()> {
    let mut generator = fastrand::Rng::with_seed(625);
    let mut random = || generator.f32();
    for _ in 0..count {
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
    fn prepare(&mut self, _: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        Ok(self.flight.camera(request.time, request.aspect_ratio()))
    }

    fn input(&mut self, copies: &mut Copies, input: Input) {
        self.flight.input(input, copies);
    }

    fn card(&self, copies: &Copies) -> Card {
        let subtitle = match copies.scene.lod_error() {
            0.0 => "Every copy in view, at full detail.".into(),
            pixels => format!("Each at the coarsest level of detail within {pixels} pixels."),
        };
        Card {
            keys: "SPACE  pause     ARROWS, DRAG  steer     L  levels     C  colour them     R  reset     ESC  exit",
            backdrop: Some([18, 26, 58]),
            ..Card::new(
                format!("{}. No set-up.", counted(self.count.into(), "mesh", "meshes")),
                subtitle,
            )
        }
    }

    fn period(&self) -> f64 {
        self.flight.period()
    }
}
