//! Mip levels. Each is the area average of the one above: colour in linear light, and normals made unit again.

use super::coding::{Coding, to_linear, to_srgb};
use crate::recipe::Kind;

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

/// Takes one level's rows in order, and sums the next level from them.
pub(super) struct Halver<'a> {
    coding: &'a Coding,
    size: [u32; 3],
    columns: Vec<[(usize, f32); 2]>,
    rows_seen: usize,
    sums: Vec<f32>,
}

impl<'a> Halver<'a> {
    pub fn new(coding: &'a Coding, size: [u32; 3]) -> Self {
        let len = halved(size).iter().map(|&side| side as usize).product::<usize>() * coding.channels;
        let columns = (0..size[0] as usize).map(|x| shares(x, size[0])).collect();
        Self { coding, size, columns, rows_seen: 0, sums: vec![0.0; len] }
    }

    /// The colour that an integer file shows as black, and the way from there to white.
    fn span(&self) -> (f32, f32) {
        let [low, high] = if self.coding.pixel.is_float() { [0.0, 1.0] } else { self.coding.bounds() };
        (low, high - low)
    }

    pub fn add(&mut self, values: &[f32]) {
        let (channels, [width, height, _]) = (self.coding.channels, halved(self.size).map(|side| side as usize));
        let ([low, high], (black, span)) = (self.coding.bounds(), self.span());
        let light = |channel: usize, value: f32| match self.coding.kind {
            Kind::Color if channel < 3 => to_linear((value.clamp(low, high) - black) / span),
            Kind::Color => value.clamp(0.0, 1.0),
            _ => value.clamp(low, high),
        };
        let mut narrow = vec![0.0; width * channels];
        for row in values.chunks(self.size[0] as usize * channels) {
            narrow.fill(0.0);
            for (pixel, shares) in row.chunks(channels).zip(&self.columns) {
                for (channel, &value) in pixel.iter().enumerate() {
                    let value = light(channel, value);
                    shares.iter().for_each(|(x, weight)| narrow[x * channels + channel] += weight * value);
                }
            }
            let (slice, line) = (self.rows_seen / self.size[1] as usize, self.rows_seen % self.size[1] as usize);
            for (z, deep) in shares(slice, self.size[2]) {
                for (y, down) in shares(line, self.size[1]).into_iter().filter(|(_, down)| deep * down > 0.0) {
                    let sums = &mut self.sums[(z * height + y) * narrow.len()..];
                    sums.iter_mut().zip(&narrow).for_each(|(sum, value)| *sum += deep * down * value);
                }
            }
            self.rows_seen += 1;
        }
    }

    /// The next level, as the plan would give it.
    pub fn finish(mut self) -> Vec<f32> {
        let (black, span) = self.span();
        for pixel in self.sums.chunks_mut(self.coding.channels) {
            match self.coding.kind {
                Kind::Color => pixel[..3].iter_mut().for_each(|value| *value = black + span * to_srgb(*value)),
                Kind::Normal => match pixel.iter().map(|part| part * part).sum::<f32>().sqrt() {
                    0.0 => pixel.copy_from_slice(&[0.0, 0.0, 1.0]),
                    length => pixel.iter_mut().for_each(|part| *part /= length),
                },
                _ => {}
            }
        }
        self.sums
    }
}
