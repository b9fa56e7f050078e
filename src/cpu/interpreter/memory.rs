//! The rows that a schedule's steps read and write, each named by one number.

use crate::cpu::simd::tile::{Plane, Row};

/// Numbers below this are registers, and those from it on are planes.
pub(crate) const FIRST_PLANE: u32 = 1 << 31;

#[derive(Default)]
pub(crate) struct Memory {
    pub registers: Vec<Row>,
    /// The channels of the fields that are drawn for the whole tile at once.
    pub planes: Vec<Plane>,
}

impl Memory {
    /// A register, or a plane's row `y`.
    #[inline(always)]
    pub fn row(&self, number: u32, y: usize) -> &Row {
        match self.registers.get(number as usize) {
            Some(register) => register,
            None => &self.planes[number.wrapping_sub(FIRST_PLANE) as usize][y],
        }
    }

    #[inline(always)]
    pub fn reserve(&mut self, registers: usize) {
        if self.registers.len() < registers {
            self.registers.resize_with(registers, Row::default);
        }
    }
}
