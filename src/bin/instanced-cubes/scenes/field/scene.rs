use super::{
    flight::Flight,
    shapes,
    terrain::{self, HORIZON, Terrain, mix, patchiness},
};
use crate::{
    overlay::Card,
    scenes::{
        copies::{CopiesSettings, Template},
        entity_scene::EntityScene,
        input::Input,
        scene::{DrawRequest, Drawn, Mode, Scene},
    },
    text::counted,
};
use anyhow::Result;
use glam::{Affine3A, Quat, Vec2, Vec3};
use instanced_cubes::{Entity, Gpu, Material, Mesh, World, gl::query::Frame};
use std::{f32::consts::TAU, path::PathBuf};

pub const DEFAULT_COUNT: u32 = 100_000;

const NAMES: [&str; 3] = ["spruce", "broadleaf", "boulder"];

pub struct Field {
    scene: EntityScene,
    count: u32,
    /// The user's model, or one for each of `NAMES`.
    templates: Vec<Template>,
    flight: Flight,
}

impl Field {
    pub fn new(gpu: &Gpu, settings: &CopiesSettings) -> Result<Self> {
        let mut scene = EntityScene::new(gpu, HORIZON, settings.detail);
        let (world, terrain) = (&mut scene.world, Terrain::for_copies(settings.count));
        world.settings.ambient = 0.45;
        world.settings.light_direction = Vec3::new(-0.75, -0.6, -0.2);
        let plain = world.add_material(&Material::default())?;
        let templates = match &settings.file {
            Some(file) => vec![Template::load(world, file, settings.count)?],
            None => {
                let template = |mesh: Mesh| {
                    let parts = vec![Entity::new(
                        world.add_mesh_with_levels(&mesh, &mesh.levels())?,
                        plain,
                    )];
                    Ok(Template { parts, ..Template::default() })
                };
                [shapes::spruce()?, shapes::broadleaf()?, shapes::boulder()?]
                    .into_iter()
                    .map(template)
                    .collect::<Result<_>>()?
            }
        };
        scatter(world, terrain, &templates, settings.count)?;

        // Added last and so drawn last, when the depth test can skip what the copies hide.
        let ground = Entity::new(world.add_mesh(&terrain.mesh()?)?, plain);
        let glowing = Material { lit: false, two_sided: true, ..Material::default() };
        let sky = Entity::new(world.add_mesh(&terrain::sky()?)?, world.add_material(&glowing)?);
        world.spawn(ground)?;
        world.spawn(Entity {
            transform: Affine3A::from_scale(Vec3::splat(8.0 * terrain.side)),
            ..sky
        })?;
        Ok(Self { scene, count: settings.count, templates, flight: Flight::new(terrain) })
    }
}

fn scatter(world: &mut World, terrain: Terrain, templates: &[Template], count: u32) -> Result<()> {
    let mut generator = fastrand::Rng::with_seed(625);
    let mut random = || generator.f32();
    for _ in 0..count {
        let uv = Vec2::new(random(), random());
        let (template, color) = match (templates, patchiness(uv) + 0.7 * (random() - 0.5)) {
            ([own], _) => (own, [255; 3]),
            (_, ..0.5) => (&templates[0], mix([190, 215, 215], [255, 255, 225], random())),
            (_, ..0.68) => (&templates[1], mix([110, 168, 72], [196, 198, 74], random())),
            (_, ..0.9) => (&templates[1], mix([244, 186, 62], [214, 86, 50], random())),
            _ => (&templates[2], mix([200, 200, 210], [255, 248, 236], random())),
        };
        let scale = 0.65 + 0.7 * random();
        let place = terrain.on_mesh(uv) + Vec3::Y * template.depth * scale;
        let transform = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale),
            Quat::from_rotation_y(TAU * random()),
            place,
        );
        for &part in &template.parts {
            world.spawn(Entity { transform, color, ..part })?;
        }
    }
    Ok(())
}

impl Scene for Field {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        let camera = self.flight.camera(request.time, request.aspect_ratio());
        self.scene.draw(frame, request, &camera)
    }

    fn card(&self, _: Mode) -> Card {
        let subtitle = match self.scene.lod_error() {
            0.0 => "Every copy in view, at full detail.".into(),
            pixels => format!("Each at the coarsest level of detail within {pixels} pixels."),
        };
        Card {
            keys: "SPACE  pause     ARROWS, DRAG  fly     L  levels     C  colour them     R  reset     ESC  exit",
            backdrop: Some([18, 26, 58]),
            ..Card::new(
                format!("{}. No set-up.", counted(self.count.into(), "mesh", "meshes")),
                subtitle,
            )
        }
    }

    fn key_help(&self) -> &'static [&'static str] {
        &["RIGHT DRAG  pan    WHEEL  climb"]
    }

    fn input(&mut self, input: Input) -> Result<()> {
        self.scene.input(input);
        self.flight.input(input);
        Ok(())
    }

    fn period(&self) -> f64 {
        self.flight.period()
    }

    fn input_files(&self) -> &[PathBuf] {
        &self.templates[0].files
    }

    fn warnings(&self) -> &[String] {
        &self.templates[0].warnings
    }

    fn explanation(&self) -> Result<String> {
        self.scene.explanation(|entity| {
            let generated =
                self.templates.iter().position(|template| template.part_name(entity).is_some());
            match (&self.templates[..], generated) {
                ([own], Some(_)) => own.part_name(entity).unwrap_or_default(),
                (_, Some(index)) => NAMES[index].into(),
                (_, None) => "ground and sky".into(),
            }
        })
    }
}
