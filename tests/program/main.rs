//! Runs the built program as a user would. `scripts/test` installs the tools that it needs.

mod bad_input;
mod bench;
mod capture;
mod clips;
mod compare;
mod crowd;
mod debugging;
mod depth;
mod desktop;
mod examples;
mod flight;
mod harness;
mod layers;
mod light;
mod lost_data;
mod memory;
mod samples;
mod scenes;
mod screenshots;
mod techniques;
mod transparency;
mod tutorial;
mod verify;
mod view;
mod window;
