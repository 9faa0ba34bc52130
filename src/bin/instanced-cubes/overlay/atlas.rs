//! Patches on the GPU: one texture and one quad each, so that one draw shows them all.

use super::canvas::Patch;
use glam::{UVec2, Vec2};
use instanced_cubes::{
    Gpu, Picture, Result,
    gl::{Attribute::Floats, Filter, Geometry, Layout, Texture, VertexArray},
};

/// A corner's place in the frame, then in the atlas.
const VERTEX: Layout = Layout { first_location: 0, attributes: &[Floats(2), Floats(2)] };

pub struct Atlas {
    texture: Texture,
    quads: VertexArray,
    /// Where the last patch lies in the atlas.
    last_slot: UVec2,
}

impl Atlas {
    pub fn new(gpu: &Gpu, frame: UVec2, patches: &[&Patch], filter: Filter) -> Result<Self> {
        let (slots, atlas_size) = pack_shelves(patches);
        let mut atlas = Picture::from_fn(atlas_size, |_, _| [0; 4]);
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for (patch, &slot) in patches.iter().zip(&slots) {
            paste(&mut atlas, slot, &patch.picture);
            indices.extend([0, 1, 2, 2, 1, 3].map(|corner| vertices.len() as u32 + corner));
            vertices.extend([UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| {
                let corner = corner * patch.picture.size();
                let across = (patch.at + corner).as_vec2() / frame.as_vec2();
                let clip = (across * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
                [clip, (slot + corner).as_vec2() / atlas_size.as_vec2()]
            }));
        }
        let geometry = Geometry::triangles(gpu, "overlay", (&vertices, VERTEX), &indices)?;
        Ok(Self {
            texture: Texture::new(gpu, "overlay atlas", &atlas, filter)?,
            quads: VertexArray::new(gpu, "overlay", geometry, None)?,
            last_slot: slots.last().copied().unwrap_or_default(),
        })
    }

    /// Repaints the last patch with one of the same size.
    pub fn replace_last(&self, patch: &Patch) {
        self.texture.write(self.last_slot, &patch.picture);
    }

    pub fn draw(&self) {
        self.texture.bind();
        self.quads.bind().draw();
    }
}

/// One patch the size of the frame, holding all of `patches`, which must not overlap.
pub fn merge(frame: UVec2, patches: &[&Patch]) -> Patch {
    let mut picture = Picture::from_fn(frame, |_, _| [0; 4]);
    for patch in patches {
        paste(&mut picture, patch.at, &patch.picture);
    }
    Patch { at: UVec2::ZERO, picture }
}

/// Lays the patches left to right on shelves as wide as the widest. Returns their places and
/// the room that they take.
fn pack_shelves(patches: &[&Patch]) -> (Vec<UVec2>, UVec2) {
    let sizes = patches.iter().map(|patch| patch.picture.size());
    let mut room = UVec2::new(sizes.clone().fold(1, |widest, size| widest.max(size.x)), 1);
    let mut next = UVec2::ZERO;
    let mut place = |size: UVec2| {
        if next.x + size.x > room.x {
            next = UVec2::new(0, room.y);
        }
        let slot = next;
        next.x += size.x;
        room.y = room.y.max(slot.y + size.y);
        slot
    };
    (sizes.map(&mut place).collect(), room)
}

fn paste(onto: &mut Picture, at: UVec2, picture: &Picture) {
    let (width, stride) = (picture.size().x as usize, onto.size().x as usize);
    for (row, y) in picture.pixels().chunks(width.max(1)).zip(at.y as usize..) {
        onto.pixels_mut()[y * stride + at.x as usize..][..width].copy_from_slice(row);
    }
}
