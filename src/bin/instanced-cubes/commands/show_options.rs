use crate::{
    frame::{FrameRenderer, FrameRequest, OverlayStyle, Samples},
    out_of_memory,
    output::{OutputPaths, console::note},
    scenes::{Mode, SceneSettings},
};
use anyhow::{Result, anyhow};
use glam::UVec2;
use instanced_cubes::{Error, Gpu, gl::Target};
use std::sync::Once;

/// What a frame shows, for every command that draws.
#[derive(Clone, Debug)]
pub struct ShowOptions {
    pub scene: SceneSettings,
    pub size: UVec2,
    /// Time is held here.
    pub time: Option<f64>,
    pub samples: Option<Samples>,
    pub overlay: bool,
}

impl ShowOptions {
    /// Builds the scene for the first time: checks it against the GPU and the outputs, and prints
    /// its warnings.
    pub fn open(&self, gpu: &Gpu, outputs: &OutputPaths) -> Result<FrameRenderer> {
        self.samples.map(|samples| samples.require_fit(gpu, self.size)).transpose()?;
        let file = self.scene.copies().and_then(|copies| copies.file.as_ref());
        if let Some(file) = file {
            out_of_memory::set_model_name(&file.path);
        }
        match self.scene {
            // Without room for its instances, it draws the cubes one by one.
            SceneSettings::Wave(_) => out_of_memory::let_allocations_fail(),
            _ => start_worker_threads()?,
        }
        let renderer = FrameRenderer::new(gpu, &self.scene).map_err(|error| {
            // Once a model is loaded, the library no longer knows which file it came from.
            match (file, error.downcast_ref()) {
                (Some(file), Some(Error::OutOfMemory(_) | Error::Invalid(_))) => {
                    error.context(file.path.display().to_string())
                }
                _ => error,
            }
        })?;
        outputs.protect(renderer.scene.input_files())?;
        renderer
            .scene
            .warnings()
            .iter()
            .for_each(|warning| note(format_args!("warning: {warning}")));
        Ok(renderer)
    }

    /// A frame as the checks draw it: with one sample, unless more were asked for.
    pub fn request<'a>(&self, target: &'a Target, time: f64, mode: Mode) -> FrameRequest<'a> {
        FrameRequest {
            mode,
            samples: self.samples.unwrap_or(Samples::One),
            overlay: if self.overlay { OverlayStyle::Capture } else { OverlayStyle::None },
            ..FrameRequest::new(target, time)
        }
    }
}

/// rayon would start them when the library first needs them, and panic if it could not.
fn start_worker_threads() -> Result<()> {
    static STARTED: Once = Once::new();
    let mut outcome = Ok(());
    STARTED.call_once(|| outcome = rayon::ThreadPoolBuilder::new().build_global());
    outcome.map_err(|error| {
        anyhow!("out of memory or processes for worker threads ({error}); RAYON_NUM_THREADS=1 needs the least")
    })
}
