use super::{gl::GlArguments, run::RunArguments, scene::SceneArguments, subcommands::Subcommand};
use crate::commands::Command;
use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

/// GPU instancing on OpenGL 3.3: 625 waving cubes, or millions, in one draw.
#[derive(clap::Parser)]
#[command(version, args_override_self = true, args_conflicts_with_subcommands = true, after_help = KEYS)]
pub struct Cli {
    #[command(subcommand)]
    subcommand: Option<Subcommand>,
    #[command(flatten)]
    run: RunArguments,
    #[command(flatten)]
    scene: SceneArguments,
    #[command(flatten)]
    gl: GlArguments,
}

const KEYS: &str = "\
Keys: Space pauses, Up and Down change the amplitude, Left and Right the grid, I the mode, T the \
technique and S the samples. H hides the figures, R resets and Esc exits. Drag to orbit, and drag \
with the right button to pan; the wheel zooms. Among models, a click picks one, L turns the levels of \
detail off and on, and C colours them. In view, N plays the next clip.";

impl Cli {
    /// Whether it shows frames, in a window or a capture.
    pub fn is_run(&self) -> bool {
        matches!(self.subcommand, None | Some(Subcommand::View(_)))
    }

    /// Refuses options that do not go together.
    pub fn into_command(self) -> Result<Command> {
        match self.subcommand {
            Some(subcommand) => subcommand.into_command(),
            None => {
                self.run.into_options(self.scene.into_options()?, self.gl.into()).map(Command::Run)
            }
        }
    }
}

pub fn parse() -> Result<Cli, clap::Error> {
    // With this, `--frames -1` is told what is wrong with -1, not that there is no such flag.
    let negatives = |argument: clap::Arg| {
        let takes_values = argument.get_action().takes_values();
        argument.allow_negative_numbers(takes_values)
    };
    let command =
        Cli::command().mut_args(negatives).mut_subcommands(|command| command.mut_args(negatives));
    Cli::from_arg_matches(&command.try_get_matches()?)
}

/// clap's message and its tip, without the usage text that follows them.
pub fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let wanted =
        lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let message = wanted.collect::<Vec<_>>().join(" ").replace(" tip:", ";");
    message.trim_start_matches("error: ").to_owned()
}
