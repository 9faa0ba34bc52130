//! The same entities in this library and in three-d, with the same mesh, camera and light.

use crate::{Result, loader::loader};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, Mesh, Picture, World,
    entities::{EntityId, Settings},
    gl::Target,
    glam::{Affine3A, Mat4, UVec2, Vec3, camera::rh},
};
use three_d::Geometry as _;

pub const FRAME: UVec2 = UVec2::new(1280, 800);

/// What both sides draw.
pub struct Scene<'a> {
    pub mesh: &'a Mesh,
    pub transforms: &'a [Affine3A],
    /// Each entity has a colour of its own. Otherwise three-d is given no colours at all.
    pub tinted: bool,
    /// Ours makes levels of detail for the mesh. three-d has none.
    pub levels: bool,
    pub viewpoint: Viewpoint,
}

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub target: Vec3,
    pub field_of_view: f32,
    pub depths: [f32; 2],
}

impl Viewpoint {
    /// Moved along +X.
    pub fn moved(self, by: f32) -> Self {
        Self { eye: self.eye + Vec3::X * by, target: self.target + Vec3::X * by, ..self }
    }

    pub fn camera(self) -> Camera {
        let ([near, far], aspect_ratio) = (self.depths, FRAME.x as f32 / FRAME.y as f32);
        let lens = rh::proj::opengl::perspective(self.field_of_view, aspect_ratio, near, far);
        Camera::looking_to(self.eye.as_dvec3(), self.target - self.eye, lens)
    }

    fn three_d_camera(self) -> three_d::Camera {
        three_d::Camera::new_perspective(
            three_d::Viewport::new_at_origo(FRAME.x, FRAME.y),
            self.eye.to_array().into(),
            self.target.to_array().into(),
            three_d::vec3(0.0, 1.0, 0.0),
            three_d::radians(self.field_of_view),
            self.depths[0],
            self.depths[1],
        )
    }
}

/// Only levels that three-d's conversion from sRGB leaves alone.
fn tint(index: usize) -> [u8; 3] {
    [255, 255 * (index % 2) as u8, 255 * (index / 2 % 2) as u8]
}

pub trait Side {
    fn look_from(&mut self, viewpoint: Viewpoint);

    /// Applies the moves, and issues a frame.
    fn frame(&mut self, moves: &[(usize, Affine3A)]) -> Result;
}

pub struct Ours {
    pub world: World,
    pub ids: Vec<EntityId>,
    camera: Camera,
}

impl Ours {
    pub fn empty(gpu: &Gpu, viewpoint: Viewpoint) -> Self {
        Self { world: World::new(gpu), ids: Vec::new(), camera: viewpoint.camera() }
    }

    pub fn new(
        gpu: &Gpu,
        &Scene { mesh, transforms, tinted, levels, viewpoint }: &Scene,
    ) -> Result<Self> {
        let mut world = World::new(gpu);
        let mesh = if levels {
            world.add_mesh_with_levels(mesh, &mesh.levels())
        } else {
            world.add_mesh(mesh)
        };
        let entity = Entity::new(mesh?, world.add_material(&Material::default())?);
        let ids = transforms.iter().enumerate().map(|(index, &transform)| {
            let color = if tinted { tint(index) } else { entity.color };
            world.spawn(Entity { transform, color, ..entity })
        });
        let ids = ids.collect::<instanced_cubes::Result<_>>()?;
        Ok(Self { world, ids, camera: viewpoint.camera() })
    }

    /// The last view again, on black. It leaves no target bound.
    pub fn picture(&mut self, gpu: &Gpu, size: UVec2, lod_error: f32) -> Result<Picture> {
        let target = Target::new(gpu, size)?;
        let usual = std::mem::replace(&mut self.world.settings.lod_error, lod_error);
        gpu.clear([0; 3]);
        self.world.render(&self.camera, size)?;
        self.world.settings.lod_error = usual;
        Ok(target.read()?)
    }
}

impl Side for Ours {
    fn look_from(&mut self, viewpoint: Viewpoint) {
        self.camera = viewpoint.camera();
    }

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
        &Scene { mesh, transforms, tinted, viewpoint, .. }: &Scene,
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
        let camera = viewpoint.three_d_camera();
        Self {
            mesh: three_d::InstancedMesh::new(context, &instances, &cpu_mesh),
            instances,
            camera,
        }
    }
}

impl Side for ThreeD {
    fn look_from(&mut self, viewpoint: Viewpoint) {
        self.camera = viewpoint.three_d_camera();
    }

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
            void main() {{
                float root = sqrt(mix(max(dot(nor, light.xyz), 0.0), 1.0, light.w));
                pixel = vec4({color} * (root * (0.8277 - 0.0523 * root) + 0.3021 * sqrt(root) - 0.0775), 1.0);
            }}"
        )
    }

    fn use_uniforms(
        &self,
        program: &three_d::Program,
        _: &dyn three_d::Viewer,
        _: &[&dyn three_d::Light],
    ) {
        let settings = Settings::default();
        let light = (-settings.light_direction.normalize())
            .extend(((settings.ambient + 0.055) / 1.055).powf(2.4));
        program.use_uniform("light", three_d::Vec4::from(light.to_array()));
    }

    fn render_states(&self) -> three_d::RenderStates {
        three_d::RenderStates { cull: three_d::Cull::Back, ..Default::default() }
    }

    fn material_type(&self) -> three_d::MaterialType {
        three_d::MaterialType::Opaque
    }
}
