//! What the scenes that fly over open ground have in common.

mod flight;
mod surroundings;

pub use flight::{Flight, Route};
pub use surroundings::{HORIZON, surround};

use crate::overlay::Card;

/// A card that is readable over the ground, and names the flight's keys.
pub fn card(title: String, subtitle: String) -> Card {
    Card {
        keys: "SPACE  pause     ARROWS, DRAG  steer     L  levels     C  colour them     R  reset     ESC  exit",
        backdrop: Some([18, 26, 58]),
        ..Card::new(title, subtitle)
    }
}
