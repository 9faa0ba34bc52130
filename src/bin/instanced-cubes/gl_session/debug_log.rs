//! `--gl-debug`: prints each of the driver's messages once, and sums them up at exit.

use crate::{output::console::note, text::counted};
use anyhow::{Result, bail};
use instanced_cubes::gl::{DebugMessage, DebugSink, Severity};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// A driver that words every message differently must not fill the memory.
const MAX_DISTINCT: usize = 1000;

#[derive(Clone)]
pub struct DebugLog(Arc<Mutex<Tally>>);

struct Tally {
    min_severity: Severity,
    /// For each message shown, when it first came and how often.
    shown: HashMap<DebugMessage, (usize, u64)>,
    total: u64,
    hidden: u64,
    errors: u64,
}

impl DebugLog {
    pub fn new(min_severity: Severity) -> Self {
        let tally = Tally { min_severity, shown: HashMap::new(), total: 0, hidden: 0, errors: 0 };
        Self(Arc::new(Mutex::new(tally)))
    }

    pub fn sink(&self) -> DebugSink {
        let log = self.clone();
        Box::new(move |message| log.tally().add(message))
    }

    /// Prints the summary, and fails if a GL call did.
    pub fn conclude(&self) -> Result<()> {
        let tally = self.tally();
        let mut repeated: Vec<_> =
            tally.shown.iter().filter(|(_, (_, times))| *times > 1).collect();
        repeated.sort_by_key(|(_, (order, _))| *order);
        for (message, (_, times)) in repeated {
            note(format_args!("gl: {times} times: {}", describe(message)));
        }
        let errors = counted(tally.errors, "error", "errors");
        let messages = counted(tally.total, "message", "messages");
        note(format_args!("gl: {messages}, {errors}, {} not shown", tally.hidden));
        if tally.errors > 0 {
            bail!("OpenGL reported {errors}");
        }
        Ok(())
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tally {
    fn add(&mut self, message: &DebugMessage) {
        self.total += 1;
        self.errors += u64::from(message.is_error());
        let distinct = self.shown.len();
        if let Some((_, times)) = self.shown.get_mut(message) {
            *times += 1;
        } else if (message.severity >= self.min_severity || message.is_error())
            && distinct < MAX_DISTINCT
        {
            note(format_args!("gl: {}", describe(message)));
            self.shown.insert(message.clone(), (distinct, 1));
        } else {
            self.hidden += 1;
        }
    }
}

fn describe(message: &DebugMessage) -> String {
    let DebugMessage { source, kind, severity, pass, text } = message;
    let severity = format!("{severity:?}").to_lowercase();
    let pass = if pass.is_empty() { "none" } else { pass };
    format!("source={source} type={kind} severity={severity} pass={pass}: {text}")
}
