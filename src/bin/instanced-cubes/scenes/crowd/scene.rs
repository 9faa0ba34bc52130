use super::{
    gait::{self, Gait},
    ground::Bowl,
    person,
    rings::{self, CLEARANCE, Ring},
};
use crate::{
    overlay::Card,
    scenes::{
        copies::{
            Arrangement, Copies, CopiesScene, CopiesSettings, common_period, looped_playback,
        },
        outdoors::{self, Flight, HORIZON, Route},
        palette::mix,
        scene::DrawRequest,
    },
    text::counted,
};
use anyhow::Result;
use fastrand::Rng;
use glam::{Affine3A, FloatExt, Vec2, Vec3, Vec3A};
use instanced_cubes::{Camera, Gpu};
use std::f32::consts::{FRAC_PI_2, TAU};

pub const DEFAULT_COUNT: u32 = 100_000;
const LAP_SECONDS: f64 = 60.0;
const MIN_SCALE: f32 = 0.9;
const MAX_SCALE: f32 = 1.07;
/// The share of its clearance over which a character may stand out of line.
const JITTER: f32 = 0.85;
const COLORS: [[u8; 3]; 7] = [
    [232, 66, 56],
    [48, 124, 232],
    [252, 200, 52],
    [44, 178, 130],
    [244, 244, 238],
    [160, 88, 214],
    [250, 136, 44],
];
/// The share of a band that wears its colour. The others wear any.
const BAND_COLOR_SHARE: f32 = 0.75;
/// How far the tint of a file's model is from white, since it covers the whole of it.
const FILE_TINT: f32 = 0.55;

pub struct Crowd {
    rings: Vec<Ring>,
    /// Each ring's rotation in this frame, as a unit complex number.
    rotations: Vec<Vec2>,
    characters: Vec<Character>,
    posed_at: Option<f64>,
    flight: Flight,
    period: f64,
}

/// Where one is at time 0. Its ring's rotation is all that changes, so a frame needs no
/// trigonometry for it.
struct Character {
    ring: u32,
    position: Vec3,
    /// The X and Z of its model's Z axis, scaled.
    z_axis: Vec2,
    scale: f32,
}

impl Character {
    fn transform(&self, rotation: Vec2) -> Affine3A {
        let Vec3 { x, y, z } = self.position;
        let [place, z_axis] = [Vec2::new(x, z), self.z_axis].map(|it| rotation.rotate(it));
        Affine3A::from_cols(
            Vec3A::new(z_axis.y, 0.0, -z_axis.x),
            Vec3A::Y * self.scale,
            Vec3A::new(z_axis.x, 0.0, z_axis.y),
            Vec3A::new(place.x, y, place.y),
        )
    }
}

impl Crowd {
    pub fn scene(gpu: &Gpu, settings: &CopiesSettings) -> Result<CopiesScene<Self>> {
        let file = settings.file.as_ref();
        let mut model = file.map_or_else(|| Ok(person::model()?), |file| file.read())?;
        let gaits = gait::gaits(&mut model, file)?;
        let durations = gaits.iter().filter_map(|gait| Some(model.clips()[gait.clip?].duration()));
        let period = durations.fold(LAP_SECONDS, common_period);
        let mut copies = Copies::of_model(gpu, Some(model), settings, HORIZON)?;
        if file.is_none() {
            copies.templates[0].parts[person::BODY].takes_model_color = false;
        }

        let rings = rings::lay_out(copies.count, &gaits, MAX_SCALE, period);
        let radius = rings.last().map_or(0.0, |ring| ring.radius);
        let bowl = Bowl::around(radius);
        let mut crowd = Self {
            rotations: vec![Vec2::X; rings.len()],
            rings,
            characters: Vec::with_capacity(copies.count as usize),
            posed_at: None,
            flight: Flight::new(route(bowl, radius), settings.camera),
            period,
        };
        crowd.populate(&mut copies, &gaits, bowl, if file.is_some() { FILE_TINT } else { 1.0 })?;
        outdoors::surround(&mut copies, &bowl.mesh()?, 2.0 * bowl.radius, settings)?;
        Ok(CopiesScene::new(copies, crowd))
    }

