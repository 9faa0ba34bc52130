//! Walks the scene, and places each node's parts, once for each of its instances.

use super::{
    buffers::Document,
    clips, container, fit,
    hierarchy::{self, trs},
    materials::encode_color,
    parts::Parts,
    rigging::Rigging,
    schema::{Attributes, Parsed, at},
};
use crate::{
    Error, Result,
    mesh::model::{Model, Placement},
    picture::srgb,
};
use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec4};
use std::{path::Path, sync::Arc};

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
    let (hierarchy, mut model) = (hierarchy::walk(root)?, Model::default());
    let mut rigging = Rigging::new(document, &hierarchy, clips::read(document, &mut model)?);
    let (mut parts, mut translations, mut material_colors) =
        (Parts::new(document), Vec::new(), Vec::new());
    for &index in &hierarchy.shown {
        let node = &root.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let instances = match &node.extensions.instancing {
            Some(instancing) => Instances::read(document, &instancing.attributes)?,
            None => Instances { count: 1, ..Instances::default() },
        };
        let (name, mut own, mut skin) = (model.names.len() as u32, &[][..], None);
        for (local, color) in (0..instances.count).map(|index| instances.get(index)) {
            let Some(instance) = rigging.instance(index, mesh, local)? else { continue };
            // A node's instances share their morph weights, so only the skin can differ.
            let previous = skin.replace(instance.deformers.skin);
            if previous != skin {
                own = parts.of_mesh(mesh, instance.deformers, &mut rigging.skins, &mut model)?;
            }
            if previous.is_none() {
                let added = instances.count.saturating_mul(own.len());
                reserve_placements(document, &mut model, added)?;
                translations.try_reserve(added)?;
                material_colors.try_reserve(added)?;
                let name = if node.name.is_empty() { &root.meshes[mesh].name } else { &node.name };
                model.names.push(name.clone());
            }
            let binding = if own.is_empty() { None } else { rigging.bind(&instance)? };
            let transform = Affine3A::from_mat3(instance.transform.matrix3.as_mat3());
            for &(part, material_color) in own {
                model.placements.push(Placement { part, name, transform, color, binding });
                translations.push(instance.transform.translation);
                material_colors.push(material_color);
            }
        }
    }
    if translations.is_empty() {
        return Err("its scene has no triangles that show; points and lines cannot be drawn".into());
    }
    parts.finish(&mut model)?;
    assign_colors(&mut model, &material_colors);
    model.rig = rigging.finish()?.map(Arc::new);
    // The clips may move only joints that no vertex uses.
    if model.rig.is_none() {
        model.placements.iter_mut().for_each(|placement| placement.binding = None);
        model.parts.iter_mut().for_each(|part| part.mesh.deformation = None);
    }
    Ok((model, translations))
}

fn reserve_placements(document: &Document, model: &mut Model, added: usize) -> Parsed<()> {
    if added > Model::MAX_PLACEMENTS.saturating_sub(model.placements.len()) {
        return Err(format!("it is over the limit of {} objects", Model::MAX_PLACEMENTS).into());
    }
    document.charge(added * size_of::<Placement>())?;
    Ok(model.placements.try_reserve(added)?)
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
        (trs(vector(&self.scales), rotation, vector(&self.translations)).matrix(), color)
    }
}
