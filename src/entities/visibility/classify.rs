//! Culls entities and picks their levels, four at a time.

use super::{
    frustum::{Frustum, NO_PLANE, unit_planes},
    view::View,
};
use crate::{
    entities::storage::{Batch, Bounds},
    parallel,
};
use glam::{Mat4, Vec3A, Vec4};
use std::ops::Range;

/// Judging this many takes several times as long as starting a thread.
const SLOTS_FOR_A_THREAD: usize = 100_000;
/// This many are culled, and then given levels while their spheres are still in the cache.
const BLOCK: usize = 256;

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

/// Each coefficient four times, to test four spheres at once.
#[derive(Clone, Copy)]
struct Plane([Vec4; 4]);

impl Plane {
    fn new(coefficients: Vec4) -> Self {
        Self(coefficients.to_array().map(Vec4::splat))
    }

    /// `spheres` has a column for each coordinate.
    #[inline(always)]
    fn at(&self, spheres: &Mat4) -> Vec4 {
        let [x, y, z, w] = self.0;
        spheres.x_axis * x + spheres.y_axis * y + (spheres.z_axis * z + w)
    }
}

/// What judging needs of a view.
pub struct ViewTests {
    origin: Vec3A,
    /// Without one, nothing is culled.
    frustum: Option<Frustum>,
    planes: [Plane; 6],
    /// Gives clip w, and how fast that grows with distance.
    w_row: (Plane, f32),
    pixels_per_unit: f32,
    lod_error: f32,
}

impl ViewTests {
    pub fn new(view: &View) -> Self {
        let planes = if view.culling { unit_planes(view.view_projection) } else { [NO_PLANE; 6] };
        let w_row = view.view_projection.row(3);
        Self {
            origin: view.origin.into(),
            frustum: view.culling.then(|| Frustum::new(planes)),
            planes: planes.map(Plane::new),
            w_row: (Plane::new(w_row), w_row.truncate().length()),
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

/// How many threads share a pass over so many slots.
pub fn threads_for(slots: usize) -> usize {
    (slots / SLOTS_FOR_A_THREAD).clamp(1, parallel::cores())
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
        let count = self.batch.spheres().len();
        let threads = threads_for(count);
        let share = |part: usize| count * part / threads..count * (part + 1) / threads;
        if threads == 1 {
            return self.judge_range(0..count, lists);
        }
        let levels = lists.len();
        let shares = parallel::map(0..threads, |part| {
            let mut lists = vec![Vec::new(); levels];
            self.judge_range(share(part), &mut lists);
            lists
        });
        for (level, list) in lists.iter_mut().enumerate() {
            list.clear();
            shares.iter().for_each(|share| list.extend(&share[level]));
        }
    }

    /// Makes each level's list hold those of `slots` that show at it.
    pub fn judge(&self, slots: &[u32], lists: &mut [Vec<u32>]) {
        lists.iter_mut().for_each(Vec::clear);
        slots.chunks(BLOCK).for_each(|block| self.judge_block(block, lists));
    }

    fn judge_range(&self, slots: Range<usize>, lists: &mut [Vec<u32>]) {
        lists.iter_mut().for_each(Vec::clear);
        for start in slots.clone().step_by(BLOCK) {
            let block: [u32; BLOCK] = std::array::from_fn(|index| (start + index) as u32);
            self.judge_block(&block[..BLOCK.min(slots.end - start)], lists);
        }
    }

    /// Adds those of at most `BLOCK` slots that show to their levels' lists.
    fn judge_block(&self, slots: &[u32], lists: &mut [Vec<u32>]) {
        // Those that show are gathered without a branch, which would be mispredicted.
        let (mut shown, mut kept) = ([0; BLOCK + 4], 0);
        let (fours, rest) = slots.as_chunks();
        let padded =
            rest.last().map(|last| std::array::from_fn(|lane| *rest.get(lane).unwrap_or(last)));
        for (index, &four) in fours.iter().chain(&padded).enumerate() {
            let lanes = if index < fours.len() { 4 } else { rest.len() };
            let shows = self.cull_four(four) & ((1 << lanes) - 1);
            for (lane, slot) in four.into_iter().enumerate() {
                shown[kept] = slot;
                kept += (shows >> lane & 1) as usize;
            }
        }
        if self.limits.is_empty() {
            return lists[0].extend(&shown[..kept]);
        }

        // Past `kept`, `shown` holds slots whose levels go unread.
        let mut levels = [[0; 4]; BLOCK / 4];
        for (levels, &four) in levels.iter_mut().zip(&shown.as_chunks().0[..kept.div_ceil(4)]) {
            *levels = self.levels_of_four(four);
        }
        let (shown, levels) = (&shown[..kept], &levels.as_flattened()[..kept]);
        match levels {
            [first, ..] if levels.iter().fold(true, |same, level| same & (level == first)) => {
                lists[*first as usize].extend(shown)
            }
            _ => shown
                .iter()
                .zip(levels)
                .for_each(|(&slot, &level)| lists[level as usize].push(slot)),
        }
    }

    /// A column each for x, y and z from the view's origin, and one for the radii.
    #[inline(always)]
    fn spheres(&self, [a, b, c, d]: [u32; 4]) -> Mat4 {
        let sphere = |slot| self.batch.spheres()[slot as usize] - self.view.origin.extend(0.0);
        Mat4::from_cols(sphere(a), sphere(b), sphere(c), sphere(d)).transpose()
    }

    /// A bit for each that shows.
    #[inline(always)]
    fn cull_four(&self, slots: [u32; 4]) -> u32 {
        let spheres = &self.spheres(slots);
        // A hidden entity's radius fails each test. A raw shader may put its vertices anywhere.
        if self.batch.key.raw {
            return spheres.w_axis.cmpge(Vec4::ZERO).bitmask();
        }
        let [first, others @ ..] = &self.view.planes;
        let inside =
            others.iter().fold(first.at(spheres), |least, plane| least.min(plane.at(spheres)));
        // Far from the world's origin, a centre is only known this well.
        let reach = spheres.w_axis + self.view.origin.abs().max_element() * 1e-6;
        let shows = inside.cmpge(-reach).bitmask();
        match shows & inside.cmplt(reach).bitmask() {
            0 => shows,
            on_edge => shows & !self.boxes_outside(slots, on_edge),
        }
    }

    #[inline(always)]
    fn levels_of_four(&self, slots: [u32; 4]) -> [i32; 4] {
        let (spheres, (w_row, w_per_unit)) = (&self.spheres(slots), &self.view.w_row);
        // The radius on screen is greatest where the sphere is nearest.
        let nearest = w_row.at(spheres).abs() - spheres.w_axis * *w_per_unit;
        let size = spheres.w_axis - self.batch.key.reach.unwrap_or(0.0);
        let passed =
            |limit: &f32| Vec4::select(size.cmplt(nearest * *limit), Vec4::ONE, Vec4::ZERO);
        self.limits.iter().map(passed).sum::<Vec4>().as_ivec4().to_array()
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
