use std::collections::HashSet;
use winit::{
    event::WindowEvent,
    keyboard::{Key, KeyCode, NamedKey, PhysicalKey},
};

/// A key, by what it means under the user's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyName {
    /// From `a` to `z`. A key that types no Latin letter has the one of its place on a US keyboard.
    Letter(char),
    /// Space, Escape, an arrow and the like.
    Named(NamedKey),
}

/// Finds the real presses and releases among a window's events: not repeats, nor keys that were
/// already down when the window gained the focus.
#[derive(Debug, Default)]
pub struct Keyboard {
    /// winit takes the first repeat after the focus came for a press, so this keeps its own list.
    down: HashSet<PhysicalKey>,
}

impl Keyboard {
    /// The key that `event` is about, and whether it went down.
    pub fn read(&mut self, event: &WindowEvent) -> Option<(KeyName, bool)> {
        let WindowEvent::KeyboardInput { event, is_synthetic, .. } = event else {
            return None;
        };
        let is_press = event.state.is_pressed();
        if !is_press {
            self.down.remove(&event.physical_key);
        } else if !self.down.insert(event.physical_key) || *is_synthetic {
            return None;
        }
        let typed = event.logical_key.to_text().and_then(|text| text.to_lowercase().chars().next());
        let name = match (&event.logical_key, typed) {
            (Key::Named(named), _) => KeyName::Named(*named),
            (_, Some(letter @ 'a'..='z')) => KeyName::Letter(letter),
            (_, Some(other)) if other.is_ascii() => return None,
            _ => KeyName::Letter(us_letter(event.physical_key)?),
        };
        Some((name, is_press))
    }
}

fn us_letter(key: PhysicalKey) -> Option<char> {
    use KeyCode::*;
    let codes = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO,
        KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ];
    codes.into_iter().zip('a'..).find_map(|(code, letter)| (key == code).then_some(letter))
}
