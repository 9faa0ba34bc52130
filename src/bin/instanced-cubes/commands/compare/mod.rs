//! `compare`: this program against the C++ original, or one picture against another.

mod page;
mod programs;
mod report;
mod subprocess;

use super::{
    likeness::{self, ALLOWED_PIXELS},
    spread::Spread,
};
use crate::{
    cli::values,
    output::{Destination, console::say, require_distinct},
    scenes::Mode,
};
use anyhow::Result;
use instanced_cubes::Picture;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Two pictures of the wave, as PPM or PNG
    #[arg(value_names = ["A", "B"], num_args = 2, action = clap::ArgAction::Set, required_unless_present = "original")]
    pictures: Vec<PathBuf>,
    /// Your build of the C++ original
    #[arg(long, value_name = "PATH", conflicts_with = "pictures")]
    original: Option<PathBuf>,
    /// Timed runs of each program in each mode; 0 compares pictures and draws only
    #[arg(long, value_name = "N", default_value = "3", value_parser = values::runs, conflicts_with = "pictures")]
    runs: u32,
    /// The least length of a timed run
    #[arg(long, value_name = "S", default_value = "3", value_parser = values::seconds, conflicts_with = "pictures")]
    seconds: f64,
    /// How long a run may overstay before it counts as hung
    #[arg(long, value_name = "S", default_value = "30", value_parser = values::seconds, conflicts_with = "pictures")]
    timeout: f64,
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write one page with the pictures, a wipe slider and the differences marked
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<bool> {
    let json_file = Destination::optional(options.json.as_deref())?;
    let html_file = Destination::optional(options.html.as_deref())?;
    require_distinct([json_file.as_ref(), html_file.as_ref()])?;

    let comparison = match &options.original {
        Some(original) => programs::compare(original, options)?,
        None => {
            let [a, b] = [&options.pictures[0], &options.pictures[1]];
            let pair = Pair::new("pictures".into(), [Picture::load(a)?, Picture::load(b)?], None);
            let names = [a, b].map(|path| path.display().to_string());
            Comparison { names, pairs: vec![pair], timings: Vec::new() }
        }
    };

    say(report::text(&comparison))?;
    if let Some(file) = json_file {
        file.write_json(&report::json(&comparison))?;
    }
    if let Some(file) = html_file {
        file.write(|out| page::write(&comparison, out))?;
    }
    Ok(comparison.matches())
}

struct Comparison {
    names: [String; 2],
    pairs: Vec<Pair>,
    /// Each side's milliseconds for a frame.
    timings: Vec<(Mode, [Spread; 2])>,
}

impl Comparison {
    fn matches(&self) -> bool {
        self.pairs.iter().all(|pair| pair.fault().is_none())
    }
}

struct Pair {
    case: String,
    pictures: [Picture; 2],
    draws: Option<[u64; 2]>,
    /// `None` if the sizes differ.
    differing_pixels: Option<u64>,
}

impl Pair {
    fn new(case: String, pictures: [Picture; 2], draws: Option<[u64; 2]>) -> Self {
        let mut pair = Self { case, pictures, draws, differing_pixels: None };
        let [size, other_size] = pair.pictures.each_ref().map(Picture::size);
        if size == other_size {
            let differing = likeness::scene_pixels(size).filter(|&(x, y)| pair.differs_at(x, y));
            pair.differing_pixels = Some(differing.count() as u64);
        }
        pair
    }

    fn differs_at(&self, x: u32, y: u32) -> bool {
        likeness::gap(self.pictures[0].pixel(x, y), self.pictures[1].pixel(x, y)) > 1
    }

    /// Why the two do not match.
    fn fault(&self) -> Option<String> {
        let [a, b] = self.pictures.each_ref().map(Picture::size);
        Some(match self.differing_pixels {
            None => format!("one is {}x{} and the other {}x{}", a.x, a.y, b.x, b.y),
            Some(_) if self.pictures.iter().any(likeness::is_blank) => "a scene is blank".into(),
            Some(pixels) if pixels > ALLOWED_PIXELS => {
                format!("over {ALLOWED_PIXELS} scene pixels differ")
            }
            Some(_) if self.draws.is_some_and(|[a, b]| a != b) => "the draws differ".into(),
            Some(_) => return None,
        })
    }
}
