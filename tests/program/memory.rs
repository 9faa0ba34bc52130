//! Running out of memory.

use crate::harness::*;
use rustix::process::Signal;
use serde_json::json;
use std::fmt::Write;

/// Each thread takes address space, so their number must not follow the machine's.
const FEW_THREADS: [(&str, &str); 3] =
    [("LP_NUM_THREADS", "1"), ("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")];

fn view_within(sandbox: &Sandbox, file: &str, megabytes: u32) -> Ended {
    let view = format!("view {file} --size 64x40 --screenshot shot.ppm");
    sandbox.shell(&format!("ulimit -v {}; exec \"$CUBES\" {view}", megabytes << 10))
}

#[test]
fn a_model_that_does_not_fit_gives_one_line_wherever_memory_ends() {
    const SIDE: u32 = 400;
    let sandbox = Sandbox::new().with(&FEW_THREADS);
    let mut hills = String::new();
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        writeln!(hills, "v {x} {y} {}", x * y % 7).unwrap();
        if x > 0 && y > 0 {
            writeln!(hills, "f -1 -2 -{} -{}", SIDE + 2, SIDE + 1).unwrap();
        }
    }
    sandbox.write("hills.obj", hills);
    sandbox.write("square.obj", crate::view::SQUARE);

    let works = |&limit: &u32| view_within(&sandbox, "square.obj", limit).code == Some(0);
    let limits: Vec<u32> = (0..2048).step_by(8).collect();
    let enough_for_a_square = limits.partition_point(|limit| !works(limit));
    let runs = limits[enough_for_a_square..]
        .iter()
        .map(|&limit| view_within(&sandbox, "hills.obj", limit));
    let failures = runs.take_while(|run| run.code != Some(0));
    let refusals: Vec<_> = failures.map(|run| run.refuses("out of memory")).collect();
    assert!(refusals.len() >= 3);
}

#[test]
fn a_clip_too_large_to_bake_is_refused_with_the_name_of_its_file() {
    const KEYS: usize = 23_000;
    let sandbox = Sandbox::new();
    // These rise, and no three lie on a line, so they serve as times and as points.
    let numbers = Vec::from_iter((0..3 * KEYS).map(|it| (it * it) as f32 / 1e5));
    sandbox.write("m.bin", bytemuck::cast_slice(&numbers));
    let accessor =
        |(kind, n)| json!({"bufferView": 0, "componentType": 5126, "type": kind, "count": n});
    let accessors = [("VEC3", 3), ("VEC3", 1000), ("SCALAR", KEYS), ("VEC3", KEYS)].map(accessor);
    let instances = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "extensions": instances}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"samplers": [{"input": 2, "output": 3}], "channels": [channel]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": 12 * KEYS}],
        "buffers": [{"uri": "m.bin", "byteLength": 12 * KEYS}],
    });
    sandbox.write("m.gltf", file.to_string());
    sandbox.run("view m.gltf --screenshot a").refuses("m.gltf: the poses of the clip");
}

#[test]
fn worker_threads_that_cannot_start_give_one_line() {
    let sandbox = Sandbox::new().with(&FEW_THREADS).with(&[("RUST_MIN_STACK", "1073741824")]);
    sandbox.write("square.obj", crate::view::SQUARE);
    // There is room for the stack of the thread that waits for signals, and for no other.
    view_within(&sandbox, "square.obj", 2000).refuses("worker threads");
}

#[test]
fn another_crash_is_not_blamed_on_memory() {
    let sandbox = Sandbox::new();
    let running = sandbox.start_shell("ulimit -c 0; exec \"$CUBES\" --headless --size 64x40");
    eventually("the opening line", || running.stdout().contains("Renderer").then_some(()));
    let run = running.signal(Signal::ABORT);
    assert_eq!((run.code, run.stderr.as_str()), (None, ""));
}
