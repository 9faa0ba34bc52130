//! Parsers for option values. Each error says what was expected.

use crate::{
    commands::compare::Tolerance,
    frame::Samples,
    layout::MAX_FRAME_SIDE,
    scenes::{
        MAX_COPIES, Mode, ZOOMS,
        wave::{MAX_GRID, TechniqueChoice},
    },
};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::{DVec3, UVec2};
use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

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
    within(text, "a whole number", 1..=MAX_COPIES)
}

pub fn particles(text: &str) -> Parsed<u32> {
    within(text, "a whole number", 0..=instanced_cubes::entities::Emitter::MAX_CAPACITY)
}

pub fn zoom(text: &str) -> Parsed<f64> {
    within(text, "a number", ZOOMS)
}

pub fn lod_error(text: &str) -> Parsed<f32> {
    within(text, "pixels,", 0.0..=1000.0)
}

pub fn fog(text: &str) -> Parsed<f32> {
    within(text, "a distance", 0.0..=1e9)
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

fn vector(text: &str) -> Option<DVec3> {
    let parts = text.split(',').map(finite).collect::<Parsed<Vec<_>>>().ok()?;
    Some(DVec3::from_array(parts.try_into().ok()?))
}

pub fn direction(text: &str) -> Parsed<DVec3> {
    let direction = vector(text).filter(|&direction| direction != DVec3::ZERO);
    direction.ok_or_else(|| "expected X,Y,Z: three finite numbers, not all 0".into())
}

pub fn point(text: &str) -> Parsed<DVec3> {
    let point = vector(text).filter(|point| point.abs().max_element() <= 1e9);
    point.ok_or_else(|| "expected X,Y,Z: three numbers from -1e9 to 1e9".into())
}

pub fn color(text: &str) -> Parsed<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#');
    let color = if digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        u32::from_str_radix(digits, 16)
            .ok()
            .and_then(|word| word.to_be_bytes().last_chunk().copied())
    } else {
        let levels: Option<Vec<u8>> =
            text.split(',').map(|level| level.trim().parse().ok()).collect();
        levels.and_then(|levels| levels.try_into().ok())
    };
    color.ok_or_else(|| "expected RRGGBB in hexadecimal, or R,G,B, each from 0 to 255".into())
}

pub fn tolerance(text: &str) -> Parsed<Tolerance> {
    let parsed = match text.trim().strip_suffix('%') {
        Some(percent) => within(percent, "", 0.0..=100.0).map(Tolerance::Percent),
        None => whole(text).map(Tolerance::Pixels),
    };
    parsed.map_err(|_| "expected a number of pixels such as 60, or a share such as 2%".into())
}

/// Each choice is a value, its name, and its line of help or nothing.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(T, &'static str, &'static str); N],
) -> impl TypedValueParser<Value = T> {
    let possible = |(_, name, help): (T, _, &'static str)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    };
    PossibleValuesParser::new(choices.map(possible)).try_map(move |name| {
        choices.iter().find(|choice| choice.1 == name).map(|choice| choice.0).ok_or("unknown")
    })
}

pub fn technique() -> impl TypedValueParser<Value = TechniqueChoice> {
    one_of(TechniqueChoice::ALL.map(|choice| (choice, choice.name(), choice.summary())))
}

pub fn switch() -> impl TypedValueParser<Value = bool> {
    one_of([(true, "on", ""), (false, "off", "")])
}

pub fn mode() -> impl TypedValueParser<Value = Mode> {
    one_of(Mode::ALL.map(|mode| (mode, mode.name(), "")))
}

pub fn samples() -> impl TypedValueParser<Value = Samples> {
    one_of(Samples::ALL.map(|samples| (samples, samples.name(), "")))
}
