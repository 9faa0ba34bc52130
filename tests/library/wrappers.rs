//! No safe sequence of calls to the `gl` wrappers crashes, or draws the wrong thing.

use instanced_cubes::{
    Error, Gpu, Mesh, Picture, World, context,
    gl::{
        Attribute::{self, Floats},
        Buffer, Geometry, Layout, Primitive, Program, Recipe, ShaderSet, Target, Usage,
        VertexArray,
        query::Meter,
    },
    glam::{Mat4, UVec2, Vec2, Vec3, Vec4},
    glow::{self, HasContext},
};
use std::{error::Error as _, io, panic};

const VERTEX: &str = "#version 330 core
    layout(location = 0) in vec2 position;
    layout(location = 1) in mat4 model;
    uniform bool placed;
    void main() { gl_Position = (placed ? model : mat4(1)) * vec4(position, 0, 1); }";
const FRAGMENT: &str =
    "#version 330 core\nuniform vec4 color; out vec4 pixel; void main() { pixel = color; }";
const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

fn start() -> (Gpu, Target) {
    let gpu = context::headless(Default::default()).unwrap();
    let target = Target::new(&gpu, UVec2::splat(8)).unwrap();
    gpu.viewport(target.size().into());
    gpu.clear([0; 3]);
    (gpu, target)
}

fn program(gpu: &Gpu) -> Program {
    Program::new(gpu, Recipe::Text { vertex: VERTEX.into(), fragment: FRAGMENT.into() }).unwrap()
}

/// A triangle that covers the frame.
fn triangle(gpu: &Gpu, instances: Option<(Buffer, Layout)>) -> Result<VertexArray, Error> {
    let corners = [Vec2::NEG_ONE, Vec2::new(3.0, -1.0), Vec2::new(-1.0, 3.0)];
    let layout = Layout { first_location: 0, attributes: &[Floats(2)] };
    VertexArray::new(
        gpu,
        "triangle",
        Geometry::triangles(gpu, "triangle", (&corners, layout), &[0, 1, 2])?,
        instances,
    )
}

fn with_matrices(
    gpu: &Gpu,
    first_location: u32,
    attributes: &'static [Attribute],
) -> Result<VertexArray, Error> {
    let buffer = Buffer::new(gpu, "matrices")?;
    buffer.fill(&[Mat4::from_translation(Vec3::X)], Usage::Static)?;
    triangle(gpu, Some((buffer, Layout { first_location, attributes })))
}

#[test]
fn a_guard_draws_its_own_array_after_another_was_bound() {
    let (gpu, target) = start();
    let (program, indexed) = (program(&gpu), triangle(&gpu, None).unwrap());
    program.bind().set("color", RED);
    let first = indexed.bind();
    let unindexed =
        VertexArray::new(&gpu, "none", Geometry::generated(Primitive::Points, 1), None).unwrap();
    unindexed.bind();
    first.draw();
    drop(unindexed);
    VertexArray::new(&gpu, "gone", Geometry::generated(Primitive::Points, 1), None).unwrap();
    first.draw_instanced(0..2);
    assert_eq!(target.read().unwrap().pixel(4, 4), [255, 0, 0, 255]);
    gpu.check().unwrap();
}

#[test]
fn a_guard_sets_its_own_programs_uniforms_after_another_was_bound() {
    let (gpu, target) = start();
    let (a, b, triangle) = (program(&gpu), program(&gpu), triangle(&gpu, None).unwrap());
    let first = a.bind();
    b.bind().set("color", Vec4::ONE);
    first.set("color", RED);
    triangle.bind().draw();
    assert_eq!(target.read().unwrap().pixel(4, 4), [255; 4]);
    a.bind();
    triangle.bind().draw();
    assert_eq!(target.read().unwrap().pixel(4, 4), [255, 0, 0, 255]);
}

#[test]
fn sixteen_floats_are_a_mat4_and_a_layout_that_gl_cannot_take_is_an_error() {
    let (gpu, target) = start();
    let (program, array) = (program(&gpu), with_matrices(&gpu, 1, &[Floats(16)]).unwrap());
    program.bind().set("color", RED);
    program.bind().set("placed", true);
    array.bind().draw_instanced(0..1);
    let picture = target.read().unwrap();
    assert_eq!([picture.pixel(1, 6)[0], picture.pixel(6, 6)[0]], [0, 255]);

    for (location, attributes) in
        [(1, &[Floats(5)]), (1, &[Floats(0)]), (0, &[Floats(4)]), (u32::MAX, &[Floats(4)])]
    {
        assert!(matches!(with_matrices(&gpu, location, attributes), Err(Error::Invalid(_))));
    }
    gpu.check().unwrap();
}

