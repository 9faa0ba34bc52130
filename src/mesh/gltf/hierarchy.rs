//! The tree of nodes, and each node's state at rest.

use super::schema::{Node, Parsed, Root, at};
use crate::mesh::{
    animation::{clip::unit_quaternion, rig::Trs},
    model::Model,
};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

pub struct Hierarchy {
    /// The visible nodes of the default scene, parents first.
    pub shown: Vec<usize>,
    /// Every node, with its parent.
    pub parents_first: Vec<(usize, Option<usize>)>,
    /// Every node's transform to the world.
    pub transforms: Vec<DAffine3>,
}

pub fn walk(root: &Root) -> Parsed<Hierarchy> {
    let mut has_parent = vec![false; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        at(&root.nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(format!("node {child} has two parents, or is in a cycle").into());
        }
    }
    // With one parent each, a walk from the roots ends, and misses just the nodes in cycles.
    // `visit` says whether to go on to a node's children.
    let descend = |tops: &[usize], visit: &mut dyn FnMut(usize, Option<usize>) -> bool| {
        let mut waiting: Vec<_> = tops.iter().rev().map(|&top| (top, None)).collect();
        while let Some((node, parent)) = waiting.pop() {
            if visit(node, parent) {
                let children = root.nodes[node].children.iter().rev();
                waiting.extend(children.map(|&child| (child, Some(node))));
            }
        }
    };
    let roots: Vec<_> = (0..root.nodes.len()).filter(|&node| !has_parent[node]).collect();
    let mut transforms = vec![None; root.nodes.len()];
    let mut is_hidden = vec![false; root.nodes.len()];
    let mut parents_first = Vec::new();
    descend(&roots, &mut |node, parent| {
        parents_first.push((node, parent));
        is_hidden[node] = root.nodes[node].extensions.visibility.visible == Some(false)
            || parent.is_some_and(|parent| is_hidden[parent]);
        let above = parent.and_then(|parent| transforms[parent]).unwrap_or(DAffine3::IDENTITY);
        transforms[node] = Some(above * local_transform(&root.nodes[node]));
        true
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
        descend(&[top], &mut |node, _| {
            let is_new = !std::mem::replace(&mut is_shown[node], true);
            shown.extend(is_new.then_some(node));
            is_new
        });
    }
    shown.retain(|&node| !is_hidden[node]);
    Ok(Hierarchy { shown, parents_first, transforms: transforms.into_iter().flatten().collect() })
}

pub fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => rest_trs(node).matrix(),
    }
}

/// glTF forbids animating a node that has a `matrix`, but exporters do it, and viewers decompose
/// it.
pub fn rest_trs(node: &Node) -> Trs {
    if node.matrix.is_none() {
        let (scale, rotation) = (node.scale.map(DVec3::from), node.rotation.map(DVec4::from));
        return trs(scale, rotation, Some(node.translation.into()));
    }
    let (scale, rotation, translation) = local_transform(node).to_scale_rotation_translation();
    trs(Some(scale), Some(rotation.into()), Some(translation))
}

pub fn trs(scale: Option<DVec3>, rotation: Option<DVec4>, translation: Option<DVec3>) -> Trs {
    Trs {
        translation: translation.unwrap_or_default(),
        rotation: rotation.map_or(DQuat::IDENTITY, unit_quaternion),
        scale: scale.unwrap_or(DVec3::ONE),
    }
}

/// The weight at rest of each morph target of a node whose weights are animated.
pub fn morph_weights(root: &Root, node: &Node) -> Parsed<Vec<f32>> {
    let Some(index) = node.mesh else { return Ok(Vec::new()) };
    let (mesh, limit) = (at(&root.meshes, index, "mesh")?, Model::MAX_MORPH_TARGETS);
    let count = mesh.target_count();
    if count > limit {
        return Err(format!("mesh {index} is over the limit of {limit} morph targets").into());
    }
    let given = node.weights.as_ref().unwrap_or(&mesh.weights);
    Ok((0..count).map(|target| given.get(target).copied().unwrap_or(0.0)).collect())
}

/// Whether it squeezes every surface to a line or a point. One that only flattens does not.
pub fn is_collapsed(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> bool {
    [y.cross(z), z.cross(x), x.cross(y)] == [DVec3::ZERO; 3]
}
