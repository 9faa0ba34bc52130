use crate::gl::{BoundProgram, UniformValue};
use std::collections::BTreeMap;

type Setter = Box<dyn Fn(&BoundProgram)>;

/// The caller's own uniforms.
#[derive(Default)]
pub struct UserUniforms {
    setters: BTreeMap<&'static str, Setter>,
    version: u64,
}

impl UserUniforms {
    pub fn insert(&mut self, name: &'static str, value: impl UniformValue + Copy + 'static) {
        self.setters.insert(name, Box::new(move |program| program.set(name, value)));
        self.version += 1;
    }

    /// It grows whenever one is set.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn set(&self, program: &BoundProgram) {
        self.setters.values().for_each(|set| set(program));
    }
}
