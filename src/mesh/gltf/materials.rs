//! Base colours, textures and transparency.

use super::{
    buffers::Document,
    schema::{self, BaseColor, Parsed, TextureUse, at},
};
use crate::{
    Picture, Sampling, Wrap,
    mesh::{
        data::Mesh,
        model::{Model, Part},
    },
    parallel,
    picture::PixelBudget,
};
use glam::{Affine2, Vec2};
use std::{borrow::Cow, collections::HashMap};

/// Which set of texture coordinates a material reads, and what it does to them.
#[derive(Clone, Copy, Default)]
pub struct UvMapping {
    pub set: usize,
    pub transform: Affine2,
}

/// glTF's factors are linear, and colours here are as they are shown.
pub fn srgb(linear: f32) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0 + 0.5) as u8
}

impl schema::Material {
    fn base_color(&self) -> &BaseColor {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    pub fn uv_mapping(&self) -> Option<UvMapping> {
        let texture = self.base_color().base_color_texture.as_ref()?;
        let change = &texture.extensions.transform;
        // With v running down, glTF's anticlockwise turn is a negative angle.
        let (scale, angle) = (change.scale.map_or(Vec2::ONE, Vec2::from), -change.rotation);
        let transform = Affine2::from_scale_angle_translation(scale, angle, change.offset.into());
        Some(UvMapping { set: change.tex_coord.unwrap_or(texture.tex_coord), transform })
    }
}

/// The file's images that parts need, each with its number in order of first need. Until they are
/// [decoded](Self::decode), a part's texture is that number.
#[derive(Default)]
pub struct Textures(HashMap<usize, usize>);

impl Textures {
    pub fn part(
        &mut self,
        document: &Document,
        model: &mut Model,
        mesh: Mesh,
        material: &schema::Material,
    ) -> Parsed<Part> {
        let BaseColor { base_color_factor, base_color_texture } = material.base_color();
        let [red, green, blue, alpha] = base_color_factor.unwrap_or([1.0; 4]);
        let (two_sided, lit) = (material.double_sided, material.extensions.unlit.is_none());
        let mut part =
            Part { color: [red, green, blue].map(srgb), two_sided, lit, ..Part::plain(mesh) };
        match material.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => {}
            // Past 1, nothing is left.
            "MASK" => {
                part.cutout = Some((material.alpha_cutoff.unwrap_or(0.5) / alpha).clamp(0.0, 2.0))
                    .filter(|cutoff| *cutoff > 0.0)
            }
            "BLEND" => (part.blended, part.opacity) = (true, alpha.clamp(0.0, 1.0)),
            other => return Err(format!("{other:.20} is not an alpha mode").into()),
        }
        if let Some(texture) = base_color_texture {
            (part.texture, part.sampling) = self.texture(document, model, texture)?;
        }
        Ok(part)
    }

    fn texture(
        &mut self,
        document: &Document,
        model: &mut Model,
        used: &TextureUse,
    ) -> Parsed<(Option<usize>, Sampling)> {
        const NEAREST: u32 = 9728;
        let texture = at(&document.root.textures, used.index, "texture")?;
        let sampler = texture
            .sampler
            .map(|index| at(&document.root.samplers, index, "sampler"))
            .transpose()?;
        let sampling = sampler.map_or_else(Sampling::default, |sampler| Sampling {
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                33071 => Wrap::Clamp,
                33648 => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            nearest: sampler.mag_filter == NEAREST,
            ..Sampling::default()
        });
        let Some(image) =
            texture.extensions.webp.as_ref().map(|webp| webp.source).or(texture.source)
        else {
            let problem = format!("texture {} has no PNG, JPEG or WebP picture", used.index);
            model.warn(document.path, problem);
            return Ok((None, sampling));
        };
        let next = self.0.len();
        Ok((Some(*self.0.entry(image).or_insert(next)), sampling))
    }

    /// Decodes the images on all cores, and gives the parts those that can be shown.
    pub fn decode(self, document: &Document, model: &mut Model) -> Parsed<()> {
        let mut images = vec![0; self.0.len()];
        self.0.into_iter().for_each(|(image, number)| images[number] = image);
        let sources = images.into_iter().map(|image| find_image(document, image));
        let (sources, budget) =
            (sources.collect::<Parsed<Vec<_>>>()?, PixelBudget::new(Model::MAX_TEXTURE_PIXELS));
        let decoded = parallel::map(sources.into_iter(), |(name, bytes)| {
            (name, bytes.map(|bytes| Picture::decode_if_supported(&bytes, false, &budget)))
        });
        let mut textures = Vec::new();
        for (name, outcome) in decoded {
            let outcome = outcome.transpose().map_err(|cause| cause.within(&name))?;
            match outcome {
                None => model.warn(document.path, format!("cannot find the texture {name}")),
                Some(None) => model.warn(
                    document.path,
                    format!("{name} is not a PNG, JPEG or WebP picture, so it is not shown"),
                ),
                Some(Some(_)) => {}
            }
            textures.push(outcome.flatten().map(|picture| model.add_texture(picture)));
        }
        for Part { texture, .. } in &mut model.parts {
            *texture = texture.and_then(|number| textures[number]);
        }
        Ok(())
    }
}

/// Its name, and its bytes unless it names a file that is not there.
fn find_image<'a>(document: &'a Document, index: usize) -> Parsed<(String, Option<Cow<'a, [u8]>>)> {
    let image = at(&document.root.images, index, "image")?;
    let name = image
        .uri
        .as_ref()
        .filter(|uri| !uri.starts_with("data:"))
        .map_or(format!("image {index}"), |uri| format!("{uri:.200}"));
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Some(Cow::from(document.view(view)?)),
        (None, uri) => uri.as_ref().map_or(Ok(None), |uri| document.resolve(uri))?.map(Cow::from),
    };
    if let Some(Cow::Owned(bytes)) = &bytes {
        document.hold(bytes.len())?;
    }
    Ok((name, bytes))
}
