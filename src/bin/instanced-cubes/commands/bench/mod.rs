//! `bench`: modes and techniques, timed side by side over a range of sizes.

mod measure;
mod plot;
mod report;

use crate::{
    cli::{SceneName, SceneOptions, values},
    driver::{Driver, DriverOptions},
    output::{
        Destination,
        console::{self, say},
        require_distinct,
    },
    scenes::{Mode, wave::Technique},
};
use anyhow::Result;
use clap::ValueEnum;
use measure::{Bench, Series};
use plot::PlotFile;
use std::path::PathBuf;

const DEFAULT_GRIDS: [u32; 5] = [25, 100, 316, 1000, 4096];
const DEFAULT_COUNTS: [u32; 3] = [100, 1000, 10_000];

#[derive(clap::Args)]
pub struct Options {
    /// wave: the grids to time [default: 25,100,316,1000,4096, less what would take too long]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = values::grid, conflicts_with = "grid")]
    grids: Vec<u32>,
    /// wave: the techniques to time beside `tutorial` [default: all]
    #[arg(
        long,
        value_name = "NAME,..",
        value_delimiter = ',',
        hide_possible_values = true,
        conflicts_with = "technique"
    )]
    techniques: Vec<Technique>,
    /// models: the counts to time [default: 100,1000,10000, less what would take too long]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = values::model_count, conflicts_with = "count")]
    counts: Vec<u32>,
    /// The modes to time
    #[arg(
        long,
        value_name = "MODE,..",
        value_delimiter = ',',
        default_value = "instanced,individual"
    )]
    modes: Vec<Mode>,
    /// About how long to take in all
    #[arg(long, value_name = "S", default_value = "60", value_parser = values::seconds)]
    seconds: f64,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Plot frame time against size, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    driver: DriverOptions,
}

pub fn run(options: &Options) -> Result<bool> {
    options.check()?;
    let json_file = Destination::optional(options.json.as_deref())?;
    let plot_file = options.plot.as_deref().map(PlotFile::new).transpose()?;
    require_distinct([json_file.as_ref(), plot_file.as_ref().map(|file| &file.destination)])?;
    let (sizes, sizes_were_named) = options.sizes();

    Driver::new(&options.driver).run_headless(|gpu, _| {
        let series = options.series();
        let bench = Bench {
            gpu,
            series: &series,
            sizes: &sizes,
            seconds: options.seconds,
            may_skip: !sizes_were_named,
        };
        let results = bench.run(&console::progress(Some(measure::PROGRESS_STEPS)))?;

        say(report::text(&results))?;
        if let Some(file) = json_file {
            file.write_json(&report::json(&results))?;
        }
        if let Some(file) = plot_file {
            file.save(&results)?;
        }
        Ok(results.rows.iter().all(|row| !matches!(row.outcome, measure::Outcome::WrongPicture(_))))
    })
}

impl Options {
    fn check(&self) -> Result<()> {
        self.scene.check()?;
        for (flag, given, owner) in [
            ("--grids", self.grids.len(), SceneName::Wave),
            ("--techniques", self.techniques.len(), SceneName::Wave),
            ("--counts", self.counts.len(), SceneName::Models),
        ] {
            if given > 0 {
                self.scene.require_scene(flag, owner)?;
            }
        }
        Ok(())
    }

    /// The scene at each size, smallest first, and whether the user chose the sizes.
    fn sizes(&self) -> (Vec<SceneOptions>, bool) {
        let scene = &self.scene;
        let named = self.grids.iter().chain(&self.counts).chain(&scene.grid).chain(&scene.count);
        let named: std::collections::BTreeSet<_> = named.copied().collect();
        let or = |usual: &[u32]| {
            if named.is_empty() { usual.to_vec() } else { named.iter().copied().collect() }
        };
        let sizes = match scene.scene {
            SceneName::Wave => or(&DEFAULT_GRIDS)
                .into_iter()
                .map(|grid| SceneOptions { grid: Some(grid), ..scene.clone() })
                .collect(),
            SceneName::Models => or(&DEFAULT_COUNTS)
                .into_iter()
                .map(|count| SceneOptions { count: Some(count), ..scene.clone() })
                .collect(),
            _ => vec![scene.clone()],
        };
        (sizes, !named.is_empty())
    }

    /// The baseline comes first, asked for or not: the others are checked and rated against it.
    fn series(&self) -> Vec<Series> {
        let (baseline, techniques) = if self.scene.scene == SceneName::Wave {
            let named: Vec<_> = self.techniques.iter().chain(&self.scene.technique).collect();
            // `auto` is declared first, but reads best after the rungs that it chooses among.
            let mut all = Technique::value_variants().to_vec();
            all.rotate_left(1);
            all.retain(|technique| named.is_empty() || named.contains(&technique));
            (
                Series { technique: Some(Technique::Tutorial), mode: Mode::Instanced },
                all.into_iter().map(Some).collect(),
            )
        } else {
            (Series { technique: None, mode: Mode::Individual }, vec![None])
        };
        let modes = Mode::value_variants().iter().filter(|mode| self.modes.contains(mode));
        let others = modes
            .flat_map(|&mode| techniques.iter().map(move |&technique| Series { technique, mode }));
        [baseline].into_iter().chain(others.filter(|&series| series != baseline)).collect()
    }
}
