use super::{GlWindow, KeyName, Keyboard, WindowSurface, event_loop};
use crate::{Error, Gpu, Result};
use glam::{UVec2, Vec2};
use std::time::Duration;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::NamedKey,
    platform::pump_events::EventLoopExtPumpEvents,
    window::{Window, WindowAttributes, WindowId},
};

/// What the user did in a [`SimpleWindow`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Pressed Esc, or closed the window.
    Exit,
    /// Pressed a letter's key: see [`KeyName::Letter`].
    Letter(char),
    /// Moved the pointer here. Places are in pixels from the window's top-left corner, as
    /// [`World::pick`](crate::World::pick) takes them.
    PointerMoved(Vec2),
    /// Pressed a button, with the pointer here.
    ButtonDown(MouseButton, Vec2),
    /// Released a button, with the pointer here. After a drag, that may be outside the window.
    ButtonUp(MouseButton, Vec2),
    /// Anything else, as winit reports it.
    Other(WindowEvent),
}

/// A window with vsync and a current context, for a program that runs its own loop. One that has
/// a winit event loop already uses [`GlWindow`].
#[derive(Debug)]
pub struct SimpleWindow {
    gpu: Gpu,
    surface: WindowSurface,
    handler: Handler,
    event_loop: EventLoop<()>,
}

impl SimpleWindow {
    /// Opens a window of `size` physical pixels. A process can call this once.
    pub fn open(title: &str, size: UVec2) -> Result<Self> {
        let mut event_loop = event_loop()?;
        let size = PhysicalSize::new(size.x.max(1), size.y.max(1));
        let wanted = Window::default_attributes().with_title(title).with_inner_size(size);
        let mut handler = Handler { wanted: Some(wanted), ..Handler::default() };
        event_loop.pump_app_events(Some(Duration::ZERO), &mut handler);
        let not_started = || Error::Context("the window's event loop did not start".into());
        let (gpu, surface) = handler.opened.take().ok_or_else(not_started)??.make_current(None)?;
        surface.set_vsync(true);
        Ok(Self { gpu, surface, handler, event_loop })
    }

    /// The window's context.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The size in physical pixels, at least 1 by 1.
    pub fn size(&self) -> UVec2 {
        self.surface.size().max(UVec2::ONE)
    }

    /// What has happened since the last call. Never waits.
    pub fn events(&mut self) -> Vec<Event> {
        self.event_loop.pump_app_events(Some(Duration::ZERO), &mut self.handler);
        std::mem::take(&mut self.handler.events)
    }

    /// Shows what has been drawn.
    pub fn present(&self) -> Result<()> {
        self.surface.present()
    }
}

#[derive(Debug, Default)]
struct Handler {
    wanted: Option<WindowAttributes>,
    opened: Option<Result<GlWindow>>,
    keyboard: Keyboard,
    pointer: Vec2,
    events: Vec<Event>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.opened = self.wanted.take().map(|wanted| GlWindow::open(event_loop, wanted));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.events.push(match (self.keyboard.read(&event), event) {
            (Some((KeyName::Named(NamedKey::Escape), true)), _)
            | (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => Event::Exit,
            (Some((KeyName::Letter(letter), true)), _) => Event::Letter(letter),
            (_, WindowEvent::CursorMoved { position, .. }) => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                Event::PointerMoved(self.pointer)
            }
            (_, WindowEvent::MouseInput { button, state, .. }) => match state.is_pressed() {
                true => Event::ButtonDown(button, self.pointer),
                false => Event::ButtonUp(button, self.pointer),
            },
            (_, other) => Event::Other(other),
        });
    }
}
