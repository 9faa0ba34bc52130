use glam::{Affine3A, Vec3A, Vec4};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    /// Its union with any box is that box.
    pub const EMPTY: Self = Self { min: Vec3A::MAX, max: Vec3A::MIN };

    pub fn of_points(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).collect()
    }

    pub fn of_sphere(sphere: Vec4) -> Self {
        Self::around(Vec3A::from_vec4(sphere), Vec3A::splat(sphere.w))
    }

    pub fn around(centre: Vec3A, half_size: Vec3A) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn centre(self) -> Vec3A {
        self.min * 0.5 + self.max * 0.5
    }

    pub fn half_size(self) -> Vec3A {
        self.max * 0.5 - self.min * 0.5
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    /// The box around this one once it is transformed.
    pub fn transformed(self, transform: &Affine3A) -> Self {
        let half_size = transform.matrix3.abs() * self.half_size();
        Self::around(transform.transform_point3a(self.centre()), half_size)
    }
}

impl FromIterator<Self> for Aabb {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
