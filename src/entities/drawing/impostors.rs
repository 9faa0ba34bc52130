//! Bakes and measures the impostors of prefabs, and keeps them on the GPU.

use super::{assets::Assets, surfaces::with_surfaces};
use crate::{
    Gpu, Result,
    entities::{
        handles::{Binding, MaterialId, MeshId},
        material::{Material, Shader},
        storage::{ImpostorUse, Prefab},
    },
    gl::{Buffer, BufferTexture, Texture, Usage},
    mesh::lod::{
        animated_impostor::Animated,
        impostor::{AtlasLayout, Form, Impostor},
        neighbours,
        raster::Piece,
    },
    picture::srgb,
    spatial::Aabb,
};
use glam::{Affine3A, Vec4};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub const FRAMES_UNIT: u8 = 2;

pub struct StoredImpostor {
    pub atlas: Texture,
    pub frames: BufferTexture,
    /// Only if the atlas has UVs and emissive colours.
    pub uv_range: Option<Vec4>,
    pub is_emissive: bool,
    pub layout: AtlasLayout,
    /// That of what it shows, in the prefab's coordinates.
    radius: f32,
}

/// All that a bake depends on of one part.
#[derive(PartialEq)]
struct PartKey {
    mesh: MeshId,
    material: Material,
    transform: Affine3A,
    takes_tint: bool,
    /// What it follows, and through which clip.
    motion: Option<(Binding, u32)>,
}

/// A lone part's colour is applied as it is drawn, so all colours of it share one impostor.
fn part_keys(assets: &Assets, prefab: &Prefab, for_shadows: bool) -> Result<Vec<PartKey>> {
    let parts =
        prefab.parts.iter().filter(|part| part.batch.material.casts_shadows || !for_shadows);
    let keys = parts.map(|part| {
        let own = &assets.materials.get(part.batch.material_id)?.material;
        let color = if prefab.parts.len() == 1 { [255; 3] } else { own.color };
        // Any surface shader needs the UVs.
        let shader = if own.shader == Shader::Standard {
            Shader::Standard
        } else {
            Shader::Surface(String::new())
        };
        let material = Material {
            color,
            shader,
            vertex_hook: None,
            casts_shadows: true,
            fog: true,
            ..own.clone()
        };
        Ok(PartKey {
            mesh: part.batch.mesh_id,
            material,
            transform: part.transform,
            takes_tint: part.takes_tint,
            motion: part
                .batch
                .motion
                .zip(prefab.key.clips)
                .map(|(motion, clips)| (motion.binding, clips.current)),
        })
    });
    keys.collect()
}

struct Entry {
    parts: Vec<PartKey>,
    form: Form,
    impostor: Rc<StoredImpostor>,
    /// In pixels, of what it shows, with nothing near it. One that has only cast shadows is not measured.
    max_radius: Option<f32>,
}

impl Entry {
    fn shows(&self, parts: &[PartKey], form: Form) -> bool {
        self.form == form && self.parts == parts
    }
}

/// By the mesh of the first part. Each is kept until a mesh or a texture of its own is removed.
#[derive(Default)]
pub struct Impostors(FxHashMap<MeshId, Vec<Entry>>);

