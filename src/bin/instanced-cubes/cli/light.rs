//! The options for the sun, shadows and fog.

use super::values;
use crate::scenes::{Light, unit};
use glam::DVec3;

#[derive(clap::Args)]
#[command(next_help_heading = "Light")]
pub struct LightArguments {
    /// Whether the sun casts shadows [default: on in view, field and crowd]
    #[arg(long, value_name = "SWITCH", value_parser = values::switch())]
    pub shadows: Option<bool>,
    /// The direction toward the sun
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    pub sun: Option<DVec3>,
    /// The distance at which fog leaves half of a colour; 0 is none [default: none, except in
    /// field and crowd]
    #[arg(long, value_name = "DISTANCE", value_parser = values::fog, allow_hyphen_values = true)]
    pub fog: Option<f32>,
}

impl From<&LightArguments> for Light {
    fn from(&LightArguments { shadows, sun, fog }: &LightArguments) -> Self {
        Self { shadows, toward_sun: sun.map(|sun| unit(sun).as_vec3()), fog_distance: fog }
    }
}
