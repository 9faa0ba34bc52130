use super::{
    frame::FrameArguments,
    gl::GlArguments,
    model::ModelArguments,
    run::RunArguments,
    scene::{COPIES, SceneArguments, SceneName},
    values,
};
use crate::{
    commands::{Command, bench, compare, run, verify},
    scenes::{Mode, Turntable, wave::TechniqueChoice},
};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Show a glTF, GLB or OBJ file as it was authored, and what instancing saves for it
    View(ViewArguments),
    /// Check a scene or a model: the same pixels in both modes, the expected draws, the levels
    /// of detail
    Verify(VerifyArguments),
    /// Time the modes and techniques side by side
    Bench(BenchArguments),
    /// Compare with the C++ original, or compare two pictures
    Compare(CompareArguments),
    /// Describe the context, the EGL devices and the driver's limits
    Info(GlArguments),
    /// Write the embedded shaders to a folder, to edit and load with --shaders
    Shaders {
        /// The folder to write to. Files that you have edited there are never replaced
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Subcommand {
    pub fn into_command(self, command_line: run::CommandLine) -> Result<Command> {
        Ok(match self {
            Self::View(arguments) => Command::Run(arguments.into_options(command_line)?),
            Self::Verify(arguments) => Command::Verify(arguments.into_options()?),
            Self::Bench(arguments) => Command::Bench(arguments.into_options()?),
            Self::Compare(arguments) => Command::Compare(arguments.into_options()),
            Self::Info(gl) => Command::Info(gl.into()),
            Self::Shaders { folder } => Command::Shaders(folder),
        })
    }
}

#[derive(clap::Args)]
pub struct ViewArguments {
    /// The model
    file: PathBuf,
    /// Turn the model once in about ten seconds [default: with --loop, if no clip plays]
    #[arg(long)]
    turntable: bool,
    #[command(flatten)]
    run: RunArguments,
    #[command(flatten)]
    look: ModelArguments,
    #[command(flatten)]
    frame: FrameArguments,
    #[command(flatten)]
    gl: GlArguments,
}

impl ViewArguments {
    fn into_options(self, command_line: run::CommandLine) -> Result<run::Options> {
        let Self { file, turntable, run, look, frame, gl } = self;
        let turntable = match (turntable, run.looped) {
            (true, _) => Turntable::Always,
            (false, true) => Turntable::IfStill,
            (false, false) => Turntable::Never,
        };
        let is_default = look.lod_error.is_none();
        let scene = look.into_viewer(file, turntable)?;
        let scene = scene.with_copies(|it| it.levels_only_if_large = is_default);
        run.into_options(frame.showing(scene), gl.into(), command_line)
    }
}

#[derive(clap::Args)]
pub struct VerifyArguments {
    /// A model to check as `view` shows it, in place of a scene
    #[arg(conflicts_with_all = ["scene", "amplitude", "grid", "technique", "instance_budget", "particles", "model", "count"])]
    file: Option<PathBuf>,
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Where a failure's differences are drawn [default: verify-diff.png]
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArguments,
    #[command(flatten)]
    gl: GlArguments,
}

impl VerifyArguments {
    fn into_options(self) -> Result<verify::Options> {
        let Self { file, json, diff, scene, gl } = self;
        let flat_too = !scene.has_amplitude();
        let show = match file {
            Some(file) => scene.into_view_of(file)?,
            None => scene.into_options()?,
        };
        Ok(verify::Options { show, gl: gl.into(), flat_too, json, diff })
    }
}

#[derive(clap::Args)]
pub struct BenchArguments {
    /// wave: the grids to time [default: 25,100,316,1000,4096]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = values::grid, conflicts_with = "grid")]
    grids: Vec<u32>,
    /// wave: the techniques to time beside `tutorial` [default: all]
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', value_parser = values::technique(), hide_possible_values = true, conflicts_with = "technique")]
    techniques: Vec<TechniqueChoice>,
    /// models, field, crowd: the counts to time [default: from 100 in models, or 1000, by tens to
    /// 1000000]
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = values::model_count, conflicts_with = "count")]
    counts: Vec<u32>,
    /// The modes to time
    #[arg(long, value_name = "MODE,..", value_delimiter = ',', value_parser = values::mode(), default_value = "instanced,individual")]
    modes: Vec<Mode>,
    /// End after about S seconds, leaving out what is too slow [default: 60, and no limit if
    /// sizes are named]
    #[arg(long, value_name = "S", value_parser = values::seconds)]
    seconds: Option<f64>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Plot frame time against size, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArguments,
    #[command(flatten)]
    gl: GlArguments,
}

impl BenchArguments {
    fn into_options(self) -> Result<bench::Options> {
        let Self { grids, mut techniques, counts, modes, seconds, json, plot, scene, gl } = self;
        for (flag, given, owner) in [
            ("--grids", grids.len(), &[SceneName::Wave][..]),
            ("--techniques", techniques.len(), &[SceneName::Wave]),
            ("--counts", counts.len(), COPIES),
        ] {
            if given > 0 {
                scene.require_scene(flag, owner)?;
            }
        }
        techniques.extend(scene.technique);
        let sizes = grids.into_iter().chain(counts).chain(scene.grid).chain(scene.count).collect();
        let (show, gl) = (scene.into_options()?, gl.into());
        Ok(bench::Options { show, gl, sizes, techniques, modes, seconds, json, plot })
    }
}

#[derive(clap::Args)]
pub struct CompareArguments {
    /// Two pictures, as PPM or PNG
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
    /// How many pixels may differ: a number, or a share of those that the scene covers, such as 2%
    #[arg(long, value_name = "N", default_value = "60", value_parser = values::tolerance)]
    tolerance: compare::Tolerance,
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write one page with the pictures, a wipe slider and the differences marked
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Draw the differences of the pair that differs most, as .png or .ppm
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
}

impl CompareArguments {
    fn into_options(self) -> compare::Options {
        let Self { pictures, original, runs, seconds, timeout, tolerance, json, html, diff } = self;
        let sides = match original {
            Some(path) => {
                compare::Sides::Original(compare::Original { path, runs, seconds, timeout })
            }
            None => compare::Sides::Pictures([0, 1].map(|index| pictures[index].clone())),
        };
        compare::Options { sides, tolerance, json, html, diff }
    }
}
