//! A meadow of copies of a real mesh, under a low camera that moves a little in each frame.

use crate::{
    Result,
    frames::require_same_picture,
    sides::{FRAME, Ours, Scene, Side, ThreeD, Viewpoint, three_d_context},
    timing::{medians, milliseconds},
};
use instanced_cubes::{
    Gpu, Mesh, Picture,
    gl::Target,
    glam::{Affine3A, Quat, UVec2, Vec3},
    mesh::Model,
    picture_rule,
};
use std::f32::consts::TAU;

/// Copies of radius 1, turned at random on a square, and a camera 8 above the middle of one edge.
pub fn meadow(count: usize) -> (Vec<Affine3A>, Viewpoint) {
    let (side, mut random) = (2.5 * (count as f32).sqrt(), fastrand::Rng::with_seed(1));
    let copy = |_| {
        let place = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * side;
        Affine3A::from_rotation_translation(Quat::from_rotation_y(TAU * random.f32()), place)
    };
    let eye = Vec3::new(0.0, 8.0, side / 2.0);
    let target = Vec3::new(0.0, 0.0, eye.z - 30.0);
    (
        (0..count).map(copy).collect(),
        Viewpoint { eye, target, field_of_view: 50f32.to_radians(), depths: [1.0, 3.0 * side] },
    )
}

/// The sizes of meadow that suit the renderer.
pub fn counts(gpu: &Gpu) -> [usize; 3] {
    let least = if gpu.capabilities().software { 1000 } else { 10_000 };
    [least, 10 * least, 100 * least]
}

/// Where the camera is in the frame numbered `step`.
pub fn camera_path(start: Viewpoint, step: u32) -> Viewpoint {
    start.moved(0.1 * (step % 200) as f32)
}

/// The milliseconds of one whole frame, after which the camera has moved on.
pub fn time_frame(
    gpu: &Gpu,
    side: &mut dyn Side,
    viewpoint: Viewpoint,
    step: &mut u32,
) -> Result<f64> {
    *step += 1;
    side.look_from(camera_path(viewpoint, *step));
    milliseconds(|| {
        gpu.clear([0; 3]);
        side.frame(&[])?;
        gpu.finish();
        Ok(())
    })
}

/// The mesh is the first part of the model in `file`, or else a sphere.
pub fn run(gpu: &Gpu, file: Option<&str>) -> Result {
    let (target, context) = (Target::new(gpu, FRAME)?, three_d_context()?);
    let mesh = match file {
        Some(file) => first_mesh(file)?,
        None => Mesh::sphere(1.0),
    };
    println!(
        "\nA meadow of {}, with {} triangles",
        file.unwrap_or("spheres"),
        mesh.triangles().len()
    );
    println!(
        "| Copies | three-d, ms | Ours at full detail, ms | Ours, ms | Ratio | Overall error | Worst block |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    let counts: &[_] =
        if gpu.capabilities().software { &[1000, 10_000] } else { &[10_000, 100_000, 1_000_000] };
    for &count in counts {
        let (transforms, viewpoint) = meadow(count);
        let scene = |levels| Scene {
            mesh: &mesh,
            transforms: &transforms,
            tinted: false,
            levels,
            viewpoint,
        };
        let mut theirs = ThreeD::new(&context, &scene(false));
        let (mut full, mut ours) = (Ours::new(gpu, &scene(false))?, Ours::new(gpu, &scene(true))?);
        require_same_picture(gpu, &target, [&mut theirs, &mut full], &[])?;
        let [overall, worst] = require_picture_rule(gpu, &mut ours)?;
        target.bind();
        let (sides, mut steps): ([&mut dyn Side; 3], _) =
            ([&mut theirs, &mut full, &mut ours], [0; 3]);
        let [theirs, full, ours] =
            medians(|side| time_frame(gpu, sides[side], viewpoint, &mut steps[side]))?;
        println!(
            "| {count} | {theirs:.1} | {full:.1} | {ours:.2} | {:.0}x | {overall:.2} | {worst:.1} |",
            theirs / ours
        );
    }
    Ok(())
}

pub fn first_mesh(file: &str) -> Result<Mesh> {
    Ok(Model::load_fitted(file)?.parts.remove(0).mesh)
}

/// The first part of the picture rule, for levels within `lod_error` pixels. Also returns the
/// picture at full detail. `draw` takes a size and such an error.
pub fn overall_error(
    lod_error: f32,
    mut draw: impl FnMut(UVec2, f32) -> Result<Picture>,
) -> Result<(f64, Picture)> {
    let side = picture_rule::TRUTH_SAMPLES_PER_SIDE;
    let (truth, full) = (draw(FRAME * side.get(), 0.0)?.downsampled(side), draw(FRAME, 0.0)?);
    Ok((picture_rule::overall_error(&truth, &full, &draw(FRAME, lod_error)?)?, full))
}

/// Fails unless our levels keep both parts of the picture rule. Returns the two errors.
pub fn require_picture_rule(gpu: &Gpu, ours: &mut Ours) -> Result<[f64; 2]> {
    let (lod_error, side) =
        (ours.world.settings.lod_error, picture_rule::EVERYWHERE_SAMPLES_PER_SIDE);
    let (overall, _) = overall_error(lod_error, |size, error| ours.picture(gpu, size, error))?;
    let mut supersampled = |error: f32| -> Result<Picture> {
        Ok(ours.picture(gpu, FRAME * side.get(), error * side.get() as f32)?.downsampled(side))
    };
    let worst = picture_rule::worst_block(&supersampled(0.0)?, &supersampled(lod_error)?)?.error;
    if overall > picture_rule::OVERALL_ALLOWANCE || worst > picture_rule::EVERYWHERE_ALLOWANCE {
        let errors = format!("overall {overall:.2}, worst block {worst:.1}");
        return Err(format!("the levels break the picture rule: {errors}").into());
    }
    Ok([overall, worst])
}
