//! Finds and decodes the images that the parts need.

use super::{
    bake::{Input, Recipe},
    buffers::{Document, Location},
    interner::{Interner, float_bits},
    schema::{Parsed, at},
};
use crate::{Picture, mesh::model::Model, picture::PixelBudget};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq)]
pub enum TextureSource {
    /// One of the file's images, as it is.
    Image(usize),
    Baked(Recipe),
}

/// The textures that parts need, in order of first need. Until they are [decoded](Self::decode),
/// a part's texture is its number here.
#[derive(Default)]
pub struct Textures(Interner<TextureSource>);

impl Textures {
    pub fn number(&mut self, source: TextureSource) -> Parsed<usize> {
        match source {
            TextureSource::Image(image) => self.0.index_of(image, source),
            TextureSource::Baked(recipe) => {
                let key = |input: Input| (input.image, float_bits(input.factor.to_array()));
                self.0.index_of(recipe.inputs().map(|input| input.map(key)), source)
            }
        }
    }

    /// Gives the parts the textures that can be shown.
    pub fn decode(self, document: &Document, model: &mut Model) -> Parsed<()> {
        let (sources, mut needed) = (self.0.items, BTreeSet::new());
        for source in &sources {
            match source {
                TextureSource::Image(image) => needed.extend([image]),
                TextureSource::Baked(recipe) => needed.extend(recipe.images()),
            }
        }
        let budget = PixelBudget::new(Model::MAX_TEXTURE_PIXELS);
        let mut images = decode_images(document, needed, &budget, model)?;
        // Baking borrows the images, so it comes before they are moved into the model.
        let baked = sources.iter().map(|source| match source {
            TextureSource::Baked(recipe) => {
                recipe.bake(|image| images.get(&image), &budget).map(Some)
            }
            TextureSource::Image(_) => Ok(None),
        });
        let baked = baked.collect::<Parsed<Vec<_>>>()?;
        let add = |(source, baked): (&TextureSource, Option<Picture>)| {
            let picture =
                if let TextureSource::Image(image) = source { images.remove(image) } else { baked };
            picture.map(|picture| model.add_texture(picture))
        };
        let indices: Vec<_> = sources.iter().zip(baked).map(add).collect();
        for part in &mut model.parts {
            part.texture = part.texture.and_then(|number| indices[number]);
            if let Some(number) = part.emissive_texture {
                part.emissive_texture = indices[number];
                // Without its texture, the whole surface would glow.
                if part.emissive_texture.is_none() {
                    part.emissive = [0; 3];
                }
            }
        }
        Ok(())
    }
}

/// Works on all cores, each of which holds one picture file at a time. An image that is missing or
/// of another format is left out, with a warning.
fn decode_images(
    document: &Document,
    needed: BTreeSet<usize>,
    budget: &PixelBudget,
    model: &mut Model,
) -> Parsed<BTreeMap<usize, Picture>> {
    let mut found = Vec::new();
    for index in needed {
        match find_image(document, index)? {
            (name, Some(location)) => found.push((index, name, location)),
            (name, None) => model.warn(document.path, format!("cannot find the texture {name}")),
        }
    }
    // The headers come first, so that too many pixels are refused before any are made.
    for (_, _, location) in &found {
        budget.take(Picture::stated_size(&location.read()?))?;
    }
    let decode = |(index, name, location): (usize, String, Location)| {
        let picture = Picture::decode_if_supported(&location.read()?, false);
        Ok((index, picture.map_err(|cause| cause.within(&name))?, name))
    };
    // In order, so that the same file always gives the same error.
    let decoded: Vec<Parsed<_>> = found.into_par_iter().with_max_len(1).map(decode).collect();
    let mut images = BTreeMap::new();
    for outcome in decoded {
        match outcome? {
            (index, Some(picture), _) => images.extend([(index, picture)]),
            (_, None, name) => {
                let kinds = "a PNG, JPEG, WebP or Basis Universal KTX2 picture";
                model.warn(document.path, format!("{name} is not {kinds}, so it is not shown"));
            }
        }
    }
    Ok(images)
}

/// Its name, and where it is unless it names a file that is not there.
fn find_image<'a>(document: &'a Document, index: usize) -> Parsed<(String, Option<Location<'a>>)> {
    let image = at(&document.root.images, index, "image")?;
    let name = image
        .uri
        .as_ref()
        .filter(|uri| !uri.starts_with("data:"))
        .map_or(format!("image {index}"), |uri| format!("{uri:.200}"));
    let location = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Some(Location::Memory(document.view(view)?.into())),
        (None, uri) => uri.as_ref().map_or(Ok(None), |uri| document.locate(uri))?,
    };
    if let Some(Location::File(path)) = &location {
        let size = path.metadata()?.len() as usize;
        document.supply(size);
        document.charge(size)?;
    }
    Ok((name, location))
}
