//! What every field's kernel shares: finding the lattice cells under some pixels, and hashing them a vector at a time.

pub(super) mod columns;
pub(super) mod hasher;
pub(super) mod nearby;
pub(super) mod own;
pub(super) mod places;
pub(super) mod positions;
pub(super) mod workspace;
