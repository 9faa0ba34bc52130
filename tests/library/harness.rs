use instanced_cubes::{
    Camera, Entity, FrameStats, Gpu, Material, Mesh, Picture, World, context,
    entities::{EntityId, Shader},
    gl::Target,
    glam::{Affine3A, UVec2, Vec3},
    glow::{self, HasContext},
    picture_rule,
};
use std::num::NonZeroU32;

pub const BACKGROUND: [u8; 4] = [0, 0, 40, 255];

/// A context and a frame to draw worlds into. The camera sees about 4.6 either side of the origin.
pub struct Studio {
    pub gpu: Gpu,
    pub target: Target,
    pub camera: Camera,
}

impl Studio {
    pub fn new() -> (Self, World) {
        let gpu = context::headless(Default::default()).unwrap();
        let target = Target::new(&gpu, UVec2::splat(128)).unwrap();
        let world = World::new(&gpu);
        (Self { gpu, target, camera: Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO, 1.0) }, world)
    }

    pub fn stats(&self, world: &mut World) -> FrameStats {
        self.gpu.clear([0, 0, 40]);
        let issued = world.render(&self.camera, self.target.size()).unwrap();
        self.gpu.finish();
        self.gpu.check().unwrap();
        let completed = world.completed_stats().unwrap();
        assert_eq!(completed.frame, issued.frame);
        completed
    }

    /// Draw calls, instanced draws, submitted draws and groups.
    pub fn counts(&self, world: &mut World) -> [u64; 4] {
        let stats = self.stats(world);
        [stats.draw_calls, stats.instanced_draws, stats.submitted_draws, stats.instance_groups]
    }

    pub fn picture(&self, world: &mut World) -> Picture {
        self.stats(world);
        self.target.read().unwrap()
    }

    /// Binds a new framebuffer of four samples to `target`, as a caller of the library would.
    #[allow(unsafe_code)]
    pub fn bind_multisampled(&self, target: u32) -> Option<glow::Framebuffer> {
        let (gl, [width, height]) = (self.gpu.raw(), self.target.size().as_ivec2().to_array());
        // SAFETY: these make and bind GL objects, which the context frees.
        unsafe {
            let framebuffer = gl.create_framebuffer().ok();
            gl.bind_framebuffer(target, framebuffer);
            for (format, slot) in [
                (glow::RGBA8, glow::COLOR_ATTACHMENT0),
                (glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT),
            ] {
                let buffer = gl.create_renderbuffer().ok();
                gl.bind_renderbuffer(glow::RENDERBUFFER, buffer);
                gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, 4, format, width, height);
                gl.framebuffer_renderbuffer(target, slot, glow::RENDERBUFFER, buffer);
            }
            framebuffer
        }
    }

    /// The overall error and the worst block of the default levels, in a frame of this size, which
    /// becomes the studio's. The last frame that it draws is the default one.
    pub fn picture_errors(&mut self, world: &mut World, size: UVec2) -> [f64; 2] {
        let lod_error = world.settings.lod_error;
        let mut draw = |side: NonZeroU32, lod_error: f32| {
            self.target = Target::with_reversed_depth(&self.gpu, size * side.get()).unwrap();
            world.settings.lod_error = lod_error * side.get() as f32;
            self.picture(world).downsampled(side)
        };
        let (one, sixteen) = (NonZeroU32::MIN, picture_rule::EVERYWHERE_SAMPLES_PER_SIDE);
        let worst =
            picture_rule::worst_block(&draw(sixteen, 0.0), &draw(sixteen, lod_error)).unwrap();
        let truth = draw(picture_rule::TRUTH_SAMPLES_PER_SIDE, 0.0);
        [
            picture_rule::overall_error(&truth, &draw(one, 0.0), &draw(one, lod_error)).unwrap(),
            worst.error,
        ]
    }
}

pub fn keeps_picture_rule([overall, worst_block]: [f64; 2]) -> bool {
    overall <= picture_rule::OVERALL_ALLOWANCE && worst_block <= picture_rule::EVERYWHERE_ALLOWANCE
}

/// Adds the mesh and the material, and returns an entity of them that is not spawned yet.
pub fn entity_in(world: &mut World, mesh: &Mesh, material: &Material) -> Entity {
    Entity::new(world.add_mesh(mesh).unwrap(), world.add_material(material).unwrap())
}

pub fn cube_in(world: &mut World, material: &Material) -> Entity {
    entity_in(world, &Mesh::cube(1.0), material)
}

/// The number in an environment variable, which sets the length or the seed of a sweep.
pub fn env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

pub fn spawn_many(world: &mut World, entity: Entity, count: usize) -> Vec<EntityId> {
    (0..count).map(|_| world.spawn(entity).unwrap()).collect()
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// Draws an entity `shift` to the left of where it is, in its plain colour.
pub fn raw_material(shift: f32) -> Material {
    let vertex = format!(
        "#version 330 core
        layout(location = 0) in vec3 position;
        uniform mat4 model, view_projection;
        void main() {{ gl_Position = view_projection * (model * vec4(position, 1) - vec4({shift}, 0, 0, 0)); }}"
    );
    let fragment =
        "#version 330 core\nuniform vec4 color; out vec4 pixel; void main() { pixel = color; }"
            .into();
    Material { shader: Shader::Raw { vertex, fragment }, ..Material::default() }
}

pub fn surface_material(color: &str) -> Material {
    let text = format!(
        "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) {{\n return {color};\n}}"
    );
    Material { shader: Shader::Surface(text), lit: false, ..Material::default() }
}

/// Puts `expected`, which is in spawn order, in an order that gives a fresh world the same ties in
/// depth: opaque entities are drawn by slot, and blended ones by when they were spawned.
pub fn in_drawing_order<T>(world: &World, expected: &mut [T], id: impl Fn(&T) -> EntityId) {
    let slots: std::collections::HashMap<_, _> = world.entities().zip(1..).collect();
    assert_eq!((slots.len(), world.entity_count()), (expected.len(), expected.len()));
    let is_blended = |id| world.material(world.get(id).unwrap().material).unwrap().blend.is_some();
    expected
        .sort_by_cached_key(|entity| if is_blended(id(entity)) { 0 } else { slots[&id(entity)] });
}
