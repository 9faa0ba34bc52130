//! Many copies of one model, each with a model matrix of its own, after an OpenGL tutorial on
//! instanced rendering.

use super::{Drawn, Scene, Shot, entity_scene::EntityScene, rainbow, wave::BACKGROUND};
use crate::{
    cli::values::MAX_MODEL_COUNT,
    output::console::note,
    overlay::Card,
    text::{counted, grouped},
};
use anyhow::{Result, ensure};
use glam::{Affine3A, BVec3, Mat3A, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, camera::rh};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, entities::EntityId, gl::query::Frame, mesh::Model,
};
use std::{f32::consts::TAU, path::Path};

const DEFAULT_COUNT: u32 = 1000;
/// Each model fits a sphere of radius 1, so at this spacing no two touch.
const SPACING: f32 = 2.1;
const PERIOD: f64 = 10.0;
/// The part of the frame, in clip coordinates, that the overlay leaves free.
const FREE_AREA: [Vec2; 2] = [Vec2::new(-0.97, -0.8), Vec2::new(0.97, 0.6)];

pub struct Models {
    scene: EntityScene,
    /// The model's parts: one for each material.
    parts: Vec<Entity>,
    /// Copy by copy, an entity for each part.
    entities: Vec<EntityId>,
    field: Field,
    posed_at: Option<f64>,
    camera: Option<(UVec2, Camera)>,
}

impl Models {
    pub fn new(gpu: &Gpu, file: Option<&Path>, count: Option<u32>) -> Result<Self> {
        let field = Field::new(count.unwrap_or(DEFAULT_COUNT));
        let mut scene = EntityScene::new(gpu, BACKGROUND);
        let world = &mut scene.world;
        world.settings.ambient = 0.42;
        world.settings.light_direction = Vec3::new(0.35, -0.65, -0.68);
        let parts = match file.map(Model::load_fitted).transpose()? {
            Some(model) => {
                model.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
                world.add_model(&model)?
            }
            None => vec![Entity::new(
                world.add_mesh(&knot(field.count))?,
                world.add_material(&Material::default())?,
            )],
        };
        let most = u64::from(MAX_MODEL_COUNT) / parts.len() as u64;
        ensure!(
            u64::from(field.count) <= most,
            "the model has {} materials, so --count can be at most {most}: the limit is {} entities",
            parts.len(),
            grouped(MAX_MODEL_COUNT.into())
        );

        let mut entities = Vec::with_capacity(field.count as usize * parts.len());
        for copy in 0..field.count {
            let color = if file.is_some() { [255; 3] } else { rainbow(field.ripple(copy)) };
            for &part in &parts {
                entities.push(world.spawn(Entity { color, ..part })?);
            }
        }
        Ok(Self { scene, parts, entities, field, posed_at: None, camera: None })
    }

    fn pose(&mut self, time: f64) -> Result<()> {
        let turns = (time / PERIOD).rem_euclid(1.0) as f32;
        for (entities, copy) in self.entities.chunks(self.parts.len()).zip(0..) {
            let (sin, cos) = (TAU * (turns + self.field.ripple(copy)) + 0.6).sin_cos();
            let spin =
                Mat3A::from_cols(Vec3A::new(cos, 0.0, -sin), Vec3A::Y, Vec3A::new(sin, 0.0, cos));
            let place = self.field.place(copy);
            let transform = Affine3A {
                matrix3: spin,
                translation: Vec3A::new(place.x, self.field.swell() * sin, place.y),
            };
            entities
                .iter()
                .try_for_each(|&entity| self.scene.world.set_transform(entity, transform))?;
        }
        Ok(())
    }
}

impl Scene for Models {
    fn draw(&mut self, frame: &mut Frame, shot: &Shot) -> Result<Option<Drawn>> {
        if self.posed_at.replace(shot.time) != Some(shot.time) {
            self.pose(shot.time)?;
        }
        let camera = match self.camera {
            Some((size, camera)) if size == shot.size => camera,
            _ => self.camera.insert((shot.size, self.field.camera(shot.aspect_ratio()))).1,
        };
        self.scene.draw(frame, shot, &camera)
    }

    fn card(&self) -> Card {
        let title = format!("{}. One shape.", counted(self.field.count.into(), "model", "models"));
        Card::new(title, "Shared meshes. Per-instance model matrices.", Card::BASIC_KEYS)
    }

