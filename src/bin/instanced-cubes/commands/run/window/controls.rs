//! Turns window events into what the drawing thread understands.

use crate::scenes::{Input, Key};
use glam::{UVec2, Vec2};
use instanced_cubes::context::{KeyName, Keyboard};
use winit::{
    event::{DeviceEvent, ElementState, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::NamedKey,
};

const PIXELS_PER_NOTCH: f32 = 40.0;
/// A button that is released before the pointer has gone this far was clicked, and not dragged.
const CLICK_PIXELS: f32 = 4.0;

pub enum Message {
    Input(Input),
    Release(Key),
    Resize(UVec2),
    Exit,
}

#[derive(Default)]
pub struct Controls {
    keyboard: Keyboard,
    pointer: Option<Vec2>,
    dragging_with: Option<MouseButton>,
    /// Where the left button went down, until it is dragged.
    clicked_at: Option<Vec2>,
    shift_is_down: bool,
    /// A wheel without smooth scrolling is a button, and winit reports its release as a second turn.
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
            WindowEvent::KeyboardInput { .. } => match self.keyboard.read(event)? {
                (KeyName::Named(NamedKey::Escape), true) => Message::Exit,
                (name, true) => Message::Input(Input::Press(key(name)?)),
                (name, false) => Message::Release(key(name)?),
            },
            WindowEvent::Resized(size) => Message::Resize(UVec2::new(size.width, size.height)),
            _ => Message::Input(self.follow_pointer(event)?),
        })
    }

    fn follow_pointer(&mut self, event: &WindowEvent) -> Option<Input> {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift_is_down = modifiers.state().shift_key()
            }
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
        KeyName::Letter('h') => Key::Figures,
        _ => return None,
    })
}
