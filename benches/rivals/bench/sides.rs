//! The same entities in this library and in three-d, with the same mesh, camera and light.

use crate::{Result, loader::loader};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, World,
    entities::{EntityId, Settings},
    glam::{Affine3A, Mat4, UVec2, Vec3, camera::rh},
};
use three_d::Geometry as _;

pub const FRAME: UVec2 = UVec2::new(1280, 800);
pub const FIELD_OF_VIEW: f32 = 0.8;

/// What both sides draw.
pub struct Scene<'a> {
    pub mesh: &'a Mesh,
    pub transforms: &'a [Affine3A],
    /// Each entity has a colour of its own. Otherwise three-d is given no colours at all.
    pub tinted: bool,
    /// The camera looks at the origin from this far along +Z.
    pub distance: f32,
}

/// Only levels that three-d's conversion from sRGB leaves alone.
fn tint(index: usize) -> [u8; 3] {
    [255, 255 * (index % 2) as u8, 255 * (index / 2 % 2) as u8]
}

pub trait Side {
    /// Applies the moves, and issues a frame.
    fn frame(&mut self, moves: &[(usize, Affine3A)]) -> Result;
}

pub struct Ours {
    pub world: World,
    ids: Vec<EntityId>,
    camera: Camera,
}

impl Ours {
    pub fn new(gpu: &Gpu, &Scene { mesh, transforms, tinted, distance }: &Scene) -> Result<Self> {
        let mut world = World::new(gpu);
        let entity = Entity::new(world.add_mesh(mesh)?, world.add_material(&Material::default())?);
        let ids = transforms.iter().enumerate().map(|(index, &transform)| {
            let color = if tinted { tint(index) } else { entity.color };
            world.spawn(Entity { transform, color, ..entity })
        });
        let ids = ids.collect::<instanced_cubes::Result<_>>()?;
        let aspect_ratio = FRAME.x as f32 / FRAME.y as f32;
        let camera = Camera {
            view: rh::view::look_at_mat4(Vec3::Z * distance, Vec3::ZERO, Vec3::Y),
            projection: rh::proj::opengl::perspective(
                FIELD_OF_VIEW,
                aspect_ratio,
                distance / 2.0,
                distance * 2.0,
            ),
        };
        Ok(Self { world, ids, camera })
    }
}

impl Side for Ours {
    fn frame(&mut self, moves: &[(usize, Affine3A)]) -> Result {
        for &(index, transform) in moves {
            self.world.set_transform(self.ids[index], transform)?;
        }
        self.world.render(&self.camera, FRAME)?;
        Ok(())
    }
}

pub struct ThreeD {
    mesh: three_d::InstancedMesh,
    instances: three_d::Instances,
    camera: three_d::Camera,
}

/// three-d has a glow of its own, so it loads the functions of the current context again.
pub fn three_d_context() -> Result<three_d::Context> {
    // SAFETY: a context is current.
    let gl = unsafe { three_d::context::Context::from_loader_function_cstr(loader()?) };
    Ok(three_d::Context::from_gl_context(gl.into())?)
}

impl ThreeD {
    pub fn new(
        context: &three_d::Context,
        &Scene { mesh, transforms, tinted, distance }: &Scene,
    ) -> Self {
        let vertices = || mesh.vertices().iter();
        let cpu_mesh = three_d::CpuMesh {
            positions: three_d::Positions::F32(
                vertices().map(|v| v.position.to_array().into()).collect(),
            ),
            normals: Some(vertices().map(|v| v.normal.to_array().into()).collect()),
            indices: three_d::Indices::U32(mesh.triangles().concat()),
            ..Default::default()
        };
        let instances = three_d::Instances {
            transformations: transforms.iter().map(matrix).collect(),
            colors: tinted.then(|| (0..transforms.len()).map(|index| tint(index).into()).collect()),
            ..Default::default()
        };
        let camera = three_d::Camera::new_perspective(
            three_d::Viewport::new_at_origo(FRAME.x, FRAME.y),
            three_d::vec3(0.0, 0.0, distance),
            three_d::vec3(0.0, 0.0, 0.0),
            three_d::vec3(0.0, 1.0, 0.0),
            three_d::radians(FIELD_OF_VIEW),
            distance / 2.0,
            distance * 2.0,
        );
        Self {
            mesh: three_d::InstancedMesh::new(context, &instances, &cpu_mesh),
            instances,
            camera,
        }
    }
}

impl Side for ThreeD {
    fn frame(&mut self, moves: &[(usize, Affine3A)]) -> Result {
        for (index, transform) in moves {
            self.instances.transformations[*index] = matrix(transform);
        }
        if !moves.is_empty() {
            self.mesh.set_instances(&self.instances);
        }
        self.mesh.render_with_material(
            &Lambert { tinted: self.instances.colors.is_some() },
            &self.camera,
            &[],
        );
        Ok(())
    }
}

fn matrix(transform: &Affine3A) -> three_d::Mat4 {
    Mat4::from(*transform).to_cols_array_2d().into()
}

/// The library's lighting. three-d's own lit material is physically based, and far dearer.
struct Lambert {
    tinted: bool,
}

impl three_d::Material for Lambert {
    fn id(&self) -> three_d::EffectMaterialId {
        three_d::EffectMaterialId(self.tinted.into())
    }

    fn fragment_shader_source(&self, _: &[&dyn three_d::Light]) -> String {
        let color = if self.tinted { "col.rgb" } else { "vec3(1.0)" };
        format!(
            "uniform vec4 light; in vec3 nor; in vec4 col; layout(location = 0) out vec4 pixel;
            void main() {{ pixel = vec4({color} * mix(max(dot(nor, light.xyz), 0.0), 1.0, light.w), 1.0); }}"
        )
    }

    fn use_uniforms(
        &self,
        program: &three_d::Program,
        _: &dyn three_d::Viewer,
        _: &[&dyn three_d::Light],
    ) {
        let settings = Settings::default();
        let light = (-settings.light_direction.normalize()).extend(settings.ambient);
        program.use_uniform("light", three_d::Vec4::from(light.to_array()));
    }

    fn render_states(&self) -> three_d::RenderStates {
        three_d::RenderStates { cull: three_d::Cull::Back, ..Default::default() }
    }

    fn material_type(&self) -> three_d::MaterialType {
        three_d::MaterialType::Opaque
    }
}
