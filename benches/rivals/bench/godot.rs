//! The meadow beside Godot's OpenGL renderer, which has culling and levels of detail of its own.

use crate::{
    Result,
    godot_process::Godot,
    meadow::{camera_path, first_mesh, meadow, overall_error, time_frame},
    shadows::{add_ground, ground_under},
    sides::{FRAME, Ours, Scene, Viewpoint},
    timing::median,
};
use instanced_cubes::{Gpu, Picture, entities::Settings, gl::Target, glam::Affine3A};

const COUNTS: [usize; 3] = [1000, 10_000, 100_000];
/// Half of Godot's default, and the same as the library's.
const GODOT_LOD_ERROR: f32 = 0.5;
const CHUNK_SIDES: [f32; 5] = [4.0, 8.0, 16.0, 32.0, 64.0];
/// These compile shaders and fill caches.
const WARM_UP_FRAMES: u32 = 5;
const TRIAL_FRAMES: u32 = 5;
const TIMED_FRAMES: u32 = 21;
/// Two rasterisers may disagree about this share of the covered pixels, along outlines.
const OUTLINE_TOLERANCE: f64 = 0.01;

pub fn run(gpu: &Gpu, file: &str) -> Result {
    let mesh = first_mesh(file)?;
    let mut godot = Godot::start(&mesh)?;
    println!("Rival: {}", godot.describe()?);
    println!("\nA meadow of {file}, with {} triangles", mesh.triangles().len());
    println!(
        "| Copies | Godot's chunk | Godot, ms | Ours, ms | Ratio | Godot's overall error | Ours |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for count in COUNTS {
        let (transforms, viewpoint) = meadow(count);
        let scene =
            Scene { mesh: &mesh, transforms: &transforms, tinted: false, levels: true, viewpoint };
        let mut ours = Ours::new(gpu, &scene)?;
        let chunk_side = fastest_chunk_side(&mut godot, &transforms, viewpoint)?;
        godot.place(&transforms, chunk_side)?;

        // Each side is held to its own full detail, so that only its levels count against it.
        let (their_error, their_full) =
            overall_error(GODOT_LOD_ERROR, |size, error| godot.picture(viewpoint, size, error))?;
        let (our_error, our_full) = overall_error(Settings::default().lod_error, |size, error| {
            ours.picture(gpu, size, error)
        })?;
        require_same_outlines(&their_full, &our_full)?;

        let _target = Target::new(gpu, FRAME)?;
        let [theirs, ours] = time_both(gpu, &mut godot, &mut ours, viewpoint)?.map(median);
        println!(
            "| {count} | {chunk_side} | {theirs:.1} | {ours:.1} | {:.1}x | {their_error:.2} | {our_error:.2} |",
            theirs / ours
        );
    }
    Ok(())
}

/// The same on a ground, with shadows on both sides.
pub fn run_with_shadows(gpu: &Gpu, file: &str) -> Result {
    let mesh = first_mesh(file)?;
    let mut godot = Godot::start(&mesh)?;
    println!("Rival: {}", godot.describe()?);
    println!("\nA meadow of {file} on a ground, with shadows");
    println!("| Copies | Godot's chunk | Godot, ms | Ours, ms | Ratio |\n|--:|--:|--:|--:|--:|");
    let _target = Target::new(gpu, FRAME)?;
    for count in COUNTS {
        let (transforms, viewpoint) = meadow(count);
        let scene =
            Scene { mesh: &mesh, transforms: &transforms, tinted: false, levels: true, viewpoint };
        let mut ours = Ours::new(gpu, &scene)?;
        ours.world.settings.shadows = true;
        add_ground(&mut ours, ground_under(&mesh, count))?;
        godot.add_shadows(ground_under(&mesh, count))?;
        let chunk_side = fastest_chunk_side(&mut godot, &transforms, viewpoint)?;
        godot.place(&transforms, chunk_side)?;
        require_shadows(&godot.picture(viewpoint, FRAME, GODOT_LOD_ERROR)?)?;
        // Some of our frames draw shadow maps that others reuse, so a median would flatter them.
        let [theirs, ours] = time_both(gpu, &mut godot, &mut ours, viewpoint)?;
        let (theirs, ours) = (median(theirs), ours.iter().sum::<f64>() / ours.len() as f64);
        println!("| {count} | {chunk_side} | {theirs:.1} | {ours:.1} | {:.1}x |", theirs / ours);
    }
    Ok(())
}

/// Godot's frames and ours, by turns along one path, once both are warm.
fn time_both(
    gpu: &Gpu,
    godot: &mut Godot,
    ours: &mut Ours,
    viewpoint: Viewpoint,
) -> Result<[Vec<f64>; 2]> {
    godot.set_view(FRAME, GODOT_LOD_ERROR)?;
    let (mut their_times, mut our_times, mut step) = (Vec::new(), Vec::new(), 0);
    while step < WARM_UP_FRAMES + TIMED_FRAMES {
        our_times.push(time_frame(gpu, ours, viewpoint, &mut step)?);
        their_times.push(godot.time_frame(camera_path(viewpoint, step))?);
    }
    Ok([their_times, our_times].map(|mut times| times.split_off(WARM_UP_FRAMES as usize)))
}

/// The near half of the frame is all meadow. Without shadows, under 2% of it is black.
fn require_shadows(picture: &Picture) -> Result {
    let near = &picture.pixels()[picture.pixels().len() / 2..];
    let dark = near.iter().filter(|pixel| pixel[1] < 20).count();
    if !(near.len() / 20..near.len() / 2).contains(&dark) {
        return Err(format!("Godot's picture has {dark} dark pixels of {}", near.len()).into());
    }
    Ok(())
}

fn median_once_warm(mut times: Vec<f64>) -> f64 {
    median(times.split_off(WARM_UP_FRAMES as usize))
}

/// Small chunks take more draws, and large ones draw more copies too finely or out of view.
fn fastest_chunk_side(
    godot: &mut Godot,
    transforms: &[Affine3A],
    viewpoint: Viewpoint,
) -> Result<f32> {
    godot.set_view(FRAME, GODOT_LOD_ERROR)?;
    let mut best = (f64::INFINITY, CHUNK_SIDES[0]);
    for side in CHUNK_SIDES {
        godot.place(transforms, side)?;
        let steps = 0..WARM_UP_FRAMES + TRIAL_FRAMES;
        let times = steps.map(|step| godot.time_frame(camera_path(viewpoint, step)));
        let time = median_once_warm(times.collect::<Result<_>>()?);
        if time < best.0 {
            best = (time, side);
        }
    }
    Ok(best.1)
}

/// Fails unless both sides cover the same pixels of the black background.
fn require_same_outlines(theirs: &Picture, ours: &Picture) -> Result {
    let is_covered = |pixel: &[u8; 4]| pixel[..3] != [0; 3];
    let covered = ours.pixels().iter().filter(|pixel| is_covered(pixel)).count();
    let pairs = theirs.pixels().iter().zip(ours.pixels());
    let apart = pairs.filter(|(theirs, ours)| is_covered(theirs) != is_covered(ours)).count();
    if apart as f64 >= OUTLINE_TOLERANCE * covered as f64 {
        return Err(format!("the two meadows differ in {apart} of {covered} pixels").into());
    }
    Ok(())
}
