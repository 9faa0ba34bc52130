//! Makes one texture of a material's colour map and alpha map.

use crate::{
    Cause, Error, Picture, Result,
    mesh::model::Model,
    picture::{PixelBudget, read_file},
};
use glam::UVec2;
use rayon::prelude::*;
use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

/// The colour map's file, and the alpha map's.
pub type MapFiles = [Option<PathBuf>; 2];

/// The channel that stands for the grey level of an alpha map that has no alpha.
const GREY: usize = 1;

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
    // The headers come first, so that too many pixels are refused before any are made.
    for [color_file, alpha_file] in &distinct {
        for file in color_file.iter().chain(alpha_file.iter().filter(|_| alpha_file != color_file))
        {
            let size = Picture::stated_size(&read_file(file)?);
            budget.take(size).map_err(|cause| Error::file(file, cause))?;
        }
    }
    let pictures: Vec<_> =
        distinct.par_iter().with_max_len(1).map(|files| read(files, &budget)).collect();
    let mut textures = HashMap::new();
    for (files, outcome) in distinct.into_iter().zip(pictures) {
        let (picture, unsupported) = outcome?;
        for file in unsupported {
            model.warn(
                file,
                "only PNG, JPEG, WebP, Basis Universal KTX2, BMP and TGA textures can be shown",
            );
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
        let picture = Picture::load_if_supported(file)?;
        unsupported.extend(picture.is_none().then_some(file));
        Ok(picture)
    };
    let mut colors = load(color_file)?;
    // Exporters of foliage often name one file as both maps.
    let is_own_alpha_map = alpha_file == color_file;
    let alphas = if is_own_alpha_map { None } else { load(alpha_file)? };
    if let Some(colors) = colors
        .as_mut()
        .filter(|colors| is_own_alpha_map && alpha_file.is_some() && colors.is_opaque())
    {
        colors.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = pixel[GREY]);
    }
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
    let channel = if alphas.is_opaque() { GREY } else { 3 };
    let size = colors.as_ref().map_or(alphas.size(), |colors| colors.size().max(alphas.size()));
    let (mut result, smaller_colors) = match colors {
        Some(colors) if colors.size() == size => (colors, None),
        colors => {
            budget.take(size)?;
            let mut white = Picture::try_blank(size)?;
            white.pixels_mut().fill([255; 4]);
            (white, colors)
        }
    };
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    for (pixel, place) in result.pixels_mut().iter_mut().zip(places) {
        if let Some(colors) = &smaller_colors {
            *pixel = colors.stretched_pixel(place, size);
        }
        pixel[3] = alphas.stretched_pixel(place, size)[channel];
    }
    Ok(result)
}
