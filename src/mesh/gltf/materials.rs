//! Reduces a physically based material to a colour, an emission and a transparency.

use super::{
    bake::{Coverage, Effect, Input, Recipe},
    buffers::Document,
    parts::part_without_mesh,
    schema::{self, Parsed, Pbr, TextureUse, at},
    textures::{TextureSource, Textures},
};
use crate::{
    Sampling, Wrap,
    mesh::model::{Model, Part},
    picture::srgb,
};
use glam::{Affine2, Vec2, Vec3, Vec4};

pub struct Material {
    /// White, with no mesh, and with the texture numbers of [`Textures`].
    pub part: Part,
    pub color: [u8; 3],
    pub vertex_options: VertexOptions,
}

/// What a material asks of its meshes' vertices.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct VertexOptions {
    pub uv: UvMapping,
    /// Only where it differs from `uv`.
    pub emissive_uv: Option<UvMapping>,
    /// For glass that is blended here, though the file's alpha mode is not BLEND.
    pub ignores_alpha: bool,
}

/// Which set of texture coordinates a texture reads, and what it does to them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct UvMapping {
    pub set: usize,
    pub transform: Affine2,
}

/// An image, and how it is laid on a surface.
#[derive(Clone, Copy)]
struct Map {
    image: usize,
    uv: UvMapping,
    sampling: Sampling,
}

/// glTF's factors are linear, and colours here are sRGB. This rounds exactly, unlike the table.
pub fn encode_color(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(|channel| (srgb::encode(channel) * 255.0 + 0.5) as u8)
}

impl Material {
    /// With no `index`, it is the default material.
    pub fn read(
        document: &Document,
        index: Option<usize>,
        textures: &mut Textures,
        model: &mut Model,
    ) -> Parsed<Self> {
        let default = schema::Material::default();
        let source =
            index.map_or(Ok(&default), |index| at(&document.root.materials, index, "material"))?;
        let part = Part {
            two_sided: source.double_sided,
            lit: source.extensions.unlit.is_none(),
            ..part_without_mesh()
        };
        let mut material = Self { part, color: [255; 3], vertex_options: VertexOptions::default() };
        let mut reader = Reader { document, source, model };
        let coverage = reader.read_alpha_mode(&mut material.part)?;
        reader.read_base_color(&mut material, coverage, textures)?;
        if material.part.lit {
            reader.read_emission(&mut material, textures)?;
        }
        Ok(material)
    }
}

struct Reader<'a> {
    document: &'a Document<'a>,
    source: &'a schema::Material,
    model: &'a mut Model,
}

