//! Reads the user's model as the flags ask.

use super::settings::ModelFile;
use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3A};
use instanced_cubes::{Picture, mesh::Model};
use std::path::Path;

/// Turns +Z to +Y, exactly.
const Z_UP: Affine3A = Affine3A::from_cols(Vec3A::X, Vec3A::NEG_Z, Vec3A::Y, Vec3A::ZERO);

impl ModelFile {
    /// The model, centred and fitted to a sphere of radius 1.
    pub fn read(&self) -> Result<Model> {
        let mut model = Model::load_fitted(&self.path)?;
        if let Some(texture) = &self.texture {
            add_texture(&mut model, texture, &self.path)?;
        }
        if self.cutout {
            model.cut_out();
        }
        if self.z_is_up {
            model
                .placements
                .iter_mut()
                .for_each(|placement| placement.transform = Z_UP * placement.transform);
        }
        Ok(model)
    }
}

fn add_texture(model: &mut Model, picture: &Path, path: &Path) -> Result<()> {
    let texture = Some(model.textures.len());
    model.textures.push(Picture::load(picture)?);
    model.files.push(picture.into());
    let mut is_used = false;
    for part in &mut model.parts {
        if part.texture.is_none()
            && part.mesh.vertices().windows(2).any(|pair| pair[0].uv != pair[1].uv)
        {
            (part.texture, part.color, is_used) = (texture, [255; 3], true);
        }
    }
    model.limit_mipmaps();
    ensure!(
        is_used,
        "{}: --texture needs a part with texture coordinates and no picture, and it has none",
        path.display()
    );
    Ok(())
}
