use super::checks::{Check, Findings, Verifier};
use crate::{
    commands::show_options::ShowOptions,
    frame::shader_files,
    gl_session::{GlOptions, GlSession},
    output::{Completion, Destination, OutputPaths, PictureFile, console::say},
    text::table,
};
use anyhow::Result;
use serde_json::json;
use std::path::{Path, PathBuf};

const DEFAULT_DIFF: &str = "verify-diff.png";

pub struct Options {
    pub show: ShowOptions,
    pub gl: GlOptions,
    /// Check the wave at amplitude 0 as well.
    pub flat_too: bool,
    pub json: Option<PathBuf>,
    pub diff: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<bool> {
    let outputs =
        OutputPaths::new([&options.json, &options.diff.clone().or(Some(DEFAULT_DIFF.into()))])?;
    let json_file = Destination::optional(options.json.as_deref())?;
    let diff_file = options.diff.as_deref().map(PictureFile::new).transpose()?;

    let session = GlSession::new(&options.gl, shader_files());
    outputs.protect(&session.input_files())?;
    session.run_headless(|gpu, _| {
        let verifier = Verifier::new(gpu, &options.show, &outputs)?;
        let Findings { checks, diff } = verifier.run(options.flat_too)?;
        let failures = checks.iter().filter(|check| !check.verdict.passed).count();
        let row = |Check { case, name, verdict }: &Check| {
            let mark = if verdict.passed { "ok" } else { "FAIL" };
            [mark, case, name, &verdict.detail].map(String::from).to_vec()
        };
        say(format_args!("Renderer: {}", gpu.capabilities().renderer))?;
        say(table(&checks.iter().map(row).collect::<Vec<_>>(), 4))?;
        say(format_args!("{} of {} checks passed", checks.len() - failures, checks.len()))?;

        let mut diff_path = None;
        if let Some(picture) = diff {
            let file = diff_file.map_or_else(|| PictureFile::new(Path::new(DEFAULT_DIFF)), Ok)?;
            file.save(&picture, Completion::Whole)?;
            let path = diff_path.insert(file.path().display().to_string());
            say(format_args!("The first failure is drawn in {path}"))?;
        }
        if let Some(file) = json_file {
            let entry = |Check { case, name, verdict }: &Check| {
                json!({
                    "case": case,
                    "check": name,
                    "passed": verdict.passed,
                    "detail": verdict.detail,
                })
            };
            file.write_json(&json!({
                "passed": failures == 0,
                "renderer": gpu.capabilities().renderer,
                "scene": options.show.scene.name(),
                "checks": checks.iter().map(entry).collect::<Vec<_>>(),
                "diff": diff_path,
            }))?;
        }
        Ok(failures == 0)
    })
}
