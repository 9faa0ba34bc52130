use super::{options::Options, results::RunResults};
use crate::{
    frame::shader_files,
    gl_session::GlSession,
    interrupt::Interrupt,
    output::{Destination, OutputPaths, PictureFile, StatsFile, console::exit_status},
};
use anyhow::Result;
use std::{thread, time::Duration};

/// How long an urgent exit waits for the current frame, before it abandons it. One huge draw cannot
/// be interrupted inside the driver.
pub const EXIT_GRACE_PERIOD: Duration = Duration::from_millis(500);

/// What all the threads of a run share.
#[derive(Clone)]
pub struct RunContext {
    pub options: Options,
    pub outputs: OutputPaths,
    pub session: GlSession,
    pub results: RunResults,
    pub interrupt: Interrupt,
}

impl RunContext {
    /// Fails before any rendering if an output cannot be written.
    pub fn new(options: &Options) -> Result<Self> {
        let outputs = OutputPaths::new([&options.screenshot, &options.stats, &options.record])?;
        let session = GlSession::new(&options.gl, shader_files());
        outputs.protect(&session.input_files())?;
        let screenshot = options.screenshot.as_deref().map(PictureFile::new).transpose()?;
        let stats = Destination::optional(options.stats.as_deref())?.map(StatsFile::new);
        let results = RunResults::new(stats, screenshot);

        let (its_results, its_session) = (results.clone(), session.clone());
        let interrupt = Interrupt::on_signals(move |is_repeated| {
            // A large model takes long to load, and until then there is nothing to finish.
            let is_urgent = || is_repeated || its_results.is_loading();
            if is_urgent() {
                thread::sleep(EXIT_GRACE_PERIOD);
                if is_urgent() {
                    abandon_frame(&its_results, &its_session);
                }
            }
        })?;
        Ok(Self { options: options.clone(), outputs, session, results, interrupt })
    }
}

/// Closes the run's files and ends the process, while another thread may still be drawing.
pub fn abandon_frame(results: &RunResults, session: &GlSession) -> ! {
    let status = exit_status(results.conclude(None).and(session.conclude()).map(|()| 0), 1);
    // The driver's exit handlers would crash under the thread that is drawing.
    signal_hook::low_level::exit(status.into())
}
