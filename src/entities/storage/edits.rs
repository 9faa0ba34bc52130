use super::bit_set::sorted;

/// The slots that have changed since a cache was last updated. A slot may be listed twice.
pub enum Edits {
    Few(Vec<u32>),
    /// A mass edit: so many that rebuilding the cache is quicker than updating it.
    Many,
}

impl Default for Edits {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

impl Edits {
    /// Applying one edit to a cache costs about as much as rebuilding it for this many slots.
    const SLOTS_PER_EDIT: usize = 64;

    /// The most edits that count as few in a world of so many slots.
    pub fn limit(slots: usize) -> usize {
        slots / Self::SLOTS_PER_EDIT + Self::SLOTS_PER_EDIT
    }

    #[inline]
    pub fn push(&mut self, slot: u32, slots: usize) {
        match self {
            Self::Few(edited) if edited.len() < Self::limit(slots) => edited.push(slot),
            Self::Few(_) => *self = Self::Many,
            Self::Many => {}
        }
    }

    /// Lists each slot once, in order.
    pub fn sorted(self, slots: usize) -> Self {
        match self {
            Self::Few(edited) => Self::Few(sorted(edited, slots)),
            Self::Many => Self::Many,
        }
    }

    pub fn append(&mut self, later: &Self, slots: usize) {
        match (&mut *self, later) {
            (Self::Few(own), Self::Few(later)) if own.len() + later.len() <= Self::limit(slots) => {
                own.extend(later)
            }
            _ => *self = Self::Many,
        }
    }
}
