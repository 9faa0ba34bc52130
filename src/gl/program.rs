//! Linked shader programs, which can be relinked from edited files while they are in use.

use super::{Gpu, ShaderSet, Uniform, UniformValue, glsl};
use crate::{Error, Result};
use glow::{HasContext, UniformLocation};
use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

/// Where a program's text comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// The files `name.vert` and, if they exist, `name.geom` and `name.frag`, from
    /// [`Gpu::shaders`].
    Files {
        /// What the files' names share.
        name: String,
        /// Macros to define in every stage.
        defines: Vec<&'static str>,
        /// GLSL to append to the files.
        snippets: Vec<Snippet>,
    },
    /// Two complete shaders.
    Text {
        /// The vertex shader.
        vertex: String,
        /// The fragment shader.
        fragment: String,
    },
}

/// GLSL that is appended to one stage of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snippet {
    /// The extension of the stage's file: `vert`, `geom` or `frag`.
    pub stage: &'static str,
    /// What error messages call it.
    pub label: &'static str,
    /// The GLSL.
    pub text: String,
}

impl Recipe {
    /// The named files, as they are.
    pub fn files(name: &str) -> Self {
        Self::Files { name: name.into(), defines: Vec::new(), snippets: Vec::new() }
    }

    /// The kind, name and text of each stage.
    fn stages(&self, set: &ShaderSet) -> Result<Vec<(u32, String, String)>> {
        match self {
            Self::Text { vertex, fragment } => Ok([
                (glow::VERTEX_SHADER, "vertex shader", vertex),
                (glow::FRAGMENT_SHADER, "fragment shader", fragment),
            ]
            .map(|(kind, name, text)| (kind, name.into(), glsl::named(name, text)))
            .into()),
            Self::Files { name, defines, snippets } => [
                (glow::VERTEX_SHADER, "vert"),
                (glow::GEOMETRY_SHADER, "geom"),
                (glow::FRAGMENT_SHADER, "frag"),
            ]
            .into_iter()
            .map(|(kind, stage)| (kind, stage, format!("{name}.{stage}")))
            .filter(|(kind, _, file)| *kind == glow::VERTEX_SHADER || set.contains(file))
            .map(|(kind, stage, file)| {
                let mut text = glsl::with_defines(&set.stage(&file)?, defines);
                for snippet in snippets.iter().filter(|snippet| snippet.stage == stage) {
                    text += &glsl::named(snippet.label, &snippet.text);
                }
                Ok((kind, file, text))
            })
            .collect(),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Files { name, .. } => name,
            Self::Text { .. } => "the program",
        }
    }
}

/// The shader files in use, and the programs linked from them.
#[derive(Default)]
pub(super) struct Registry {
    set: ShaderSet,
    programs: Vec<Weak<Relinkable>>,
}

impl Gpu {
    /// The files that [`Recipe::Files`] can name. There are none until some are added.
    pub fn shaders(&self) -> ShaderSet {
        self.0.shaders.borrow().set.clone()
    }

    /// Adds each file, given by its name and text, unless one of that name is in use already.
    pub fn add_shaders(&self, files: &[(&str, &str)]) {
        let set = &mut self.0.shaders.borrow_mut().set;
        *set = files.iter().copied().chain(set.files()).collect();
    }

    /// Adds the files of `edited`, in place of any with their names, and relinks every program.
    /// If any program fails, nothing changes.
    pub fn use_shaders(&self, edited: ShaderSet) -> Result<()> {
        let set: ShaderSet = self.shaders().files().chain(edited.files()).collect();
        // Programs not in use are tried too, so that none can fail when it is first needed.
        for name in set.programs() {
            Linked::new(self, &Recipe::files(name), &set)?;
        }
        let live: Vec<_> =
            self.0.shaders.borrow().programs.iter().filter_map(Weak::upgrade).collect();
        let relinked = live.iter().map(|program| Linked::new(self, &program.recipe, &set));
        for (program, linked) in live.iter().zip(relinked.collect::<Result<Vec<_>>>()?) {
            program.linked.replace(Rc::new(linked));
        }
        self.0.shaders.borrow_mut().set = set;
        Ok(())
    }

    pub(super) fn use_program(&self, program: Option<glow::Program>) {
        self.0.bound_program.set(program);
        // SAFETY: callers pass a program that is alive and linked.
        unsafe { self.raw().use_program(program) };
    }
}

/// A program object. Clones share it.
#[derive(Clone, Debug)]
pub struct Program(Rc<Relinkable>);

#[derive(Debug)]
struct Relinkable {
    recipe: Recipe,
    /// Shared with each [`BoundProgram`], which may outlive a relink.
    linked: RefCell<Rc<Linked>>,
}

impl Program {
    /// Compiles and links. An error names the file and line at fault.
    pub fn new(gpu: &Gpu, recipe: Recipe) -> Result<Self> {
        let linked = RefCell::new(Rc::new(Linked::new(gpu, &recipe, &gpu.shaders())?));
        let program = Rc::new(Relinkable { recipe, linked });
        let programs = &mut gpu.0.shaders.borrow_mut().programs;
        programs.retain(|program| program.strong_count() > 0);
        programs.push(Rc::downgrade(&program));
        Ok(Self(program))
    }

    /// `glUseProgram`: later draws use this program.
    pub fn bind(&self) -> BoundProgram<'_> {
        let bound = self.still_bound();
        bound.0.gpu.use_program(Some(bound.0.handle));
        bound
    }

    /// The same without the call, where this is known to be in use.
    pub(crate) fn still_bound(&self) -> BoundProgram<'_> {
        BoundProgram(self.0.linked.borrow().clone(), std::marker::PhantomData)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Debug)]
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
        for (kind, file, text) in recipe.stages(set)? {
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
        let Self { gpu, handle, .. } = self;
        // SAFETY: reads state only.
        let in_use = unsafe { gpu.raw().get_parameter_program(glow::CURRENT_PROGRAM) };
        // GL would keep it for as long as it stayed in use.
        if in_use == Some(*handle) {
            gpu.use_program(None);
        } else if gpu.0.bound_program.get() == Some(*handle) {
            gpu.0.bound_program.set(in_use);
        }
        // SAFETY: this is the program's only owner.
        unsafe { gpu.raw().delete_program(*handle) };
    }
}

/// Sets the uniforms of a [`Program`], even if another has been bound since.
#[derive(Debug)]
pub struct BoundProgram<'a>(Rc<Linked>, std::marker::PhantomData<&'a Program>);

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
        Uniform { gpu, program: *handle, location }
    }
}
