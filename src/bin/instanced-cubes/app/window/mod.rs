//! A run in a window. The main thread only handles events and another thread draws, so the
//! window answers however slow a frame is.

mod controls;
mod render_loop;

use super::{RunOptions, journal::Journal};
use crate::{driver::Driver, interrupt::Interrupt};
use anyhow::{Context, Result, anyhow};
use controls::{Controls, Message};
use instanced_cubes::context::{self, GlWindow};
use render_loop::RenderLoop;
use std::{
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    platform::x11::WindowAttributesExtX11,
    window::{Window, WindowId},
};

/// How often the event thread looks for a signal, or for the end of the drawing thread.
const HEARTBEAT: Duration = Duration::from_millis(15);
/// How long exit waits for a frame. One huge draw cannot be interrupted inside the driver.
const EXIT_PATIENCE: Duration = Duration::from_millis(500);

pub fn run(options: &RunOptions, journal: Journal, interrupt: &Interrupt) -> Result<()> {
    let event_loop = context::event_loop().map_err(without_a_window)?;
    let driver = Driver::new(&options.driver);
    let mut app =
        App { options, driver: &driver, journal: &journal, interrupt, state: State::Starting };
    let events = event_loop.run_app(&mut app);
    interrupt.raise();

    let drawing = match app.state {
        State::Starting => return Ok(events?),
        State::Failed(error) => return Err(error),
        State::Open(open) => open.drawing,
    };
    let asked = Instant::now();
    while !drawing.is_finished() {
        if asked.elapsed() > EXIT_PATIENCE {
            let status =
                crate::exit_status(journal.conclude().and(driver.conclude()).map(|()| 0), 1);
            // The driver's exit handlers would crash under the thread that is still drawing.
            signal_hook::low_level::exit(status.into());
        }
        thread::sleep(Duration::from_millis(1));
    }
    let outcome = drawing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    driver.conclude().and(outcome)?;
    events.context("the window's event loop failed")
}

fn without_a_window(error: instanced_cubes::Error) -> anyhow::Error {
    anyhow!(
        "{error}; to run without a window, add --screenshot wave.png or --headless --frames 100"
    )
}

struct App<'a> {
    options: &'a RunOptions,
    driver: &'a Driver,
    journal: &'a Journal,
    interrupt: &'a Interrupt,
    state: State,
}

enum State {
    Starting,
    Open(Open),
    Failed(anyhow::Error),
}

struct Open {
    /// Keeps the window until the event loop has ended.
    _window: Arc<Window>,
    controls: Controls,
    drawing: JoinHandle<Result<()>>,
}

impl App<'_> {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Open> {
        let size = self.options.scene.size;
        let attributes = Window::default_attributes()
            .with_title("GPU Sketchbook | Instanced cubes")
            .with_name("instanced-cubes", "instanced-cubes")
            .with_inner_size(PhysicalSize::new(size.x, size.y));
        let gl_window = GlWindow::open(event_loop, attributes).map_err(without_a_window)?;
        let window = gl_window.window().clone();

        let (sender, messages) = mpsc::channel::<Message>();
        let fastest = event_loop
            .available_monitors()
            .filter_map(|monitor| monitor.refresh_rate_millihertz())
            .max();
        let render_loop = RenderLoop {
            options: self.options.clone(),
            driver: self.driver.clone(),
            journal: self.journal.clone(),
            interrupt: self.interrupt.clone(),
            messages,
            refresh_hz: fastest
                .filter(|&rate| rate >= 1000)
                .map_or(60.0, |rate| f64::from(rate) / 1e3),
        };
        let drawing =
            thread::Builder::new().name("drawing".into()).spawn(|| render_loop.run(gl_window))?;
        Ok(Open { _window: window, controls: Controls::new(sender), drawing })
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let State::Starting = self.state {
            self.state = self.open(event_loop).map_or_else(State::Failed, State::Open);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if controls::asks_to_exit(&event) {
            event_loop.exit();
        } else if let State::Open(open) = &mut self.state {
            open.controls.forward(&event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &self.state {
            State::Open(open) if !open.drawing.is_finished() && !self.interrupt.is_raised() => {
                event_loop.set_control_flow(ControlFlow::wait_duration(HEARTBEAT));
            }
            _ => event_loop.exit(),
        }
    }
}
