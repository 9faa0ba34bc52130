//! Folds glass and specular-glossiness metal into the one colour and alpha that are drawn. Where
//! those vary over a surface, the result is a new texture.

use super::schema::Parsed;
use crate::{
    Picture,
    picture::{PixelBudget, srgb},
};
use glam::{U8Vec4, U64Vec4, UVec2, Vec3, Vec4};
use rayon::prelude::*;

/// The opacity of clear glass. It stands for the reflections that would show the pane.
const CLEAR_GLASS_OPACITY: f32 = 0.15;
/// That of a fully saturated tint. Blending cannot filter what is behind, only cover it.
const TINTED_GLASS_OPACITY: f32 = 0.7;
/// Non-metals reflect less than the first, and metals more than the second.
const SPECULAR_RANGE: [f32; 2] = [0.08, 0.35];
/// A metal has next to no diffuse colour. With more than this it is not one, whatever its specular.
const MAX_METAL_DIFFUSE: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    pub base: Input,
    pub effect: Effect,
}

/// A factor, times an image if there is one.
#[derive(Clone, Copy, PartialEq)]
pub struct Input {
    pub factor: Vec3,
    pub image: Option<usize>,
    /// The image has the texture coordinates of the result. Of any other, the mean is used.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// `KHR_materials_pbrSpecularGlossiness`, in which a metal's colour is its specular.
    Specular(Input),
    /// `KHR_materials_transmission`. The `tint` is that of `KHR_materials_volume`.
    Transmission { transmission: Input, metallic: Input, tint: Vec3, coverage: Coverage },
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Opaque,
    Mask(f32),
    Blend,
}

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

impl Recipe {
    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.inputs().into_iter().filter_map(|input| input?.image)
    }

    pub fn needs_baking(&self) -> bool {
        match self.effect {
            Effect::Specular(specular) => specular.image.is_some(),
            Effect::Transmission { .. } => self.images().next().is_some(),
        }
    }

    /// The linear colour and the alpha where every texture is white.
    pub fn of_factors(&self) -> Vec4 {
        self.shade([WHITE; 3])
    }

    /// `picture_of` gives an image, unless it cannot be shown.
    pub fn bake<'a>(
        &self,
        picture_of: impl Fn(usize) -> Option<&'a Picture>,
        budget: &PixelBudget,
    ) -> Parsed<Picture> {
        let (mut pictures, mut constants) = ([None; 3], [WHITE; 3]);
        // A lost picture must not turn a surface into metal.
        let stand_ins = match self.effect {
            Effect::Specular(_) => [WHITE, BLACK, BLACK],
            Effect::Transmission { .. } => [WHITE, WHITE, BLACK],
        };
        for (slot, input) in self.inputs().into_iter().enumerate() {
            let Some(Input { image: Some(image), is_aligned, .. }) = input else { continue };
            match picture_of(image) {
                Some(picture) if is_aligned => pictures[slot] = Some(picture),
                picture => constants[slot] = picture.map_or(stand_ins[slot], mean),
            }
        }
        let size =
            pictures.iter().flatten().map(|picture| picture.size()).fold(UVec2::ONE, UVec2::max);
        budget.take(size)?;
        let mut baked = Picture::try_blank(size)?;
        baked.pixels_mut().par_chunks_mut(size.x as usize).zip(0..size.y).for_each(|(row, y)| {
            for (pixel, x) in row.iter_mut().zip(0..) {
                let texel = |slot: usize| {
                    pictures[slot]
                        .map_or(constants[slot], |it| it.stretched_pixel(UVec2::new(x, y), size))
                };
                let shaded = self.shade([0, 1, 2].map(texel));
                let [red, green, blue] =
                    srgb::from_linear(shaded.truncate().clamp(Vec3::ZERO, Vec3::ONE));
                *pixel = [red, green, blue, (shaded.w * 255.0 + 0.5) as u8];
            }
        });
        Ok(baked)
    }

    pub fn inputs(&self) -> [Option<Input>; 3] {
        match self.effect {
            Effect::Specular(specular) => [Some(self.base), Some(specular), None],
            Effect::Transmission { transmission, metallic, .. } => {
                [self.base, transmission, metallic].map(Some)
            }
        }
    }

    /// Takes a texel for each of [`Self::inputs`].
    fn shade(&self, [base, second, third]: [[u8; 4]; 3]) -> Vec4 {
        let color_of = |texel| srgb::rgba_to_linear(texel).truncate();
        let fraction = |level: u8| f32::from(level) / 255.0;
        let (color, alpha) = (self.base.factor * color_of(base), fraction(base[3]));
        match self.effect {
            Effect::Specular(specular) => {
                let (specular, [low, high]) = (specular.factor * color_of(second), SPECULAR_RANGE);
                let shine = (specular.max_element() - low) / (high - low);
                let darkness = 1.0 - color.max_element() / MAX_METAL_DIFFUSE;
                color.lerp(specular, shine.clamp(0.0, 1.0) * darkness.clamp(0.0, 1.0)).extend(alpha)
            }
            Effect::Transmission { transmission, metallic, tint, coverage } => {
                // glTF keeps transmission in the red channel, and metalness in the blue.
                let transmitted = (transmission.factor.x * fraction(second[0])).clamp(0.0, 1.0)
                    * (1.0 - metallic.factor.x * fraction(third[2])).clamp(0.0, 1.0);
                let color = color * Vec3::ONE.lerp(tint, transmitted);
                let absorbed = 1.0 - color.min_element().clamp(0.0, 1.0);
                let of_glass =
                    CLEAR_GLASS_OPACITY + (TINTED_GLASS_OPACITY - CLEAR_GLASS_OPACITY) * absorbed;
                let covered = match coverage {
                    Coverage::Opaque => 1.0,
                    Coverage::Mask(cutoff) => f32::from(alpha >= cutoff),
                    Coverage::Blend => alpha,
                };
                color.extend(covered * (1.0 - transmitted * (1.0 - of_glass)))
            }
        }
    }
}

fn mean(picture: &Picture) -> [u8; 4] {
    let sum: U64Vec4 = picture.pixels().iter().map(|&pixel| U8Vec4::from(pixel).as_u64vec4()).sum();
    (sum / picture.pixels().len() as u64).as_u8vec4().to_array()
}
