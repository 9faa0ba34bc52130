//! What a glTF material becomes.

use crate::gltf_writer::Gltf;
use instanced_cubes::{
    Mesh, Picture,
    glam::{UVec2, Vec2},
    mesh::{Model, Part},
};
use serde_json::{Value, json};

/// A square in the material that `material` gives.
fn load(material: impl FnOnce(&mut Gltf) -> Value) -> Model {
    let mut file = Gltf::of(&Mesh::square(1.0));
    file.json["materials"][0] = material(&mut file);
    file.load().unwrap()
}

fn part(material: Value) -> Part {
    load(|_| material).parts.remove(0)
}

fn halves(left: [u8; 4], right: [u8; 4]) -> Picture {
    Picture::from_fn(UVec2::new(2, 1), |x, _| [left, right][x as usize])
}

#[test]
fn emission_keeps_its_hue_and_unlit_materials_have_none() {
    let glowing = |extensions| {
        part(json!({"emissiveFactor": [0.5, 0.108, 0], "extensions": extensions})).emissive
    };
    assert_eq!(glowing(json!({})), [188, 92, 0]);
    assert_eq!(
        glowing(json!({"KHR_materials_emissive_strength": {"emissiveStrength": 50}})),
        [255, 128, 0]
    );
    assert_eq!(glowing(json!({"KHR_materials_unlit": {}})), [0; 3]);
}

#[test]
fn an_emissive_texture_has_its_own_uvs_only_if_they_differ() {
    let glow = halves([255, 128, 0, 255], [0, 0, 0, 255]);
    for (set, own_uvs) in [(0, vec![]), (1, vec![Vec2::new(0.25, 0.5); 4])] {
        let model = load(|file| {
            file.primitive()["attributes"]["TEXCOORD_1"] = json!(file.floats(&[[0.25, 0.5]; 4]));
            let mut texture = file.add_texture(&glow);
            texture["texCoord"] = json!(set);
            json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": texture})
        });
        let part = &model.parts[0];
        assert_eq!((part.emissive, part.emissive_texture, part.texture), ([255; 3], Some(0), None));
        assert_eq!((part.mesh.emissive_uvs(), &model.textures[0]), (&own_uvs[..], &glow));
    }
}

#[test]
fn a_missing_emissive_picture_gives_no_glow() {
    let model = load(|file| {
        (file.json["images"], file.json["textures"]) =
            (json!([{"uri": "gone.png"}]), json!([{"source": 0}]));
        json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})
    });
    assert_eq!((model.parts[0].emissive, model.warnings.len()), ([0; 3], 1));
}

#[test]
fn glass_is_blended_and_a_tint_shows_more_than_a_clear_pane() {
    let glass = |color: [f32; 4], metallic: f32| {
        part(json!({
            "pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": metallic},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}},
        }))
    };
    let (clear, red) = (glass([1.0; 4], 0.0), glass([1.0, 0.0, 0.0, 1.0], 0.0));
    assert!(clear.blended && (0.05..0.3).contains(&clear.opacity));
    assert!(red.color == [255, 0, 0] && (0.5..0.8).contains(&red.opacity));
    let metal = glass([1.0; 4], 1.0);
    assert!(!metal.blended && metal.opacity == 1.0);
}

#[test]
fn transmission_and_metallic_textures_say_where_the_glass_is() {
    for is_metallic in [false, true] {
        let mut model = load(|file| {
            let texture = file.add_texture(&halves([255, 0, 0, 255], [0, 0, 255, 255]));
            let mut material =
                json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
            if is_metallic {
                material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = texture;
            } else {
                material["pbrMetallicRoughness"]["metallicFactor"] = json!(0);
                material["extensions"]["KHR_materials_transmission"]["transmissionTexture"] =
                    texture;
            }
            material
        });
        assert_eq!(model.textures, [halves([255, 255, 255, 38], [255; 4])]);
        assert!(model.cut_out() == 0 && model.parts[0].blended);
    }
}

#[test]
fn a_specular_glossiness_metal_has_its_specular_colour() {
    let material = |fields| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": fields}});
    let gold = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.216, 0]});
    assert_eq!(part(material(gold)).color, [255, 128, 0]);
    assert_eq!(part(material(json!({"diffuseFactor": [0, 0, 1, 1]}))).color, [0, 0, 255]);

    let (black, paint, brass) = ([0, 0, 0, 255], [10, 20, 60, 255], [220, 180, 90, 255]);
    let model = load(|file| {
        material(json!({
            "diffuseTexture": file.add_texture(&halves(black, paint)),
            "specularGlossinessTexture": file.add_texture(&halves(brass, [56, 56, 56, 255])),
        }))
    });
    assert_eq!((model.parts[0].color, model.textures), ([255; 3], vec![halves(brass, paint)]));
}

#[test]
fn a_sampler_without_mipmaps_gets_none() {
    for (filter, limit) in [(9728, Some(0)), (9729, Some(0)), (9987, None)] {
        let mut file = Gltf::of(&Mesh::square(1.0));
        file.texture(&Picture::from_fn(UVec2::splat(4), |_, _| [255; 4]));
        file.json["samplers"] = json!([{"minFilter": filter}]);
        file.json["textures"][0]["sampler"] = json!(0);
        assert_eq!(file.load().unwrap().parts[0].sampling.max_mip_level, limit);
    }
}
