//! `--transparent`.

use crate::{harness::*, view::SQUARE};
use instanced_cubes::Picture;

fn transparent(sandbox: &Sandbox, arguments: &str) -> Picture {
    sandbox.run(&format!("{arguments} --transparent --screenshot a.png")).succeeds();
    sandbox.picture("a.png")
}

#[test]
fn laid_over_the_background_it_is_the_opaque_picture() {
    let sandbox = Sandbox::new();
    let techniques = TECHNIQUES.map(|name| format!("--technique {name}"));
    let others = [
        "--scene squares",
        "--scene groups --particles 99",
        "--scene field --count 300 --background 9,9,99",
    ];
    for scene in techniques.iter().map(String::as_str).chain(others) {
        let arguments = format!("{scene} --size 320x200 --time 1 --samples 4");
        let (opaque, mut picture) =
            (sandbox.screenshot(&arguments), transparent(&sandbox, &arguments));
        assert_eq!(picture.pixel(0, 0)[3], 0, "{scene}");
        for [color @ .., alpha] in picture.pixels_mut() {
            for (level, behind) in color.iter_mut().zip(opaque.pixel(0, 0)) {
                let share = f32::from(*alpha) / 255.0;
                *level =
                    (share * f32::from(*level) + (1.0 - share) * f32::from(behind)).round() as u8;
            }
        }
        assert_eq!(pixels_apart(&picture, &opaque, 3), 0, "{scene}");
    }
}

#[test]
fn edges_and_blended_parts_keep_their_colour_and_have_their_own_alpha() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{SQUARE}"));
    for (opacity, alpha) in [(1.0, 255), (0.6, 153)] {
        sandbox.write("m.mtl", format!("newmtl a\nKd 1 0.5 0\nd {opacity}"));
        let picture = transparent(&sandbox, "view m.obj --size 320x200 --no-overlay --samples 16");
        let middle = picture.pixel(160, 110);
        let edges =
            Vec::from_iter(picture.pixels().iter().filter(|it| (60..alpha).contains(&it[3])));
        assert!(middle[3] == alpha && middle[0] > 150 && edges.len() > 50);
        assert!(edges.iter().all(|edge| (0..3).all(|it| edge[it].abs_diff(middle[it]) <= 6)));
    }
}

#[test]
fn an_output_that_cannot_hold_alpha_is_refused() {
    let sandbox = Sandbox::new();
    for output in ["--screenshot a.ppm", "--screenshot a", "--record r", "--record a.mp4"] {
        sandbox.run(&format!("--transparent {output}")).refuses("needs a .png screenshot");
    }
    assert!(sandbox.list(".").is_empty());
}
