//! Tests instances against a view, and gives each that shows its level of detail.

use super::{
    chunk::{Chunk, ListKey},
    frustum::Frustum,
    view::View,
};
use crate::{
    entities::storage::{ImpostorUse, Instances, Item, Prefab, State, set_bits},
    mesh::lod::DEFAULT_PIXEL_ERROR,
    spatial::{NO_SPHERE, Spheres4},
};
use glam::{Vec3A, Vec4};
use std::ops::Range;

/// An impostor takes a vertex hook as linear, and a bend strays from that by a good part of its
/// reach. So a caster is one only while its reach is within this many times the allowed error.
const MAX_LINEAR_REACH: f32 = 3.0;

/// The list that an instance last went to, and the sizes for which others like it go there too.
/// Nearly every instance of a large world finds its list in one of these.
#[derive(Clone, Copy)]
struct Choice {
    state: State,
    reach: f32,
    /// The allowed errors, in radii, lie between these.
    errors: [f32; 2],
    run: usize,
    triangles: u64,
}

impl Choice {
    const NONE: Self =
        Self { state: State::FREE, reach: 0.0, errors: [0.0; 2], run: 0, triangles: 0 };
    /// How many are kept, by the low bits of the state.
    const KEPT: usize = 64;

    /// More than a product and a quotient can differ by in rounding. An instance this close to the
    /// end of a range is classified anew, so its list never depends on the instances before it.
    const MARGIN: f32 = 1e-6;

    /// A bit for each sphere whose allowed error, which is given as a length, is in range. It
    /// multiplies, since a division would take longer than all the rest.
    #[inline(always)]
    fn fits(&self, errors: Vec4, radii: Vec4) -> u32 {
        let [min, max] = self.errors.map(|error| (radii - self.reach) * error);
        (errors.cmpgt(min) & errors.cmplt(max)).bitmask()
    }

    fn index(state: State) -> usize {
        state.bits() as usize % Self::KEPT
    }
}

/// The last two for each state, the later first. So a near instance among far ones is classified,
/// but the far one after it need not be.
type Choices = [[Choice; 2]; Choice::KEPT];

/// For each mask of four lanes, those that are set, and how many they are.
const PACKED_LANES: [([u32; 4], usize); 16] = {
    let (mut table, mut bit) = ([([0; 4], 0); 16], 0);
    while bit < 64 {
        let (mask, lane) = (bit / 4, bit % 4);
        let (lanes, count) = &mut table[mask];
        lanes[*count] = lane as u32;
        *count += mask >> lane & 1;
        bit += 1;
    }
    table
};

/// Scattered slots are gathered this many at a time, so that their cache misses overlap.
const GATHERED: usize = 64;

pub struct Culler<'a> {
    pub frustum: Frustum,
    instances: &'a Instances,
    layers: u32,
    is_suns: bool,
    /// Gives clip w, and how fast that grows with distance.
    w_row: (Vec4, f32),
    /// The length that `lod_error` pixels are where clip w is 1.
    error_per_w: f32,
    lod_error: f32,
    max_impostor_radius: f32,
}

impl<'a> Culler<'a> {
    pub fn new(instances: &'a Instances, view: &View) -> Self {
        let w_row = view.view_projection.row(3);
        Self {
            frustum: view.frustum(),
            instances,
            layers: view.layers,
            is_suns: view.is_suns(),
            w_row: (w_row, w_row.truncate().length()),
            error_per_w: view.lod_error / view.pixels_per_unit(),
            lod_error: view.lod_error,
            max_impostor_radius: view.max_impostor_radius,
        }
    }

    /// Fills `chunk` from a range of slots.
    pub fn cull_range(&self, chunk: &mut Chunk, slots: Range<usize>) {
        chunk.clear();
        let (choices, first) = (&mut [[Choice::NONE; 2]; Choice::KEPT], slots.start as u32);
        let (spheres, rest) = self.instances.spheres()[slots.clone()].as_chunks::<4>();
        let (states, _) = self.instances.states()[slots.clone()].as_chunks::<4>();
        for (number, (spheres, states)) in spheres.iter().zip(states).enumerate() {
            // Nearly everything is too small for the far cascades.
            let [a, b, c, d] = spheres;
            if !self.is_suns || a.max(*b).max(c.max(*d)).w >= self.frustum.min_radius {
                let first = first + 4 * number as u32;
                self.cull_four(chunk, choices, (spheres, states), |lane| first + lane);
            }
        }
        let last_slots = [0, 1, 2].map(|lane| (slots.end - rest.len() + lane) as u32);
        self.cull_scattered(chunk, choices, &last_slots[..rest.len()]);
    }

