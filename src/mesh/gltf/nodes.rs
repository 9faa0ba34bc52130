//! Walks the scene, and places each node's parts, once for each of its instances.

use super::{
    buffers::Document,
    container,
    materials::srgb,
    parts::Parts,
    schema::{Attributes, Node, Parsed, Root, at},
};
use crate::{
    Error, Result,
    mesh::model::{Model, Placement},
};
use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use std::path::Path;

pub fn load(path: &Path, bytes: &[u8], fit: bool) -> Result<Model> {
    let read = || {
        let (root, binary_chunk) = container::parse(bytes)?;
        let document = Document::new(&root, path, binary_chunk, bytes.len());
        let (mut model, places) = place_parts(&document)?;
        let (centre, scale) = if fit { fitting(&model, &places) } else { (DVec3::ZERO, 1.0) };
        for (placement, place) in model.placements.iter_mut().zip(places) {
            placement.transform.matrix3 *= scale as f32;
            placement.transform.translation = ((place - centre) * scale).as_vec3a();
        }
        if !model.placements.iter().all(|placement| placement.transform.is_finite()) {
            return Err("a node's or an instance's transform is not finite".into());
        }
        Parsed::Ok(Model { files: document.files.into_inner(), ..model })
    };
    read().map_err(|cause| Error::file(path, cause))
}

/// Each placement's translation comes apart, in double precision.
fn place_parts(document: &Document) -> Parsed<(Model, Vec<DVec3>)> {
    let root = document.root;
    let (shown, transforms) = walk(root)?;
    let (mut parts, mut places) = (Parts::default(), Vec::new());
    for (node, transform) in shown.into_iter().map(|index| (&root.nodes[index], transforms[index]))
    {
        let Some(mesh) = node.mesh else { continue };
        let own = parts.of_mesh(document, mesh, node.skin, |skin| {
            joints_at_rest(document, skin, &transforms)
        })?;
        let instances = match &node.extensions.instancing {
            Some(instancing) => Instances::read(document, &instancing.attributes)?,
            None => Instances { count: 1, ..Instances::default() },
        };
        let (model, added) = (&mut parts.model, instances.count.saturating_mul(own.len()));
        if added > Model::MAX_PLACEMENTS - places.len() {
            return Err(format!("it is over the limit of {} objects", Model::MAX_PLACEMENTS).into());
        }
        document.charge(added * size_of::<Placement>())?;
        let name = model.names.len() as u32;
        model
            .names
            .push(if node.name.is_empty() { &root.meshes[mesh].name } else { &node.name }.clone());
        // A skin's joints place its vertices, and not its node.
        let transform = if node.skin.is_some() { DAffine3::IDENTITY } else { transform };
        for (local, color) in (0..instances.count).map(|index| instances.get(index)) {
            let DAffine3 { matrix3, translation } = transform * local;
            let transform = Affine3A::from_mat3(matrix3.as_mat3());
            model.placements.extend(own.iter().map(|&part| Placement {
                part,
                name,
                transform,
                color,
            }));
            places.extend(own.iter().map(|_| translation));
        }
    }
    if places.is_empty() {
        return Err("its scene has no triangles; points and lines cannot be drawn".into());
    }
    Ok((parts.into_model(document)?, places))
}

/// The nodes of the default scene, parents first, and every node's transform to the world.
fn walk(root: &Root) -> Parsed<(Vec<usize>, Vec<DAffine3>)> {
    let mut has_parent = vec![false; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        at(&root.nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(format!("node {child} has two parents, or is in a cycle").into());
        }
    }
    // With one parent each, a walk from the roots ends, and misses just the nodes in cycles.
    let descend = |tops: &[usize], visit: &mut dyn FnMut(usize, Option<usize>)| {
        let mut waiting: Vec<_> = tops.iter().rev().map(|&top| (top, None)).collect();
        while let Some((node, parent)) = waiting.pop() {
            visit(node, parent);
            waiting
                .extend(root.nodes[node].children.iter().rev().map(|&child| (child, Some(node))));
        }
    };
    let roots: Vec<_> = (0..root.nodes.len()).filter(|&node| !has_parent[node]).collect();
    let mut transforms = vec![None; root.nodes.len()];
    descend(&roots, &mut |node, parent| {
        let above = parent.and_then(|parent| transforms[parent]).unwrap_or(DAffine3::IDENTITY);
        transforms[node] = Some(above * local_transform(&root.nodes[node]));
    });
    if let Some(node) = transforms.iter().position(Option::is_none) {
        return Err(format!("node {node} is in a cycle of nodes").into());
    }

    let tops = match root.scenes.is_empty() {
        true => &roots,
        false => &at(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes,
    };
    let (mut shown, mut is_shown) = (Vec::new(), vec![false; root.nodes.len()]);
    for &top in tops {
        at(&root.nodes, top, "node")?;
        // Some exporters list a child in the scene as well. It shows once.
        if !is_shown[top] {
            descend(&[top], &mut |node, _| {
                shown.extend((!std::mem::replace(&mut is_shown[node], true)).then_some(node))
            });
        }
    }
    Ok((shown, transforms.into_iter().flatten().collect()))
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => {
            let [x, y, z, w] = DMat4::from_cols_array(matrix)
                .to_cols_array_2d()
                .map(|column| DVec4::from(column).truncate());
            DAffine3::from_cols(x, y, z, w)
        }
        None => compose(
            node.scale.map(DVec3::from),
            node.rotation.map(DVec4::from),
            Some(node.translation.into()),
        ),
    }
}

