//! A meadow of a model of many parts, beside the same shape as one part, and under a surface shader.

use crate::{
    Result,
    meadow::{counts, meadow, require_picture_rule, time_frame},
    sides::{FRAME, Ours},
    timing::{medians, warm_up},
};
use instanced_cubes::{
    Gpu, Material, Mesh,
    entities::Shader,
    gl::Target,
    glam::{Affine3A, Quat, Vec3},
    mesh::{Model, Part, Placement, Vertex},
};

const UNCHANGED: &str =
    "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) { return color; }";

/// Without a `file`, the model is a figure of 15 parts.
pub fn run(gpu: &Gpu, file: Option<&str>) -> Result {
    let model = file.map_or_else(figure, |file| Ok(Model::load_fitted(file)?))?;
    let (name, merged) = (file.unwrap_or("a figure"), as_one_part(&model)?);
    println!(
        "\nA meadow of {name}: {} parts, {} triangles",
        model.placements.len(),
        model.triangle_count()
    );
    println!(
        "| Copies | As one part, ms | As it is, ms | Ratio | With a surface shader, ms | Ratio |\n|--:|--:|--:|--:|--:|--:|"
    );
    let counts = counts(gpu);
    for count in counts {
        let (transforms, viewpoint) = meadow(count);
        let side = |model: &Model, shader: Shader| -> Result<Ours> {
            let mut ours = Ours::empty(gpu, viewpoint);
            let mut parts = ours.world.add_model(model)?;
            for part in &mut parts {
                let material = Material {
                    shader: shader.clone(),
                    ..ours.world.material(part.material)?.clone()
                };
                part.material = ours.world.add_material(&material)?;
            }
            transforms
                .iter()
                .try_for_each(|&transform| ours.world.spawn_model(&parts, transform).map(drop))?;
            Ok(ours)
        };
        let mut sides = [
            side(&merged, Shader::Standard)?,
            side(&model, Shader::Standard)?,
            side(&model, Shader::Surface(UNCHANGED.into()))?,
        ];
        if count == counts[0] {
            sides.iter_mut().try_for_each(|side| require_picture_rule(gpu, side).map(drop))?;
        }
        let (_target, mut steps) = (Target::new(gpu, FRAME)?, [0; 3]);
        let mut frame =
            |side: usize| time_frame(gpu, &mut sides[side], viewpoint, &mut steps[side]);
        warm_up(3, &mut frame)?;
        let [one, many, shaded] = medians(frame)?;
        println!(
            "| {count} | {one:.2} | {many:.2} | {:.2}x | {shaded:.2} | {:.2}x |",
            many / one,
            shaded / many
        );
    }
    Ok(())
}

/// A head, a chest, hips, and three parts for each limb. Each has a mesh of its own.
fn figure() -> Result<Model> {
    let mut model = Model::default();
    let mut add = |size: [f32; 3], at: [f32; 3], lean: f32| {
        let transform = Affine3A::from_scale_rotation_translation(
            size.into(),
            Quat::from_rotation_z(lean),
            at.into(),
        );
        let mut placement = Placement::new(model.parts.len() as u32);
        placement.transform = transform;
        model.placements.push(placement);
        model.parts.push(Part::new(Mesh::sphere(1.0)));
    };
    add([0.17, 0.2, 0.18], [0.0, 0.78, 0.0], 0.0);
    add([0.27, 0.3, 0.18], [0.0, 0.33, 0.0], 0.0);
    add([0.24, 0.16, 0.17], [0.0, 0.0, 0.0], 0.0);
    for side in [-1.0, 1.0] {
        for (size, [x, y], lean) in [
            ([0.09, 0.2, 0.09], [0.35, 0.38], 0.5),
            ([0.07, 0.18, 0.07], [0.48, 0.08], 0.3),
            ([0.07, 0.08, 0.06], [0.54, -0.13], 0.0),
            ([0.12, 0.25, 0.12], [0.14, -0.28], 0.05),
            ([0.09, 0.22, 0.09], [0.16, -0.66], 0.0),
            ([0.09, 0.06, 0.15], [0.17, -0.89], 0.0),
        ] {
            add(size, [side * x, y, 0.0], side * lean);
        }
    }
    Ok(model)
}

/// Every placement in one mesh, in the material of the first part.
fn as_one_part(model: &Model) -> Result<Model> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for &Placement { part, transform, .. } in &model.placements {
        let (mesh, first) = (&model.parts[part as usize].mesh, vertices.len() as u32);
        let normal_matrix = transform.matrix3.inverse().transpose();
        triangles
            .extend(mesh.triangles().iter().map(|corners| corners.map(|corner| first + corner)));
        vertices.extend(mesh.vertices().iter().map(|&vertex| Vertex {
            position: transform.transform_point3(vertex.position),
            normal: (normal_matrix * vertex.normal).normalize_or(Vec3::Y),
            ..vertex
        }));
    }
    let mut merged = model.clone();
    merged.parts.truncate(1);
    (merged.parts[0].mesh, merged.placements) =
        (Mesh::new(vertices, triangles)?, vec![Placement::new(0)]);
    Ok(merged)
}
