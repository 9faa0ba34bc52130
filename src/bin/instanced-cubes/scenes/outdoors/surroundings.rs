//! The evening light, the haze, the ground and the sky.

use crate::scenes::{
    copies::{Copies, CopiesSettings},
    palette::{mix, painted},
};
use glam::{Affine3A, UVec2, Vec3};
use instanced_cubes::{Entity, Material, Mesh, Result};
use std::f32::consts::{FRAC_PI_2, TAU};

pub const HORIZON: [u8; 3] = [216, 214, 212];
/// About 24° above the horizon.
const SUN_DIRECTION: Vec3 = Vec3::new(-0.75, -0.35, -0.2);
/// The haze scales with the ground, down to this for a few copies.
const MIN_FOG_DISTANCE: f32 = 400.0;

/// `side` is that of the square that holds the `ground`. Call this once the copies are spawned.
pub fn surround(
    copies: &mut Copies,
    ground: &Mesh,
    side: f32,
    settings: &CopiesSettings,
) -> Result<()> {
    copies.scene.has_shadows = true;
    let world = &mut copies.scene.world;
    let light = &mut world.settings;
    (light.light_direction, light.sun_color) = (SUN_DIRECTION, [255, 242, 212]);
    (light.ambient, light.sky_color, light.ground_color) = (0.62, [186, 208, 255], [170, 160, 130]);
    light.fog_distance = (1.5 * side).max(MIN_FOG_DISTANCE);
    // Added last and so drawn last, when the depth test can skip what the copies hide.
    let ground = Entity::new(world.add_mesh(ground)?, world.add_material(&Material::default())?);
    world.spawn(ground)?;
    if settings.background.is_none() {
        let glowing = Material {
            lit: false,
            two_sided: true,
            casts_shadows: false,
            fog: false,
            ..Material::default()
        };
        let sky = Entity::new(world.add_mesh(&sky()?)?, world.add_material(&glowing)?);
        world.spawn(Entity { transform: Affine3A::from_scale(Vec3::splat(8.0 * side)), ..sky })?;
    }
    Ok(())
}

/// The inside of a dome of radius 1, in the evening.
fn sky() -> Result<Mesh> {
    let dome = Mesh::surface(UVec2::new(16, 12), |uv| {
        // Finer toward the horizon, where the colour changes fastest.
        let ((height, ring), (x, z)) =
            ((uv.y * uv.y * FRAC_PI_2).sin_cos(), (uv.x * TAU).sin_cos());
        (Vec3::new(ring * x, height, ring * z), Vec3::Y)
    });
    painted(&dome, |vertex| {
        let glow = mix(HORIZON, [142, 174, 214], vertex.position.y * 7.0 - 0.25);
        mix(glow, [28, 54, 122], vertex.position.y * 5.0 - 0.55)
    })
}
