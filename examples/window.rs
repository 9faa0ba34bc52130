//! A `World` in a window: 2,500 crates in one draw, with the camera circling them.
//! G turns grouping off and on, and Esc exits. `--frames N` stops after N frames.

use instanced_cubes::{
    Camera, Entity, Material, Mesh, World,
    context::{Event, SimpleWindow},
    glam::{Affine3A, Quat, Vec3},
};
use std::{env, error::Error, time::Instant};

fn main() -> Result<(), Box<dyn Error>> {
    let frames = env::args().skip_while(|word| word != "--frames").nth(1);
    let frames: u64 = frames.map_or(Ok(u64::MAX), |count| count.parse())?;

    let mut window = SimpleWindow::open("Crates", [960, 600].into())?;
    let mut world = World::new(window.gpu());
    let cube =
        Entity::new(world.add_mesh(&Mesh::cube(1.0))?, world.add_material(&Material::default())?);
    for (x, z) in (0..50u8).flat_map(|x| (0..50u8).map(move |z| (x, z))) {
        let place = Vec3::new(f32::from(x) - 24.5, 0.0, f32::from(z) - 24.5) * 1.6;
        let (transform, color) = (Affine3A::from_translation(place), [5 * x, 150, 5 * z]);
        world.spawn(Entity { transform, color, ..cube })?;
    }

    let (started, mut draws) = (Instant::now(), 0);
    for _ in 0..frames {
        for event in window.events() {
            match event {
                Event::Exit => return Ok(()),
                Event::Letter('g') => world.settings.grouping ^= true,
                _ => {}
            }
        }
        let turn = Quat::from_rotation_y(0.2 * started.elapsed().as_secs_f32());
        let size = window.size();
        let aspect_ratio = size.x as f32 / size.y as f32;
        let camera =
            Camera::looking_at(turn * Vec3::new(0.0, 75.0, 110.0), Vec3::ZERO, aspect_ratio);

        window.gpu().clear([20, 30, 50]);
        let stats = world.render(&camera, size)?;
        if std::mem::replace(&mut draws, stats.draw_calls) != draws {
            println!("Draws: {draws}");
        }
        window.present()?;
    }
    Ok(())
}
