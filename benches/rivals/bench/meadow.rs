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
    glam::{Affine3A, Quat, Vec3},
    mesh::Model,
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

/// The milliseconds of one whole frame, after which the camera has moved on.
pub fn time_frame(
    gpu: &Gpu,
    side: &mut dyn Side,
    viewpoint: Viewpoint,
    step: &mut u32,
) -> Result<f64> {
    *step += 1;
    side.look_from(viewpoint.moved(0.1 * (*step % 200) as f32));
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
        Some(file) => Model::load_fitted(file)?.parts.remove(0).mesh,
        None => Mesh::sphere(1.0),
    };
    println!(
        "\nA meadow of {}, with {} triangles",
        file.unwrap_or("spheres"),
        mesh.triangles().len()
    );
    println!(
        "| Copies | three-d, ms | Ours at full detail, ms | Ours, ms | Ratio | Levels beyond full detail's error |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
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
        let excess = excess_error(gpu, [&mut full, &mut ours], viewpoint)?;
        if excess > 2.0 {
            return Err(format!(
                "the levels are {excess:.2} further from the truth than full detail"
            )
            .into());
        }
        target.bind();
        let (sides, mut steps): ([&mut dyn Side; 3], _) =
            ([&mut theirs, &mut full, &mut ours], [0; 3]);
        let [theirs, full, ours] =
            medians(|side| time_frame(gpu, sides[side], viewpoint, &mut steps[side]))?;
        println!(
            "| {count} | {theirs:.1} | {full:.1} | {ours:.2} | {:.0}x | {excess:.2} |",
            theirs / ours
        );
    }
    Ok(())
}

/// The picture rule of `docs/comparing.md`.
fn excess_error(gpu: &Gpu, [full, ours]: [&mut Ours; 2], viewpoint: Viewpoint) -> Result<f64> {
    let blocks = |side: &mut Ours, samples: u32| -> Result<Picture> {
        let target = Target::new(gpu, FRAME * samples)?;
        gpu.clear([0; 3]);
        side.world.render(&viewpoint.camera(), target.size())?;
        Ok(target.read()?.downsampled((8 * samples).try_into()?))
    };
    let truth = blocks(full, 3)?;
    let error = |picture: Picture| {
        let pairs = picture.pixels().iter().zip(truth.pixels()).filter(|(_, truth)| truth[0] > 0);
        pairs.clone().map(|(a, b)| f64::from(a[0].abs_diff(b[0]))).sum::<f64>()
            / pairs.count() as f64
    };
    Ok(error(blocks(ours, 1)?) - error(blocks(full, 1)?))
}
