//! The `worley-q10` field as plain integer functions, for lockstep simulation.
//!
//! Positions and distances are in Q10: 1024 to a cell.
//!
//! ```
//! use noisekiln::q10::{Band, f1};
//!
//! assert_eq!(f1(512, 512, 42), 453);
//! assert_eq!(Band::of(453), Band::Mid);
//! assert_eq!(Band::try_from(2)?, Band::Mid);
//! # Ok::<(), noisekiln::Error>(())
//! ```

use crate::error::{Error, Result};
use crate::hash::park_miller;

/// The distances at which bands 1 to 4 begin.
pub(crate) const BAND_STARTS: [u32; 4] = [64, 256, 640, 1024];

/// The distance to the nearest point, at most 1448: the field's `f1` with its defaults, times 1024.
pub fn f1(x: i64, y: i64, seed: i64) -> u32 {
    let squared_distance = |dx: i64, dy: i64| {
        let h = i64::from(park_miller((x >> 10) + dx, (y >> 10) + dy, seed));
        (dx * 1024 + (h & 1023) - (x & 1023)).pow(2) + (dy * 1024 + (h >> 10 & 1023) - (y & 1023)).pow(2)
    };
    (0..9).map(|n| squared_distance(n % 3 - 1, n / 3 - 1)).fold(i64::MAX, i64::min).isqrt() as u32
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
        band.ok_or_else(|| Error::Invalid(format!("a band is from 0 to 4, not {number}")))
    }
}
