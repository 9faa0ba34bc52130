//! The lanes: rings about the origin, each of which turns as one, so that nobody meets anybody.
//!
//! A large ring takes far longer than the scene's period to come round. So it holds one sequence
//! of characters several times over. In a period it turns by one sequence, and then looks the same.

use super::gait::Gait;
use fastrand::Rng;
use glam::Vec2;
use std::f64::consts::TAU;

/// The room that each character has beyond its own width and length.
pub const CLEARANCE: Vec2 = Vec2::new(0.8, 1.5);
/// One band in so many takes the second gait.
const RUNNING_BAND_STEP: u32 = 3;

pub struct Ring {
    pub radius: f32,
    /// Neighbours with the same band go the same way, at the same gait.
    pub band: u32,
    /// An index into the gaits.
    pub gait: usize,
    /// The characters in its sequence, and how many times it holds that.
    pub sequence_length: u32,
    pub repeats: u32,
    /// The sign is its direction.
    pub turns_per_period: f64,
}

impl Ring {
    fn new(radius: f32, band: u32, gait: usize, speed: f32, spacing: f32, period: f64) -> Self {
        let circumference = TAU * f64::from(radius);
        let turns = f64::from(speed) * period / circumference;
        let (laps, repeats) = (turns.round().max(1.0), turns.recip().round().max(1.0));
        Self {
            radius,
            band,
            gait,
            sequence_length: (circumference / repeats / f64::from(spacing)).max(1.0) as u32,
            repeats: repeats as u32,
            turns_per_period: laps / repeats * if band.is_multiple_of(2) { 1.0 } else { -1.0 },
        }
    }

    pub fn count(&self) -> u32 {
        self.sequence_length * self.repeats
    }

    /// Over the ground.
    pub fn speed(&self, period: f64) -> f64 {
        TAU * f64::from(self.radius) * self.turns_per_period.abs() / period
    }
}

/// Rings for exactly `count` characters, from the innermost out. `max_scale` is the largest one's.
pub fn lay_out(count: u32, gaits: &[Gait], max_scale: f32, period: f64) -> Vec<Ring> {
    let room = gaits.iter().map(Gait::size).fold(Vec2::ZERO, Vec2::max) * max_scale + CLEARANCE;
    // The innermost ring must make whole laps, so that it can hold any number.
    let inner_radius = room.max_element();
    let min_speed = (TAU * f64::from(inner_radius) / period) as f32;
    let (mut rings, mut total, mut widths) = (Vec::new(), 0, Rng::with_seed(625));
    let (mut band, mut lanes_left) = (0, 2);
    while total < count {
        let radius = inner_radius + rings.len() as f32 * room.x;
        let gait = usize::from(band % RUNNING_BAND_STEP == 1).min(gaits.len() - 1);
        let speed = gaits[gait].velocity.abs().max(min_speed);
        let ring = Ring::new(radius, band, gait, speed, room.y, period);
        total += ring.count();
        rings.push(ring);
        lanes_left -= 1;
        if lanes_left == 0 {
            // Far bands are wider, so that their colours still show.
            (band, lanes_left) = (band + 1, widths.u32(2..5) + rings.len() as u32 / 12);
        }
    }
    for ring in rings.iter_mut().rev() {
        let spare = ((total - count) / ring.repeats).min(ring.sequence_length);
        ring.sequence_length -= spare;
        total -= spare * ring.repeats;
    }
    rings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rings_hold_exactly_the_count_at_about_the_speed_of_their_gaits() {
        for (velocities, size) in [
            ([1.3, 3.2], [0.7, 1.5]),
            ([0.4, -12.0], [2.0, 0.0]),
            ([12.0, 0.3], [0.0, 0.0]),
            ([0.3, 0.3], [500.0, 1.0]),
        ] {
            let footprint = [Vec2::ZERO, size.into()];
            let gaits =
                velocities.map(|velocity| Gait { clip: None, velocity, floor: 0.0, footprint });
            for count in (1..3000).chain([99_999, 1_000_001, 4_000_000]) {
                let rings = lay_out(count, &gaits, 1.1, 60.0);
                assert_eq!(rings.iter().map(Ring::count).sum::<u32>(), count, "{velocities:?}");
                for ring in rings.iter().filter(|_| size[0] < 10.0) {
                    let ratio = ring.speed(60.0) / f64::from(velocities[ring.gait].abs());
                    assert!((0.66..=1.5).contains(&ratio), "{ratio}");
                }
            }
        }
    }
}
