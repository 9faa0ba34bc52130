//! What the user can do, apart from any window system.

use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Space,
    Up,
    Down,
    Left,
    Right,
    Reset,
    Mode,
    Technique,
    Samples,
    Figures,
    Levels,
    LevelColors,
    NextClip,
    Overlay,
    Screenshot,
    /// Starts or stops flying.
    Flight,
    Fly(Direction),
}

/// As the camera sees it, except that up and down are the world's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
    Left,
    Right,
    Up,
    Down,
}

/// Distances and places are in pixels, from the frame's top-left corner.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Press(Key),
    /// The key has been down for this many more seconds.
    Hold(Key, f32),
    /// The pointer was dragged this far, to turn the view.
    Orbit(Vec2),
    /// The pointer was dragged this far, to move the view.
    Pan(Vec2),
    /// The left button went down and up here.
    Click(Vec2),
    /// The wheel turned so many notches away from the user.
    Zoom {
        notches: f32,
        pointer: Vec2,
    },
}