/// A quantised rotation is not quite of length 1.
fn compose(scale: Option<DVec3>, rotation: Option<DVec4>, translation: Option<DVec3>) -> DAffine3 {
    let rotation =
        rotation.and_then(DVec4::try_normalize).map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.unwrap_or(DVec3::ONE),
        rotation,
        translation.unwrap_or_default(),
    )
}

fn joints_at_rest(document: &Document, skin: usize, transforms: &[DAffine3]) -> Parsed<Vec<Mat4>> {
    let skin = at(&document.root.skins, skin, "skin")?;
    let unbind = skin
        .inverse_bind_matrices
        .map_or(Ok(Vec::new()), |accessor| document.numbers::<16>(accessor))?;
    let joint = |(index, &node): (usize, &usize)| {
        let unbind = unbind.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        Ok((DMat4::from(*at(transforms, node, "node")?) * unbind.as_dmat4()).as_mat4())
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// `EXT_mesh_gpu_instancing`. Each list is empty, or has one for each instance.
#[derive(Default)]
struct Instances {
    count: usize,
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    scales: Vec<[f32; 3]>,
    colors: Vec<[f32; 4]>,
}

impl Instances {
    fn read(document: &Document, attributes: &Attributes) -> Parsed<Self> {
        fn list<const N: usize>(
            document: &Document,
            accessor: Option<&usize>,
        ) -> Parsed<Vec<[f32; N]>> {
            accessor.map_or(Ok(Vec::new()), |&accessor| document.numbers(accessor))
        }
        let mut counts = attributes
            .values()
            .map(|&index| at(&document.root.accessors, index, "accessor").map(|it| it.count));
        let count = counts.next().unwrap_or(Ok(1))?;
        if counts.any(|other| other.ok() != Some(count)) {
            return Err("a node's instance attributes differ in length".into());
        }
        let instances = Self {
            count,
            translations: list(document, attributes.get("TRANSLATION"))?,
            rotations: list(document, attributes.get("ROTATION"))?,
            scales: list(document, attributes.get("SCALE"))?,
            colors: list(document, attributes.get("_COLOR_0"))?,
        };
        // Instances that differ in nothing that is drawn would all be in one place.
        let longest = [
            instances.translations.len(),
            instances.rotations.len(),
            instances.scales.len(),
            instances.colors.len(),
        ];
        Ok(Self { count: if longest.contains(&count) { count } else { 1 }, ..instances })
    }

    fn get(&self, index: usize) -> (DAffine3, [u8; 3]) {
        let vector =
            |list: &[[f32; 3]]| list.get(index).map(|&vector| Vec3::from(vector).as_dvec3());
        let rotation = self.rotations.get(index).map(|&rotation| Vec4::from(rotation).as_dvec4());
        let color = self
            .colors
            .get(index)
            .map_or([255; 3], |&[red, green, blue, _]| [red, green, blue].map(srgb));
        (compose(vector(&self.scales), rotation, vector(&self.translations)), color)
    }
}

/// The centre of the model, and the scale that fits it in a sphere of radius 1.
fn fitting(model: &Model, places: &[DVec3]) -> (DVec3, f64) {
    /// Up to this many vertices are visited one by one. A larger scene is fitted by its parts' boxes.
    const MOST_VERTICES: usize = 4_000_000;
    let vertices_of =
        |placement: &Placement| model.parts[placement.part as usize].mesh.vertices().len();
    let is_small = model.placements.iter().map(vertices_of).sum::<usize>() <= MOST_VERTICES;
    let outline = |mesh: &crate::Mesh| match is_small {
        true => mesh.vertices().iter().map(|vertex| vertex.position).collect::<Vec<_>>(),
        false => {
            let bounds = mesh.bounds();
            (0..8)
                .map(|corner| Vec3::from([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis])))
                .collect()
        }
    };
    let outlines: Vec<_> = model.parts.iter().map(|part| outline(&part.mesh)).collect();
    let points = || {
        model.placements.iter().zip(places).flat_map(|(placement, &place)| {
            outlines[placement.part as usize]
                .iter()
                .map(move |&point| (placement.transform.matrix3 * point).as_dvec3() + place)
        })
    };
    let (least, most) = points()
        .fold((DVec3::MAX, DVec3::MIN), |(least, most), point| (least.min(point), most.max(point)));
    let centre = least.midpoint(most);
    let radius = points().map(|point| point.distance_squared(centre)).fold(0.0, f64::max).sqrt();
    (centre, if radius > 0.0 { radius.recip() } else { 1.0 })
}
