//! Flying, and the orbit camera indoors.

use crate::{
    desktop::{Desktop, Window},
    harness::*,
};
use instanced_cubes::{Picture, glam::DVec3};

const VIEW: &str = "view room.obj --eye 0,0,1 --size 320x200";
/// `view` fits the room to a sphere of radius 1.
const HALF_SIDE: f64 = 0.577;
const MIDDLE: &str = "mousemove --window $W 160 110 sleep 0.2";

/// A closed cube that is grey outside. Inside, the wall at -Z is red, and the one at +X green.
fn desktop_with_room() -> Desktop {
    let desktop = Desktop::new();
    let mut text = String::from("mtllib room.mtl\n");
    for (axis, side, inside) in [
        (0, 1.0, "green"),
        (0, -1.0, "blue"),
        (1, 1.0, "blue"),
        (1, -1.0, "blue"),
        (2, 1.0, "blue"),
        (2, -1.0, "red"),
    ] {
        for (u, v) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
            let mut corner = [side, u * side, v];
            corner.rotate_right(axis);
            text += &format!("v {} {} {}\n", corner[0], corner[1], corner[2]);
        }
        text += &format!("usemtl grey\nf -4 -3 -2 -1\nusemtl {inside}\nf -1 -2 -3 -4\n");
    }
    desktop.sandbox.write("room.obj", text);
    desktop.sandbox.write(
        "room.mtl",
        "newmtl grey\nKd .8 .8 .8\nnewmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl blue\nKd 0 0 1\n",
    );
    desktop
}

fn point(command: &str, flag: &str) -> DVec3 {
    let value = command.split_once(flag).unwrap().1[1..].split(' ').next().unwrap();
    DVec3::from_slice(&Vec::from_iter(value.split(',').map(|it| it.parse().unwrap())))
}

fn position(window: &Window) -> DVec3 {
    point(&window.screenshot().1, "--position")
}

/// Which of red, green and blue the middle has.
fn channels(picture: &Picture) -> [bool; 3] {
    [0, 1, 2].map(|channel| picture.pixel(160, 110)[channel] > 60)
}

#[test]
fn a_walk_into_a_closed_room_and_a_turn_on_the_spot_come_back_from_the_printed_flags() {
    let desktop = desktop_with_room();
    let window = desktop.open(VIEW);
    assert_eq!(channels(&window.reproduced_screenshot().0), [true; 3]);
    window.press("f");
    // How far a tap goes depends on how long it took, so this looks as it goes.
    let inside = eventually("the middle of the room", || {
        let at = position(&window);
        let taps = (at.z.abs() * 30.0).min(40.0) as u32 + 1;
        if at.z.abs() > 0.2 {
            window.press(&format!("--repeat {taps} {}", if at.z > 0.0 { "w" } else { "s" }));
        }
        (at.z.abs() <= 0.2).then_some(at)
    });
    assert_eq!(channels(&window.reproduced_screenshot().0), [true, false, false]);

    // A quarter turn to the right in flight, and back again with the orbit camera.
    for (drag, colour) in [
        ("mousedown 3 mousemove_relative 314 0 mouseup 3", [false, true, false]),
        (
            "key f mousemove_relative 154 0 sleep 0.2 mousedown 1 mousemove_relative -- -314 0 mouseup 1",
            [true, false, false],
        ),
    ] {
        window.xdotool(&format!("{MIDDLE} {drag}"));
        let (picture, command) = window.reproduced_screenshot();
        assert_eq!(channels(&picture), colour, "{drag}");
        assert!(point(&command, "--position").distance(inside) < 1e-9, "{drag}");
    }
    window.exit().prints("Flying");
}

#[test]
fn the_keys_for_flying_win_only_in_flight_and_the_wheel_then_sets_the_speed() {
    let desktop = desktop_with_room();
    let window = desktop.open(&format!("{VIEW} --position 0,0,4 --target 0,0,0"));
    window.press("s");
    let mut at = position(&window);
    assert!(window.screenshot().1.contains("--samples 4") && at.z == 4.0);
    for (keys, way) in [
        (&format!("{MIDDLE} mousedown 3 key s mouseup 3")[..], DVec3::Z),
        ("key s", DVec3::Z),
        ("key w", DVec3::NEG_Z),
        ("key a", DVec3::NEG_X),
        ("key shift+d", DVec3::X),
        ("key q", DVec3::NEG_Y),
        ("key e", DVec3::Y),
    ] {
        window.xdotool(keys);
        let before = std::mem::replace(&mut at, position(&window));
        assert!((at - before).normalize().distance(way) < 1e-6, "{keys}");
    }
    let speed = |command: &str| point(command, "--position").distance(point(command, "--target"));
    let before = window.screenshot().1;
    window.xdotool("click 4");
    let after = window.screenshot().1;
    assert!((speed(&after) / speed(&before) - 1.25).abs() < 1e-6);
    assert!(point(&after, "--position").distance(at) < 1e-9 && after.contains("--samples 4"));
    window.press("r s");
    assert_eq!(position(&window), DVec3::new(0.0, 0.0, 4.0));
    window.exit();
}

#[test]
fn the_wheel_passes_a_wall_with_something_behind_it_and_outdoors_a_drag_still_orbits() {
    let desktop = desktop_with_room();
    let window = desktop.open(&format!("{VIEW} --no-overlay"));
    window.xdotool(MIDDLE);
    let notch = || {
        window.xdotool("click 4");
        window.skip_frames(2);
    };
    eventually("the room", || {
        notch();
        (channels(&window.picture()) == [true, false, false]).then_some(())
    });
    (0..25).for_each(|_| notch());
    assert!((-HALF_SIDE - 0.001..-0.5).contains(&position(&window).z));

    window.xdotool("key r sleep 0.2 mousedown 1 mousemove_relative 100 0 mouseup 1");
    let command = window.screenshot().1;
    assert!(point(&command, "--target") == DVec3::ZERO && point(&command, "--position").x < -1.0);
    window.exit();
}

#[test]
fn a_position_needs_a_target_apart_from_it_and_a_scene_of_models() {
    for (arguments, cause) in [
        ("view m.obj --position 1,2,3", "--target"),
        ("view m.obj --position 1,2,3 --target 1,2,3", "different points"),
        ("view m.obj --position 1,2,3 --target 0,0,0 --zoom 2", "--zoom"),
        ("--position 1,2,3 --target 0,0,0", "does not apply to --scene wave"),
    ] {
        Sandbox::new().run(&format!("{arguments} --headless")).refuses(cause);
    }
}