impl Impostors {
    /// That of a prefab, or `for_shadows` of the parts that cast them. It is baked if it is new.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        (prefab, form): (&Prefab, Form),
        for_shadows: bool,
    ) -> Result<Rc<StoredImpostor>> {
        let parts = part_keys(assets, prefab, for_shadows)?;
        if let Some(known) = self.find(&parts, form) {
            return Ok(known.impostor.clone());
        }
        let baked = with_pieces(assets, &parts, &[], prefab, |[pieces, _]| {
            Ok(Subject::new(assets, pieces, &parts, form)?.bake())
        })?;
        Ok(self.entry(gpu, &baked, parts, form)?.impostor.clone())
    }

    fn find(&self, parts: &[PartKey], form: Form) -> Option<&Entry> {
        self.0.get(&parts[0].mesh)?.iter().find(|entry| entry.shows(parts, form))
    }

    /// Uploads `baked` if it is new.
    fn entry(
        &mut self,
        gpu: &Gpu,
        baked: &Impostor,
        parts: Vec<PartKey>,
        form: Form,
    ) -> Result<&mut Entry> {
        let entries = self.0.entry(parts[0].mesh).or_default();
        let known = entries.iter().position(|entry| entry.shows(&parts, form));
        let index = known.unwrap_or(entries.len());
        if known.is_none() {
            let impostor = upload(gpu, baked, &parts)?.into();
            entries.push(Entry { parts, form, impostor, max_radius: None });
        }
        Ok(&mut entries[index])
    }

    /// Returns the greatest radius in pixels at which a prefab's impostor is of use and keeps the picture: by
    /// itself, and among the surfaces around it in its model. Only the GPU keeps an impostor, so
    /// one that has to be measured is baked, on all cores.
    pub fn measure(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        prefab: &Prefab,
        wanted: ImpostorUse,
    ) -> Result<f32> {
        let (parts, around, form) =
            (part_keys(assets, prefab, false)?, surroundings(assets, prefab), wanted.form);
        // The prefab's sphere may be larger than what the impostor shows.
        let of_sphere = |radius: f32, entry: &Entry| {
            radius.min(wanted.useful_radius) * prefab.sphere.w / entry.impostor.radius
        };
        let entry = self.find(&parts, form);
        let known = entry.and_then(|entry| entry.max_radius);
        if let Some((entry, alone)) = entry.zip(known).filter(|it| it.1 == 0.0 || around.is_empty())
        {
            return Ok(of_sphere(alone, entry));
        }
        let tint = tint_in_context(assets, prefab)?;
        let (baked, alone, in_context) =
            with_pieces(assets, &parts, &around, prefab, |[pieces, neighbours]| {
                let subject = Subject::new(assets, pieces, &parts, form)?;
                let baked = subject.bake();
                let alone = known.unwrap_or_else(|| subject.max_radius(&baked));
                let is_settled = alone == 0.0 || neighbours.is_empty();
                let in_context =
                    if is_settled { alone } else { baked.max_radius([pieces, neighbours], tint) };
                Ok((baked, alone, in_context))
            })?;
        let entry = self.entry(gpu, &baked, parts, form)?;
        entry.max_radius = Some(alone);
        Ok(of_sphere(alone.min(in_context), entry))
    }

    /// Call once a mesh or a texture has been removed.
    pub fn forget_removed(&mut self, assets: &Assets) {
        let is_alive = |part: &PartKey| {
            assets.meshes.get(part.mesh).is_ok()
                && part
                    .motion
                    .is_none_or(|(binding, _)| assets.rigs.stored.get(binding.rig).is_ok())
                && part.material.textures().all(|id| assets.textures.get(id).is_ok())
        };
        self.0.retain(|_, entries| {
            entries.retain(|entry| entry.parts.iter().all(is_alive));
            !entries.is_empty()
        });
    }
}

/// What an impostor shows.
struct Subject<'a> {
    pieces: &'a [Piece<'a>],
    takes_tint: Vec<bool>,
    form: Form,
    animated: Option<Animated<'a>>,
}

impl<'a> Subject<'a> {
    fn new(
        assets: &'a Assets,
        pieces: &'a [Piece<'a>],
        parts: &[PartKey],
        form: Form,
    ) -> Result<Self> {
        let animated =
            parts.iter().find_map(|part| part.motion).map(|(Binding { rig, .. }, clip)| {
                let bindings = parts.iter().map(|part| Some(part.motion?.0.index)).collect();
                Ok(Animated::new(
                    pieces,
                    bindings,
                    (&assets.rigs.stored.get(rig)?.rig, clip as usize),
                    form,
                ))
            });
        let takes_tint = parts.iter().map(|part| part.takes_tint).collect();
        animated.transpose().map(|animated| Self { pieces, takes_tint, form, animated })
    }

    fn bake(&self) -> Impostor {
        match &self.animated {
            Some(animated) => animated.bake(&self.takes_tint),
            None => Impostor::bake(self.pieces, &self.takes_tint, self.form.side.into()),
        }
    }

    fn max_radius(&self, baked: &Impostor) -> f32 {
        match &self.animated {
            Some(animated) => animated.max_radius(baked),
            None => baked.max_radius([self.pieces, &[]], [255; 3]),
        }
    }
}