#[test]
fn a_range_that_wraps_is_refused_before_it_reaches_gl() {
    let (gpu, _target) = start();
    let array = with_matrices(&gpu, 1, &[Floats(4), Floats(4), Floats(4), Floats(4)]).unwrap();
    let buffer = Buffer::new(&gpu, "one").unwrap();
    buffer.fill(&[0u64], Usage::Static).unwrap();
    let refusal = |call: &dyn Fn()| {
        let payload = panic::catch_unwind(panic::AssertUnwindSafe(call)).unwrap_err();
        payload
            .downcast_ref::<String>()
            .cloned()
            .unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
    };
    assert!(refusal(&|| array.bind().draw_instanced(0..1 << 58)).contains("past the last record"));
    assert!(refusal(&|| buffer.write([(1 << 61, &[0u64][..])])).contains("past the end"));
    gpu.check().unwrap();
}

#[test]
fn shaders_can_be_replaced_with_themselves_while_a_program_is_bound() {
    let (gpu, _target) = start();
    let (_world, program) = (World::new(&gpu), program(&gpu));
    let bound = program.bind();
    gpu.use_shaders(gpu.shaders().clone()).unwrap();
    bound.set("color", RED);
    gpu.check().unwrap();
}

#[test]
fn the_library_holds_only_its_own_shaders_and_takes_a_callers() {
    let (gpu, target) = start();
    let _world = World::new(&gpu);
    assert!(gpu.shaders().files().all(|(name, _)| name.starts_with("entities/")));
    let fragment = "#version 330 core\n#include \"color.glsl\"\nout vec4 pixel; void main() { pixel = COLOR; }";
    gpu.add_shaders(&[
        ("own/flat.vert", VERTEX),
        ("own/flat.frag", fragment),
        ("own/color.glsl", "#define COLOR vec4(1)"),
    ]);
    let program = Program::new(&gpu, Recipe::files("own/flat")).unwrap();
    gpu.use_shaders(ShaderSet::from_iter([("own/color.glsl", "#define COLOR vec4(0, 1, 0, 1)")]))
        .unwrap();
    program.bind();
    triangle(&gpu, None).unwrap().bind().draw();
    assert_eq!(target.read().unwrap().pixel(4, 4), [0, 255, 0, 255]);
}

#[test]
#[allow(unsafe_code)]
fn running_out_of_memory_outside_an_allocation_fails_the_check() {
    // NVIDIA's driver takes no memory for a texture until it is used.
    let device = context::devices().unwrap().iter().position(|device| device.software);
    let gpu = context::headless(context::HeadlessOptions { device, debug: None }).unwrap();
    let gl = gpu.raw();
    // SAFETY: no pixels are passed, and no driver has room for these 8 TiB.
    unsafe {
        gl.bind_texture(glow::TEXTURE_2D_ARRAY, Some(gl.create_texture().unwrap()));
        let [side, layers] = [glow::MAX_TEXTURE_SIZE, glow::MAX_ARRAY_TEXTURE_LAYERS]
            .map(|name| gl.get_parameter_i32(name));
        let (stored, pixels) = (glow::RGBA32F as i32, glow::PixelUnpackData::Slice(None));
        gl.tex_image_3d(
            glow::TEXTURE_2D_ARRAY,
            0,
            stored,
            side,
            side,
            layers,
            0,
            glow::RGBA,
            glow::FLOAT,
            pixels,
        );
    }
    // A later allocation neither takes the blame nor hides the error.
    Buffer::new(&gpu, "small").unwrap().allocate(16, Usage::Static).unwrap();
    assert!(matches!(gpu.check(), Err(Error::OutOfMemory(_))));
}

#[test]
fn a_meter_that_is_never_polled_keeps_a_bounded_number_of_frames() {
    let (gpu, _target) = start();
    let mut meter = Meter::new(&gpu);
    (0..1000).for_each(|_| _ = meter.begin_frame().unwrap().end());
    let kept: Vec<_> = std::iter::from_fn(|| meter.wait()).map(|stats| stats.frame).collect();
    assert!(kept.len() < 300 && kept.ends_with(&[998, 999]));
}

#[test]
fn a_shape_that_is_not_finite_is_refused() {
    let mut world = World::new(&start().0);
    for mesh in [Mesh::cube(f32::NAN), Mesh::surface(UVec2::ONE, |_| (Vec3::INFINITY, Vec3::Y))] {
        assert!(world.add_mesh(&mesh).unwrap_err().to_string().contains("finite"));
    }
}

#[test]
fn errors_keep_their_source_and_pictures_can_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let missing = Picture::load(&path).unwrap_err();
    assert_eq!(
        missing.source().unwrap().downcast_ref::<io::Error>().unwrap().kind(),
        io::ErrorKind::NotFound
    );
    for alpha in [255, 7] {
        let picture = Picture::from_fn(UVec2::new(3, 2), |x, y| [x as u8, y as u8, 9, alpha]);
        picture.save(&path).unwrap();
        assert_eq!(Picture::load(&path).unwrap(), picture);
    }
    let (gpu, target) = start();
    assert!(format!("{:?}", (World::new(&gpu), target)).contains("entities: 0"));
}
