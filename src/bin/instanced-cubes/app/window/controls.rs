//! Turns window events into what the drawing thread understands.

use crate::scenes::{Input, Key};
use glam::{UVec2, Vec2};
use std::sync::mpsc::Sender;
use winit::{
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{self, NamedKey},
};

const PIXELS_PER_NOTCH: f32 = 40.0;

pub enum Message {
    Input(Input),
    Release(Key),
    Resize(UVec2),
}

pub struct Controls {
    sender: Sender<Message>,
    pointer: Option<Vec2>,
    dragging: bool,
}

impl Controls {
    pub fn new(sender: Sender<Message>) -> Self {
        Self { sender, pointer: None, dragging: false }
    }

    pub fn forward(&mut self, event: &WindowEvent) {
        if let Some(message) = self.translate(event) {
            // The drawing thread may have ended; the event loop is about to notice.
            let _ = self.sender.send(message);
        }
    }

    fn translate(&mut self, event: &WindowEvent) -> Option<Message> {
        if let Some(pressed) = fresh_press(event) {
            return Some(Message::Input(Input::Press(key(pressed)?)));
        }
        match event {
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                Some(Message::Release(key(event)?))
            }
            WindowEvent::Resized(size) => {
                Some(Message::Resize(UVec2::new(size.width, size.height)))
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.dragging = state.is_pressed();
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                let before = self.pointer.replace(now)?;
                self.dragging.then_some(Message::Input(Input::Drag(now - before)))
            }
            WindowEvent::MouseWheel { delta, .. } => {
                Some(Message::Input(Input::Wheel(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => *notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                })))
            }
            _ => None,
        }
    }
}

pub fn asks_to_exit(event: &WindowEvent) -> bool {
    matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed)
        || fresh_press(event).is_some_and(|key| key.logical_key == NamedKey::Escape)
}

/// Leaves out repeats, and the presses that winit invents for keys held when focus arrives.
fn fresh_press(event: &WindowEvent) -> Option<&KeyEvent> {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            (event.state.is_pressed() && !event.repeat).then_some(event)
        }
        _ => None,
    }
}

fn key(event: &KeyEvent) -> Option<Key> {
    Some(match event.logical_key.as_ref() {
        keyboard::Key::Named(NamedKey::Space) => Key::Space,
        keyboard::Key::Named(NamedKey::ArrowUp) => Key::Up,
        keyboard::Key::Named(NamedKey::ArrowDown) => Key::Down,
        keyboard::Key::Named(NamedKey::ArrowLeft) => Key::Left,
        keyboard::Key::Named(NamedKey::ArrowRight) => Key::Right,
        keyboard::Key::Character("r" | "R") => Key::Reset,
        keyboard::Key::Character("i" | "I") => Key::Mode,
        keyboard::Key::Character("t" | "T") => Key::Technique,
        keyboard::Key::Character("h" | "H") => Key::Figures,
        _ => return None,
    })
}
