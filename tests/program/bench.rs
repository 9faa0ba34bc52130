//! What `bench` reports. How fast anything is, is for `bench` itself to say.

use crate::harness::*;

#[test]
fn the_table_json_and_plot_hold_every_series() {
    let sandbox = Sandbox::new();
    let arguments = "bench --grids 30,5 --techniques faces --size 320x200 --seconds 0.5";
    sandbox
        .run(&format!("{arguments} --json b.json --plot b.svg"))
        .succeeds()
        .prints("vs tutorial")
        .prints("Most cubes at 60 Hz");
    let results = sandbox.json("b.json")["results"].as_array().unwrap().clone();
    let rows: Vec<_> =
        results.iter().map(|row| figures(row, ["cubes", "draws", "uploaded_bytes"])).collect();
    assert_eq!(
        rows,
        [[25, 2, 400], [25, 2, 0], [25, 26, 0], [900, 2, 14_400], [900, 2, 0], [900, 901, 0]]
    );
    assert!(results.iter().all(|row| row["frame_ms"]["samples"].as_u64() >= Some(3)));
    assert_eq!(results[0]["speedup"], 1.0);
    assert!(sandbox.text("b.svg").contains("faces, individual"));

    sandbox.run(&format!("{arguments} --plot b.png")).succeeds();
    assert_eq!(sandbox.picture("b.png").size().to_array(), [960, 600]);
}

#[test]
fn a_wrong_picture_is_not_timed() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    sandbox.edit("glsl/faces.frag", "local, light)", "local, 1.0)");
    sandbox
        .run("bench --grid 25 --technique faces --seconds 0.2 --shaders glsl --json b.json")
        .exits(1)
        .prints("Not timed: faces");
    assert_eq!(sandbox.json("b.json")["results"][1]["outcome"], "wrong picture");
}

#[test]
fn other_scenes_set_their_two_modes_side_by_side() {
    let sandbox = Sandbox::new();
    for (scene, draws) in
        [("groups", [122, 4]), ("squares", [12, 2]), ("models --counts 7", [8, 2])]
    {
        sandbox
            .run(&format!("bench --scene {scene} --size 320x200 --seconds 0.2 --json b.json"))
            .succeeds();
        assert_eq!(
            [0, 1].map(|row| figures(&sandbox.json("b.json")["results"][row], ["draws"])[0]),
            draws
        );
    }
    sandbox.run("bench --scene groups --grids 5").refuses("--grids does not apply");
}
