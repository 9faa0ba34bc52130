//! Starting the program, and reading what it leaves behind.

use instanced_cubes::Picture;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::{
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::{NamedTempFile, TempDir};

pub const SOFTPIPE: [(&str, &str); 1] = [("GALLIUM_DRIVER", "softpipe")];
pub const ZINK: [(&str, &str); 2] =
    [("GALLIUM_DRIVER", "zink"), ("VK_LOADER_DRIVERS_SELECT", "*lvp*")];

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_instanced-cubes");
pub const TECHNIQUES: [&str; 6] = ["auto", "tutorial", "culled", "faces", "points", "rays"];

/// Mesa offers 4.5 when asked for 3.3, which would hide any use of something newer.
pub const STRICT_3_3: [(&str, &str); 3] = [
    ("MESA_GL_VERSION_OVERRIDE", "3.3"),
    ("MESA_GLSL_VERSION_OVERRIDE", "330"),
    ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_base_instance"),
];

/// A folder to run in, with no display unless one is set.
pub struct Sandbox {
    folder: TempDir,
    environment: Vec<(String, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn with(mut self, variables: &[(&str, &str)]) -> Self {
        self.environment.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Starts a shell command, in which `$CUBES` is the program.
    pub fn start_shell(&self, script: &str) -> Running {
        let logs = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let child = Command::new("/bin/sh")
            .args(["-c", script])
            .current_dir(&self.folder)
            .env_remove("DISPLAY")
            .env("CUBES", PROGRAM)
            // Defaults, messages and what is slow all depend on the driver.
            .env("LIBGL_ALWAYS_SOFTWARE", "1")
            .envs(self.environment.clone())
            .stdin(Stdio::null())
            .stdout(File::create(&logs[0]).unwrap())
            .stderr(File::create(&logs[1]).unwrap())
            .spawn()
            .unwrap();
        Running { child, logs, script: script.into() }
    }

    pub fn shell(&self, script: &str) -> Ended {
        self.start_shell(script).wait()
    }

    pub fn start(&self, arguments: &str) -> Running {
        self.start_shell(&format!("exec \"$CUBES\" {arguments}"))
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }

    pub fn screenshot(&self, arguments: &str) -> Picture {
        self.run(&format!("{arguments} --screenshot shot.ppm")).succeeds();
        self.picture("shot.ppm")
    }

    /// The statistics of a headless run.
    pub fn frames(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("--headless {arguments} --stats stats.jsonl")).succeeds();
        self.json_lines("stats.jsonl")
    }

    pub fn picture(&self, name: &str) -> Picture {
        Picture::load(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn json_lines(&self, name: &str) -> Vec<Value> {
        self.text(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_script(&self, name: &str, body: &str) {
        // Written by another process: a descriptor that a parallel test's fork inherited from
        // this one would make the file busy.
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        self.shell(&format!("cp script.txt {name}")).succeeds();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.text(name);
        assert!(text.contains(from), "{name} lacks {from}");
        self.write(name, text.replace(from, to));
    }

    /// Writes the shaders to `glsl`, and adds `statement` to the end of the `main` of some fragment
    /// shaders of entities. In it, `OUTPUT` is the shader's colour.
    pub fn append_to_shaders(&self, files: &[&str], statement: &str) {
        self.run("shaders glsl").succeeds();
        for file in files {
            let name = format!("glsl/entities/{file}");
            self.edit(&name, "void main() {", "void original_main() {");
            let text = self.text(&name);
            let statement = statement.replace("OUTPUT", "ic_pixel");
            self.write(&name, format!("{text}\nvoid main() {{ original_main(); {statement} }}\n"));
        }
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

pub struct Running {
    child: Child,
    logs: [NamedTempFile; 2],
    script: String,
}

impl Running {
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.logs[0]).unwrap()).into()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.logs[1]).unwrap()).into()
    }

    pub fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn signal(self, signal: Signal) -> Ended {
        self.send(signal);
        self.wait()
    }

    pub fn wait(mut self) -> Ended {
        let status = eventually(&self.script, || self.child.try_wait().unwrap());
        Ended {
            code: status.code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
            script: self.script.clone(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Ended {
    pub script: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.script, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Exits with 1 or 2, and one line that names the `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        let is_clear = self.stderr.lines().count() == 1 && self.stderr.contains(cause);
        assert!(matches!(self.code, Some(1 | 2)) && is_clear, "expected {cause:?} from {self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "expected {text:?} from {self:#?}"
        );
        self
    }

    /// The number after `label` on standard output.
    pub fn figure(&self, label: &str) -> f64 {
        let (_, rest) = self.stdout.split_once(label).unwrap();
        rest.split([' ', ';', '\n']).next().unwrap().parse().unwrap()
    }
}

/// Polls until `check` gives a value. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs(120) {
        if let Some(value) = check() {
            return value;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for: {what}");
}

pub fn reference_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/reference/{name}.png"))
}

/// The pixels in which any channel differs by more than `levels`.
pub fn pixels_apart(a: &Picture, b: &Picture, levels: u8) -> usize {
    assert_eq!(a.size(), b.size());
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|i| a[i].abs_diff(b[i]) > levels);
    a.pixels().iter().zip(b.pixels()).filter(differs).count()
}

pub fn figures<const N: usize>(frame: &Value, keys: [&str; N]) -> [u64; N] {
    keys.map(|key| frame[key].as_u64().unwrap())
}