    fn populate(
        &mut self,
        copies: &mut Copies,
        gaits: &[Gait],
        bowl: Bowl,
        tint: f32,
    ) -> Result<()> {
        for (ring, number) in self.rings.iter().zip(0..) {
            let gait = gaits[ring.gait];
            let forward = (ring.turns_per_period as f32 * gait.velocity).signum();
            for slot in 0..ring.count() {
                // Every repeat of the sequence draws the same numbers.
                let mut random = Rng::with_seed(
                    u64::from(number) << 32 | u64::from(slot % ring.sequence_length),
                );
                let scale = MIN_SCALE + (MAX_SCALE - MIN_SCALE) * random.f32();
                let jitter = (Vec2::new(random.f32(), random.f32()) - 0.5) * JITTER * CLEARANCE;
                let radius = ring.radius + jitter.x;
                // A ring starts a radian on from the last, so that they form no spokes.
                let angle = TAU * slot as f32 / ring.count() as f32
                    + (number as f32) % TAU
                    + jitter.y / radius;
                let outward = Vec2::from_angle(angle);
                let mut character = Character {
                    ring: number,
                    position: Vec3::new(
                        outward.x * radius,
                        bowl.height(radius),
                        outward.y * radius,
                    ),
                    z_axis: outward.perp() * forward * scale,
                    scale,
                };
                character.position = character.transform(Vec2::X).transform_point3(-gait.anchor());

                let wears_band_color = random.f32() < BAND_COLOR_SHARE;
                let color = if wears_band_color {
                    ring.band as usize
                } else {
                    random.usize(..COLORS.len())
                };
                let color = mix([255; 3], COLORS[color % COLORS.len()], tint);
                let model = copies.spawn(0, character.transform(Vec2::X), color)?;
                if let Some(clip) = gait.clip.map(|clip| &copies.templates[0].clips[clip]) {
                    let ground_speed = ring.speed(self.period) * f64::from(radius / ring.radius);
                    let speed = ground_speed / f64::from(gait.velocity.abs() * scale);
                    copies
                        .scene
                        .world
                        .play(model, looped_playback(clip, speed, self.period, random.f64()))?;
                }
                self.characters.push(character);
            }
        }
        Ok(())
    }
}

/// The camera's path, just over their heads. It circles a small crowd and faces it, and looks along
/// the rings of a large one.
fn route(bowl: Bowl, crowd_radius: f32) -> Route {
    const LARGE_RADIUS: f32 = 50.0;
    let largeness = (crowd_radius / LARGE_RADIUS).min(1.0);
    Route {
        side: 2.0 * bowl.radius,
        ground_height: Box::new(move |place| bowl.height(place.length())),
        radius: (crowd_radius + 10.0).min(24.0),
        altitude: 3.8,
        yaw: FRAC_PI_2.lerp(0.6, largeness).into(),
        pitch: -0.15,
        lap_seconds: LAP_SECONDS,
    }
}

impl Arrangement for Crowd {
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        if self.posed_at.replace(request.time) != Some(request.time) {
            // Each ring goes on turning past the period, so that a marked character never jumps.
            for (rotation, ring) in self.rotations.iter_mut().zip(&self.rings) {
                let turns = request.turns(self.period / ring.turns_per_period.abs());
                *rotation = Vec2::from_angle(TAU * turns.copysign(ring.turns_per_period as f32));
            }
            let (characters, rotations) = (&self.characters, &self.rotations);
            copies.pose(|copy| {
                let character = &characters[copy as usize];
                character.transform(rotations[character.ring as usize])
            })?;
        }
        Ok(self.flight.camera(request, &mut copies.navigator))
    }

    fn card(&self, copies: &Copies) -> Card {
        let title =
            format!("{}. On the move.", counted(copies.count.into(), "character", "characters"));
        outdoors::card(title, "Each with its own pose, pace and colour, in shared draws.".into())
    }

    fn period(&self) -> f64 {
        self.period
    }
}
