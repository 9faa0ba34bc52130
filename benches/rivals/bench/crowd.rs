//! A meadow of an animated model, standing still and playing a clip.

use crate::{
    Result,
    meadow::{counts, meadow, require_picture_rule, time_frame},
    sides::{FRAME, Ours},
    timing::{medians, warm_up},
};
use instanced_cubes::{Gpu, entities::Playback, gl::Target, mesh::Model};

/// It plays the first clip that has "run" in its name, or else the first of all.
pub fn run(gpu: &Gpu, file: &str) -> Result {
    let model = Model::load_fitted(file)?;
    let names = || model.clips().iter().map(|clip| clip.name());
    let clip = names().find(|name| name.to_lowercase().contains("run")).or(names().next());
    let (clip, levels) = (clip.ok_or(format!("{file} has no clip"))?, model.levels(|_| {}));
    println!("\nA meadow of {file}, with {} triangles, playing {clip:?}", model.triangle_count());
    println!(
        "| Copies | Still, ms | Playing, ms | Ratio | Uploaded bytes, still | Playing | Overall error | Worst block |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    let counts = counts(gpu);
    for count in counts {
        let ((transforms, viewpoint), mut random) = (meadow(count), fastrand::Rng::with_seed(3));
        let mut side = |plays: bool| -> Result<Ours> {
            let mut ours = Ours::empty(gpu, viewpoint);
            let parts = ours.world.add_model_with_levels(&model, &levels)?;
            for &transform in &transforms {
                let id = ours.world.spawn_model(&parts, transform)?;
                if plays {
                    ours.world.play(
                        id,
                        Playback { start: Some(-10.0 * random.f64()), ..Playback::new(clip) },
                    )?;
                }
            }
            Ok(ours)
        };
        let mut sides = [side(false)?, side(true)?];
        let errors =
            (count == counts[0]).then(|| require_picture_rule(gpu, &mut sides[1])).transpose()?;
        let (_target, mut steps) = (Target::new(gpu, FRAME)?, [0; 2]);
        let mut frame = |side: usize| {
            sides[side].world.time += 1.0 / 60.0;
            time_frame(gpu, &mut sides[side], viewpoint, &mut steps[side])
        };
        warm_up(2, &mut frame)?;
        let [still, playing] = medians(frame)?;
        let [still_bytes, bytes] =
            sides.map(|mut it| it.world.completed_stats().map_or(0, |stats| stats.uploaded_bytes));
        let errors =
            errors.map_or(" | ".into(), |[overall, worst]| format!("{overall:.2} | {worst:.1}"));
        println!(
            "| {count} | {still:.2} | {playing:.2} | {:.2}x | {still_bytes} | {bytes} | {errors} |",
            playing / still
        );
    }
    Ok(())
}
