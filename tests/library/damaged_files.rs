//! Truncated and mutated model files load or fail, and never panic or hang.

use crate::gltf_writer::{Gltf, KTX2_FILES};
use fastrand::Rng;
use instanced_cubes::{
    Mesh, Picture,
    glam::{Mat4, UVec2},
    mesh::Model,
};
use serde_json::{Value, json};
use std::{env, fs};

const OBJ: &str = "mtllib m.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1.5 0\nv 0.5 0.2 0\nv 0 1.5 \\\n0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl tile\nf 1/1/1 2/1/1 3/1/1 4/1/1 -1/1/1\nf 1 2 3\n";
const MTL: &str = "newmtl tile\nKd 1 0.2 0\nd 0.5\nmap_Kd -clamp on -s 2 2 1 t.png\nmap_d t.png\nKe 2 1 0\nmap_Ke -o 0.5 t.png\nbump t.png -bm 1\n";

fn leaf() -> Picture {
    Picture::from_fn(UVec2::splat(4), |x, y| [0, 200, 0, (x * y * 28) as u8])
}

fn rich_gltf(compress: fn(&mut Gltf, &Mesh)) -> Gltf {
    let cube = Mesh::cube(1.0);
    let mut file = Gltf::of(&cube);
    file.texture(&leaf());
    let (places, weights) =
        (file.floats(&[[1.0, 2.0, 3.0]; 2]), file.floats(&[[1.0, 0.0, 0.0, 0.0]; 24]));
    file.json["meshes"][0]["primitives"][0]["mode"] = json!(4);
    for (name, accessor) in [
        ("COLOR_0", weights),
        ("WEIGHTS_0", weights),
        ("JOINTS_0", file.accessor(&[0; 96], 5121, "VEC4", 24)),
    ] {
        file.json["meshes"][0]["primitives"][0]["attributes"][name] = json!(accessor);
    }
    file.json["accessors"][1]["sparse"] = json!({"count": 2, "indices": {"bufferView": 3, "componentType": 5125}, "values": {"bufferView": places, "byteOffset": 0}});
    file.json["skins"] = json!([{"joints": [1]}]);
    file.primitive()["targets"] = json!([{"POSITION": 1, "COLOR_0": weights}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.json["samplers"] = json!([{"minFilter": 9987.0, "wrapS": 33648}]);
    file.json["textures"][0]["sampler"] = json!(0);
    let [etc1s, mut uastc] = KTX2_FILES.map(|bytes| file.add_ktx2_texture(bytes));
    uastc["extensions"] = json!({"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}});
    let material = &mut file.json["materials"][0];
    (material["alphaMode"], material["emissiveFactor"]) = (json!("BLEND"), json!([1, 1, 0]));
    material["emissiveTexture"] = uastc.clone();
    let mut glass = material.clone();
    glass["pbrMetallicRoughness"]["metallicRoughnessTexture"] = uastc;
    glass["extensions"] = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": etc1s},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0, 0]},
        "KHR_materials_emissive_strength": {"emissiveStrength": 3},
    });
    let metal = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"specularGlossinessTexture": etc1s}}});
    for material in [glass, metal] {
        let mut primitive = file.primitive().clone();
        primitive["material"] = json!(file.push("materials", material));
        primitive["attributes"].as_object_mut().unwrap().remove("NORMAL");
        file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
    }
    file.json["nodes"] = json!([
        {"children": [1, 2], "scale": [1, -2, 1], "rotation": [0, 0, 0, 1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}},
        {"mesh": 0, "skin": 0, "name": "skinned", "weights": [1], "extensions": {"KHR_node_visibility": {"visible": true}}},
    ]);
    let uncompressed = file.clone();
    compress(&mut file, &cube);
    if file.primitive().get("extensions").is_some() {
        // The other primitives do not use Draco, and need the data that it has replaced.
        file.json["accessors"] = uncompressed.json["accessors"].clone();
    }
    file
}

/// The same with every kind of channel, and a node that grows from nothing.
fn animated(mut file: Gltf) -> Gltf {
    let times = [0.0, 1.0];
    file.json["nodes"][1]["scale"] = json!([0, 0, 0]);
    file.channel(0, (1, "scale"), &times, &[0.0, 0.0, 0.0, 1.0, -1.0, 2.0]);
    file.channel(0, (0, "rotation"), &times, &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8]);
    file.channel(0, (2, "weights"), &times, &[0.0, 1.0])["interpolation"] = json!("STEP");
    file.channel(1, (1, "weights"), &times, &[1.0, 0.0]);
    file.channel(1, (0, "translation"), &times, &[0.5; 18])["interpolation"] = json!("CUBICSPLINE");
    file.json["skins"][0]["inverseBindMatrices"] =
        json!(file.numbers(&Mat4::IDENTITY.to_cols_array(), "MAT4"));
    file
}

