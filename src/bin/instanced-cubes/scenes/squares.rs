//! Eleven textured squares in one draw, after the XNA "Hardware Instancing" tutorial.

use super::{
    entity_scene::{Detail, EntityScene, Light},
    palette::rainbow,
    scene::{DrawRequest, Drawn, Mode, Scene},
};
use crate::overlay::Card;
use anyhow::Result;
use glam::{Affine3A, Mat4, Quat, UVec2, Vec3, camera::rh};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, Picture, entities::EntityId, gl::query::Frame,
};
use std::{
    f64::consts::TAU,
    path::{Path, PathBuf},
};

pub const COUNT: u8 = 11;
const RADIANS_PER_SECOND: f64 = 0.6;

pub struct Squares {
    scene: EntityScene,
    squares: Vec<EntityId>,
    file: Option<PathBuf>,
}

impl Squares {
    pub fn new(gpu: &Gpu, file: Option<&Path>, light: Light) -> Result<Self> {
        let picture = file.map_or_else(|| Ok(pinwheel()), Picture::load)?;
        // The tutorial draws all eleven, although the last ones lie off screen.
        let mut scene =
            EntityScene::new(gpu, [0; 3], Detail { culling: false, ..Detail::default() }, light);
        let world = &mut scene.world;
        let texture = Some(world.add_texture(&picture)?);
        let flat = Material {
            texture,
            lit: false,
            two_sided: true,
            depth_test: false,
            ..Material::default()
        };
        let square = Entity::new(world.add_mesh(&Mesh::square(0.5))?, world.add_material(&flat)?);
        let squares = (0..COUNT).map(|_| world.spawn(square)).collect::<Result<_, _>>()?;
        Ok(Self { scene, squares, file: file.map(Into::into) })
    }
}

impl Scene for Squares {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        let spin = Quat::from_rotation_z((request.time * RADIANS_PER_SECOND % TAU) as f32);
        for (&square, n) in self.squares.iter().zip(0u8..) {
            let centre = Vec3::X * (0.25 * f32::from(n) - 0.75);
            self.scene
                .world
                .set_transform(square, Affine3A::from_rotation_translation(spin, centre))?;
        }
        let top = request.aspect_ratio().recip();
        let projection = rh::proj::opengl::orthographic(-1.0, 1.0, -top, top, -1.0, 1.0);
        self.scene.draw(frame, request, &Camera { view: Mat4::IDENTITY, projection })
    }

    fn card(&self, mode: Mode) -> Card {
        let draws =
            if mode == Mode::Instanced { "One draw".into() } else { format!("{COUNT} draws") };
        Card::new(
            format!("{COUNT} squares. {draws}."),
            "One texture. Later instances cover earlier ones.",
        )
    }

    fn input_files(&self) -> &[PathBuf] {
        self.file.as_slice()
    }

    fn period(&self) -> f64 {
        TAU / RADIANS_PER_SECOND
    }

    fn explanation(&self) -> Result<String> {
        self.scene.explanation(|_| "square".into())
    }
}

/// Coloured sails in a pale frame, which show both the spin and the overlap.
fn pinwheel() -> Picture {
    const SIDE: u32 = 512;
    Picture::from_fn(UVec2::splat(SIDE), |x, y| {
        let at = (UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let turns = at.to_angle() / std::f32::consts::TAU + 0.18 * at.length();
        let sail =
            0.72 + 0.28 * (6.0 * (8.0 * std::f32::consts::TAU * turns).sin()).clamp(-1.0, 1.0);
        let frame = ((at.abs().max_element() - 0.95) * SIDE as f32 / 2.0).clamp(0.0, 1.0);
        let [red, green, blue] = rainbow(turns)
            .map(|level| (f32::from(level) * sail * (1.0 - frame) + 240.0 * frame) as u8);
        [red, green, blue, 255]
    })
}
