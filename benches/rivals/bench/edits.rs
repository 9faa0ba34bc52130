//! What edits, rays and a long flight cost among a million entities, under a moving camera.

use crate::{
    Result,
    meadow::{camera_path, meadow, time_frame},
    sides::{FRAME, Ours, Scene, Viewpoint},
    timing::{median, medians, milliseconds},
};
use instanced_cubes::{
    Gpu, Material, Mesh,
    gl::Target,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

const COUNT: usize = 1_000_000;
const RAYS: usize = 20;
/// A frame of the flight is held to the median of this many on each side of it.
const NEIGHBOURS: usize = 5;

pub fn run(gpu: &Gpu) -> Result {
    let (_target, mesh) = (Target::new(gpu, FRAME)?, Mesh::sphere(1.0));
    let (transforms, viewpoint) = meadow(COUNT);
    let scene =
        Scene { mesh: &mesh, transforms: &transforms, tinted: false, levels: true, viewpoint };
    println!(
        "\n| A million spheres, in each frame | Frame, ms | Against the first of its kind |\n|---|--:|--:|"
    );
    single_edits(gpu, &mut Ours::new(gpu, &scene)?, &scene)?;
    all_moving(gpu, &mut Ours::new(gpu, &scene)?, &scene)?;
    flight(gpu, &mut Ours::new(gpu, &scene)?, &scene)
}

fn print_rows<const N: usize>(names: [&str; N], times: [f64; N]) {
    for (name, ms) in names.into_iter().zip(times) {
        println!("| {name} | {ms:.2} | {:.2}x |", ms / times[0]);
    }
}

fn single_edits(gpu: &Gpu, ours: &mut Ours, scene: &Scene) -> Result {
    let red = ours.world.add_material(&Material { color: [255, 0, 0], ..Material::default() })?;
    let cube = ours.world.add_mesh(&Mesh::cube(1.0))?;
    let (mut random, mut step) = (fastrand::Rng::with_seed(4), 0);
    // The index and the resident records are made in these.
    (0..5).try_for_each(|_| time_frame(gpu, ours, scene.viewpoint, &mut step).map(drop))?;
    let times = medians(|case| {
        let index = random.usize(..COUNT);
        let (id, mirrored) =
            (ours.ids[index], scene.transforms[index] * Affine3A::from_scale(Vec3::NEG_ONE));
        let editing = milliseconds(|| {
            Ok(match case {
                0 => Ok(()),
                1 => ours.world.set_material(id, red),
                2 => ours.world.set_mesh(id, cube),
                3 => ours.world.set_transform(id, mirrored),
                _ => ours.world.set_highlighted(id, true),
            }?)
        })?;
        Ok(editing + time_frame(gpu, ours, scene.viewpoint, &mut step)?)
    })?;
    print_rows(
        ["No edit", "One new material", "One new mesh", "One mirrored", "One highlighted"],
        times,
    );
    Ok(())
}

fn all_moving(gpu: &Gpu, ours: &mut Ours, scene: &Scene) -> Result {
    let (mut random, mut step) = (fastrand::Rng::with_seed(5), 0);
    let times = medians(|case| {
        let turn = Affine3A::from_quat(Quat::from_rotation_y(0.05 * step as f32));
        let moved = |index: usize| scene.transforms[index] * turn;
        let camera = camera_path(scene.viewpoint, step).camera();
        let editing = milliseconds(|| {
            match case {
                2 => (ours.ids.iter().enumerate())
                    .try_for_each(|(index, &id)| ours.world.set_transform(id, moved(index)))?,
                _ => ours.world.set_transforms(&ours.ids, moved)?,
            }
            for _ in 0..if case == 1 { RAYS } else { 0 } {
                ours.world.pick(
                    &camera,
                    FRAME,
                    Vec2::new(random.f32(), random.f32()) * FRAME.as_vec2(),
                )?;
            }
            Ok(())
        })?;
        Ok(editing + time_frame(gpu, ours, scene.viewpoint, &mut step)?)
    })?;
    print_rows(
        ["All move, by `set_transforms`", "The same, and 20 rays", "All move, one by one"],
        times,
    );
    Ok(())
}

/// Into the meadow and round, climbing and diving, while a hundred entities a frame are replaced
/// by others elsewhere. It sees from a few thousand of them to most.
fn flight(gpu: &Gpu, ours: &mut Ours, scene: &Scene) -> Result {
    let frames = if gpu.capabilities().software { 300 } else { 3000 };
    let (mut random, mut times) = (fastrand::Rng::with_seed(6), Vec::new());
    for frame in 0..frames {
        let angle = std::f32::consts::TAU * frame as f32 / frames as f32;
        let around = |angle: f32| Vec3::new(angle.sin(), 0.0, angle.cos());
        let eye = around(angle) * 0.9 * scene.viewpoint.eye.z + Vec3::Y * 30.0;
        let target =
            eye - 30.0 * around(3.0 * angle) - Vec3::Y * (24.0 - 18.0 * (2.0 * angle).cos());
        let camera = Viewpoint { eye, target, ..scene.viewpoint }.camera();
        gpu.clear([0; 3]);
        times.push(milliseconds(|| {
            for _ in 0..100 {
                let index = random.usize(..COUNT);
                let mut entity = ours.world.get(ours.ids[index])?;
                entity.transform = scene.transforms[random.usize(..COUNT)];
                ours.world.remove(ours.ids[index])?;
                ours.ids[index] = ours.world.spawn(entity)?;
            }
            Ok(ours.world.render(&camera, FRAME).map(drop)?)
        })?);
        gpu.finish();
    }
    // The first frames bake the impostor and build the index, and have no frames before them.
    let spike = |around: &[f64]| (around[NEIGHBOURS] / median(around.to_vec()), around[NEIGHBOURS]);
    let spikes = times.windows(2 * NEIGHBOURS + 1).map(spike).zip(NEIGHBOURS..);
    let ((ratio, ms), frame) = spikes.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).ok_or("no frames")?;
    println!(
        "\nIn a flight of {frames} frames, the worst took {ratio:.2}x the CPU time of those around it: {ms:.2} ms, in frame {frame}."
    );
    Ok(())
}
