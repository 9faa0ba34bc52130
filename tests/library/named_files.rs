//! `Model::files` is what a program must not overwrite, so it lists more than was read.

use crate::gltf_writer::{Gltf, load};
use instanced_cubes::Mesh;
use serde_json::json;

/// Loads the first of `files`, beside `named` and a file that nothing names.
fn assert_all_listed(files: &[(&str, &[u8])], named: &[&str]) {
    let others = named.iter().chain(&["stranger.png"]).map(|&name| (name, &b"not read"[..]));
    let model = load(&files.iter().copied().chain(others).collect::<Vec<_>>()).unwrap();
    let mut listed: Vec<_> =
        model.files.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    let mut expected: Vec<_> =
        files.iter().map(|file| file.0).chain(named.iter().copied()).collect();
    listed.sort_unstable();
    expected.sort_unstable();
    assert_eq!(listed, expected);
}

#[test]
fn a_gltf_file_lists_every_file_that_it_names() {
    let mut file = Gltf::of(&Mesh::cube(1.0));
    file.json["images"] =
        json!([{"uri": "normal%20map.png"}, {"uri": "unused.dds"}, {"uri": "gone.png"}]);
    file.json["extensions"]["EXT_lights_ies"] = json!({"lights": [{"uri": "lamp.ies"}]});
    let mut json: serde_json::Value =
        serde_json::from_slice(&file.with_buffer(Some("m.bin"))).unwrap();
    json["buffers"][1]["uri"] = json!("clips.bin");
    assert_all_listed(
        &[("m.gltf", json.to_string().as_bytes()), ("m.bin", &file.bytes)],
        &["normal map.png", "unused.dds", "lamp.ies", "clips.bin"],
    );
}

#[test]
fn an_obj_file_lists_every_map_of_every_material() {
    assert_all_listed(
        &[
            ("m.obj", b"mtllib a.mtl b.mtl\nshadow_obj s.obj\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl used\nf 1 2 3"),
            ("a.mtl", b"newmtl used\nmap_Bump -bm 2 1.png\nbump 2.png -bm 0.5\nmap_Ks gone.png\nnewmtl unused\nmap_Kd 3.png\nmap_Kd 4.png"),
            ("b.mtl", b"newmtl used\nrefl -type sphere 5.png\ndisp 6.png\ndecal 7.png\nnorm 8.png\nmap_Pr 1.png"),
        ],
        &["s.obj", "1.png", "2.png", "3.png", "4.png", "5.png", "6.png", "7.png", "8.png"],
    );
}
