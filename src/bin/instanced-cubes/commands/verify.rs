//! `verify`: the tutorial's check, and each technique against the tutorial's own.

use super::likeness::{self, Verdict};
use crate::{
    cli::{SceneName, SceneOptions},
    driver::{Driver, DriverOptions},
    layout,
    output::{Destination, PictureFile, console::say, require_distinct},
    scenes::{
        Mode, Shot,
        wave::{self, Technique},
    },
    stage::{Report, Stage},
    text::{counted, grouped, table},
};
use anyhow::Result;
use instanced_cubes::{Gpu, Picture, gl::Target};
use serde_json::json;
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

const DEFAULT_DIFF: &str = "verify-diff.png";

#[derive(clap::Args)]
pub struct Options {
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Where a failure's differences are drawn [default: verify-diff.png]
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    driver: DriverOptions,
}

pub fn run(options: &Options) -> Result<bool> {
    options.scene.check()?;
    let json_file = Destination::optional(options.json.as_deref())?;
    let diff_file = options.diff.as_deref().map(PictureFile::new).transpose()?;
    require_distinct([json_file.as_ref(), diff_file.as_ref().map(|file| &file.destination)])?;

    let driver = Driver::new(&options.driver);
    driver.run_headless(|gpu, _| {
        let Findings { checks, diff } = Examiner::new(gpu, &options.scene)?.examine()?;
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
            file.save(&picture)?;
            let path = diff_path.insert(file.destination.path().display().to_string());
            say(format_args!("The first failure is drawn in {path}"))?;
        }
        if let Some(file) = json_file {
            let entry = |Check { case, name, verdict }: &Check| {
                json!({ "case": case, "check": name, "passed": verdict.passed, "detail": verdict.detail })
            };
            file.write_json(&json!({
                "passed": failures == 0,
                "renderer": gpu.capabilities().renderer,
                "scene": options.scene.scene.name(),
                "checks": checks.iter().map(entry).collect::<Vec<_>>(),
                "diff": diff_path,
            }))?;
        }
        Ok(failures == 0)
    })
}

struct Check {
    case: String,
    name: &'static str,
    verdict: Verdict,
}

#[derive(Default)]
struct Findings {
    checks: Vec<Check>,
    /// The differences behind the first failure.
    diff: Option<Picture>,
}

impl Findings {
    /// `evidence` is the two pictures that the verdict is about, and the levels they may be apart.
    fn add(
        &mut self,
        case: &str,
        name: &'static str,
        verdict: Verdict,
        evidence: (&Picture, &Picture, u8),
    ) {
        if !verdict.passed && self.diff.is_none() {
            let (a, b, levels) = evidence;
            self.diff = Some(likeness::marked(a, |x, y| {
                likeness::gap(a.pixel(x, y), b.pixel(x, y)) > levels
            }));
        }
        self.checks.push(Check { case: case.into(), name, verdict });
    }
}

struct Examiner<'a> {
    gpu: &'a Gpu,
    target: Target,
    options: &'a SceneOptions,
    /// The tutorial's figures for draws, colours and movement hold for its own view only.
    tutorials_view: bool,
    findings: Findings,
}

impl<'a> Examiner<'a> {
    fn new(gpu: &'a Gpu, options: &'a SceneOptions) -> Result<Self> {
        let tutorials_view = options.scene == SceneName::Wave
            && options.wave_settings().view == wave::View::TUTORIAL
            && options.size == layout::FRAME
            && options.amplitude.is_none_or(|amplitude| amplitude.abs() <= 3.0);
        let target = Target::new(gpu, options.size)?;
        Ok(Self { gpu, target, options, tutorials_view, findings: Findings::default() })
    }

