use super::{gl::GlArguments, run::RunArguments, scene::SceneArguments, subcommands::Subcommand};
use crate::commands::{Command, run::CommandLine};
use anyhow::Result;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, parser::ValueSource};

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
    #[arg(skip)]
    command_line: CommandLine,
}

const KEYS: &str = "\
Keys: Space pauses, Up and Down change the amplitude, Left and Right the grid, I the mode, T the \
technique and S the samples. H hides the figures and O all the text. P saves a screenshot and prints \
the command for it. R resets and Esc exits. Drag to orbit, and drag with the right button to pan; \
the wheel zooms. Among models, a click picks one, L turns the levels of detail off and on, and C \
colours them. F starts and stops flying: W A S D move, Q and E sink and rise, Shift hurries, a drag \
looks around and the wheel sets the speed. In view, N plays the next clip.";

impl Cli {
    /// Whether it shows frames, in a window or a capture.
    pub fn is_run(&self) -> bool {
        matches!(self.subcommand, None | Some(Subcommand::View(_)))
    }

    /// Refuses options that do not go together.
    pub fn into_command(self) -> Result<Command> {
        match self.subcommand {
            Some(subcommand) => subcommand.into_command(self.command_line),
            None => self
                .run
                .into_options(self.scene.into_options()?, self.gl.into(), self.command_line)
                .map(Command::Run),
        }
    }
}

pub fn parse() -> Result<Cli, clap::Error> {
    // With this, `--frames -1` is told what is wrong with -1, not that there is no such flag.
    let negatives = |argument: clap::Arg| {
        let takes_values = argument.get_action().takes_values();
        argument.allow_negative_numbers(takes_values)
    };
    let mut command =
        Cli::command().mut_args(negatives).mut_subcommands(|command| command.mut_args(negatives));
    let matches = command.try_get_matches_from_mut(std::env::args_os())?;
    Ok(Cli {
        command_line: picture_arguments(&command, &matches),
        ..Cli::from_arg_matches(&matches)?
    })
}

/// The arguments that were typed, less those that only say how to run.
fn picture_arguments(command: &clap::Command, matches: &ArgMatches) -> CommandLine {
    let mut line = CommandLine::default();
    line.add_word(&std::env::args_os().next().unwrap_or(command.get_name().into()));
    let subcommand = matches.subcommand().and_then(|(name, matches)| {
        line.add_word(name.as_ref());
        Some((command.find_subcommand(name)?, matches))
    });
    let (command, matches) = subcommand.unwrap_or((command, matches));
    let of_run = GlArguments::augment_args(RunArguments::augment_args(clap::Command::default()));
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        let changes_picture = ["transparent", "shaders"].contains(&id)
            || of_run.get_arguments().all(|other| other.get_id() != id);
        let Ok(Some(mut values)) = matches.try_get_raw(id) else { continue };
        if changes_picture && matches.value_source(id) == Some(ValueSource::CommandLine) {
            let value = values.next_back().filter(|_| argument.get_action().takes_values());
            match argument.get_long() {
                Some(name) => line.set(name, value),
                None => line.add_path(value.unwrap_or_default().as_ref()),
            }
        }
    }
    line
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
