//! Runs the built program as a user would. Needs EGL, Xvfb, xdotool, apitrace, ffmpeg and glslang.

mod bad_input;
mod bench;
mod capture;
mod compare;
mod debugging;
mod desktop;
mod harness;
mod scenes;
mod techniques;
mod tutorial;
mod window;
