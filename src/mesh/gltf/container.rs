//! Finds the JSON, and a GLB's binary chunk, and refuses what cannot be shown.

use super::schema::{Parsed, Root};
use crate::{Cause, mesh::memory::ensure_available};
use serde_json::Value;

const MAGIC: &[u8] = b"glTF";

/// The extensions that a file may require. A name that ends in `_` stands for a family.
const KNOWN_EXTENSIONS: &[&str] = &[
    // These are read.
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Other kinds of picture, which give a warning.
    "EXT_texture_astc",
    "EXT_texture_avif",
    "MSFT_texture_dds",
    // Shading. What is not read of these leaves shape and base colour as they are.
    "ADOBE_materials_",
    "EXT_lights_",
    "EXT_materials_",
    "KHR_lights_",
    "KHR_materials_",
    "MSFT_packing_",
    // Behaviour, sound and metadata, which a picture does not show.
    "AGI_",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_audio",
    "KHR_audio_",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_audio_emitter",
    "MSFT_lod",
    "OMI_",
];

pub fn is_gltf(bytes: &[u8]) -> bool {
    let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1024)]);
    bytes.starts_with(MAGIC) || start.trim_start().starts_with('{')
}

pub fn parse(bytes: &[u8]) -> Parsed<(Root, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(MAGIC) { split_glb(bytes)? } else { (bytes, None) };
    let (json, ..) = encoding_rs::UTF_8.decode(json);
    // Version 1 has another shape, so a file that does not parse is read for its version alone.
    #[derive(serde::Deserialize)]
    struct Head {
        #[serde(default)]
        asset: super::schema::Asset,
    }
    let json = json.trim_end_matches('\0');
    ensure_available(parsed_size(json))?;
    let root = parse_root(json);
    let version = match &root {
        Ok(root) => Some(root.asset.version.clone()),
        Err(_) => serde_json::from_str::<Head>(json).ok().map(|head| head.asset.version),
    };
    match version.as_deref() {
        Some("") => return Err("it is JSON, but has no asset.version, so it is not glTF".into()),
        Some(version) if !version.starts_with('2') => return Err(old_version(version)),
        _ => {}
    }
    let root = root
        .map_err(|error| Cause::new(format!("its JSON is not valid glTF: {error:.200}"), error))?;
    let is_known = |name: &str| {
        KNOWN_EXTENSIONS
            .iter()
            .any(|known| name == *known || (known.ends_with('_') && name.starts_with(known)))
    };
    match root.extensions_required.iter().find(|name| !is_known(name)) {
        Some(name) => {
            Err(format!("it requires the extension {name:.80}, which is not supported").into())
        }
        None => Ok((root, binary)),
    }
}

/// About how many bytes the text takes once it is parsed.
fn parsed_size(json: &str) -> usize {
    /// The size of a schema object, with the spare capacity of its list, on average.
    const BYTES_PER_OBJECT: usize = 256;
    json.len() + json.bytes().filter(|&byte| byte == b'{').count() * BYTES_PER_OBJECT
}

/// JSON has one kind of number, so glTF allows `4.0` or `4e0` for an integer. Few files do that,
/// and only those pay for a tree of the whole text.
fn parse_root(json: &str) -> serde_json::Result<Root> {
    serde_json::from_str(json).or_else(|strict| {
        if !strict.to_string().contains("floating point") {
            return Err(strict);
        }
        let mut tree = serde_json::from_str(json)?;
        restore_integers(&mut tree);
        // For one and the same fault, the first error is the better: it has a line and a column.
        serde_json::from_value(tree).map_err(|error| {
            if strict.to_string().starts_with(&error.to_string()) { strict } else { error }
        })
    })
}

fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&it| it == f64::from(it as u32)) {
                *value = (whole as u32).into();
            }
        }
        _ => {}
    }
}

fn old_version(version: impl std::fmt::Display) -> Cause {
    format!("it is glTF {version:.10}, and only version 2 is supported").into()
}

fn split_glb(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    // Its kind and its data, and where the next starts.
    let chunk = |at: usize| {
        Some((
            bytes.get(at + 4..at + 8)?,
            bytes.get(at + 8..)?.get(..word(at)?)?,
            at + 8 + word(at)?,
        ))
    };
    let cut_short = || Cause::from("the GLB file is cut short");
    match word(4).ok_or_else(cut_short)? {
        2 if word(8).is_none_or(|length| length > bytes.len()) => Err(cut_short()),
        2 => match chunk(12).ok_or_else(cut_short)? {
            (b"JSON", json, next) => {
                Ok((json, chunk(next).filter(|chunk| chunk.0 == b"BIN\0").map(|chunk| chunk.1)))
            }
            _ => Err("the GLB file does not start with its JSON".into()),
        },
        version => Err(old_version(version.to_string())),
    }
}
