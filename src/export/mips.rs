//! Mip levels. Each is the area average of the one above: colour in linear light and weighted by alpha, and normals
//! made unit again. An id is the commonest of its area.

use super::coding::{Coding, to_linear, to_srgb};
use crate::recipe::Kind;

/// Added to alpha as a colour's weight, so that a wholly transparent area keeps its colour for filtering to blend with.
const LEAST_WEIGHT: f32 = 1e-12;

/// Every level's size, from the largest.
pub(super) fn sizes(size: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    std::iter::successors(Some(size), |size| (*size != [1; 3]).then(|| halved(*size)))
}

fn halved(size: [u32; 3]) -> [u32; 3] {
    size.map(|side| (side / 2).max(1))
}

/// The one or two pixels of the next level that pixel `n` of `side` falls in, and its weight in each.
fn shares(n: usize, side: u32) -> [(usize, f32); 2] {
    let (side, half) = (side as usize, (side as usize / 2).max(1));
    // Lengths are in units of 1 / (side · half) of the image.
    let first = n * half / side;
    let inside = half.min((first + 1) * side - n * half);
    [(first, inside as f32 / side as f32), ((first + 1).min(half - 1), (half - inside) as f32 / side as f32)]
}

/// Takes one level's rows in order, and gives the next level's as each is finished. It holds two of those rows or, in
/// a volume, two slices.
pub(super) struct Halver<'a> {
    coding: &'a Coding,
    size: [u32; 3],
    columns: Vec<[(usize, f32); 2]>,
    rows_seen: usize,
    rows_given: usize,
    /// Of the rows that are not yet given. For ids, it has the rows that those will come from.
    sums: Vec<f32>,
}

impl<'a> Halver<'a> {
    pub fn new(coding: &'a Coding, size: [u32; 3]) -> Self {
        let columns = (0..size[0] as usize).map(|x| shares(x, size[0])).collect();
        Self { coding, size, columns, rows_seen: 0, rows_given: 0, sums: Vec::new() }
    }

    /// The colour that an integer file shows as black, and the way from there to white.
    fn span(&self) -> (f32, f32) {
        let [low, high] = if self.coding.pixel.is_float() { [0.0, 1.0] } else { self.coding.bounds() };
        (low, high - low)
    }

    /// Takes whole rows, and returns those of the next level that they finish, as the plan would give them.
    pub fn add(&mut self, values: &[f32]) -> Vec<f32> {
        if self.coding.kind == Kind::Id {
            return self.add_ids(values);
        }
        let (channels, [width, height, depth]) = (self.coding.channels, halved(self.size).map(|side| side as usize));
        let (mut light, mut narrow) = (Vec::new(), vec![0.0; width * channels]);
        for row in values.chunks(self.size[0] as usize * channels) {
            self.make_summable(row, &mut light);
            match channels {
                1 => self.narrow::<1>(&light, &mut narrow),
                2 => self.narrow::<2>(&light, &mut narrow),
                3 => self.narrow::<3>(&light, &mut narrow),
                _ => self.narrow::<4>(&light, &mut narrow),
            }
            let (slice, line) = self.next_row();
            for (z, deep) in shares(slice, self.size[2]) {
                for (y, down) in shares(line, self.size[1]).into_iter().filter(|(_, down)| deep * down > 0.0) {
                    let start = (z * height + y - self.rows_given) * narrow.len();
                    self.sums.resize(self.sums.len().max(start + narrow.len()), 0.0);
                    self.sums[start..].iter_mut().zip(&narrow).for_each(|(sum, value)| *sum += deep * down * value);
                }
            }
            self.rows_seen += 1;
        }
        let finished = match self.next_row() {
            (slice, _) if slice == self.size[2] as usize => height * depth,
            (_, line) if self.size[2] == 1 => shares(line, self.size[1])[0].0,
            (slice, _) => height * shares(slice, self.size[2])[0].0,
        };
        let count = finished - std::mem::replace(&mut self.rows_given, finished);
        let mut rows: Vec<_> = self.sums.drain(..count * narrow.len()).collect();
        self.make_values(&mut rows);
        rows
    }

