//! Turns window events into what the drawing thread understands.

use crate::scenes::{Direction, Input, Key};
use glam::{UVec2, Vec2};
use instanced_cubes::context::{KeyName, Keyboard};
use std::time::Instant;
use winit::{
    event::{DeviceEvent, ElementState, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{KeyCode, NamedKey, PhysicalKey},
};

const PIXELS_PER_NOTCH: f32 = 40.0;
/// A button that is released before the pointer has gone this far was clicked, and not dragged.
const CLICK_PIXELS: f32 = 4.0;

pub enum Message {
    Input(Input),
    Press(Stroke),
    Release(Stroke),
    /// Whether Shift is down.
    Boost(bool),
    Resize(UVec2),
    Exit,
}

/// What a key may mean. The keys for flying are physical keys, so that W A S D stay together under
/// any layout. The commands go by their letters. One key can therefore have both meanings.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub command: Option<Key>,
    pub flight: Option<Key>,
    /// When it came, which may be long before a slow frame ends.
    pub at: Instant,
}

#[derive(Default)]
pub struct Controls {
    keyboard: Keyboard,
    pointer: Option<Vec2>,
    dragging_with: Option<MouseButton>,
    /// Where the left button went down, until it is dragged.
    clicked_at: Option<Vec2>,
    shift_is_down: bool,
    /// A wheel without smooth scrolling is a button. winit reports its release as a second turn.
    wheel_was_released: bool,
}

impl Controls {
    /// The raw event of a button comes before the window's.
    pub fn note_device_event(&mut self, event: &DeviceEvent) {
        match event {
            DeviceEvent::Button { button: 4..=7, state } => {
                self.wheel_was_released = *state == ElementState::Released
            }
            DeviceEvent::MouseWheel { .. } => self.wheel_was_released = false,
            _ => {}
        }
    }

    pub fn translate(&mut self, event: &WindowEvent) -> Option<Message> {
        Some(match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Message::Exit,
            WindowEvent::KeyboardInput { event: key_event, is_synthetic, .. } => {
                let name = self.keyboard.read(event).map(|(name, _)| name);
                let flight = direction(key_event.physical_key).map(Key::Fly);
                let (command, at) = (name.and_then(key), Instant::now());
                if !key_event.state.is_pressed() {
                    Message::Release(Stroke { command, flight, at })
                } else if name == Some(KeyName::Named(NamedKey::Escape)) {
                    Message::Exit
                } else {
                    // Editors fly while the right button is down.
                    let flies = flight.is_some() && self.dragging_with == Some(MouseButton::Right);
                    let flight = flight.filter(|_| !key_event.repeat && !is_synthetic);
                    Message::Press(Stroke { command: command.filter(|_| !flies), flight, at })
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift_is_down = modifiers.state().shift_key();
                Message::Boost(self.shift_is_down)
            }
            WindowEvent::Resized(size) => Message::Resize(UVec2::new(size.width, size.height)),
            _ => Message::Input(self.follow_pointer(event)?),
        })
    }

    fn follow_pointer(&mut self, event: &WindowEvent) -> Option<Input> {
        match event {
            WindowEvent::MouseInput { button, state, .. } => {
                self.dragging_with = state.is_pressed().then_some(*button);
                let pressed_at =
                    self.pointer.filter(|_| self.dragging_with == Some(MouseButton::Left));
                let clicked_at = std::mem::replace(&mut self.clicked_at, pressed_at);
                return clicked_at.filter(|_| !state.is_pressed()).map(Input::Click);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                let before = self.pointer.replace(now)?;
                if self.clicked_at.is_some_and(|at| at.distance(now) < CLICK_PIXELS) {
                    return None;
                }
                let moved = now - self.clicked_at.take().unwrap_or(before);
                let orbits = self.dragging_with? == MouseButton::Left && !self.shift_is_down;
                return Some(if orbits { Input::Orbit(moved) } else { Input::Pan(moved) });
            }
            WindowEvent::MouseWheel { delta, .. }
                if !std::mem::take(&mut self.wheel_was_released) =>
            {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => *notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                };
                return Some(Input::Zoom { notches, pointer: self.pointer? });
            }
            _ => {}
        }
        None
    }
}

fn key(name: KeyName) -> Option<Key> {
    Some(match name {
        KeyName::Named(NamedKey::Space) => Key::Space,
        KeyName::Named(NamedKey::ArrowUp) => Key::Up,
        KeyName::Named(NamedKey::ArrowDown) => Key::Down,
        KeyName::Named(NamedKey::ArrowLeft) => Key::Left,
        KeyName::Named(NamedKey::ArrowRight) => Key::Right,
        KeyName::Letter('r') => Key::Reset,
        KeyName::Letter('i') => Key::Mode,
        KeyName::Letter('t') => Key::Technique,
        KeyName::Letter('s') => Key::Samples,
        KeyName::Letter('l') => Key::Levels,
        KeyName::Letter('c') => Key::LevelColors,
        KeyName::Letter('n') => Key::NextClip,
        KeyName::Letter('f') => Key::Flight,
        KeyName::Letter('o') => Key::Overlay,
        KeyName::Letter('p') => Key::Screenshot,
        KeyName::Letter('h') => Key::Figures,
        _ => return None,
    })
}

fn direction(key: PhysicalKey) -> Option<Direction> {
    let PhysicalKey::Code(code) = key else { return None };
    Some(match code {
        KeyCode::KeyW => Direction::Forward,
        KeyCode::KeyS => Direction::Back,
        KeyCode::KeyA => Direction::Left,
        KeyCode::KeyD => Direction::Right,
        KeyCode::KeyE => Direction::Up,
        KeyCode::KeyQ => Direction::Down,
        _ => return None,
    })
}
