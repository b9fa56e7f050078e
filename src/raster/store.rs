//! Finished rasters, and the slots through which plans share them.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::texels::extremes;

/// As large as a graph's values can be.
const HUGE: f32 = 1e18;

pub(crate) struct Channel {
    /// Row by row.
    pub values: Vec<f32>,
    /// The least and the greatest.
    pub extremes: [f32; 2],
}

pub(crate) struct Raster(pub Vec<Channel>);

impl Raster {
    pub fn new(channels: Vec<Vec<f32>>) -> Self {
        let channel = |mut values: Vec<f32>| {
            values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { value.clamp(-HUGE, HUGE) });
            Channel { extremes: extremes(&values), values }
        };
        Self(channels.into_iter().map(channel).collect())
    }
}

/// 128 bits that stand for a value.
pub(crate) fn digest(value: impl Hash) -> u128 {
    let [low, high] = [0u8, 1].map(|half| {
        let mut hasher = DefaultHasher::new();
        (half, &value).hash(&mut hasher);
        u128::from(hasher.finish())
    });
    high << 64 | low
}

/// Where a raster is, or will be once it is baked.
pub(crate) struct Slot {
    /// A digest of all that decides its values.
    pub key: u128,
    pub raster: OnceLock<Raster>,
    /// Held by whoever is baking it.
    pub baking: Mutex<()>,
}

impl Slot {
    /// The one slot of this key. It lasts for as long as anything holds it, so memory is freed with the last plan.
    pub fn shared(key: u128) -> Arc<Self> {
        static SLOTS: Mutex<BTreeMap<u128, Weak<Slot>>> = Mutex::new(BTreeMap::new());
        let mut slots = SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
        slots.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            if slots.len().is_multiple_of(64) {
                slots.retain(|_, slot| slot.strong_count() > 0);
            }
            let slot = Arc::new(Self { key, raster: OnceLock::new(), baking: Mutex::new(()) });
            slots.insert(key, Arc::downgrade(&slot));
            slot
        })
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Slot({:032x})", self.key)
    }
}
