// A hundred crates in one draw, without a window.

use instanced_cubes::{
    Camera, Count, Entity, Material, Mesh, World, context,
    gl::Target,
    glam::{Affine3A, UVec2, Vec3},
};

fn main() -> instanced_cubes::Result<()> {
    let gpu = context::headless(Default::default())?;
    let target = Target::new(&gpu, UVec2::new(640, 400))?;

    let mut world = World::new(&gpu);
    let cube = world.add_mesh(&Mesh::cube(1.0))?;
    let wood = world.add_material(&Material { color: [180, 90, 60], ..Material::default() })?;
    let template = world.spawn(Entity { visible: false, ..Entity::new(cube, wood) })?;
    for n in 0..100 {
        let copy = world.copy(template)?;
        let place = Vec3::new((n % 10) as f32 - 4.5, 0.0, (n / 10) as f32 - 4.5) * 2.0;
        world.set_transform(copy, Affine3A::from_translation(place))?;
    }
    let glass = world.add_material(&Material { blend: Some(0.5), ..Material::default() })?;
    world.spawn(Entity::new(cube, glass))?;

    gpu.clear([20, 30, 50]);
    let camera = Camera::looking_at(Vec3::new(0.0, 18.0, 24.0), Vec3::ZERO, 1.6);
    let stats = world.render(&camera, target.size())?;
    assert_eq!((stats.draw_calls, stats.instanced_draws), (2, Count::Ready(1)));
    assert_eq!(stats.submitted_draws, Count::Ready(101));

    for single in world.explain() {
        println!("One entity was drawn alone: {}", single.reason);
    }
    println!("The middle pixel is {:?}", target.read()?.pixel(320, 200));
    Ok(())
}
