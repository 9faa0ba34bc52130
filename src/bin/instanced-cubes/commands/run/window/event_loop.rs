//! The main thread.

use super::{
    controls::{Controls, Message},
    render_loop::{POLL_INTERVAL, RenderLoop, without_a_window},
};
use crate::{
    commands::run::context::{EXIT_GRACE_PERIOD, RunContext, abandon_frame},
    output::console::exit_status,
};
use anyhow::{Context, Result, anyhow};
use instanced_cubes::context::{self, GlWindow};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents},
    platform::x11::WindowAttributesExtX11,
    window::{CursorIcon, Window, WindowId},
};

const TITLE: &str = "GPU Sketchbook | Instanced cubes";

pub fn run(context: &RunContext) -> Result<()> {
    let event_loop = context::event_loop().map_err(without_a_window)?;
    // The wheel also works while the window lacks the focus.
    event_loop.listen_device_events(DeviceEvents::Always);
    let results = context.results.clone();
    context::on_display_lost(move || {
        let lost =
            results.conclude(None).and(Err(anyhow!("the connection to the X server was lost")));
        // The driver's exit handlers would crash under the thread that is drawing.
        signal_hook::low_level::exit(exit_status(lost, 1).into());
    })?;
    let mut app = App {
        context,
        controls: Controls::default(),
        state: State::Starting,
        was_destroyed: false,
    };
    let events = event_loop.run_app(&mut app);
    context.interrupt.raise();

    let drawing = match app.state {
        State::Starting => return Ok(events?),
        State::Failed(error) => return Err(error),
        State::Open(open) => open.drawing,
    };
    let asked = Instant::now();
    while !drawing.is_finished() {
        if asked.elapsed() > EXIT_GRACE_PERIOD {
            abandon_frame(&context.results, &context.session);
        }
        thread::sleep(Duration::from_millis(1));
    }
    let outcome = drawing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    // Mesa reports a frame that found its window gone as a lack of memory.
    let outcome = outcome.or_else(|error| match error.downcast_ref() {
        Some(instanced_cubes::Error::OutOfMemory(_)) if app.was_destroyed => Ok(()),
        _ => Err(error),
    });
    context.session.conclude().and(outcome)?;
    events.context("the window's event loop failed")
}

struct App<'a> {
    context: &'a RunContext,
    controls: Controls,
    state: State,
    was_destroyed: bool,
}

enum State {
    Starting,
    Open(Open),
    Failed(anyhow::Error),
}

struct Open {
    window: Arc<Window>,
    sender: Sender<Message>,
    drawing: JoinHandle<Result<()>>,
    frame_shown: Arc<AtomicBool>,
    last_shown: Instant,
    /// The wait that the title gives, in seconds.
    announced_wait: u64,
}

impl App<'_> {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Open> {
        let size = self.context.options.show.size;
        let attributes = Window::default_attributes()
            .with_title(TITLE)
            .with_name("instanced-cubes", "instanced-cubes")
            .with_inner_size(PhysicalSize::new(size.x, size.y));
        let gl_window = GlWindow::open(event_loop, attributes).map_err(without_a_window)?;
        let window = gl_window.window().clone();

        let (sender, messages) = mpsc::channel();
        let frame_shown = Arc::<AtomicBool>::default();
        let rates =
            event_loop.available_monitors().filter_map(|monitor| monitor.refresh_rate_millihertz());
        let render_loop = RenderLoop {
            context: self.context.clone(),
            messages,
            frame_shown: frame_shown.clone(),
            refresh_hz: rates
                .max()
                .filter(|&rate| rate >= 1000)
                .map_or(60.0, |rate| f64::from(rate) / 1e3),
        };
        let drawing =
            thread::Builder::new().name("drawing".into()).spawn(|| render_loop.run(gl_window))?;
        Ok(Open {
            window,
            sender,
            drawing,
            frame_shown,
            last_shown: Instant::now(),
            announced_wait: 0,
        })
    }
}

impl Open {
    /// The picture cannot change during a frame, so the title and the pointer show a slow one.
    fn announce_slow_frame(&mut self) {
        if self.frame_shown.swap(false, Relaxed) {
            self.last_shown = Instant::now();
        }
        let wait = self.last_shown.elapsed().as_secs();
        if std::mem::replace(&mut self.announced_wait, wait) != wait {
            let (title, cursor) = match wait {
                0 => (TITLE.into(), CursorIcon::Default),
                _ => (format!("{TITLE} | drawing one frame for {wait} s"), CursorIcon::Progress),
            };
            self.window.set_title(&title);
            self.window.set_cursor(cursor);
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let State::Starting = self.state {
            self.state = self.open(event_loop).map_or_else(State::Failed, State::Open);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.was_destroyed |= event == WindowEvent::Destroyed;
        match (self.controls.translate(&event), &self.state) {
            (Some(Message::Exit), _) => event_loop.exit(),
            // The drawing thread may have ended; `about_to_wait` will notice.
            (Some(message), State::Open(open)) => _ = open.sender.send(message),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.controls.note_device_event(&event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let is_ending = event_loop.exiting() || self.context.interrupt.is_raised();
        match &mut self.state {
            State::Open(open) if !open.drawing.is_finished() && !is_ending => {
                open.announce_slow_frame();
                event_loop.set_control_flow(ControlFlow::wait_duration(POLL_INTERVAL));
            }
            _ => event_loop.exit(),
        }
    }
}