    fn population(&self) -> (&'static str, u64) {
        ("models", self.field.count.into())
    }

    fn period(&self) -> f64 {
        PERIOD
    }

    fn explanation(&self) -> Result<String> {
        let part_of = |entity: &Entity| {
            self.parts.iter().take_while(|part| part.mesh != entity.mesh).count() + 1
        };
        self.scene.explanation(|entity| format!("part {} of {}", part_of(entity), self.parts.len()))
    }
}

/// Where the copies stand: in rows on the ground, nearest first.
struct Field {
    count: u32,
    cells: UVec2,
}

impl Field {
    fn new(count: u32) -> Self {
        let rows = ((count as f32 / 1.6).sqrt().round() as u32).max(1);
        Self { count, cells: UVec2::new(count.div_ceil(rows), rows) }
    }

    /// From the middle to the outermost centres.
    fn half_size(&self) -> Vec2 {
        (self.cells - 1).as_vec2() * SPACING / 2.0
    }

    fn place(&self, copy: u32) -> Vec2 {
        let cell = UVec2::new(copy % self.cells.x, copy / self.cells.x);
        (cell.as_vec2() * SPACING - self.half_size()) * Vec2::new(1.0, -1.0)
    }

    /// How many turns a copy is ahead of the one in the middle.
    fn ripple(&self, copy: u32) -> f32 {
        self.place(copy).length() / (self.half_size().length() * 0.7 + SPACING)
    }

    /// How far a copy rises and sinks.
    fn swell(&self) -> f32 {
        0.035 * self.half_size().length()
    }

    /// The nearest camera that keeps every copy clear of the overlay.
    fn camera(&self, aspect_ratio: f32) -> Camera {
        let half = Vec3::new(self.half_size().x, self.swell(), self.half_size().y);
        let radius = half.length() + 1.0;
        let direction = Vec3::new(0.0, if self.cells.y == 1 { 0.35 } else { 1.0 }, 1.0).normalize();
        let at = |distance: f32| {
            let (near, far) = ((distance - radius).max(0.05 * radius), distance + radius);
            let view = rh::view::look_at_mat4(direction * distance, Vec3::ZERO, Vec3::Y);
            let lens = rh::proj::opengl::perspective(0.6, aspect_ratio, near, far);
            // Each corner of the field, and around it the square that holds a model there.
            let (mut least, mut most) = (Vec2::MAX, Vec2::MIN);
            for corner in 0..8 {
                let flips = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
                let centre = view.transform_point3(Vec3::select(flips, -half, half));
                for offset in [Vec3::new(-1.1, -1.1, 0.0), Vec3::new(1.1, 1.1, 0.0)] {
                    let spot = lens.project_point3(centre + offset).xy();
                    (least, most) = (least.min(spot), most.max(spot));
                }
            }
            let [from, to] = FREE_AREA;
            let shift = glam::Mat4::from_translation(
                (from.midpoint(to) - least.midpoint(most)).extend(0.0),
            );
            ((most - least).cmple(to - from).all(), Camera { view, projection: shift * lens })
        };
        let mut distance = 1.2 * radius;
        loop {
            match at(distance) {
                (true, camera) => return camera,
                (false, _) => distance *= 1.01,
            }
        }
    }
}

/// A trefoil knot of radius 1, the finer the fewer of them share the screen.
fn knot(copies: u32) -> Mesh {
    const TUBE: f32 = 0.19;
    let around = (90.0 / (copies as f32).powf(0.4)).clamp(3.0, 32.0) as u32;
    let path = |turns: f32| {
        let angle = TAU * turns;
        (Vec2::from_angle(2.0 * angle) * (2.0 + (3.0 * angle).cos())).extend((3.0 * angle).sin())
            * (1.0 - TUBE)
            / 3.0
    };
    Mesh::surface(UVec2::new(around, 8 * around), |uv| {
        let along = (path(uv.y + 0.001) - path(uv.y - 0.001)).normalize();
        let side = along.cross(Vec3::Z).normalize();
        let (sin, cos) = (TAU * uv.x).sin_cos();
        let normal = side * cos + side.cross(along) * sin;
        (path(uv.y) + normal * TUBE, normal)
    })
}
