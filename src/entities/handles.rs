//! Handles that can go stale but never come to mean another object.

use crate::{Error, Result};
use slotmap::{DefaultKey, SlotMap};
use std::{
    collections::TryReserveError,
    marker::PhantomData,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

/// A slot, its generation, and the store that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    slot: DefaultKey,
    store: u32,
}

pub trait Handle: Copy {
    const KIND: &str;
    fn wrap(key: Key) -> Self;
    fn key(self) -> Key;
}

macro_rules! handles {
    ($($name:ident: $kind:literal,)+) => {$(
        #[doc = concat!("Names one ", $kind, " of one [`World`](super::World).")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Key);

        impl Handle for $name {
            const KIND: &str = $kind;

            fn wrap(key: Key) -> Self {
                Self(key)
            }

            fn key(self) -> Key {
                self.0
            }
        }
    )+};
}

handles! {
    MeshId: "mesh",
    TextureId: "texture",
    MaterialId: "material",
    ModelId: "spawned model",
    EmitterId: "emitter",
    RigId: "rig",
}

/// The joints and morph weights of a model that one of its parts follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub(super) rig: RigId,
    /// An index into the rig's bindings.
    pub(super) index: u32,
}

/// Names one entity of one [`World`](super::World).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityId(pub(super) EntityKey);

/// A part's handle is its model's handle and its index, so it needs no storage of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntityKey {
    Plain { slot: u32, generation: u32, store: u32 },
    Part { model: ModelId, part: u32 },
}

pub struct Store<H, T> {
    slots: SlotMap<DefaultKey, T>,
    number: u32,
    handle: PhantomData<H>,
}

impl<H, T> Default for Store<H, T> {
    fn default() -> Self {
        static STORES: AtomicU32 = AtomicU32::new(0);
        Self { slots: SlotMap::new(), number: STORES.fetch_add(1, Relaxed), handle: PhantomData }
    }
}

impl<H: Handle, T> Store<H, T> {
    pub fn reserve(&mut self) -> Result<(), TryReserveError> {
        self.slots.try_reserve(1)
    }

    pub fn insert(&mut self, value: T) -> H {
        H::wrap(Key { slot: self.slots.insert(value), store: self.number })
    }

    pub fn get(&self, handle: H) -> Result<&T> {
        self.slots.get(self.slot(handle)?).ok_or_else(Self::stale)
    }

    pub fn get_mut(&mut self, handle: H) -> Result<&mut T> {
        let slot = self.slot(handle)?;
        self.slots.get_mut(slot).ok_or_else(Self::stale)
    }

    pub fn remove(&mut self, handle: H) -> Result<T> {
        let slot = self.slot(handle)?;
        self.slots.remove(slot).ok_or_else(Self::stale)
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&mut T) -> bool) {
        self.slots.retain(|_, value| is_kept(value));
    }

    /// Unique to this store, so that a handle from another world is refused.
    pub fn number(&self) -> u32 {
        self.number
    }

    pub fn handles(&self) -> impl Iterator<Item = H> {
        self.slots.keys().map(|slot| H::wrap(Key { slot, store: self.number }))
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.slots.values()
    }

    fn slot(&self, handle: H) -> Result<DefaultKey> {
        let Key { slot, store } = handle.key();
        if store == self.number { Ok(slot) } else { Err(Self::stale()) }
    }

    #[cold]
    fn stale() -> Error {
        Error::Stale(H::KIND)
    }
}