    fn add_ids(&mut self, values: &[f32]) -> Vec<f32> {
        let ([width, height, _], half) =
            (self.size.map(|side| side as usize), halved(self.size).map(|side| side as usize));
        // The pixels along an axis that start in one of the next level's.
        let area = |axis: usize, n: usize| {
            let start = |n: usize| (n * self.size[axis] as usize).div_ceil(half[axis]);
            start(n)..start(n + 1)
        };
        let rows_of =
            |row: usize| area(2, row / half[1]).flat_map(move |z| area(1, row % half[1]).map(move |y| z * height + y));
        self.sums.extend(values);
        self.rows_seen += values.len() / width;
        let (first_kept, mut given, mut ids) = (self.rows_seen - self.sums.len() / width, Vec::new(), Vec::new());
        while self.rows_given < half[1] * half[2] && rows_of(self.rows_given).all(|row| row < self.rows_seen) {
            for x in 0..half[0] {
                ids.clear();
                rows_of(self.rows_given)
                    .for_each(|row| ids.extend(&self.sums[(row - first_kept) * width..][area(0, x)]));
                let count = |id: &&f32| ids.iter().filter(|other| other == id).count();
                // Of those that are as common, this takes the first.
                given.extend(ids.iter().rev().max_by_key(count));
            }
            self.rows_given += 1;
        }
        let needed = rows_of(self.rows_given).next().map_or(self.rows_seen, |row| row.min(self.rows_seen));
        self.sums.drain(..(needed - first_kept) * width);
        given
    }

    /// Its slice, and its place in that.
    fn next_row(&self) -> (usize, usize) {
        (self.rows_seen / self.size[1] as usize, self.rows_seen % self.size[1] as usize)
    }

    /// Replaces `light` with a row in the form that can be averaged.
    fn make_summable(&self, row: &[f32], light: &mut Vec<f32>) {
        let ([low, high], (black, span)) = (self.coding.bounds(), self.span());
        light.clear();
        light.extend(row.iter().map(|value| value.clamp(low, high)));
        if self.coding.kind == Kind::Color {
            for (pixel, given) in light.chunks_mut(self.coding.channels).zip(row.chunks(self.coding.channels)) {
                let alpha = given.get(3).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0));
                pixel[..3]
                    .iter_mut()
                    .for_each(|value| *value = to_linear((*value - black) / span) * (alpha + LEAST_WEIGHT));
                pixel[3..].fill(alpha);
            }
        }
    }

    /// The other way, for whole pixels.
    fn make_values(&self, sums: &mut [f32]) {
        let ((black, span), pixels) = (self.span(), sums.chunks_mut(self.coding.channels));
        match self.coding.kind {
            Kind::Color => pixels.for_each(|pixel| {
                let weight = pixel.get(3).unwrap_or(&1.0) + LEAST_WEIGHT;
                pixel[..3].iter_mut().for_each(|value| *value = black + span * to_srgb(*value / weight));
            }),
            Kind::Normal => pixels.for_each(|pixel| match pixel.iter().map(|part| part * part).sum::<f32>().sqrt() {
                0.0 => pixel.copy_from_slice(&[0.0, 0.0, 1.0]),
                length => pixel.iter_mut().for_each(|part| *part /= length),
            }),
            _ => {}
        }
    }

    /// Replaces `narrow` with a row of `N` channels at the next level's width.
    fn narrow<const N: usize>(&self, row: &[f32], narrow: &mut [f32]) {
        let (row, narrow) = (row.as_chunks::<N>().0, narrow.as_chunks_mut::<N>().0);
        if row.len() % 2 == 0 {
            for (out, [left, right]) in narrow.iter_mut().zip(row.as_chunks().0) {
                *out = std::array::from_fn(|n| 0.5 * left[n] + 0.5 * right[n]);
            }
            return;
        }
        narrow.fill([0.0; N]);
        for (pixel, shares) in row.iter().zip(&self.columns) {
            for &(x, weight) in shares {
                (0..N).for_each(|n| narrow[x][n] += weight * pixel[n]);
            }
        }
    }
}
