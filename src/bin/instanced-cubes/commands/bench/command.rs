use super::{
    measure::Bench,
    plot::PlotFile,
    report,
    results::{Outcome, Results},
    series::{Series, Sizes},
};
use crate::{
    commands::show_options::ShowOptions,
    frame::{shader_files, target_for},
    gl_session::{GlOptions, GlSession},
    output::{
        Destination, OutputPaths,
        console::{self, say},
    },
    scenes::{Mode, models, wave::TechniqueChoice},
};
use anyhow::Result;
use std::{collections::BTreeSet, path::PathBuf, time::Instant};

const DEFAULT_SECONDS: f64 = 60.0;

pub struct Options {
    pub show: ShowOptions,
    pub gl: GlOptions,
    /// Grids or counts. With none, the scene's usual ones.
    pub sizes: BTreeSet<u32>,
    /// With none, all.
    pub techniques: Vec<TechniqueChoice>,
    pub modes: Vec<Mode>,
    pub seconds: Option<f64>,
    pub json: Option<PathBuf>,
    pub plot: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<bool> {
    let started = Instant::now();
    let outputs = OutputPaths::new([&options.json, &options.plot])?;
    let json_file = Destination::optional(options.json.as_deref())?;
    let plot_file = options.plot.as_deref().map(PlotFile::new).transpose()?;

    // Every count must draw the same mesh. One copy is enough to open the scene with.
    let scene =
        options.show.scene.with_copies(|it| (it.count, it.shaped_for) = (1, models::DEFAULT_COUNT));
    let model = scene.copies().map(|it| {
        it.file.as_ref().map_or("generated".into(), |file| file.path.display().to_string())
    });
    let show = ShowOptions { scene, ..options.show.clone() };
    let mut sizes = options.sizes.clone();
    if sizes.is_empty() {
        sizes.extend(Sizes::of(&show.scene).usual);
    }
    let seconds = options.seconds.unwrap_or(DEFAULT_SECONDS);

    let session = GlSession::new(&options.gl, shader_files());
    outputs.protect(&session.input_files())?;
    session.run_headless(|gpu, _| {
        show.open(gpu, &outputs)?;
        let results = Bench {
            gpu,
            target: &target_for(gpu, &show.scene, show.size)?,
            show: &show,
            sizes: &sizes,
            sizes_are_default: options.sizes.is_empty(),
            seconds,
            is_limited: options.seconds.is_some() || options.sizes.is_empty(),
            started,
            progress: &console::progress(Some((1e3 * seconds) as u64)),
            results: Results {
                renderer: gpu.capabilities().renderer.clone(),
                frame: show.size,
                samples: show.samples.map_or(1, |samples| samples.per_side().pow(2)),
                model,
                objects: show.scene.objects().0,
                series: Series::list(&show.scene, &options.techniques, &options.modes),
                rows: Vec::new(),
                points: Vec::new(),
                limit: None,
            },
        }
        .run()?;

        say(report::text(&results))?;
        if let Some(file) = json_file {
            file.write_json(&report::json(&results))?;
        }
        if let Some(file) = plot_file {
            file.save(&results)?;
        }
        Ok(results.rows.iter().all(|row| !matches!(row.outcome, Outcome::WrongPicture(_))))
    })
}
