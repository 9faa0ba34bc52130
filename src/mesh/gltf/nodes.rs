//! Walks the scene, and places each node's parts, once for each of its instances.

use super::{
    buffers::Document,
    container, fit,
    materials::encode_color,
    parts::Parts,
    schema::{Attributes, Node, Parsed, Root, at},
    skin::is_collapsed,
};
use crate::{
    Error, Result,
    mesh::model::{Model, Placement},
    picture::srgb,
};
use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};
use std::path::Path;

pub fn load(path: &Path, bytes: &[u8], fit: bool) -> Result<Model> {
    let read = || {
        let (root, binary_chunk) = container::parse(bytes)?;
        let document = Document::new(&root, path, binary_chunk, bytes.len());
        let (mut model, translations) = place_parts(&document)?;
        let (centre, scale) =
            if fit { fit::to_unit_sphere(&model, &translations) } else { (DVec3::ZERO, 1.0) };
        for (placement, translation) in model.placements.iter_mut().zip(translations) {
            placement.transform.matrix3 *= scale as f32;
            placement.transform.translation = ((translation - centre) * scale).as_vec3a();
        }
        if !model.placements.iter().all(|placement| placement.transform.is_finite()) {
            return Err("a node's or an instance's transform is not finite".into());
        }
        Parsed::Ok(Model { files: document.named_files(), ..model })
    };
    read().map_err(|cause| Error::file(path, cause))
}

/// Each placement's translation comes apart, in double precision.
fn place_parts(document: &Document) -> Parsed<(Model, Vec<DVec3>)> {
    let root = document.root;
    let (shown, transforms) = walk(root)?;
    let (mut model, mut parts) = (Model::default(), Parts::new(document, &transforms));
    let (mut translations, mut material_colors) = (Vec::new(), Vec::new());
    for (node, transform) in shown.into_iter().map(|index| (&root.nodes[index], transforms[index]))
    {
        let Some(mesh) = node.mesh else { continue };
        let instances = match &node.extensions.instancing {
            Some(instancing) => Instances::read(document, &instancing.attributes)?,
            None => Instances { count: 1, ..Instances::default() },
        };
        // A skin's joints place its vertices, and not its node.
        let transform = if node.skin.is_some() { DAffine3::IDENTITY } else { transform };
        // Scaling to nothing is a common way to hide an object.
        let mut visible = (0..instances.count)
            .map(|index| instances.get(index))
            .map(|(local, color)| (transform * local, color))
            .filter(|(transform, _)| !is_collapsed(transform.matrix3))
            .peekable();
        if visible.peek().is_none() {
            continue;
        }
        let own = parts.of_node(node, mesh, &mut model)?;
        let added = instances.count.saturating_mul(own.len());
        if added > Model::MAX_PLACEMENTS - translations.len() {
            return Err(format!("it is over the limit of {} objects", Model::MAX_PLACEMENTS).into());
        }
        document.charge(added * size_of::<Placement>())?;
        model.placements.try_reserve(added)?;
        translations.try_reserve(added)?;
        material_colors.try_reserve(added)?;
        let name = model.names.len() as u32;
        model
            .names
            .push(if node.name.is_empty() { &root.meshes[mesh].name } else { &node.name }.clone());
        for (DAffine3 { matrix3, translation }, color) in visible {
            let transform = Affine3A::from_mat3(matrix3.as_mat3());
            for &(part, material_color) in own {
                model.placements.push(Placement { part, name, transform, color });
                translations.push(translation);
                material_colors.push(material_color);
            }
        }
    }
    if translations.is_empty() {
        return Err("its scene has no triangles that show; points and lines cannot be drawn".into());
    }
    parts.finish(&mut model)?;
    assign_colors(&mut model, &material_colors);
    Ok((model, translations))
}

/// Gives a part the colour that all its placements' materials have. If they differ, the part stays
/// white and the placements take them.
fn assign_colors(model: &mut Model, material_colors: &[[u8; 3]]) {
    let mut common = vec![None; model.parts.len()];
    for (placement, &color) in model.placements.iter().zip(material_colors) {
        let so_far = common[placement.part as usize].get_or_insert(Some(color));
        *so_far = so_far.filter(|&known| known == color);
    }
    for (placement, &color) in model.placements.iter_mut().zip(material_colors) {
        match common[placement.part as usize].flatten() {
            Some(color) => model.parts[placement.part as usize].color = color,
            None => placement.color = srgb::multiply(color, placement.color),
        }
    }
}

/// The visible nodes of the default scene, parents first, and every node's transform to the world.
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
    let mut is_hidden = vec![false; root.nodes.len()];
    descend(&roots, &mut |node, parent| {
        is_hidden[node] = root.nodes[node].extensions.visibility.visible == Some(false)
            || parent.is_some_and(|parent| is_hidden[parent]);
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
    shown.retain(|&node| !is_hidden[node]);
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
            accessor: Option<usize>,
        ) -> Parsed<Vec<[f32; N]>> {
            accessor.map_or(Ok(Vec::new()), |accessor| document.numbers(accessor))
        }
        let mut counts = attributes
            .accessors()
            .map(|index| at(&document.root.accessors, index, "accessor").map(|it| it.count));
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
            .map_or([255; 3], |&color| encode_color(Vec4::from(color).truncate()));
        (compose(vector(&self.scales), rotation, vector(&self.translations)), color)
    }
}
