//! Culls entities and picks their levels, four at a time.

use super::{
    frustum::{Frustum, NO_PLANE, unit_planes},
    view::View,
};
use crate::entities::storage::{Batch, Bounds};
use glam::{Mat4, Vec3A, Vec4};
use std::{ops::Range, sync::LazyLock, thread};

/// Judging this many takes several times as long as starting a thread.
const SLOTS_FOR_A_THREAD: usize = 100_000;

/// The levels that a batch's entities may take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Detail<'a> {
    /// The error of each coarser mesh, in radii of the full one, least first.
    pub errors: &'a [f32],
    /// The error of an impostor, and the greatest radius in pixels that one can have. It is the
    /// last level.
    pub impostor: Option<(f32, f32)>,
}

impl Detail<'_> {
    pub fn level_count(&self) -> usize {
        1 + self.errors.len() + usize::from(self.impostor.is_some())
    }
}

/// What judging needs of a view.
pub struct ViewTests {
    origin: Vec3A,
    /// Without one, nothing is culled.
    frustum: Option<Frustum>,
    planes: [Vec4; 6],
    /// Gives clip w.
    w_row: Vec4,
    pixels_per_unit: f32,
    lod_error: f32,
}

impl ViewTests {
    pub fn new(view: &View) -> Self {
        Self {
            origin: view.origin.into(),
            frustum: view.culling.then(|| Frustum::new(view.view_projection)),
            planes: if view.culling { unit_planes(view.view_projection) } else { [NO_PLANE; 6] },
            w_row: view.view_projection.row(3),
            pixels_per_unit: view.pixels_per_unit(),
            lod_error: view.lod_error,
        }
    }

    pub fn culls(&self) -> bool {
        self.frustum.is_some()
    }

    /// Whether anything in a box of the world can be in view.
    pub fn may_see(&self, bounds: Bounds) -> bool {
        let half_size = bounds.half_size + bounds.centre.abs() * 1e-6;
        let relative = Bounds { centre: bounds.centre - self.origin, half_size };
        self.frustum.as_ref().is_none_or(|frustum| frustum.intersects(relative))
    }
}

pub struct Classifier<'a> {
    view: &'a ViewTests,
    batch: &'a Batch,
    /// For each level after the first, the greatest radius in pixels that may take it, over the
    /// view's pixels for a unit.
    limits: Vec<f32>,
}

impl<'a> Classifier<'a> {
    pub fn new(view: &'a ViewTests, batch: &'a Batch, detail: Detail) -> Self {
        let impostor = detail.impostor.map(|(error, widest)| (view.lod_error / error).min(widest));
        let meshes = detail.errors.iter().map(|error| (view.lod_error / error).min(1e18));
        let limits = meshes.chain(impostor).map(|pixels| pixels / view.pixels_per_unit).collect();
        Self { view, batch, limits }
    }

    /// Makes each level's list hold those of the whole batch that show at it.
    pub fn judge_all(&self, lists: &mut [Vec<u32>]) {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let count = self.batch.spheres().len();
        let threads = if count < 2 * SLOTS_FOR_A_THREAD {
            1
        } else {
            (count / SLOTS_FOR_A_THREAD).min(*CORES)
        };
        let share = |part: usize| count * part / threads..count * (part + 1) / threads;
        if threads == 1 {
            return self.judge_range(0..count, lists);
        }
        let levels = lists.len();
        thread::scope(|scope| {
            let judge_share = move |part| {
                let mut lists = vec![Vec::new(); levels];
                self.judge_range(share(part), &mut lists);
                lists
            };
            let others: Vec<_> =
                (1..threads).map(|part| scope.spawn(move || judge_share(part))).collect();
            self.judge_range(share(0), lists);
            for other in others {
                let more = other.join().expect("judging does not panic");
                lists.iter_mut().zip(more).for_each(|(list, more)| list.extend(more));
            }
        });
    }

