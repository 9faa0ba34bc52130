use crate::{
    commands::{
        blank_scene, detail_reference::DetailReference, show_options::ShowOptions,
        wave_reference::WaveReference,
    },
    frame::{FrameRenderer, Report, target_for},
    image_diff::{self, Verdict},
    layout,
    output::OutputPaths,
    scenes::{
        Mode, SceneSettings,
        wave::{self, Technique, TechniqueChoice},
    },
    text::{counted, grouped},
};
use anyhow::Result;
use instanced_cubes::{Gpu, Picture, gl::Target};
use std::collections::HashSet;

pub struct Check {
    pub case: String,
    pub name: &'static str,
    pub verdict: Verdict,
}

#[derive(Default)]
pub struct Findings {
    pub checks: Vec<Check>,
    /// The differences behind the first failure.
    pub diff: Option<Picture>,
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
            let differs = |x, y| image_diff::distance(a.pixel(x, y), b.pixel(x, y)) > levels;
            self.diff = Some(image_diff::marked(a, differs));
        }
        self.checks.push(Check { case: case.into(), name, verdict });
    }
}

pub struct Verifier<'a> {
    gpu: &'a Gpu,
    target: Target,
    show: ShowOptions,
    outputs: &'a OutputPaths,
    /// The tutorial's figures for draws, colours and movement hold for its own view only.
    tutorials_view: bool,
    /// Built by the first check that needs it.
    full_detail: Option<DetailReference>,
    findings: Findings,
}

impl<'a> Verifier<'a> {
    pub fn new(gpu: &'a Gpu, show: &ShowOptions, outputs: &'a OutputPaths) -> Result<Self> {
        let tutorials_view = show.size == layout::FRAME
            && matches!(show.scene, SceneSettings::Wave(wave)
                if wave.view == wave::View::TUTORIAL && wave.amplitude.abs() <= 3.0);
        let target = target_for(gpu, &show.scene, show.size)?;
        Ok(Self {
            gpu,
            target,
            show: show.clone(),
            outputs,
            tutorials_view,
            full_detail: None,
            findings: Findings::default(),
        })
    }

    pub fn run(mut self, flat_too: bool) -> Result<Findings> {
        let mut scenes = vec![self.show.scene.clone()];
        if let (SceneSettings::Wave(wave), true) = (&self.show.scene, flat_too) {
            scenes.insert(0, SceneSettings::Wave(wave::Settings { amplitude: 0.0, ..*wave }));
        }
        for scene in scenes {
            self.show.scene = scene;
            self.check_scene()?;
        }
        Ok(self.findings)
    }

    fn check_scene(&mut self) -> Result<()> {
        let mut renderer = self.show.open(self.gpu, self.outputs)?;
        let (amplitude, held) = (renderer.scene.amplitude(), self.show.time);
        let label = amplitude.map_or(String::new(), |amplitude| format!(" amplitude={amplitude}"));
        let is_still = renderer.scene.is_still();
        let later = match self.show.scene {
            // Two seconds are often a whole number of cycles of a clip.
            SceneSettings::Viewer(..) => (400.0 * renderer.scene.period()).round() / 1000.0,
            _ => 2.0,
        };
        let mut at =
            |time: f64| self.check_frame(&mut renderer, time, &format!("time={time}{label}"));
        if let Some(time) = held.or(is_still.then_some(0.0)) {
            return at(time).map(drop);
        }
        let (early, late) = (at(0.0)?, at(later)?);
        let (case, evidence) = (format!("time=0,{later}{label}"), (&early, &late, 0));
        if amplitude == Some(0.0) {
            self.findings.add(
                &case,
                "flat field is still",
                image_diff::identical(&early, &late),
                evidence,
            );
        } else if self.tutorials_view && amplitude == Some(wave::DEFAULT_AMPLITUDE) {
            let moved = image_diff::count_apart(&early, &late, 8);
            let detail =
                format!("{} moved, of over 10,000 needed", counted(moved, "pixel", "pixels"));
            self.findings.add(&case, "wave moves", Verdict::new(moved > 10_000, detail), evidence);
        }
        Ok(())
    }

