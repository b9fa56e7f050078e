//! The rows that a schedule's steps read and write, each named by one number.

use crate::cpu::simd::tile::{Plane, Row};

/// Numbers below this are registers, and those from it on are planes.
pub(crate) const FIRST_PLANE: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Memory {
    pub registers: Vec<Row>,
    /// The fields' channels, and the values that one stage keeps for another.
    pub planes: Vec<Plane>,
}

impl Memory {
    /// A register, or a plane's row `y`.
    #[cfg_attr(optimised, inline(always))]
    pub fn row(&self, number: u32, y: usize) -> &Row {
        match self.registers.get(number as usize) {
            Some(register) => register,
            None => &self.planes[number.wrapping_sub(FIRST_PLANE) as usize][y],
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn row_mut(&mut self, number: u32, y: usize) -> &mut Row {
        match self.registers.get_mut(number as usize) {
            Some(register) => register,
            None => &mut self.planes[number.wrapping_sub(FIRST_PLANE) as usize][y],
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn reserve(&mut self, registers: usize, planes: usize, height: usize) {
        self.registers.resize_with(self.registers.len().max(registers), Row::default);
        self.planes.resize_with(self.planes.len().max(planes), Plane::default);
        self.planes[..planes].iter_mut().for_each(|plane| plane.fit(height));
    }
}
