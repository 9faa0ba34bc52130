//! Makes one texture of a material's colour map and alpha map.

use crate::{Cause, Error, Picture, Result, mesh::model::Model, parallel, picture::PixelBudget};
use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

/// The colour map's file, and the alpha map's.
pub type MapFiles = [Option<PathBuf>; 2];

#[derive(Clone, Copy)]
pub struct Texture {
    /// Into [`Model::textures`].
    pub index: usize,
    pub has_alpha: bool,
}

/// The texture for each of `materials`. Those with the same files share one.
pub fn load(materials: &[MapFiles], model: &mut Model) -> Result<Vec<Option<Texture>>> {
    let (mut seen, budget) = (HashSet::new(), PixelBudget::new(Model::MAX_TEXTURE_PIXELS));
    let distinct: Vec<_> = materials.iter().filter(|&files| seen.insert(files)).collect();
    let pictures = parallel::map(distinct.iter(), |files| read(files, &budget));
    let mut textures = HashMap::new();
    for (files, outcome) in distinct.into_iter().zip(pictures) {
        let (picture, unsupported) = outcome?;
        model.files.extend(files.iter().flatten().cloned());
        for file in unsupported {
            model.warn(file, "only PNG, JPEG, WebP, BMP and TGA textures can be shown");
        }
        let add = |picture: Picture| {
            // Some programs write an alpha channel that is all 0, and mean none.
            let has_alpha =
                !picture.is_opaque() && picture.pixels().iter().any(|pixel| pixel[3] > 0);
            Texture { index: model.add_texture(picture), has_alpha }
        };
        textures.insert(files, picture.map(add));
    }
    Ok(materials.iter().map(|files| textures[files]).collect())
}

/// Also returns the files that are of another format.
fn read<'a>(
    [color_file, alpha_file]: &'a MapFiles,
    budget: &PixelBudget,
) -> Result<(Option<Picture>, Vec<&'a PathBuf>)> {
    let mut unsupported = Vec::new();
    let mut load = |file: &'a Option<PathBuf>| -> Result<_> {
        let Some(file) = file else { return Ok(None) };
        let picture = Picture::load_if_supported(file, budget)?;
        unsupported.extend(picture.is_none().then_some(file));
        Ok(picture)
    };
    let colors = load(color_file)?;
    // Exporters of foliage often name one file as both maps.
    let alphas = if alpha_file == color_file { colors.clone() } else { load(alpha_file)? };
    let picture = match alphas.zip(alpha_file.as_ref()) {
        Some((alphas, file)) => Some(
            with_alpha_map(colors, &alphas, budget).map_err(|cause| Error::file(file, cause))?,
        ),
        None => colors,
    };
    Ok((picture, unsupported))
}

/// The alpha comes from that of `alphas` if it has any, and else from its grey level.
fn with_alpha_map(
    colors: Option<Picture>,
    alphas: &Picture,
    budget: &PixelBudget,
) -> Result<Picture, Cause> {
    let channel = if alphas.is_opaque() { 1 } else { 3 };
    let size = colors.as_ref().map_or(alphas.size(), |colors| colors.size().max(alphas.size()));
    // A wide map and a tall one make more pixels than both have.
    let had = alphas.pixels().len() + colors.as_ref().map_or(0, |colors| colors.pixels().len());
    budget.take((size.element_product() as usize).saturating_sub(had))?;
    Ok(Picture::from_fn(size, |x, y| {
        let texel = |of: &Picture| of.pixel(x * of.size().x / size.x, y * of.size().y / size.y);
        let [red, green, blue, _] = colors.as_ref().map_or([255; 4], texel);
        [red, green, blue, texel(alphas)[channel]]
    }))
}
