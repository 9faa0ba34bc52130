use crate::{
    Gpu, Picture, Result,
    entities::material::Material,
    gl::{Filter, Texture},
    picture::srgb,
};

/// A texture on the GPU, in the forms that its materials need.
pub struct StoredTexture {
    label: String,
    /// Read in linear light, by materials that ignore alpha.
    pub straight: Texture,
    /// Filtering weights each texel by its alpha here, so the colour of the clear ones cannot
    /// show as a fringe. The picture is for picking.
    premultiplied: Option<(Texture, Picture)>,
    /// Read as its levels are, by raw shaders.
    encoded: Option<Texture>,
    has_alpha: bool,
    /// How many materials have it.
    pub users: usize,
}

impl StoredTexture {
    pub fn new(gpu: &Gpu, label: String, picture: &Picture) -> Result<Self> {
        let (straight, has_alpha) = (Texture::srgb(gpu, &label, picture)?, !picture.is_opaque());
        Ok(Self { label, straight, premultiplied: None, encoded: None, has_alpha, users: 0 })
    }

    /// Makes the form that `material` reads its colour from.
    pub fn prepare_for(&mut self, gpu: &Gpu, material: &Material) -> Result<()> {
        if material.is_raw() && self.encoded.is_none() {
            self.encoded =
                Some(Texture::new(gpu, &self.label, &self.straight.read()?, Filter::Mipmapped)?);
        }
        if self.is_premultiplied_for(material) && self.premultiplied.is_none() {
            let mut picture = self.straight.read()?;
            for [color @ .., alpha] in picture.pixels_mut() {
                *color = srgb::from_linear(srgb::to_linear(*color) * f32::from(*alpha) / 255.0);
            }
            self.premultiplied = Some((Texture::srgb(gpu, &self.label, &picture)?, picture));
        }
        Ok(())
    }

    pub fn is_premultiplied_for(&self, material: &Material) -> bool {
        self.has_alpha
            && (material.blend.is_some() || material.cutout.is_some())
            && !material.is_raw()
    }

    /// The form that [`Self::prepare_for`] made.
    pub fn form_for(&self, material: &Material) -> &Texture {
        match (&self.encoded, &self.premultiplied) {
            (Some(encoded), _) if material.is_raw() => encoded,
            (_, Some((premultiplied, _))) if self.is_premultiplied_for(material) => premultiplied,
            _ => &self.straight,
        }
    }

    /// A picture with its alpha, if a material uses that.
    pub fn alpha(&self) -> Option<&Picture> {
        self.premultiplied.as_ref().map(|(_, picture)| picture)
    }
}
