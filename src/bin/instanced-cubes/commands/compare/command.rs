use super::{
    comparison::{Comparison, Pair, Tolerance},
    page,
    programs::{self, Original},
    report,
};
use crate::output::{Completion, Destination, OutputPaths, PictureFile, console::say};
use anyhow::Result;
use instanced_cubes::Picture;
use std::path::PathBuf;

pub struct Options {
    pub sides: Sides,
    pub tolerance: Tolerance,
    pub json: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub diff: Option<PathBuf>,
}

pub enum Sides {
    Pictures([PathBuf; 2]),
    Original(Original),
}

pub fn run(options: &Options) -> Result<bool> {
    OutputPaths::new([&options.json, &options.html, &options.diff])?.protect(
        match &options.sides {
            Sides::Pictures(paths) => paths,
            Sides::Original(original) => std::slice::from_ref(&original.path),
        },
    )?;
    let json_file = Destination::optional(options.json.as_deref())?;
    let html_file = Destination::optional(options.html.as_deref())?;
    let diff_file = options.diff.as_deref().map(PictureFile::new).transpose()?;

    let comparison = match &options.sides {
        Sides::Original(original) => programs::compare(original, options.tolerance)?,
        Sides::Pictures([a, b]) => {
            let pictures = [Picture::load(a)?, Picture::load(b)?];
            Comparison {
                names: [a, b].map(|path| path.display().to_string()),
                pairs: vec![Pair::new("pictures".into(), pictures, None, options.tolerance)],
                timings: Vec::new(),
                renderers: None,
            }
        }
    };

    say(report::text(&comparison))?;
    if let Some(file) = json_file {
        file.write_json(&report::json(&comparison))?;
    }
    if let Some(file) = html_file {
        file.write(|out| page::write(&comparison, out))?;
    }
    let worst = comparison.pairs.iter().max_by_key(|pair| pair.differing_pixels);
    if let Some((file, diff)) = diff_file.zip(worst.and_then(Pair::diff)) {
        file.save(&diff, Completion::Whole)?;
    }
    Ok(comparison.matches())
}
