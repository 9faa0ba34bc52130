use crate::{
    Gpu, Picture, Result,
    gl::{Filter, Texture},
};

/// A texture on the GPU, in the forms that its materials need.
pub struct StoredTexture {
    label: String,
    /// For materials that ignore alpha.
    pub straight: Texture,
    /// Kept if it has alpha, for picking, for impostors, and to make `premultiplied` from.
    pub with_alpha: Option<Picture>,
    /// Filtering weights each texel by its alpha here, so the colour of the clear ones cannot
    /// show as a fringe.
    pub premultiplied: Option<Texture>,
    /// How many materials have it.
    pub users: usize,
}

impl StoredTexture {
    pub fn new(gpu: &Gpu, label: String, picture: &Picture) -> Result<Self> {
        let straight = Texture::new(gpu, &label, picture, Filter::Mipmapped)?;
        let with_alpha = (!picture.is_opaque()).then(|| picture.clone());
        Ok(Self { label, straight, with_alpha, premultiplied: None, users: 0 })
    }

    /// Readies it for a material that is blended or cut out.
    pub fn prepare_alpha(&mut self, gpu: &Gpu) -> Result<()> {
        if let (Some(picture), None) = (&self.with_alpha, &self.premultiplied) {
            let mut weighted = picture.clone();
            for [color @ .., alpha] in weighted.pixels_mut() {
                *color =
                    color.map(|level| ((u16::from(level) * u16::from(*alpha) + 127) / 255) as u8);
            }
            self.premultiplied =
                Some(Texture::new(gpu, &self.label, &weighted, Filter::Mipmapped)?);
        }
        Ok(())
    }
}
