//! What `bench` reports. How fast anything is, is for `bench` itself to say.

use crate::harness::*;

#[test]
fn the_table_json_and_plot_hold_every_series() {
    let sandbox = Sandbox::new();
    let arguments = "bench --grids 30,5 --techniques faces --size 320x200 --seconds 8";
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
    assert!(
        results
            .iter()
            .all(|row| row["picture_checked"] == "whole" && row["primitives"].as_u64() > Some(0))
    );
    assert_eq!(sandbox.json("b.json")["best_individual"][1]["technique"], "faces");
    assert!(sandbox.text("b.svg").contains("faces, individual"));

    sandbox.run("bench --grid 1 --size 64x40 --seconds 0.1 --plot b.png").succeeds();
    assert_eq!(sandbox.picture("b.png").size().to_array(), [960, 600]);
}

#[test]
fn a_wrong_picture_is_not_timed() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    sandbox.edit("glsl/wave/faces.frag", "local, light)", "local, 1.0)");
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
            .run(&format!("bench --scene {scene} --size 320x200 --seconds 5 --json b.json"))
            .succeeds();
        assert_eq!(
            [0, 1].map(|row| figures(&sandbox.json("b.json")["results"][row], ["draws"])[0]),
            draws
        );
    }
    sandbox.run("bench --scene groups --grids 5").refuses("--grids does not apply");
}

#[test]
fn every_count_of_models_draws_the_same_named_mesh() {
    let sandbox = Sandbox::new();
    sandbox
        .run("bench --scene models --counts 1,10 --size 64x40 --seconds 4 --json b.json")
        .succeeds();
    let report = sandbox.json("b.json");
    let [few, many] = [0, 4].map(|row| figures(&report["results"][row], ["primitives"])[0]);
    assert_eq!((many, &report["model"]), (10 * few, &"generated".into()));
}

#[test]
fn what_is_left_out_is_slower_than_all_that_is_timed() {
    let sandbox = Sandbox::new();
    sandbox
        .run("bench --grid 4096 --techniques rays --size 320x200 --seconds 8 --json b.json")
        .succeeds();
    let rows = sandbox.json("b.json")["results"].as_array().unwrap().clone();
    let outcomes: Vec<_> = rows.iter().map(|row| row["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, ["too slow", "timed", "too slow"]);
}

#[test]
fn timed_frames_run_no_primitives_query() {
    let sandbox = Sandbox::new();
    let bench = "bench --scene squares --size 64x40 --seconds 0.3";
    sandbox
        .shell(&format!("apitrace trace --api egl -o calls.trace \"$CUBES\" {bench}"))
        .succeeds();
    // A warm-up for each mode, and the check that the scene is not blank.
    assert_eq!(crate::debugging::calls(&crate::debugging::dump(&sandbox), "glBeginQuery"), 3);
}

#[test]
fn copies_of_a_model_climb_a_ladder_with_each_picture_checked() {
    let sandbox = Sandbox::new();
    sandbox
        .run("bench --scene field --counts 300 --size 160x100 --seconds 12 --json b.json")
        .succeeds()
        .prints("Most models at 60 Hz");
    let rows = sandbox.json("b.json")["results"].as_array().unwrap().clone();
    let names: Vec<_> = rows
        .iter()
        .map(|row| row["technique"].as_str().or(row["mode"].as_str()).unwrap())
        .collect();
    assert_eq!(names, ["individual", "instanced", "culled", "levels"]);
    let triangles: Vec<_> = rows.iter().map(|row| figures(row, ["triangles"])[0]).collect();
    assert!(
        triangles[0] == triangles[1] && triangles[1] > triangles[2] && triangles[2] > triangles[3]
    );
    assert!(rows.iter().all(|row| row["picture_checked"] == "whole"));
}

#[test]
fn levels_with_a_wrong_picture_are_not_timed() {
    let sandbox = Sandbox::new();
    sandbox.append_to_shaders(&["impostor.frag"], "discard;");
    sandbox
        .run(&format!("bench {} --modes instanced --shaders glsl", crate::verify::FAR_FIELD))
        .exits(1)
        .prints("Not timed: levels at 3,000 models: overall");
}

#[test]
fn levels_are_never_timed_unchecked() {
    let sandbox = Sandbox::new();
    sandbox
        .run("bench --scene field --counts 1 --size 64x40 --seconds 0.01 --json b.json")
        .succeeds()
        .prints("Not timed: levels at 1 model: there was no time to check");
    let report = sandbox.json("b.json");
    assert_eq!(report["results"][3]["outcome"], "too slow");
    assert!(
        report["most_at_60_hz"].as_array().unwrap().iter().all(|it| it["technique"] != "levels")
    );
}

#[test]
fn default_counts_end_where_the_copies_no_longer_fit() {
    const PARTS: usize = 170_000;
    let sandbox = Sandbox::new();
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    sandbox.write("m.bin", bytemuck::bytes_of(&corners));
    let node = |index| serde_json::json!({"mesh": 0, "translation": [index % 250, index / 250, 0]});
    let file = serde_json::json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": (0..PARTS).collect::<Vec<_>>()}],
        "nodes": (0..PARTS).map(node).collect::<Vec<_>>(),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "m.bin", "byteLength": 36}],
    });
    sandbox.write("m.gltf", file.to_string());
    // With time to spare, so that no count is left out for being slow.
    let bench = "bench --scene field --model m.gltf --modes individual --size 64x40 --seconds 3000";
    sandbox.run(bench).succeeds().prints("Stopped before 100 models").prints("ms at 1");
    sandbox.run(&format!("{bench} --counts 100")).refuses("at most 94");
}
