//! Changes to a command line, with which a scene says how to get its present view again.

use glam::DVec3;
use std::fmt::Display;

#[derive(Clone, Debug)]
pub struct Flag {
    /// Without the dashes.
    pub name: &'static str,
    /// `None` takes the flag away.
    pub value: Option<String>,
}

impl Flag {
    /// A float is written with all the digits that it takes to read it back exactly.
    pub fn new(name: &'static str, value: impl Display) -> Self {
        Self { name, value: Some(value.to_string()) }
    }

    pub fn vector(name: &'static str, DVec3 { x, y, z }: DVec3) -> Self {
        Self::new(name, format_args!("{x},{y},{z}"))
    }

    pub fn removed(name: &'static str) -> Self {
        Self { name, value: None }
    }
}