    /// Makes each level's list hold those of `slots` that show at it.
    pub fn judge(&self, slots: &[u32], lists: &mut [Vec<u32>]) {
        self.judge_each(slots.len(), |index| slots[index], lists);
    }

    fn judge_range(&self, slots: Range<usize>, lists: &mut [Vec<u32>]) {
        self.judge_each(slots.len(), |index| (slots.start + index) as u32, lists);
    }

    #[inline(always)]
    fn judge_each(&self, count: usize, slot_at: impl Fn(usize) -> u32, lists: &mut [Vec<u32>]) {
        const BLOCK: usize = 64;
        lists.iter_mut().for_each(Vec::clear);
        for start in (0..count).step_by(BLOCK) {
            // Those that show are gathered without a branch, which would be mispredicted.
            let (mut shown, mut levels, mut kept) = ([0; BLOCK + 1], [0; BLOCK + 1], 0);
            for first in (start..count.min(start + BLOCK)).step_by(4) {
                let slots = [0, 1, 2, 3].map(|lane| slot_at((first + lane).min(count - 1)));
                let (shows, level) = self.judge_four(slots);
                let shows = shows & (0b1111 >> (first + 4).saturating_sub(count));
                for lane in 0..4 {
                    (shown[kept], levels[kept]) = (slots[lane], level[lane]);
                    kept += (shows >> lane & 1) as usize;
                }
            }
            if levels[..kept].iter().fold(true, |same, &level| same & (level == levels[0])) {
                lists[levels[0] as usize].extend(&shown[..kept]);
            } else {
                shown[..kept]
                    .iter()
                    .zip(levels)
                    .for_each(|(&slot, level)| lists[level as usize].push(slot));
            }
        }
    }

    /// A bit for each that shows, and each one's level.
    #[inline(always)]
    fn judge_four(&self, slots: [u32; 4]) -> (u32, [i32; 4]) {
        let Self { view, batch, limits } = self;
        let [a, b, c, d] =
            slots.map(|slot| batch.spheres()[slot as usize] - view.origin.extend(0.0));
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: radius } =
            Mat4::from_cols(a, b, c, d).transpose();
        let apply = |plane: Vec4| x * plane.x + y * plane.y + z * plane.z + plane.w;
        let [left, right, bottom, top, near, far] = view.planes.map(apply);
        let inside = left.min(right).min(bottom.min(top)).min(near.min(far));
        // Far from the world's origin, a centre is only known this well.
        let reach = radius + view.origin.abs().max_element() * 1e-6;

        // A hidden entity's radius fails each of these. A raw shader may put its vertices anywhere.
        let mut shows =
            if batch.key.raw { radius.cmpge(Vec4::ZERO) } else { inside.cmpge(-reach) }.bitmask();
        let on_edge = shows & inside.cmplt(reach).bitmask();
        if on_edge != 0 && !batch.key.raw {
            shows &= !self.boxes_outside(slots, on_edge);
        }

        // The radius on screen is greatest where the sphere is nearest.
        let nearest = apply(view.w_row).abs() - radius * view.w_row.truncate().length();
        let size = radius - batch.key.reach.unwrap_or(0.0);
        let passed =
            |limit: &f32| Vec4::select(size.cmplt(nearest * *limit), Vec4::ONE, Vec4::ZERO);
        (shows, limits.iter().map(passed).sum::<Vec4>().as_ivec4().to_array())
    }

    /// Which of the `lanes` are out of view by the tighter test of their boxes.
    #[cold]
    fn boxes_outside(&self, slots: [u32; 4], lanes: u32) -> u32 {
        let is_outside = |&lane: &usize| {
            let mut bounds = self.batch.records()[slots[lane] as usize]
                .place(self.batch.key.bounds.aabb, self.view.origin);
            bounds.half_size += self.batch.key.reach.unwrap_or(0.0);
            self.view.frustum.as_ref().is_some_and(|frustum| !frustum.intersects(bounds))
        };
        (0..4).filter(|lane| lanes >> lane & 1 == 1).filter(is_outside).map(|lane| 1 << lane).sum()
    }
}
