//! Runs a program that may crash, hang or print without end.

use crate::interrupt::Interrupt;
use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use std::{
    fs::{self, File},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub struct Subprocess<'a> {
    /// What messages call it.
    pub name: &'static str,
    pub path: PathBuf,
    /// A private folder for its output.
    pub folder: &'a Path,
    pub interrupt: &'a Interrupt,
}

impl Subprocess<'_> {
    /// Returns its standard output if it exits with 0 within `limit`.
    pub fn run(&self, arguments: &[&str], limit: Duration) -> Result<String> {
        let logs = ["stdout", "stderr"].map(|name| self.folder.join(name));
        let mut child = Command::new(&self.path)
            .args(arguments)
            // These turn vsync off in Mesa and in NVIDIA's driver.
            .envs([("vblank_mode", "0"), ("__GL_SYNC_TO_VBLANK", "0")])
            .stdin(Stdio::null())
            .stdout(File::create(&logs[0])?)
            .stderr(File::create(&logs[1])?)
            // A wrapper script's children must end with it.
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start {} ({})", self.name, self.path.display()))?;
        let status = self.watch(&mut child, &logs, limit).inspect_err(|_| {
            let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            let _ = child.wait();
        })?;

        let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if !status.success() {
            let errors = read(&logs[1])?;
            let last_line = errors
                .lines()
                .rfind(|line| !line.trim().is_empty() && !line.contains("vblank_mode"));
            let last_line = last_line.map_or(String::new(), |line| format!(": {line:.200}"));
            bail!(
                "{} {} ({status}){last_line}",
                self.name,
                if status.code().is_some() { "failed" } else { "crashed" }
            );
        }
        Ok(read(&logs[0])?)
    }

    fn watch(&self, child: &mut Child, logs: &[PathBuf], limit: Duration) -> Result<ExitStatus> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            } else if self.interrupt.is_raised() {
                bail!("interrupted");
            } else if started.elapsed() > limit {
                bail!(
                    "{} hangs: it was stopped after {:.1} s (see --timeout)",
                    self.name,
                    limit.as_secs_f64()
                );
            } else if logs
                .iter()
                .any(|log| fs::metadata(log).is_ok_and(|log| log.len() > MAX_OUTPUT_BYTES))
            {
                bail!("{} was stopped after printing over 1 MiB", self.name);
            }
            thread::sleep(Duration::from_millis(10));
        }
    }
}