    fn examine(mut self) -> Result<Findings> {
        let amplitudes = match (self.options.scene, self.options.amplitude) {
            (SceneName::Wave, None) => vec![Some(0.0), Some(wave::DEFAULT_AMPLITUDE)],
            (_, given) => vec![given],
        };
        for amplitude in amplitudes {
            let options = SceneOptions { amplitude, ..self.options.clone() };
            let mut stage = Stage::new(self.gpu, &options)?;
            let label =
                amplitude.map_or(String::new(), |amplitude| format!(" amplitude={amplitude}"));
            let mut case = |time: f64| {
                self.examine_case(&mut stage, &options, time, &format!("time={time}{label}"))
            };
            if let Some(time) = options.time {
                case(time)?;
                continue;
            }
            let (early, late) = (case(0.0)?, case(2.0)?);
            let (case, evidence) = (format!("time=0,2{label}"), (&early, &late, 0));
            if amplitude == Some(0.0) {
                self.findings.add(
                    &case,
                    "flat field is still",
                    likeness::identical(&early, &late),
                    evidence,
                );
            } else if self.tutorials_view && amplitude == Some(wave::DEFAULT_AMPLITUDE) {
                let moved = likeness::count_apart(&early, &late, 8);
                let detail =
                    format!("{} moved, of over 10,000 needed", counted(moved, "pixel", "pixels"));
                self.findings.add(
                    &case,
                    "wave moves",
                    Verdict { passed: moved > 10_000, detail },
                    evidence,
                );
            }
        }
        Ok(self.findings)
    }

    /// Returns the instanced picture.
    fn examine_case(
        &mut self,
        stage: &mut Stage,
        options: &SceneOptions,
        time: f64,
        case: &str,
    ) -> Result<Picture> {
        let (instanced, picture) = self.capture(stage, time, Mode::Instanced)?;
        let (individual, twin) = self.capture(stage, time, Mode::Individual)?;
        let pair = (&picture, &twin, 0);
        self.findings.add(case, "draws", self.judge_draws(&instanced, &individual), pair);
        self.findings.add(case, "picture", self.judge_picture(&picture), pair);
        self.findings.add(case, "modes are identical", likeness::identical(&picture, &twin), pair);

        if options.scene == SceneName::Wave && options.technique != Some(Technique::Tutorial) {
            let baseline = SceneOptions { technique: Some(Technique::Tutorial), ..options.clone() };
            let (_, tutorial) =
                self.capture(&mut Stage::new(self.gpu, &baseline)?, time, Mode::Instanced)?;
            let cube_width = options.wave_settings().view.cube_width(options.size);
            let mut verdict = likeness::same_wave(&tutorial, &picture, cube_width);
            if let Some(choice) = instanced.drawn.technique {
                verdict.detail = format!("{choice}: {}", verdict.detail);
            }
            self.findings.add(case, "matches tutorial", verdict, (&tutorial, &picture, 1));
        }
        Ok(picture)
    }

    fn capture(&self, stage: &mut Stage, time: f64, mode: Mode) -> Result<(Report, Picture)> {
        let shot = Shot::new(self.target.size(), time, mode);
        // The tutorial looks at the eighth frame. Other views may take seconds for each.
        for _ in 1..if self.tutorials_view { 8 } else { 1 } {
            stage.render_to_completion(&shot)?;
        }
        Ok((stage.render_to_completion(&shot)?, self.target.read()?))
    }

    fn judge_draws(&self, instanced: &Report, individual: &Report) -> Verdict {
        let (together, apart) = (instanced.stats, individual.stats);
        let overlay = u64::from(!self.options.no_overlay);
        let as_expected = if self.options.scene == SceneName::Wave {
            let cubes = if self.tutorials_view { 625 } else { apart.submitted_draws };
            let over_budget =
                self.options.instance_budget.is_some() && instanced.drawn.mode == Mode::Individual;
            (together.draws, apart.draws)
                == (overlay + if over_budget { cubes } else { 1 }, overlay + cubes)
        } else {
            // Particles stay instanced in either mode.
            apart.instanced_draws <= self.options.particles.is_some().into()
                && together.instances == apart.instances
                && (together.draws < apart.draws)
                    == (together.instanced_draws > apart.instanced_draws)
        };
        Verdict {
            passed: as_expected && together.submitted_draws == apart.submitted_draws,
            detail: format!(
                "{} instanced, {} individual",
                grouped(together.draws),
                grouped(apart.draws)
            ),
        }
    }

    fn judge_picture(&self, picture: &Picture) -> Verdict {
        let runs = picture.pixels().chunk_by(|a, b| a == b).map(|run| run[0]);
        let colors = runs.collect::<HashSet<_>>().len() as u64;
        let (size, blank) = (picture.size(), likeness::is_blank(picture));
        let content =
            if blank { "a blank scene".into() } else { counted(colors, "colour", "colours") };
        Verdict {
            passed: !blank && (colors > 100 || !self.tutorials_view),
            detail: format!("{}x{}, {content}", size.x, size.y),
        }
    }
}
