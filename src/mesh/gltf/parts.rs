//! Makes parts of the nodes' meshes. Each distinct mesh is decoded and stored once, and has one
//! part for all the materials that differ only in their base colour factor.

use super::{
    buffers::Document,
    materials::{Material, VertexOptions},
    primitives,
    schema::{Attributes, Parsed, Primitive, at},
    skin::Skin,
    textures::Textures,
};
use crate::mesh::{
    data::Mesh,
    model::{Model, Part},
    weld::Compactor,
};
use std::collections::HashMap;

/// A part's number, and the base colour factor of the material that it stands for.
pub type ColoredPart = (u32, [u8; 3]);

/// How a node deforms its mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Deformers<'a> {
    /// An index into the skins that come with it.
    pub skin: Option<usize>,
    /// The morph weights at rest.
    pub weight_bits: &'a [u32],
    /// All the mesh's morph targets if a clip moves their weights, or else 0.
    pub moving_targets: usize,
}

/// All that decides the mesh that a primitive gives.
#[derive(PartialEq, Eq, Hash)]
struct GeometryKey<'a> {
    attributes: &'a Attributes,
    targets: &'a [Attributes],
    indices: Option<usize>,
    mode: Option<u32>,
    draco: Option<(usize, &'a Attributes)>,
    deformers: Deformers<'a>,
    /// An index into [`Parts::vertex_options`].
    options: usize,
}

pub struct Parts<'a> {
    document: &'a Document<'a>,
    of_mesh: HashMap<(usize, Deformers<'a>), Box<[ColoredPart]>>,
    textures: Textures,
    /// By their numbers in the file, each with an index into `vertex_options`.
    materials: HashMap<Option<usize>, (Material, usize)>,
    vertex_options: Vec<VertexOptions>,
    /// An index into `meshes`, unless the primitive has no triangle.
    decoded: HashMap<GeometryKey<'a>, Option<usize>>,
    compactor: Compactor,
    meshes: Meshes,
    /// For each of `meshes`, its parts. They take their copies of it in [`Self::finish`].
    users: Vec<Vec<u32>>,
}