fn upload(gpu: &Gpu, baked: &Impostor, parts: &[PartKey]) -> Result<StoredImpostor> {
    let is_emissive = parts.iter().any(|part| part.material.emissive != [0; 3]);
    let uv_range =
        (is_emissive || parts[0].material.shader != Shader::Standard).then(|| baked.uv_range());
    let ((size, texels), frames) = (baked.atlas(uv_range), Buffer::new(gpu, "impostor frames")?);
    frames.fill(&baked.frames(), Usage::Static)?;
    Ok(StoredImpostor {
        atlas: Texture::of_word_pairs(gpu, "impostor atlas", size, &texels)?,
        frames: BufferTexture::new(gpu, "impostor frames", frames, FRAMES_UNIT)?,
        uv_range,
        is_emissive,
        layout: baked.layout(),
        radius: baked.radius,
    })
}

/// The colour that is multiplied into the impostor where it stands in its model.
fn tint_in_context(assets: &Assets, prefab: &Prefab) -> Result<[u8; 3]> {
    let own = prefab
        .context
        .as_ref()
        .map_or([255; 3], |(layout, part)| layout.parts[*part as usize].color);
    Ok(match &prefab.parts[..] {
        [lone] => srgb::multiply(own, assets.materials.get(lone.batch.material_id)?.material.color),
        _ => own,
    })
}

/// The parts of the prefab's model whose boxes touch it, in its own coordinates.
fn surroundings(assets: &Assets, prefab: &Prefab) -> Vec<PartKey> {
    let Some((layout, first)) = &prefab.context else { return Vec::new() };
    let to_prefab = layout
        .local_transform(*first, prefab.is_compound())
        .map_or(Affine3A::IDENTITY, Affine3A::inverse);
    let others = layout.parts.iter().zip(0..).filter(|&(part, number)| {
        part.visible && layout.group_of(number) != layout.group_of(*first)
    });
    let touching = others.filter_map(|(part, _)| {
        let transform = to_prefab * part.transform;
        let aabb = assets.meshes.get(part.mesh).ok()?.info.aabb.transformed(&transform);
        let material = |id: MaterialId| Some(assets.materials.get(id).ok()?.material.clone());
        let mut material =
            aabb.overlaps(Aabb::of_sphere(prefab.sphere)).then(|| material(part.material))??;
        material.color = srgb::multiply(material.color, part.color);
        Some(PartKey { mesh: part.mesh, material, transform, takes_tint: false, motion: None })
    });
    touching.collect()
}

/// Reads the meshes and the textures back from the GPU. `then` is given the parts and their neighbours, as the
/// software rasteriser takes them.
fn with_pieces<T>(
    assets: &Assets,
    parts: &[PartKey],
    around: &[PartKey],
    prefab: &Prefab,
    then: impl FnOnce([&[Piece]; 2]) -> Result<T>,
) -> Result<T> {
    let source = |part: &PartKey| {
        let played = part.motion.and_then(|(binding, clip)| assets.rigs.played(binding.rig, clip));
        let errors = played.and_then(|played| played.errors.get(&part.mesh));
        assets.meshes.get(part.mesh)?.read_impostor_source(errors.map(Vec::as_slice))
    };
    let sources = parts.iter().map(source).collect::<Result<Vec<_>>>()?;
    with_surfaces(
        &assets.textures,
        parts.iter().chain(around).map(|part| &part.material),
        |surfaces| {
            let (own, others) = surfaces.split_at(parts.len());
            let piece = |((part, mesh), &surface): ((&PartKey, _), _)| {
                Piece::new(mesh, part.transform, surface)
            };
            let pieces: Vec<_> = parts.iter().zip(&sources).zip(own).map(piece).collect();
            let other = |(part, &surface): (&PartKey, _)| {
                let stored = assets.meshes.get(part.mesh)?;
                let (mesh, tree) = stored.read_back()?;
                Ok((Piece::new(mesh, part.transform, surface), stored.info.aabb, || {
                    mesh.cached_triangle_tree(tree)
                }))
            };
            let others =
                around.iter().zip(others).map(other).collect::<Result<Vec<_>>>()?.into_iter();
            then([&pieces, &neighbours::near(prefab.sphere, prefab.triangles, others)])
        },
    )
}
