//! The joints, and where they are at rest.

use instanced_cubes::glam::Vec3;

pub const HIP_HEIGHT: f32 = 0.92;
pub const ANKLE_HEIGHT: f32 = 0.08;
/// The length of the thigh, and of the shin.
pub const LEG_BONE: f32 = (HIP_HEIGHT - ANKLE_HEIGHT) / 2.0;
/// How far the sole reaches from under the ankle.
pub const TOE_Z: f32 = 0.17;
pub const HEEL_Z: f32 = -0.07;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of X on this side.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Hips,
    Chest,
    Head,
    Thigh(Side),
    Shin(Side),
    Foot(Side),
    UpperArm(Side),
    Forearm(Side),
}

impl Joint {
    pub fn all() -> impl Iterator<Item = Self> {
        let limbs = [Self::Thigh, Self::Shin, Self::Foot, Self::UpperArm, Self::Forearm];
        let limbs = limbs.into_iter().flat_map(|joint| Side::BOTH.map(joint));
        [Self::Hips, Self::Chest, Self::Head].into_iter().chain(limbs)
    }

    /// Its place in [`Self::all`].
    pub fn index(self) -> usize {
        Self::all().take_while(|&joint| joint != self).count()
    }

    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Hips => None,
            Self::Chest | Self::Thigh(_) => Some(Self::Hips),
            Self::Head | Self::UpperArm(_) => Some(Self::Chest),
            Self::Shin(side) => Some(Self::Thigh(side)),
            Self::Foot(side) => Some(Self::Shin(side)),
            Self::Forearm(side) => Some(Self::UpperArm(side)),
        }
    }

    /// In the model's coordinates. No joint is rotated at rest.
    pub fn position(self) -> Vec3 {
        let beside = |side: Side, x: f32, y| Vec3::new(side.sign() * x, y, 0.0);
        match self {
            Self::Hips => Vec3::Y * HIP_HEIGHT,
            Self::Chest => Vec3::Y * 1.08,
            Self::Head => Vec3::Y * 1.52,
            Self::Thigh(side) => beside(side, 0.088, HIP_HEIGHT),
            Self::Shin(side) => beside(side, 0.088, HIP_HEIGHT - LEG_BONE),
            Self::Foot(side) => beside(side, 0.088, ANKLE_HEIGHT),
            Self::UpperArm(side) => beside(side, 0.19, 1.41),
            Self::Forearm(side) => beside(side, 0.225, 1.14),
        }
    }
}
