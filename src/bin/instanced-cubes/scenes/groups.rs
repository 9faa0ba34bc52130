//! Crates and orbs that are never told to group, after Blitz3D+'s `RenderInstancedDraws` sample.

use super::{
    entity_scene::{Detail, EntityScene, Light},
    flags::Flag,
    input::{Input, Key},
    scene::{DrawRequest, Drawn, Mode, Scene},
};
use crate::overlay::Card;
use anyhow::Result;
use glam::{Affine3A, Quat, Vec3, camera::lh};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, World,
    entities::{Emitter, EntityId, MeshId},
    gl::query::Frame,
};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

const FAMILY_SIZE: u8 = 60;
/// Two families and the ground.
pub const ENTITY_COUNT: u64 = 2 * FAMILY_SIZE as u64 + 1;
const START: Vec3 = Vec3::new(0.0, 6.0, -20.0);
const UNITS_PER_SECOND: f32 = 12.0;
const RADIANS_PER_SECOND: f32 = 1.2;
const FOUNTAIN_CYCLE: f64 = 3.0;

pub struct Groups {
    scene: EntityScene,
    names: [(MeshId, &'static str); 3],
    orbs: Vec<EntityId>,
    orbs_show: bool,
    eye: Vec3,
    heading: f32,
}

impl Groups {
    pub fn new(gpu: &Gpu, particles: u32, light: Light) -> Result<Self> {
        let mut scene = EntityScene::new(gpu, [20, 30, 50], Detail::default(), light);
        let world = &mut scene.world;
        world.settings.light_direction =
            Quat::from_rotation_y(-FRAC_PI_4) * Quat::from_rotation_x(FRAC_PI_4) * Vec3::Z;
        world.settings.ambient = 0.45;
        let plain = world.add_material(&Material::default())?;
        let (cube, sphere) =
            (world.add_mesh(&Mesh::cube(1.0))?, world.add_mesh(&Mesh::sphere(0.6))?);
        // Added last and so drawn last, when the depth test can skip what the others hide.
        let plane = world.add_mesh(&Mesh::square(4000.0))?;

        let colored = |mesh, color| Entity { color, ..Entity::new(mesh, plain) };
        world.spawn(Entity {
            transform: Affine3A::from_rotation_x(-FRAC_PI_2),
            ..colored(plane, [60, 80, 55])
        })?;
        family(world, colored(cube, [180, 90, 60]), Vec3::new(-13.0, 0.5, 4.0))?;
        let orbs = family(world, colored(sphere, [80, 200, 255]), Vec3::new(-12.0, 2.5, 4.0))?;
        if particles > 0 {
            world.add_emitter(&Emitter {
                capacity: particles,
                position: Vec3::new(0.0, 0.0, -4.0),
                height: 10.0,
                radius: 4.5,
                cycle: FOUNTAIN_CYCLE,
                // The more there are, the finer the spray.
                size: (1.6 / (particles as f32).powf(0.3)).min(0.3),
                ..Emitter::default()
            })?;
        }
        let names = [(cube, "crate"), (sphere, "orb"), (plane, "ground")];
        Ok(Self { scene, names, orbs, orbs_show: true, eye: START, heading: 0.0 })
    }

    fn forward(&self) -> Vec3 {
        Quat::from_rotation_y(self.heading) * Vec3::Z
    }

    fn show_orbs(&mut self, show: bool) -> Result<()> {
        self.orbs_show = show;
        Ok(self.orbs.iter().try_for_each(|&orb| self.scene.world.set_visible(orb, show))?)
    }
}

/// Copies a hidden template into rows of ten.
fn family(world: &mut World, template: Entity, first: Vec3) -> Result<Vec<EntityId>> {
    let template = world.spawn(Entity { visible: false, ..template })?;
    let copies = (0..FAMILY_SIZE).map(|n| {
        let copy = world.copy(template)?;
        let place = first + 3.0 * Vec3::new((n % 10).into(), 0.0, (n / 10).into());
        world.set_transform(copy, Affine3A::from_translation(place))?;
        Ok(copy)
    });
    copies.collect()
}

impl Scene for Groups {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        // The view is 90° across, so its half-height is 1 over the aspect ratio.
        let aspect_ratio = request.aspect_ratio();
        let camera = Camera {
            view: lh::view::look_to_mat4(self.eye, self.forward(), Vec3::Y),
            projection: lh::proj::opengl::perspective(
                2.0 * aspect_ratio.recip().atan(),
                aspect_ratio,
                0.5,
                3000.0,
            ),
        };
        self.scene.draw(frame, request, &camera)
    }

    fn input(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Hold(Key::Up, seconds) => {
                self.eye += self.forward() * UNITS_PER_SECOND * seconds
            }
            Input::Hold(Key::Down, seconds) => {
                self.eye -= self.forward() * UNITS_PER_SECOND * seconds
            }
            Input::Hold(Key::Left, seconds) => self.heading -= RADIANS_PER_SECOND * seconds,
            Input::Hold(Key::Right, seconds) => self.heading += RADIANS_PER_SECOND * seconds,
            Input::Press(Key::Space) => self.show_orbs(!self.orbs_show)?,
            Input::Press(Key::Reset) => {
                (self.eye, self.heading) = (START, 0.0);
                self.show_orbs(true)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn changed_flags(&self) -> Option<Vec<Flag>> {
        ((self.eye, self.heading, self.orbs_show) == (START, 0.0, true)).then(Vec::new)
    }

    fn space_pauses(&self) -> bool {
        false
    }

    fn card(&self, mode: Mode) -> Card {
        let subtitle = match mode {
            Mode::Instanced => "60 crates, 60 orbs and the ground. One draw for each mesh.",
            Mode::Individual => "60 crates, 60 orbs and the ground. Grouping is off.",
        };
        Card {
            keys: "SPACE  orbs     ARROWS  move     R  reset     ESC  exit",
            ..Card::new("Place entities. They group.", subtitle)
        }
    }

    fn period(&self) -> f64 {
        FOUNTAIN_CYCLE
    }

    fn explanation(&self) -> Result<String> {
        let name_of =
            |mesh| self.names.iter().find(|(named, _)| *named == mesh).map(|&(_, name)| name);
        self.scene.explanation(|entity| name_of(entity.mesh).unwrap_or_default().into())
    }
}
