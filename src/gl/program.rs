//! Linked shader programs, which can be relinked from edited files while they are in use.

use super::{Gpu, ShaderSet, Uniform, UniformValue, glsl};
use crate::{Error, Result};
use glow::{HasContext, UniformLocation};
use std::{
    cell::{Ref, RefCell},
    rc::{Rc, Weak},
};

/// Where a program's text comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// The files `name.vert`, `name.geom` and `name.frag`, or those of them that exist.
    Files {
        /// What the files' names share.
        name: String,
        /// Macros to define in every stage.
        defines: Vec<&'static str>,
        /// GLSL to append to the fragment shader.
        surface: Option<String>,
    },
    /// Two complete shaders.
    Text {
        /// The vertex shader.
        vertex: String,
        /// The fragment shader.
        fragment: String,
    },
}

impl Recipe {
    /// The named files, as they are.
    pub fn files(name: &str) -> Self {
        Self::Files { name: name.into(), defines: Vec::new(), surface: None }
    }

    /// The kind, name and text of each stage.
    fn stages(&self, set: &ShaderSet) -> Vec<(u32, String, String)> {
        match self {
            Self::Text { vertex, fragment } => [
                (glow::VERTEX_SHADER, "raw vertex shader", vertex),
                (glow::FRAGMENT_SHADER, "raw fragment shader", fragment),
            ]
            .map(|(kind, name, text)| (kind, name.into(), glsl::named(name, text)))
            .into(),
            Self::Files { name, defines, surface } => [
                (glow::VERTEX_SHADER, "vert"),
                (glow::GEOMETRY_SHADER, "geom"),
                (glow::FRAGMENT_SHADER, "frag"),
            ]
            .into_iter()
            .filter_map(|(kind, extension)| {
                let file = format!("{name}.{extension}");
                let mut text = glsl::with_defines(set.stage(&file)?, defines);
                if let (glow::FRAGMENT_SHADER, Some(surface)) = (kind, surface) {
                    text += &glsl::named("surface shader", surface);
                }
                Some((kind, file, text))
            })
            .collect(),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Files { name, .. } => name,
            Self::Text { .. } => "raw shader",
        }
    }
}

/// The shader text in use, and the programs linked from it.
#[derive(Default)]
pub(super) struct Registry {
    set: ShaderSet,
    programs: Vec<Weak<Relinkable>>,
}

impl Gpu {
    /// The shader text in use.
    pub fn shaders(&self) -> Ref<'_, ShaderSet> {
        Ref::map(self.0.shaders.borrow(), |registry| &registry.set)
    }

    /// Relinks every program from `set`. If any of them fails, nothing changes.
    pub fn use_shaders(&self, set: ShaderSet) -> Result<()> {
        // Programs not in use are tried too, so that none can fail when it is first needed.
        for name in set.programs() {
            Linked::new(self, &Recipe::files(name), &set)?;
        }
        let live: Vec<_> =
            self.0.shaders.borrow().programs.iter().filter_map(Weak::upgrade).collect();
        let relinked = live.iter().map(|program| Linked::new(self, &program.recipe, &set));
        for (program, linked) in live.iter().zip(relinked.collect::<Result<Vec<_>>>()?) {
            program.linked.replace(linked);
        }
        self.0.shaders.borrow_mut().set = set;
        Ok(())
    }
}

/// A program object. Clones share it.
#[derive(Clone)]
pub struct Program(Rc<Relinkable>);

struct Relinkable {
    recipe: Recipe,
    linked: RefCell<Linked>,
}

impl Program {
    /// Compiles and links. An error names the file and line at fault.
    pub fn new(gpu: &Gpu, recipe: Recipe) -> Result<Self> {
        let linked = RefCell::new(Linked::new(gpu, &recipe, &gpu.shaders())?);
        let program = Rc::new(Relinkable { recipe, linked });
        let programs = &mut gpu.0.shaders.borrow_mut().programs;
        programs.retain(|program| program.strong_count() > 0);
        programs.push(Rc::downgrade(&program));
        Ok(Self(program))
    }

    /// `glUseProgram`. Set uniforms through the result before binding another.
    pub fn bind(&self) -> BoundProgram<'_> {
        let linked = self.0.linked.borrow();
        // SAFETY: the program is alive and linked.
        unsafe { linked.gpu.raw().use_program(Some(linked.handle)) };
        BoundProgram(linked)
    }
}

struct Linked {
    gpu: Gpu,
    handle: glow::Program,
    locations: RefCell<Vec<(&'static str, Option<UniformLocation>)>>,
}

impl Linked {
    fn new(gpu: &Gpu, recipe: &Recipe, set: &ShaderSet) -> Result<Self> {
        let gl = gpu.raw();
        let _pass = gpu.pass("link shaders");
        // SAFETY: takes no arguments.
        let handle = unsafe { gl.create_program() }.map_err(Error::Gl)?;
        let linked = Self { gpu: gpu.clone(), handle, locations: RefCell::default() };
        gpu.label(glow::PROGRAM, handle.0, recipe.name());
        for (kind, file, text) in recipe.stages(set) {
            linked.compile(kind, &file, &text)?;
        }
        // SAFETY: the program is alive.
        unsafe {
            gl.link_program(handle);
            if !gl.get_program_link_status(handle) {
                let (name, log) = (recipe.name(), gl.get_program_info_log(handle));
                return Err(Error::Shader(format!("{name} does not link: {}", log.trim())));
            }
        }
        Ok(linked)
    }

    fn compile(&self, kind: u32, file: &str, text: &str) -> Result<()> {
        let gl = self.gpu.raw();
        // SAFETY: a deleted shader lives for as long as it is attached.
        unsafe {
            let shader = gl.create_shader(kind).map_err(Error::Gl)?;
            self.gpu.label(glow::SHADER, shader.0, file);
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            gl.attach_shader(self.handle, shader);
            gl.delete_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                let log = gl.get_shader_info_log(shader);
                return Err(Error::Shader(glsl::locate_errors(text, &log)));
            }
        }
        Ok(())
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        let gl = self.gpu.raw();
        // SAFETY: this is the program's only owner.
        unsafe {
            // GL would keep it for as long as it stayed in use.
            if gl.get_parameter_program(glow::CURRENT_PROGRAM) == Some(self.handle) {
                gl.use_program(None);
            }
            gl.delete_program(self.handle);
        }
    }
}

/// The [`Program`] in use.
pub struct BoundProgram<'a>(Ref<'a, Linked>);

impl BoundProgram<'_> {
    /// Sets a uniform. One that the shaders do not use is ignored.
    pub fn set(&self, name: &'static str, value: impl UniformValue) {
        self.uniform(name).set(value);
    }

    /// Finds a uniform once, to set it many times.
    pub fn uniform(&self, name: &'static str) -> Uniform<'_> {
        let Linked { gpu, handle, locations } = &*self.0;
        let mut locations = locations.borrow_mut();
        let cached = locations.iter().find(|(known, _)| *known == name).map(|&(_, found)| found);
        let location = cached.unwrap_or_else(|| {
            // SAFETY: the program is alive and linked.
            let found = unsafe { gpu.raw().get_uniform_location(*handle, name) };
            locations.push((name, found));
            found
        });
        Uniform { gl: gpu.raw(), location }
    }
}
