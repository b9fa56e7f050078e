//! The `worley-q10` field as plain integer functions, for lockstep simulation.
//!
//! Positions and distances are in Q10: 1024 to a cell.
//!
//! ```
//! use noisekiln::q10::{Band, classic_f1, f1};
//!
//! assert!(f1(512, 512, 42) <= 1448);
//! assert_eq!(classic_f1(512, 512, 42), 453);
//! assert_eq!(Band::of(453), Band::Mid);
//! assert_eq!(Band::try_from(2)?, Band::Mid);
//! # Ok::<(), noisekiln::Error>(())
//! ```

use crate::error::{Error, Result};
use crate::hash::{modern, park_miller};

/// The distances at which bands 1 to 4 begin.
pub(crate) const BAND_STARTS: [u32; 4] = [64, 256, 640, 1024];

/// The distance to the nearest point, at most 1448: the field's `f1` with its defaults, times 1024.
pub fn f1(x: i64, y: i64, seed: i64) -> u32 {
    let seed = modern::octave_seed(seed, 0);
    // A point three cells away is farther than that of the position's own cell.
    nearest([x, y], 2, |cell| modern::stream(modern::key(&cell, seed), 0))
}

/// The same with `hash=classic search=classic`.
pub fn classic_f1(x: i64, y: i64, seed: i64) -> u32 {
    nearest([x, y], 1, |[x, y]| park_miller(x, y, seed))
}

/// Among the cells up to `reach` away along each axis.
fn nearest([x, y]: [i64; 2], reach: i64, hash: impl Fn([i64; 2]) -> u32) -> u32 {
    let squared_distance = |(dx, dy): (i64, i64)| {
        let h = i64::from(hash([(x >> 10) + dx, (y >> 10) + dy]));
        (dx * 1024 + (h & 1023) - (x & 1023)).pow(2) + (dy * 1024 + (h >> 10 & 1023) - (y & 1023)).pow(2)
    };
    let offsets = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy)));
    offsets.map(squared_distance).fold(i64::MAX, i64::min).isqrt() as u32
}

/// A class of distance to the nearest point. `as u8` gives its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Band {
    /// Below 64.
    AtFeature = 0,
    /// 64 to 255.
    Near = 1,
    /// 256 to 639.
    Mid = 2,
    /// 640 to 1023.
    Far = 3,
    /// From 1024.
    Corner = 4,
}

impl Band {
    const ALL: [Self; 5] = [Self::AtFeature, Self::Near, Self::Mid, Self::Far, Self::Corner];

    /// The band of a distance in Q10.
    pub fn of(distance: u32) -> Self {
        Self::ALL[BAND_STARTS.partition_point(|&start| start <= distance)]
    }
}

impl TryFrom<i64> for Band {
    type Error = Error;

    fn try_from(number: i64) -> Result<Self> {
        let band = Self::ALL.into_iter().find(|&band| band as i64 == number);
        band.ok_or_else(|| Error::invalid(format!("a band is from 0 to 4, not {number}")))
    }
}
