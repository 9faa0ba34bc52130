//! Makes parts of the nodes' meshes. Each distinct mesh is decoded and stored once, and has one
//! part for all the materials that differ only in their base colour factor.

use super::{
    buffers::Document,
    interner::{Interner, float_bits},
    materials::{Material, UvMapping, VertexOptions},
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

/// A material of the file.
#[derive(Clone, Copy)]
struct KnownMaterial {
    color: [u8; 3],
    /// An index into [`Parts::templates`].
    template: usize,
    /// An index into [`Parts::vertex_options`].
    options: usize,
}

pub struct Parts<'a> {
    document: &'a Document<'a>,
    of_mesh: HashMap<(usize, Deformers<'a>), Box<[ColoredPart]>>,
    textures: Textures,
    /// By their numbers in the file.
    materials: HashMap<Option<usize>, KnownMaterial>,
    /// Each distinct [`Material::part`].
    templates: Interner<Part>,
    vertex_options: Interner<VertexOptions>,
    /// An index into `meshes`, unless the primitive has no triangle.
    decoded: HashMap<GeometryKey<'a>, Option<usize>>,
    compactor: Compactor,
    /// Exporters often repeat a mesh's data for each object.
    meshes: Interner<Mesh>,
    /// Those of all the `meshes`.
    triangles: usize,
    /// For each of `meshes`, its parts. They take their copies of it in [`Self::finish`].
    users: Vec<Vec<u32>>,
    /// Each part's, by its indices into `meshes` and `templates`.
    numbers: HashMap<[usize; 2], u32>,
}

impl<'a> Parts<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self {
            document,
            of_mesh: HashMap::new(),
            textures: Textures::default(),
            materials: HashMap::new(),
            templates: Interner::default(),
            vertex_options: Interner::default(),
            decoded: HashMap::new(),
            compactor: Compactor::default(),
            meshes: Interner::default(),
            triangles: 0,
            users: Vec::new(),
            numbers: HashMap::new(),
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
        for (mesh, users) in self.meshes.items.into_iter().zip(self.users) {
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
        let KnownMaterial { color, template, options } =
            self.read_material(primitive.material, model)?;
        let Some(mesh) = self.read_geometry(primitive, deformers, skins, options)? else {
            return Ok(None);
        };
        self.numbers.try_reserve(1)?;
        model.parts.try_reserve(1)?;
        let part = *self.numbers.entry([mesh, template]).or_insert_with(|| {
            let part = model.parts.len() as u32;
            model.parts.push(self.templates.items[template].clone());
            self.users[mesh].push(part);
            part
        });
        Ok(Some((part, color)))
    }

    fn read_material(&mut self, index: Option<usize>, model: &mut Model) -> Parsed<KnownMaterial> {
        if let Some(&known) = self.materials.get(&index) {
            return Ok(known);
        }
        let Material { part, color, vertex_options } =
            Material::read(self.document, index, &mut self.textures, model)?;
        let alphas = float_bits([part.opacity, part.cutout.unwrap_or_default()]);
        let key = (part.texture, part.emissive_texture, part.emissive, alphas);
        let template = self.templates.index_of(key, part)?;
        let uv_key = |uv: UvMapping| (uv.set, float_bits(uv.transform.to_cols_array()));
        let key = (uv_key(vertex_options.uv), vertex_options.emissive_uv.map(uv_key));
        let options = self.vertex_options.index_of(key, vertex_options)?;
        Ok(*self.materials.entry(index).or_insert(KnownMaterial { color, template, options }))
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
        let options = &self.vertex_options.items[options];
        let mesh = primitives::read(
            self.document,
            primitive,
            options,
            deformers,
            skin,
            &mut self.compactor,
        )?;
        let mesh = mesh.map(|mesh| self.add_mesh(mesh)).transpose()?;
        self.decoded.try_reserve(1)?;
        self.decoded.insert(key, mesh);
        Ok(mesh)
    }

    /// Returns its index, or that of an equal mesh.
    fn add_mesh(&mut self, mesh: Mesh) -> Parsed<usize> {
        let triangles = mesh.triangles().len();
        let index = self.meshes.index_of(mesh.content_hash(), mesh)?;
        if index == self.users.len() {
            self.triangles += triangles;
            primitives::check_triangle_count(self.triangles)?;
            self.users.try_reserve(1)?;
            self.users.push(Vec::new());
        }
        Ok(index)
    }
}

/// A part that waits for [`Parts::finish`] to give it a mesh.
pub fn part_without_mesh() -> Part {
    Part::new(Mesh::unchecked(Vec::new(), Vec::new()))
}