    /// Fills `chunk` from some slots, which are in order.
    pub fn cull_slots(&self, chunk: &mut Chunk, slots: &[u32]) {
        chunk.clear();
        self.cull_scattered(chunk, &mut [[Choice::NONE; 2]; Choice::KEPT], slots);
    }

    fn cull_scattered(&self, chunk: &mut Chunk, choices: &mut Choices, slots: &[u32]) {
        let (all_spheres, all_states) = (self.instances.spheres(), self.instances.states());
        let (mut spheres, mut states) = ([NO_SPHERE; GATHERED], [State::FREE; GATHERED]);
        for slots in slots.chunks(GATHERED) {
            for ((sphere, state), &slot) in spheres.iter_mut().zip(&mut states).zip(slots) {
                (*sphere, *state) = (all_spheres[slot as usize], all_states[slot as usize]);
            }
            spheres[slots.len()..].fill(NO_SPHERE);
            let fours = spheres.as_chunks::<4>().0.iter().zip(states.as_chunks::<4>().0);
            for (four, slots) in fours.zip(slots.chunks(4)) {
                let slot_of = |lane| slots.get(lane as usize).copied().unwrap_or_default();
                self.cull_four(chunk, choices, four, slot_of);
            }
        }
    }

    /// Lists those of four instances that show, one in each SIMD lane.
    #[inline(always)]
    fn cull_four(
        &self,
        chunk: &mut Chunk,
        choices: &mut Choices,
        (spheres, states): (&[Vec4; 4], &[State; 4]),
        slot_of: impl Fn(u32) -> u32,
    ) {
        let spheres = Spheres4::new(*spheres, self.frustum.origin);
        let (shown, cut) = self.frustum.test_spheres(&spheres);
        if shown == 0 {
            return;
        }
        // The length that a stand-in may stray by is least where the sphere is nearest.
        let nearest = spheres.dot(self.w_row.0).abs() - spheres.radius * self.w_row.1;
        let errors = nearest * self.error_per_w;

        // Most often all four go to one list, which then takes no branch for each.
        let [choice, _] = &choices[Choice::index(states[0])];
        let is_alike =
            states.iter().fold(0, |bits, it| bits | it.bits() ^ choice.state.bits()) == 0;
        if is_alike & (shown & (cut | !choice.fits(errors, spheres.radius)) == 0) {
            let (items, (lanes, count)) =
                (&mut chunk.runs[choice.run].items, PACKED_LANES[shown as usize % 16]);
            items.extend(lanes.map(|lane| Item::whole(slot_of(lane))));
            items.truncate(items.len() - 4 + count);
            chunk.full_detail_triangles += choice.triangles * count as u64;
            return;
        }

        for lane in set_bits(shown.into()) {
            let (slot, is_cut, lane) = (slot_of(lane), cut >> lane & 1 == 1, lane as usize % 4);
            if is_cut && !self.box_shows(slot) {
                continue;
            }
            let [choice, earlier] = &mut choices[Choice::index(states[lane])];
            let suits = |it: &Choice| {
                (it.fits(errors, spheres.radius) >> lane & 1 == 1) & (it.state == states[lane])
            };
            if !suits(choice) {
                if !suits(earlier) {
                    match self.classify(slot, (errors[lane], spheres.radius[lane]), is_cut, chunk) {
                        Some(new) => *earlier = new,
                        None => continue,
                    }
                }
                std::mem::swap(choice, earlier);
            }
            chunk.runs[choice.run].items.push(Item::whole(slot));
            chunk.full_detail_triangles += choice.triangles;
        }
    }

    /// A closer test, for an instance whose sphere the view's edge cuts.
    #[inline(never)]
    fn box_shows(&self, slot: u32) -> bool {
        let (prefab, record) =
            (self.instances.prefab(slot), self.instances.record(Item::whole(slot)));
        self.frustum.intersects_oriented(prefab.aabb, &record.transform(), prefab.reach)
    }

