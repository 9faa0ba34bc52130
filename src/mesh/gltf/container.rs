//! Finds the JSON, and a GLB's binary chunk, and refuses what cannot be shown.

use super::schema::{Parsed, Root};
use crate::Cause;

const MAGIC: &[u8] = b"glTF";

/// Those that a file may require. The other materials' extensions and the lights change only
/// shading that is not drawn here, and the other pictures' give a warning.
const KNOWN_EXTENSIONS: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub fn is_gltf(bytes: &[u8]) -> bool {
    let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1024)]);
    bytes.starts_with(MAGIC) || start.trim_start().starts_with('{')
}

pub fn parse(bytes: &[u8]) -> Parsed<(Root, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(MAGIC) { split_glb(bytes)? } else { (bytes, None) };
    let (json, ..) = encoding_rs::UTF_8.decode(json);
    // Only the version is read first: the rest of version 1 has another shape.
    #[derive(serde::Deserialize)]
    struct Head {
        #[serde(default)]
        asset: super::schema::Asset,
    }
    let json = json.trim_end_matches('\0');
    let root = serde_json::from_str::<Root>(json);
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
