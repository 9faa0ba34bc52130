//! Numbers the distinct values of a type that holds floats, and so cannot be a map's key.

use super::schema::Parsed;
use smallvec::SmallVec;
use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash},
};

pub struct Interner<T> {
    /// In the order that they were met.
    pub items: Vec<T>,
    by_hash: HashMap<u64, SmallVec<[usize; 2]>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), by_hash: HashMap::new() }
    }
}

impl<T: PartialEq> Interner<T> {
    /// The index of the item, or of an equal one. Equal items have equal keys, and few others do.
    pub fn index_of(&mut self, key: impl Hash, item: T) -> Parsed<usize> {
        self.by_hash.try_reserve(1)?;
        let alike = self.by_hash.entry(self.by_hash.hasher().hash_one(key)).or_default();
        if let Some(&equal) = alike.iter().find(|&&other| self.items[other] == item) {
            return Ok(equal);
        }
        self.items.try_reserve(1)?;
        alike.push(self.items.len());
        self.items.push(item);
        Ok(self.items.len() - 1)
    }
}

/// A key for some floats. Adding 0 turns -0 into 0.
pub fn float_bits<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(|number| (number + 0.0).to_bits())
}