impl<'a> Reader<'a> {
    fn pbr(&self) -> &'a Pbr {
        let specular_glossiness = self.source.extensions.specular_glossiness.as_deref();
        specular_glossiness.unwrap_or(&self.source.pbr_metallic_roughness)
    }

    fn base_color_factor(&self) -> Vec4 {
        self.pbr().base_color_factor.map_or(Vec4::ONE, Vec4::from)
    }

    fn read_alpha_mode(&self, part: &mut Part) -> Parsed<Coverage> {
        let alpha = self.base_color_factor().w;
        match self.source.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => Ok(Coverage::Opaque),
            "MASK" => {
                // Past 1, nothing is left.
                let cutoff = (self.source.alpha_cutoff.unwrap_or(0.5) / alpha).clamp(0.0, 2.0);
                part.cutout = (cutoff > 0.0).then_some(cutoff);
                Ok(part.cutout.map_or(Coverage::Opaque, Coverage::Mask))
            }
            "BLEND" => {
                (part.blended, part.opacity) = (true, alpha.clamp(0.0, 1.0));
                Ok(Coverage::Blend)
            }
            other => Err(format!("{other:.20} is not an alpha mode").into()),
        }
    }

    fn read_base_color(
        &mut self,
        Material { part, color, vertex_options }: &mut Material,
        coverage: Coverage,
        textures: &mut Textures,
    ) -> Parsed<()> {
        let base = self.map(&self.pbr().base_color_texture)?;
        // The first map that is found lends its coordinates and its sampler to the result.
        let mut layout = base;
        let effect = if part.lit { self.effect(coverage, &mut layout)? } else { None };
        if let Some(layout) = layout {
            (vertex_options.uv, part.sampling) = (layout.uv, layout.sampling);
        }
        if let Some(Effect::Transmission { .. }) = effect {
            (part.transmissive, part.blended, part.cutout) = (true, true, None);
            vertex_options.ignores_alpha = coverage != Coverage::Blend;
        }
        let (factor, image) = (self.base_color_factor().truncate(), base.map(|map| map.image));
        let recipe =
            effect.map(|effect| Recipe { base: Input { factor, image, is_aligned: true }, effect });
        match recipe {
            Some(recipe) if recipe.needs_baking() => {
                part.texture = Some(textures.number(TextureSource::Baked(recipe))?);
            }
            _ => {
                let uniform = recipe.map_or(factor.extend(1.0), |recipe| recipe.of_factors());
                *color = encode_color(uniform.truncate());
                part.opacity *= uniform.w;
                part.texture =
                    image.map(|it| textures.number(TextureSource::Image(it))).transpose()?;
            }
        }
        Ok(())
    }

    fn effect(&mut self, coverage: Coverage, layout: &mut Option<Map>) -> Parsed<Option<Effect>> {
        let (pbr, extensions) = (self.pbr(), &self.source.extensions);
        let mut input = |factor: Vec3, texture: &Option<TextureUse>| {
            let map = if factor == Vec3::ZERO { None } else { self.map(texture)? };
            let is_aligned = map.is_some_and(|map| layout.get_or_insert(map).uv == map.uv);
            Parsed::Ok(Input { factor, image: map.map(|map| map.image), is_aligned })
        };
        if extensions.specular_glossiness.is_some() {
            let factor = pbr.specular_factor.map_or(Vec3::ONE, Vec3::from);
            return Ok(Some(Effect::Specular(input(factor, &pbr.specular_glossiness_texture)?)));
        }
        let Some(glass) =
            extensions.transmission.as_ref().filter(|it| it.transmission_factor > 0.0)
        else {
            return Ok(None);
        };
        let metallic = Vec3::splat(pbr.metallic_factor.unwrap_or(1.0));
        if metallic.x >= 1.0 && pbr.metallic_roughness_texture.is_none() {
            // No light passes through metal.
            return Ok(None);
        }
        let volume = &extensions.volume;
        let depth = volume.attenuation_distance.map_or(0.0, |it| volume.thickness_factor / it);
        Ok(Some(Effect::Transmission {
            transmission: input(
                Vec3::splat(glass.transmission_factor),
                &glass.transmission_texture,
            )?,
            metallic: input(metallic, &pbr.metallic_roughness_texture)?,
            // The thickness is that of the thickest place, so the full depth would be too dark.
            tint: volume
                .attenuation_color
                .map_or(Vec3::ONE, Vec3::from)
                .powf(depth.clamp(0.0, 1.0)),
            coverage,
        }))
    }

    fn read_emission(&mut self, material: &mut Material, textures: &mut Textures) -> Parsed<()> {
        let strength = self.source.extensions.emissive_strength.emissive_strength.unwrap_or(1.0);
        let emission = Vec3::from(self.source.emissive_factor) * strength;
        // What is brighter than a screen is scaled down whole, which keeps its hue.
        let emissive = encode_color(emission / emission.max_element().max(1.0));
        if emissive == [0; 3] {
            return Ok(());
        }
        let Material { part, vertex_options, .. } = material;
        if self.source.emissive_texture.is_some() {
            // Without its texture, the whole surface would glow.
            let Some(map) = self.map(&self.source.emissive_texture)? else { return Ok(()) };
            part.emissive_texture = Some(textures.number(TextureSource::Image(map.image))?);
            part.emissive_sampling = map.sampling;
            vertex_options.emissive_uv = Some(map.uv).filter(|&uv| uv != vertex_options.uv);
        }
        part.emissive = emissive;
        Ok(())
    }

    fn map(&mut self, used: &Option<TextureUse>) -> Parsed<Option<Map>> {
        let (Some(used), root) = (used, self.document.root) else { return Ok(None) };
        let texture = at(&root.textures, used.index, "texture")?;
        let sampler =
            texture.sampler.map(|index| at(&root.samplers, index, "sampler")).transpose()?;
        // KTX2 comes last, since a fallback beside it has lost less to compression.
        let extensions = &texture.extensions;
        let Some(image) = extensions.webp.source.or(texture.source).or(extensions.basisu.source)
        else {
            let problem = format!("texture {} has no PNG, JPEG, WebP or KTX2 picture", used.index);
            self.model.warn(self.document.path, problem);
            return Ok(None);
        };
        Ok(Some(Map {
            image,
            uv: uv_mapping(used),
            sampling: sampler.map(sampling).unwrap_or_default(),
        }))
    }
}

fn uv_mapping(texture: &TextureUse) -> UvMapping {
    let change = &texture.extensions.transform;
    // With v running down, glTF's anticlockwise turn is a negative angle.
    let (scale, angle) = (change.scale.map_or(Vec2::ONE, Vec2::from), -change.rotation);
    let transform = Affine2::from_scale_angle_translation(scale, angle, change.offset.into());
    UvMapping { set: change.tex_coord.unwrap_or(texture.tex_coord), transform }
}

fn sampling(sampler: &schema::Sampler) -> Sampling {
    use glow::{CLAMP_TO_EDGE, LINEAR, MIRRORED_REPEAT, NEAREST};
    Sampling {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        nearest: sampler.mag_filter == NEAREST,
        max_mip_level: matches!(sampler.min_filter, NEAREST | LINEAR).then_some(0),
    }
}
