use super::{context::RunContext, headless, options::Options, window};
use anyhow::Result;

pub fn run(options: &Options) -> Result<()> {
    let context = RunContext::new(options)?;
    let outcome = if options.windowed { window::run(&context) } else { headless::run(&context) };
    // The signal thread shares the results, so they would never be dropped.
    context.results.discard();
    outcome
}
