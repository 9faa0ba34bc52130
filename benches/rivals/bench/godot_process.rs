//! A running Godot that draws the meadow on command. `godot/meadow.gd` is the other end.

use crate::{Result, sides::Viewpoint};
use instanced_cubes::{
    Mesh, Picture,
    entities::Settings,
    glam::{Affine3A, UVec2},
};
use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};
use tempfile::TempDir;

const PROJECT: [(&str, &str); 3] = [
    ("project.godot", include_str!("../godot/project.godot")),
    ("meadow.gd", include_str!("../godot/meadow.gd")),
    ("lambert.gdshader", include_str!("../godot/lambert.gdshader")),
];

pub struct Godot {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// A copy of the project, so that Godot writes nothing into the repository.
    folder: TempDir,
}

impl Godot {
    /// Starts the program that the variable `GODOT` names, under Xvfb if there is no display.
    pub fn start(mesh: &Mesh) -> Result<Self> {
        let program = env::var_os("GODOT").ok_or("set GODOT: see scripts/install-godot")?;
        require_version(&program)?;
        let folder = tempfile::tempdir()?;
        for (name, text) in PROJECT {
            fs::write(folder.path().join(name), text)?;
        }
        // Godot's front faces run clockwise.
        let corners = mesh.triangles().iter().flat_map(|&[a, b, c]| [a, c, b]);
        let corners = corners.map(|index| mesh.vertices()[index as usize]);
        let floats =
            corners.flat_map(|it| [it.position.to_array(), it.normal.to_array()]).flatten();
        fs::write(folder.path().join("corners.bin"), bytes(floats))?;

        let mut command = Command::new(&program);
        if env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
            command = Command::new("xvfb-run");
            command.args(["--auto-servernum", "--server-args=-screen 0 640x480x24"]).arg(&program);
        }
        let mut process = command
            .args(["--no-header", "--display-driver", "x11", "--audio-driver", "Dummy"])
            .args(["--script", "meadow.gd", "--path"])
            .arg(folder.path())
            .envs(["XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
        let replies = BufReader::new(process.stdout.take().ok_or("Godot has no output")?);
        let mut godot = Self { process, replies, folder };
        let Settings { light_direction, ambient, .. } = Settings::default();
        godot.tell("light", &(-light_direction.normalize()).extend(ambient).to_array())?;
        Ok(godot)
    }

    /// Its version and its renderer.
    pub fn describe(&mut self) -> Result<String> {
        self.ask("describe", &[])
    }

    /// Replaces the copies. Each square of ground, `chunk_side` wide, becomes one MultiMesh.
    pub fn place(&mut self, transforms: &[Affine3A], chunk_side: f32) -> Result {
        let floats = transforms.iter().flat_map(Affine3A::to_cols_array);
        fs::write(self.folder.path().join("transforms.bin"), bytes(floats))?;
        self.tell("chunks", &[chunk_side])
    }

    /// Turns its sun's shadows on, over a square of ground with this side and height.
    pub fn add_shadows(&mut self, (side, height): (f32, f32)) -> Result {
        self.tell("shadows", &[side, height])
    }

    /// `lod_error` is in pixels, and 0 is full detail.
    pub fn set_view(&mut self, size: UVec2, lod_error: f32) -> Result {
        self.tell("view", &size.as_vec2().extend(lod_error).to_array())
    }

    /// Draws a frame, and returns its milliseconds by Godot's own clock.
    pub fn time_frame(&mut self, viewpoint: Viewpoint) -> Result<f64> {
        let Viewpoint { eye, target, field_of_view, depths: [near, far] } = viewpoint;
        let numbers = [eye.to_array(), target.to_array(), [field_of_view.to_degrees(), near, far]];
        Ok(self.ask("frame", numbers.as_flattened())?.parse()?)
    }

    pub fn picture(
        &mut self,
        viewpoint: Viewpoint,
        size: UVec2,
        lod_error: f32,
    ) -> Result<Picture> {
        self.set_view(size, lod_error)?;
        self.time_frame(viewpoint)?;
        self.tell("save", &[])?;
        Ok(Picture::load(self.folder.path().join("picture.png"))?)
    }

    fn tell(&mut self, command: &str, numbers: &[f32]) -> Result {
        match self.ask(command, numbers)?.as_str() {
            "OK" => Ok(()),
            problem => Err(format!("Godot could not carry out `{command}`: {problem}").into()),
        }
    }

    fn ask(&mut self, command: &str, numbers: &[f32]) -> Result<String> {
        let numbers: Vec<_> = numbers.iter().map(f32::to_string).collect();
        let commands = self.process.stdin.as_mut().ok_or("Godot has no input")?;
        // If Godot has ended, what it printed says more than a broken pipe does.
        let _ = writeln!(commands, "{command} {}", numbers.join(","));
        let mut printed = String::new();
        for line in (&mut self.replies).lines() {
            let line = line?;
            match line.strip_prefix("reply ") {
                Some(reply) => return Ok(reply.into()),
                None => printed += &format!(" {line}"),
            }
        }
        Err(format!("Godot ended before it answered `{command}`:{printed}").into())
    }
}

impl Drop for Godot {
    fn drop(&mut self) {
        // Waiting closes its input first, at which it quits.
        let _ = self.process.wait();
    }
}

/// An older Godot could not read the script, and might wait with an error on its screen.
fn require_version(program: &std::ffi::OsStr) -> Result {
    let output = Command::new(program).args(["--headless", "--version"]).output();
    let output = output.map_err(|error| format!("cannot run {program:?}: {error}"))?;
    let version = String::from_utf8_lossy(&output.stdout);
    let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
    match (numbers.next().flatten(), numbers.next().flatten()) {
        (Some(4), Some(4..)) => Ok(()),
        _ => Err(format!("GODOT must be Godot 4.4 or a later 4, not {:?}", version.trim()).into()),
    }
}

fn bytes(floats: impl Iterator<Item = f32>) -> Vec<u8> {
    floats.flat_map(f32::to_ne_bytes).collect()
}
