//! A model at one moment of a clip.

use super::{
    animation::{
        clip::Clip,
        deformation::{Orientation, normal_matrix},
    },
    model::{Model, Part, Placement},
};
use crate::{Error, Result};
use std::collections::HashMap;

impl Model {
    /// Its animations. There are none unless one moves something that shows.
    pub fn clips(&self) -> &[Clip] {
        self.rig.as_ref().map_or(&[], |rig| rig.clips())
    }

    /// A still model in the exact pose that one of [`Self::clips`] has after `time` seconds. The
    /// clip does not loop: it holds its last pose. A placement that it scales to nothing is left
    /// out, and the others keep their order.
    ///
    /// ```
    /// use instanced_cubes::mesh::Model;
    ///
    /// # let path = "tests/library/data/walker.gltf";
    /// let fox = Model::load(path)?;
    /// let run = fox.clips().iter().position(|clip| clip.name() == "Run").unwrap_or(0);
    /// let [min, max] = fox.posed(run, 0.25)?.bounds();
    /// println!("in mid-stride it is {} long", max.z - min.z);
    /// # Ok::<(), instanced_cubes::Error>(())
    /// ```
    ///
    /// Fails if there is no such clip, if the time or the pose is not finite, or if a placement has
    /// been given a part or a binding that does not suit it.
    pub fn posed(&self, clip: usize, time: f64) -> Result<Self> {
        let invalid = |text: &str| Error::Invalid(text.into());
        let count = self.clips().len();
        let Some(rig) = self.rig.as_ref().filter(|_| clip < count) else {
            return Err(invalid(&format!("there is no clip {clip}: the model has {count}")));
        };
        if !time.is_finite() {
            return Err(invalid("a clip's time must be finite"));
        }
        let pose = rig.pose(clip, time);
        let (mut parts, mut placements, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut triangles = 0;
        for placement in &self.placements {
            let part = self.parts.get(placement.part as usize);
            let part = part.ok_or_else(|| invalid("a placement's part is not in the model"))?;
            let slices = placement.binding.map(|index| {
                let binding = rig.bindings().get(index as usize).filter(|it| it.fits(&part.mesh));
                let unsuited = || invalid("a placement's binding does not suit its part");
                binding.map(|it| pose.of(it)).ok_or_else(unsuited)
            });
            let (slices, mut transform) = (slices.transpose()?, placement.transform);
            let deforms = part.mesh.deformation.is_some();
            if let Some((joints, _)) = slices.filter(|_| !deforms) {
                transform *= joints[0];
            }
            if !transform.is_finite() {
                return Err(invalid("a placement's transform is not finite in this pose"));
            }
            if normal_matrix(transform.matrix3).1 == Orientation::Collapsed {
                continue;
            }
            let key = (placement.part, placement.binding.filter(|_| deforms));
            let number = *numbers.entry(key).or_insert(parts.len());
            if number == parts.len() {
                // Placements that share a mesh at rest each need their own once it is deformed.
                triangles += part.mesh.triangles().len();
                if triangles > Self::MAX_TRIANGLES {
                    let limit = Self::MAX_TRIANGLES;
                    return Err(invalid(&format!(
                        "the pose is over the limit of {limit} triangles"
                    )));
                }
                let mut part: Part = part.clone();
                if let Some((joints, weights)) = slices.filter(|_| deforms) {
                    part.mesh = part.mesh.posed(joints, weights);
                    part.mesh.validate()?;
                }
                part.mesh.deformation = None;
                parts.push(part);
            }
            placements.push(Placement {
                part: number as u32,
                transform,
                binding: None,
                ..*placement
            });
        }
        Ok(Self {
            parts,
            placements,
            textures: self.textures.clone(),
            names: self.names.clone(),
            warnings: self.warnings.clone(),
            files: self.files.clone(),
            rig: None,
        })
    }
}