fn damage_bytes(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..5) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at] = random.u8(..),
            2 => bytes[at] = *random.choice(b"0123456789-/ \n\xff\x7f").unwrap(),
            3 => drop(bytes.splice(
                at..at,
                random.choice(["99999999999", "e308", "-", "\\"]).unwrap().bytes(),
            )),
            _ => bytes.swap(at, at / 2),
        }
    }
    bytes
}

/// Changes one value and leaves the JSON well formed, so that the damage gets past the parser.
fn damage_json(value: &mut Value, random: &mut Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = random.choice(children).filter(|_| random.u8(..30) > 0) {
        return damage_json(child, random);
    }
    *value = match random.u8(..4) {
        0 | 1 => json!(random.u8(..9)),
        2 => json!(random.choice([
            255,
            5120,
            5121,
            5122,
            5123,
            5126,
            65_536,
            1 << 31,
            1 << 32,
            1 << 62,
            u64::MAX
        ])),
        _ => random
            .choice([
                json!(1e38),
                json!(-1),
                json!([]),
                json!({}),
                json!("MAT4"),
                json!("SCALAR"),
                json!("INDICES"),
            ])
            .unwrap(),
    };
}

/// `DAMAGED_FILES=1000000` makes a long run of it.
fn cases() -> u64 {
    env::var("DAMAGED_FILES").map_or(3000, |count| count.parse().unwrap())
}

#[test]
fn damaged_ktx2_files_load_or_fail() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let loads = |&seed: &u64| {
        let random = &mut Rng::with_seed(seed);
        fs::write(&file, damage_bytes(KTX2_FILES[random.usize(..2)], random)).unwrap();
        Picture::load(&file).is_ok()
    };
    let loaded = (0..cases()).filter(loads).count() as u64;
    assert!((cases() / 20..cases() * 9 / 10).contains(&loaded), "{loaded} loaded");
}

#[test]
fn damaged_files_load_or_fail_with_one_line() {
    let cases = cases();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let originals = [|_: &mut _, _: &_| {}, Gltf::compress_with_meshopt, Gltf::compress_with_draco]
        .map(rich_gltf);
    let originals = [originals.clone(), originals.map(animated)].concat();
    leaf().save(folder.path().join("t.png")).unwrap();
    assert!(originals.iter().all(|file| file.load().unwrap().placements.len() == 9));
    let mut loaded = 0;
    for seed in 0..cases {
        let random = &mut Rng::with_seed(seed);
        let (original, mut materials) =
            (&originals[random.usize(..originals.len())], MTL.as_bytes().to_vec());
        let mut file = original.clone();
        let bytes = match seed % 8 {
            0 => damage_bytes(OBJ.as_bytes(), random),
            1 => {
                materials = damage_bytes(&materials, random);
                OBJ.into()
            }
            2 => damage_bytes(&file.binary(), random),
            3 => damage_bytes(&file.embedded(), random),
            4 => Gltf { bytes: damage_bytes(&file.bytes, random), ..file }.binary(),
            _ => {
                for _ in 0..random.usize(1..4) {
                    let fields =
                        file.json.as_object_mut().unwrap().values_mut().collect::<Vec<_>>();
                    damage_json(random.choice(fields).unwrap(), random);
                }
                file.binary()
            }
        };
        fs::write(&path, bytes).and(fs::write(folder.path().join("m.mtl"), materials)).unwrap();
        match if random.bool() { Model::load(&path) } else { Model::load_fitted(&path) } {
            Ok(model) => {
                assert_eq!(model.levels(|_| {}).len(), model.parts.len());
                assert!((0.0..=1.0).contains(&model.peak_brightness()), "seed {seed}");
                for (index, clip) in model.clips().iter().enumerate() {
                    match model.posed(index, clip.duration() * random.f64()) {
                        Ok(posed) => assert!(posed.triangle_count() <= model.triangle_count()),
                        Err(error) => assert!(error.to_string().contains("finite"), "seed {seed}"),
                    }
                }
                loaded += 1;
            }
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "seed {seed}: {error}")
            }
        }
    }
    assert!((cases / 10..cases * 9 / 10).contains(&loaded), "{loaded} loaded");
}
