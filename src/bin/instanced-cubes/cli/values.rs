//! Parsers for option values. Each error says what was expected.

use crate::scenes::wave::{MAX_GRID, ZOOMS};
use glam::{DVec3, UVec2};
use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

pub const MAX_FRAME_SIDE: u32 = 8192;
pub const MAX_MODEL_COUNT: u32 = 4_000_000;

type Parsed<T> = Result<T, String>;

fn within<T: FromStr + PartialOrd + Display>(
    text: &str,
    kind: &str,
    range: RangeInclusive<T>,
) -> Parsed<T> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("expected {kind} from {} to {}", range.start(), range.end()))
}

pub fn whole(text: &str) -> Parsed<u64> {
    text.trim().parse().map_err(|_| "expected a whole number, 0 or more".into())
}

pub fn finite(text: &str) -> Parsed<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| "expected a finite number, such as 1.35".into())
}

pub fn grid(text: &str) -> Parsed<u32> {
    within(text, "a whole number", 1..=MAX_GRID)
}

pub fn model_count(text: &str) -> Parsed<u32> {
    within(text, "a whole number", 1..=MAX_MODEL_COUNT)
}

pub fn particles(text: &str) -> Parsed<u32> {
    within(text, "a whole number", 0..=instanced_cubes::entities::Emitter::MAX_CAPACITY)
}

pub fn zoom(text: &str) -> Parsed<f64> {
    within(text, "a number", ZOOMS)
}

pub fn fps(text: &str) -> Parsed<f64> {
    within(text, "a number", 0.1..=1000.0)
}

pub fn seconds(text: &str) -> Parsed<f64> {
    within(text, "seconds,", 0.01..=86_400.0)
}

pub fn runs(text: &str) -> Parsed<u32> {
    within(text, "a whole number", 0..=100)
}

pub fn size(text: &str) -> Parsed<UVec2> {
    let side = |text| within(text, "", 1..=MAX_FRAME_SIDE).ok();
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to {MAX_FRAME_SIDE}"))
}

pub fn eye(text: &str) -> Parsed<DVec3> {
    match text.split(',').map(finite).collect::<Parsed<Vec<_>>>().as_deref() {
        Ok(&[x, y, z]) if [x, y, z] != [0.0; 3] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected X,Y,Z: three finite numbers, not all 0".into()),
    }
}