    /// Returns the instanced picture.
    fn check_frame(
        &mut self,
        renderer: &mut FrameRenderer,
        time: f64,
        case: &str,
    ) -> Result<Picture> {
        let mut capture = |mode| {
            let request = self.show.request(&self.target, time, mode);
            // The tutorial looks at the eighth frame. Other views may take seconds for each.
            for _ in 1..if self.tutorials_view { 8 } else { 1 } {
                renderer.render_to_completion(&request)?;
            }
            renderer.capture(&request)
        };
        let ((instanced, picture), (individual, twin)) =
            (capture(Mode::Instanced)?, capture(Mode::Individual)?);
        let fault =
            blank_scene::find_fault(self.gpu, &self.show.scene, renderer, &self.target, time)?;
        let pair = (&picture, &twin, 0);
        let tiles = self.show.samples.map_or(1, |it| it.tiles(self.gpu, self.show.size).count());
        let draws =
            check_draws(&self.show, self.tutorials_view, tiles as u64, &instanced, &individual);
        self.findings.add(case, "draws", draws, pair);
        self.findings.add(case, "picture", self.check_picture(&picture, fault), pair);
        self.findings.add(
            case,
            "modes are identical",
            image_diff::identical(&picture, &twin),
            pair,
        );

        if let SceneSettings::Wave(settings) = self.show.scene
            && settings.technique != TechniqueChoice::Named(Technique::Tutorial)
        {
            let mut reference = WaveReference::new(self.gpu, &self.target, settings, time)?;
            let (verdict, checked) = reference.check(settings.technique)?;
            self.findings.add(
                case,
                "matches tutorial",
                verdict,
                (reference.tutorial(), &checked, 1),
            );
        }
        if self.show.scene.copies().is_some_and(|copies| copies.detail.lod_error > 0.0) {
            let reference = match &mut self.full_detail {
                Some(reference) => reference,
                empty => empty.insert(DetailReference::new(self.gpu, &self.show.scene)?),
            };
            let check = reference.check(renderer, time, self.show.size, self.show.size.x)?;
            let [full, levels] = &check.pictures;
            self.findings.add(case, "matches full detail", check.verdict, (full, levels, 8));
        }
        Ok(picture)
    }

    fn check_picture(&self, picture: &Picture, fault: Option<String>) -> Verdict {
        let runs = picture.pixels().chunk_by(|a, b| a == b).map(|run| run[0]);
        let colors = runs.collect::<HashSet<_>>().len() as u64;
        let size = picture.size();
        let passed = fault.is_none() && (colors > 100 || !self.tutorials_view);
        let content = fault.unwrap_or_else(|| counted(colors, "colour", "colours"));
        Verdict::new(passed, format_args!("{}x{}, {content}", size.x, size.y))
    }
}

/// Compares the objects that the scene submitted with the draws and instances counted in each mode.
fn check_draws(
    show: &ShowOptions,
    tutorials_view: bool,
    frame_tiles: u64,
    instanced: &Report,
    individual: &Report,
) -> Verdict {
    let (together, apart, overlay) = (instanced.stats, individual.stats, u64::from(show.overlay));
    let passed = match show.scene {
        SceneSettings::Wave(settings) => {
            let cubes =
                if tutorials_view && frame_tiles == 1 { 625 } else { together.submitted_draws };
            let fell_back =
                instanced.drawn.mode == Mode::Individual && settings.instance_budget < u64::MAX;
            // A tile at the edge of the grid or the view is only partly used.
            let all_placed = match instanced.drawn.objects_per_instance {
                1 => together.instances == cubes,
                tile => together.instances * tile >= cubes,
            };
            // Other views may need passes that draw no cube.
            let no_other_draws =
                [together, apart].iter().all(|it| it.draws == overlay + it.draw_calls);
            all_placed
                && (together.submitted_draws, apart.draw_calls) == (cubes, cubes)
                && if fell_back {
                    together.draw_calls == cubes
                } else {
                    (1..=frame_tiles).contains(&together.draw_calls)
                }
                && (!tutorials_view || no_other_draws)
        }
        ref scene => {
            // Particles stay instanced in either mode, with one draw for each tile of the frame.
            let has_particles = matches!(scene, SceneSettings::Groups { particles: 1.., .. });
            apart.instanced_draws <= frame_tiles * u64::from(has_particles)
                && together.submitted_draws == apart.instances
                && (together.triangles, together.primitives) == (apart.triangles, apart.primitives)
                && (together.draw_calls < apart.draw_calls)
                    == (together.instance_groups > apart.instanced_draws)
        }
    };
    let [together, apart] = [together.draws, apart.draws].map(grouped);
    Verdict::new(passed, format_args!("{together} instanced, {apart} individual"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes::Drawn;
    use instanced_cubes::FrameStats;

    fn report(mode: Mode, draws: u64, instances: u64, objects_per_instance: u64) -> Report {
        let mut stats = FrameStats::default();
        (stats.draws, stats.draw_calls, stats.instances, stats.submitted_draws) =
            (draws, draws, instances, 900);
        Report { stats, drawn: Drawn { mode, technique: None, objects_per_instance } }
    }

    #[test]
    fn a_draw_that_carries_too_few_instances_fails_whatever_the_scene_says_it_submitted() {
        let scene = SceneSettings::Wave(wave::Settings::default());
        let show =
            ShowOptions { scene, size: layout::FRAME, time: None, samples: None, overlay: false };
        let passes = |(instances, tile)| {
            let instanced = report(Mode::Instanced, 1, instances, tile);
            check_draws(&show, false, 1, &instanced, &report(Mode::Individual, 900, 900, 1)).passed
        };
        assert_eq!(
            [(900, 1), (899, 1), (64, 16), (56, 16)].map(passes),
            [true, false, true, false]
        );
    }
}
