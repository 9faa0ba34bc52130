//! Which technique draws a view, and what it is given to draw.

mod auto;
mod plan;

pub use auto::Driver;
pub use plan::{Plan, PlanInputs};