impl<'a> Parts<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self {
            document,
            of_mesh: HashMap::new(),
            textures: Textures::default(),
            materials: HashMap::new(),
            vertex_options: Vec::new(),
            decoded: HashMap::new(),
            compactor: Compactor::default(),
            meshes: Meshes::default(),
            users: Vec::new(),
        }
    }

    /// The parts of a node's mesh. Those that are new are added to `model`.
    pub fn of_mesh(
        &mut self,
        index: usize,
        deformers: Deformers<'a>,
        skins: &mut [Skin],
        model: &mut Model,
    ) -> Parsed<&[ColoredPart]> {
        let mesh = at(&self.document.root.meshes, index, "mesh")?;
        if !self.of_mesh.contains_key(&(index, deformers)) {
            let read = |it| self.of_primitive(it, deformers, skins, model).transpose();
            let parts = mesh.primitives.iter().filter_map(read).collect::<Parsed<_>>();
            let parts = parts.map_err(|cause| cause.within(&format!("mesh {index}")))?;
            self.of_mesh.try_reserve(1)?;
            self.of_mesh.insert((index, deformers), parts);
        }
        Ok(&self.of_mesh[&(index, deformers)])
    }

    /// Gives the model's parts their meshes and textures.
    pub fn finish(self, model: &mut Model) -> Parsed<()> {
        for (mesh, users) in self.meshes.distinct.into_iter().zip(self.users) {
            let Some((&last, others)) = users.split_last() else { continue };
            for &part in others {
                let deformed = mesh.deformation.as_ref().map_or(0, |it| size_of_val(&*it.vertices));
                let still = size_of_val(mesh.vertices()) + size_of_val(mesh.triangles());
                self.document.charge(still + deformed)?;
                model.parts[part as usize].mesh = mesh.clone();
            }
            model.parts[last as usize].mesh = mesh;
        }
        self.textures.decode(self.document, model)
    }

    fn of_primitive(
        &mut self,
        primitive: &'a Primitive,
        deformers: Deformers<'a>,
        skins: &mut [Skin],
        model: &mut Model,
    ) -> Parsed<Option<ColoredPart>> {
        let document = self.document;
        if !primitives::has_triangles(primitive) {
            model.warn(document.path, "its points and lines are not drawn");
            return Ok(None);
        }
        let options = self.read_material(primitive.material, model)?;
        let Some(mesh) = self.read_geometry(primitive, deformers, skins, options)? else {
            return Ok(None);
        };

        self.users.resize_with(self.meshes.distinct.len(), Vec::new);
        let ((material, _), users) = (&self.materials[&primitive.material], &mut self.users[mesh]);
        if let Some(&equal) =
            users.iter().find(|&&part| model.parts[part as usize] == material.part)
        {
            return Ok(Some((equal, material.color)));
        }
        let part = model.parts.len() as u32;
        model.parts.try_reserve(1)?;
        model.parts.push(material.part.clone());
        users.push(part);
        Ok(Some((part, material.color)))
    }

    /// Returns an index into `vertex_options`.
    fn read_material(&mut self, index: Option<usize>, model: &mut Model) -> Parsed<usize> {
        if let Some(&(_, options)) = self.materials.get(&index) {
            return Ok(options);
        }
        let material = Material::read(self.document, index, &mut self.textures, model)?;
        let known = self.vertex_options.iter().position(|&known| known == material.vertex_options);
        let options = known.unwrap_or_else(|| {
            self.vertex_options.push(material.vertex_options);
            self.vertex_options.len() - 1
        });
        self.materials.insert(index, (material, options));
        Ok(options)
    }

    fn read_geometry(
        &mut self,
        primitive: &'a Primitive,
        deformers: Deformers<'a>,
        skins: &mut [Skin],
        options: usize,
    ) -> Parsed<Option<usize>> {
        let Primitive { attributes, targets, indices, mode, extensions, .. } = primitive;
        let draco = extensions.draco.as_ref().map(|draco| (draco.buffer_view, &draco.attributes));
        let key = GeometryKey {
            attributes,
            targets,
            indices: *indices,
            mode: *mode,
            draco,
            deformers,
            options,
        };
        if let Some(&known) = self.decoded.get(&key) {
            return Ok(known);
        }
        let skin = deformers.skin.map(|skin| &mut skins[skin]);
        let options = &self.vertex_options[options];
        let mesh = primitives::read(
            self.document,
            primitive,
            options,
            deformers,
            skin,
            &mut self.compactor,
        )?;
        let mesh = mesh.map(|mesh| self.meshes.insert(mesh)).transpose()?;
        self.decoded.try_reserve(1)?;
        self.decoded.insert(key, mesh);
        Ok(mesh)
    }
}

/// Exporters often repeat a mesh's data for each object.
#[derive(Default)]
struct Meshes {
    distinct: Vec<Mesh>,
    by_hash: HashMap<u64, Vec<usize>>,
    triangles: usize,
}

impl Meshes {
    /// Returns its index, or that of an equal mesh.
    fn insert(&mut self, mesh: Mesh) -> Parsed<usize> {
        self.by_hash.try_reserve(1)?;
        let alike = self.by_hash.entry(mesh.content_hash()).or_default();
        if let Some(&equal) = alike.iter().find(|&&other| self.distinct[other] == mesh) {
            return Ok(equal);
        }
        self.triangles += mesh.triangles().len();
        if self.triangles > Model::MAX_TRIANGLES {
            let limit = Model::MAX_TRIANGLES;
            return Err(
                format!("its distinct meshes are over the limit of {limit} triangles").into()
            );
        }
        alike.push(self.distinct.len());
        self.distinct.try_reserve(1)?;
        self.distinct.push(mesh);
        Ok(self.distinct.len() - 1)
    }
}

/// A part that waits for [`Parts::finish`] to give it a mesh.
pub fn part_without_mesh() -> Part {
    Part::new(Mesh::unchecked(Vec::new(), Vec::new()))
}