    /// Chooses the list for an instance that is in view. `None` if this view leaves it out, or it
    /// has been listed part by part.
    #[inline(never)]
    fn classify(
        &self,
        slot: u32,
        (error, radius): (f32, f32),
        is_cut: bool,
        chunk: &mut Chunk,
    ) -> Option<Choice> {
        let (state, prefab) = (self.instances.state(slot), self.instances.prefab(slot));
        if prefab.key.flags.layers & self.layers == 0 || (self.is_suns && !prefab.casts_shadows) {
            return None;
        }
        let (batch, radius) = (&prefab.parts[0].batch, radius - prefab.reach);
        let (allowed, mut key) =
            (error / radius, ListKey::new(batch, prefab, state.is_mirrored(), 0));
        let [far, near] =
            prefab.impostors.map(|impostor| self.impostor_error(prefab, impostor, error));
        let impostor_error = far.min(near);
        let [min, max] = if allowed > impostor_error {
            let (which, errors) =
                if allowed > far { (0, [far, f32::INFINITY]) } else { (1, [near, far]) };
            key = key.as_impostor(prefab, prefab.impostors[which].form);
            let needs_measuring =
                prefab.impostors[which].measured_radius.is_none() && self.needs_measuring(prefab);
            chunk.unmeasured.extend(needs_measuring.then_some((state.prefab(), which)));
            errors
        } else if prefab.is_compound() {
            self.classify_parts(slot, radius / prefab.sphere.w, is_cut, chunk);
            return None;
        } else if batch.material.is_drawn_as_given() {
            [f32::NEG_INFINITY, f32::INFINITY]
        } else {
            let (level, errors) = (batch.mesh.level_within(allowed), &batch.mesh.errors);
            key.level = level as u32;
            let own = level.checked_sub(1).map_or(f32::NEG_INFINITY, |index| errors[index]);
            [own, errors.get(level).map_or(impostor_error, |next| next.min(impostor_error))]
        };
        let (run, triangles) = (chunk.run(key, state.prefab(), 0), prefab.triangles as u64);
        let errors = [min * (1.0 + Choice::MARGIN), max * (1.0 - Choice::MARGIN)];
        Some(Choice { state, reach: prefab.reach, errors, run, triangles })
    }

    /// A shadow has no colours to get wrong, so the sun needs only an animated impostor measured.
    fn needs_measuring(&self, prefab: &Prefab) -> bool {
        !self.is_suns || prefab.clips().is_some()
    }

    /// The allowed error in radii above which an impostor serves. `error` is that as a length.
    fn impostor_error(&self, prefab: &Prefab, impostor: ImpostorUse, error: f32) -> f32 {
        let ImpostorUse { useful_radius, hoped_radius, measured_radius, .. } = impostor;
        let measured =
            DEFAULT_PIXEL_ERROR / measured_radius.unwrap_or(hoped_radius).min(hoped_radius);
        let radius = match self.is_suns {
            true if prefab.reach > MAX_LINEAR_REACH * error => 0.0,
            true => useful_radius.min(self.max_impostor_radius),
            false => self.max_impostor_radius,
        };
        (self.lod_error / radius).max(if self.needs_measuring(prefab) { measured } else { 0.0 })
    }

    /// An instance that is too large for an impostor is culled and given levels part by part.
    fn classify_parts(&self, slot: u32, scale: f32, is_cut: bool, chunk: &mut Chunk) {
        let (state, prefab) = (self.instances.state(slot), self.instances.prefab(slot));
        let transform = self.instances.record(Item::whole(slot)).transform();
        for (part, number) in prefab.parts.iter().zip(0..) {
            let mesh = &part.batch.mesh;
            if self.is_suns && !part.batch.material.casts_shadows {
                continue;
            }
            if is_cut
                && !self.frustum.intersects_oriented(
                    mesh.aabb,
                    &(transform * part.transform),
                    prefab.reach,
                )
            {
                continue;
            }
            let centre = transform.matrix3 * Vec3A::from_vec4(part.sphere)
                + (transform.translation - self.frustum.origin);
            let radius = part.sphere.w * scale;
            let nearest =
                self.w_row.0.dot(centre.extend(1.0)).abs() - (radius + prefab.reach) * self.w_row.1;
            let level = mesh.level_within(nearest * self.error_per_w / radius) as u32;
            let key =
                ListKey::new(&part.batch, prefab, state.is_mirrored() != part.mirrored, level);
            chunk.full_detail_triangles += mesh.triangles[0] as u64;
            let run = chunk.run(key, state.prefab(), number);
            chunk.runs[run].items.push(Item { slot, part: number });
            chunk.runs[run].has_parts = true;
        }
    }
}
