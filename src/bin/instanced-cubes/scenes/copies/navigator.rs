//! The camera once the user has taken it over: orbiting, or flying as in a 3D editor.
//!
//! Both move one [`Orbit`]. In flight, its distance is also the speed in units per second. The near
//! plane follows that distance, so it comes closer as the user slows down for a smaller space.

use super::{
    orbit::Orbit,
    probe::{Shown, distance_to_surface, is_indoors},
};
use crate::scenes::{
    flags::Flag,
    input::{Input, Key},
    pointer::ZOOM_PER_NOTCH,
};
use glam::{DVec3, Vec2};
use instanced_cubes::World;

/// An arrow key counts as a drag of this speed.
const PIXELS_PER_SECOND: f32 = 250.0;
/// The wheel may pass a wall that is within this share of the model's radius.
const WALL_REACH: f64 = 0.1;

/// What suits a scene's scale.
#[derive(Clone, Copy)]
pub struct Limits {
    pub min_distance: f64,
    pub max_distance: f64,
    /// The most that any coordinate of the target may be, either way.
    pub max_target: f64,
    /// The greatest speed at which a flight starts.
    pub flying_speed: f64,
    /// Where the scene is one model that may have rooms, its radius about the origin.
    pub interior_radius: Option<f64>,
}

impl Limits {
    fn distance(&self, wanted: f64) -> f64 {
        wanted.clamp(self.min_distance, self.max_distance)
    }
}

#[derive(Default)]
pub struct Navigator {
    /// The last frame's, and what has been done to it since.
    current: Option<(Orbit, Limits)>,
    is_manual: bool,
    pub is_flying: bool,
    /// The last frame's. It is dropped when it shows a wall that the camera has since passed.
    pub shown: Option<Shown>,
}

impl Navigator {
    /// The orbit for a frame: the scene's `own`, unless the user has taken over.
    pub fn orbit(&mut self, own: Orbit, limits: Limits) -> Orbit {
        let orbit = self.manual().unwrap_or(own);
        self.current.insert((orbit, limits)).0
    }

    /// Corrects the orbit that [`Self::orbit`] gave.
    pub fn replace(&mut self, orbit: Orbit) {
        self.current = self.current.map(|(_, limits)| (orbit, limits));
    }

    fn manual(&self) -> Option<Orbit> {
        self.current.filter(|_| self.is_manual).map(|(orbit, _)| orbit)
    }

    pub fn changed_flags(&self) -> Vec<Flag> {
        self.manual().map_or(Vec::new(), |orbit| {
            let position = Flag::vector("position", orbit.eye());
            vec![Flag::removed("zoom"), position, Flag::vector("target", orbit.target)]
        })
    }

    pub fn input(&mut self, input: Input, world: &mut World) {
        let Some((before, limits)) = self.current else { return };
        let after = match input {
            Input::Press(Key::Reset) => {
                (self.is_manual, self.is_flying) = (false, false);
                return;
            }
            Input::Press(Key::Flight) if self.is_flying => {
                self.is_flying = false;
                // Orbiting goes on about what is ahead.
                let ahead = distance_to_surface(world, before.eye(), -before.toward_eye);
                ahead.map_or(before, |distance| before.refocused(limits.distance(distance)))
            }
            Input::Press(Key::Flight | Key::Fly(_)) if !self.is_flying => {
                self.is_flying = true;
                before.refocused(before.distance.min(limits.flying_speed))
            }
            _ if self.is_flying => flown(before, input, &limits),
            _ => self.orbited(before, input, &limits, world).unwrap_or(before),
        };
        if after != before {
            let max = DVec3::splat(limits.max_target);
            self.replace(Orbit { target: after.target.clamp(-max, max), ..after });
            self.is_manual = true;
        }
    }

