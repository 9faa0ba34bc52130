//! Finds a scene that shows nothing, for `verify` and `bench`. Their other checks compare pictures
//! that the same shaders drew, so they would agree on a black one.

use crate::{
    frame::{FrameRenderer, FrameRequest, target_for},
    image_diff, layout,
    scenes::{Input, Key, SceneSettings},
};
use anyhow::Result;
use instanced_cubes::{Gpu, Picture, gl::Target};
use std::collections::HashMap;

/// What is wrong with the scene's picture, if it is blank or has lost its colours.
pub fn find_fault(
    gpu: &Gpu,
    scene: &SceneSettings,
    renderer: &mut FrameRenderer,
    target: &Target,
    time: f64,
) -> Result<Option<String>> {
    let request = FrameRequest::new(target, time);
    let (_, picture) = renderer.capture(&request)?;
    if image_diff::is_one_color(&picture) {
        return Ok(Some("a blank scene".into()));
    }
    let (color, share) = commonest_color(scene, &picture);
    let has_lost_colors = match scene {
        // A close view of the wave, or a texture of the user's, can be of any one colour.
        SceneSettings::Wave(_) | SceneSettings::Squares { texture: Some(_), .. } => false,
        // A narrow or tiny frame may show only one surface. The default frame shows many.
        SceneSettings::Groups { .. } | SceneSettings::Squares { .. } if share == 1.0 => {
            let target = target_for(gpu, scene, layout::FRAME)?;
            let (_, whole) = renderer.capture(&FrameRequest::new(&target, time))?;
            commonest_color(scene, &whole).1 == 1.0
        }
        SceneSettings::Groups { .. } | SceneSettings::Squares { .. } => false,
        // A model that is truly of one colour changes when it is coloured by its level. Under a
        // shader that ignores its inputs, it does not. Half leaves room for a correct sky.
        _ => {
            let has_file = scene.copies().is_some_and(|copies| copies.file.is_some());
            share > 0.5
                && !(has_file && could_be_white(color))
                && !takes_level_colors(renderer, &request, &picture, color)?
        }
    };
    let [red, green, blue, _] = color;
    Ok(has_lost_colors.then(|| format!("a scene mostly of one colour, {red},{green},{blue}")))
}

/// The commonest colour of the pixels that are not background, and its share of them.
fn commonest_color(scene: &SceneSettings, picture: &Picture) -> ([u8; 4], f64) {
    let background = scene.background().map_or(picture.pixel(0, 0), |[r, g, b]| [r, g, b, 255]);
    let mut counts = HashMap::<_, usize>::new();
    for run in picture.pixels().chunk_by(|a, b| a == b).filter(|run| run[0] != background) {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let covered = counts.values().sum::<usize>() as f64;
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
    commonest.map_or((background, 0.0), |(color, count)| (color, count as f64 / covered))
}

/// White is the colour of full detail, so a white model keeps its colour among those of the levels.
fn could_be_white([red, green, blue, _]: [u8; 4]) -> bool {
    /// A little under white that only the ambient light reaches.
    const DARKEST: u8 = 100;
    red == green && green == blue && red >= DARKEST
}

/// Whether most of the pixels of `color` change when each entity is coloured by its level.
fn takes_level_colors(
    renderer: &mut FrameRenderer,
    request: &FrameRequest,
    picture: &Picture,
    color: [u8; 4],
) -> Result<bool> {
    renderer.scene.input(Input::Press(Key::LevelColors))?;
    let (_, recolored) = renderer.capture(request)?;
    renderer.scene.input(Input::Press(Key::LevelColors))?;
    let pairs =
        picture.pixels().iter().zip(recolored.pixels()).filter(|(before, _)| **before == color);
    Ok(2 * pairs.clone().filter(|(before, after)| before != after).count() > pairs.count())
}
