//! The clips. Each foot follows a path and the leg is solved to reach it, so a planted foot moves
//! back at one steady speed.
//!
//! Angles are in radians. A positive rotation about X swings a hanging limb backward.

use super::skeleton::{ANKLE_HEIGHT, HEEL_Z, Joint, LEG_BONE, Side, TOE_Z};
use instanced_cubes::glam::{FloatExt, Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// One cycle, which starts as the left foot lands.
pub struct Motion {
    pub name: &'static str,
    pub seconds: f32,
    /// The ground that it covers.
    stride: f32,
    /// The share of it for which a foot is planted.
    stance: f32,
    /// How far ahead of the hips a foot lands.
    reach: f32,
    /// How high a foot is lifted.
    lift: f32,
    /// The foot's pitch as it lands on its heel, and as it leaves from its toe.
    foot_pitch: [f32; 2],
    hip_height: f32,
    /// How far the hips are above that height over a planted foot. A runner's sink there.
    bob: f32,
    sway: f32,
    lean: f32,
    arm_swing: f32,
    elbow_bend: f32,
    head_turn: f32,
}

const WALK: Motion = Motion {
    name: "Walk",
    seconds: 1.05,
    stride: 1.35,
    stance: 0.58,
    reach: 0.33,
    lift: 0.06,
    foot_pitch: [-0.3, 0.9],
    hip_height: 0.892,
    bob: 0.022,
    sway: 0.018,
    lean: 0.04,
    arm_swing: 0.38,
    elbow_bend: 0.3,
    head_turn: 0.0,
};

const RUN: Motion = Motion {
    name: "Run",
    seconds: 0.7,
    stride: 2.25,
    stance: 0.34,
    reach: 0.26,
    lift: 0.28,
    foot_pitch: [-0.12, 0.95],
    hip_height: 0.868,
    bob: -0.032,
    sway: 0.008,
    lean: 0.18,
    arm_swing: 0.7,
    elbow_bend: 1.45,
    head_turn: 0.0,
};

const IDLE: Motion = Motion {
    name: "Idle",
    seconds: 4.0,
    stride: 0.0,
    stance: 1.0,
    reach: 0.0,
    lift: 0.0,
    foot_pitch: [0.0; 2],
    hip_height: 0.914,
    bob: 0.003,
    sway: 0.02,
    lean: 0.0,
    arm_swing: 0.04,
    elbow_bend: 0.2,
    head_turn: 0.35,
};

pub const CLIPS: [Motion; 3] = [WALK, RUN, IDLE];

impl Motion {
    /// Where the hips are. A `phase` runs from 0 to 1 through the cycle.
    pub fn hips(&self, phase: f32) -> Vec3 {
        let angle = TAU * (phase - self.stance / 2.0);
        Vec3::new(self.sway * angle.cos(), self.hip_height + self.bob * (2.0 * angle).cos(), 0.0)
    }

    /// Relative to its parent.
    pub fn rotation(&self, joint: Joint, phase: f32) -> Quat {
        // It is 1 as the left leg is ahead, and the left arm behind.
        let swing = (TAU * (phase + 0.04)).cos();
        let twist = 0.25 * self.arm_swing * swing;
        // The legs slant against the sway, so that the feet stay put.
        let slant = Quat::from_rotation_z(-self.hips(phase).x / (2.0 * LEG_BONE));
        let (pitch, yaw) = (Quat::from_rotation_x, Quat::from_rotation_y);
        match joint {
            Joint::Hips => Quat::IDENTITY,
            Joint::Chest => pitch(self.lean) * yaw(twist),
            Joint::Head => {
                yaw(self.head_turn * (TAU * phase).sin() - twist) * pitch(-0.6 * self.lean)
            }
            Joint::Thigh(side) => slant * pitch(self.leg(side, phase)[0]),
            Joint::Shin(side) => pitch(self.leg(side, phase)[1]),
            Joint::Foot(side) => pitch(self.leg(side, phase)[2]),
            Joint::UpperArm(side) => {
                pitch(side.sign() * self.arm_swing * swing + 0.12 * self.elbow_bend)
                    * Quat::from_rotation_z(side.sign() * 0.05)
            }
            Joint::Forearm(side) => {
                pitch(0.35 * side.sign() * self.arm_swing * swing - self.elbow_bend)
            }
        }
    }

    /// The angles at the hip, the knee and the ankle.
    fn leg(&self, side: Side, phase: f32) -> [f32; 3] {
        let (ankle, pitch) = self.foot((phase + if side == Side::Left { 0.0 } else { 0.5 }) % 1.0);
        let to_ankle = ankle - Vec2::Y * self.hips(phase).y;
        let bend = (to_ankle.length() / (2.0 * LEG_BONE)).min(1.0).acos();
        let direction = (-to_ankle.x).atan2(-to_ankle.y);
        [direction - bend, 2.0 * bend, pitch - direction - bend]
    }

    /// The ankle's Z and Y, and the foot's pitch, so far through the cycle since it landed.
    fn foot(&self, phase: f32) -> (Vec2, f32) {
        let [landing, leaving] = self.foot_pitch;
        let planted_z = |phase: f32| self.reach - self.stride * phase;
        let (sole, pitch) = if phase < self.stance {
            let share = phase / self.stance;
            let pitch = landing * (1.0 - ease(share / 0.2))
                + leaving * ((share - 0.55) / 0.45).max(0.0).powi(2);
            (Vec2::X * planted_z(phase), pitch)
        } else {
            let share = (phase - self.stance) / (1.0 - self.stance);
            // It leaves and lands at the ground's speed, and is highest early in the swing.
            let z = planted_z(phase) + self.stride * ease(share);
            let y = self.lift * (PI * share.powf(0.8)).sin();
            (Vec2::new(z, y), leaving.lerp(landing, ease(share)))
        };
        let pivot = Vec2::X * if pitch > 0.0 { TOE_Z } else { HEEL_Z };
        (sole + pivot + Vec2::from_angle(-pitch).rotate(Vec2::Y * ANKLE_HEIGHT - pivot), pitch)
    }
}

/// GLSL's `smoothstep` from 0 to 1.
fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