    fn orbited(
        &mut self,
        orbit: Orbit,
        input: Input,
        limits: &Limits,
        world: &mut World,
    ) -> Option<Orbit> {
        if let Some(pixels) = turn_of(input) {
            let eye = orbit.eye();
            let is_within = limits.interior_radius.is_some_and(|radius| eye.length() < radius);
            let turned = orbit.turned(pixels);
            // Going round the target would take the camera through a wall.
            return Some(match is_within && is_indoors(world, eye) {
                true => turned.with_eye_at(eye),
                false => turned,
            });
        }
        let (shown, right) = (self.shown?, orbit.right());
        let pixel = shown.pixel_size() * orbit.distance;
        Some(match input {
            Input::Hold(key @ (Key::Up | Key::Down), seconds) => {
                let ahead = DVec3::Y.cross(right) * if key == Key::Up { 1.0 } else { -1.0 };
                orbit.moved(ahead * pixel * f64::from(PIXELS_PER_SECOND * seconds))
            }
            Input::Pan(pixels) => {
                let pixels = pixels.as_dvec2();
                orbit.moved((orbit.toward_eye.cross(right) * pixels.y - right * pixels.x) * pixel)
            }
            Input::Zoom { notches, pointer } => {
                let surface = shown.pick(world, pointer).map(|hit| hit.point);
                let wall = surface.filter(|_| notches > 0.0);
                if let Some(beyond) = wall.and_then(|it| past_wall(orbit, it, limits, shown, world))
                {
                    self.shown = None;
                    return Some(beyond);
                }
                let point =
                    surface.unwrap_or_else(|| shown.point_level_with(orbit.target, pointer));
                orbit.zoomed(point, limits.distance(orbit.distance / wheel_ratio(notches)))
            }
            _ => return None,
        })
    }
}

fn flown(orbit: Orbit, input: Input, limits: &Limits) -> Orbit {
    let ahead = |key| match key {
        Key::Fly(direction) => orbit.along(direction),
        Key::Up => -orbit.toward_eye,
        Key::Down => orbit.toward_eye,
        _ => DVec3::ZERO,
    };
    match (turn_of(input), input) {
        // Editors look around with the right button, and Shift is for speed, so no drag pans.
        (Some(pixels), _) | (_, Input::Pan(pixels)) => {
            orbit.turned(pixels).with_eye_at(orbit.eye())
        }
        (_, Input::Hold(key, seconds)) => {
            orbit.moved(ahead(key) * orbit.distance * f64::from(seconds))
        }
        (_, Input::Zoom { notches, .. }) => {
            orbit.refocused(limits.distance(orbit.distance * wheel_ratio(notches)))
        }
        _ => orbit,
    }
}

/// The drag that `input` counts as, if it turns the camera.
fn turn_of(input: Input) -> Option<Vec2> {
    match input {
        Input::Orbit(pixels) => Some(pixels),
        Input::Hold(Key::Left, seconds) => Some(Vec2::X * PIXELS_PER_SECOND * seconds),
        Input::Hold(Key::Right, seconds) => Some(Vec2::NEG_X * PIXELS_PER_SECOND * seconds),
        _ => None,
    }
}

fn wheel_ratio(notches: f32) -> f64 {
    ZOOM_PER_NOTCH.powf(notches.into())
}

/// Zooming only ever approaches `point`. Once that is on a near wall which fills the frame and has
/// something behind it, this is the camera just beyond, with what is behind as its target.
fn past_wall(
    orbit: Orbit,
    point: DVec3,
    limits: &Limits,
    shown: Shown,
    world: &mut World,
) -> Option<Orbit> {
    let (direction, distance) = (point - orbit.eye()).normalize_and_length();
    if distance > WALL_REACH * limits.interior_radius?
        || !shown.is_filled_by_wall(world, point, distance)
    {
        return None;
    }
    // Starting a little way in skips the wall's own layers, such as a picture on it.
    let eye = point + direction * distance / 4.0;
    let behind = distance_to_surface(world, eye, direction)?;
    Some(Orbit { distance: limits.distance(behind), ..orbit }.with_eye_at(eye))
}
