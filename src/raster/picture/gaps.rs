//! Fills a picture's gaps with a smooth patch, like a skin stretched over each one's rim.

/// Each level has only to smooth what the coarser one left.
const SWEEPS: usize = 24;

/// Replaces the NaNs. At least one value is known.
///
/// A picture of half the size is filled first. Each missing texel starts from that, and then settles toward the mean of
/// its neighbours.
pub(super) fn fill([width, height]: [usize; 2], values: &mut [f32]) {
    let is_gap = Vec::from_iter(values.iter().map(|value| value.is_nan()));
    if !is_gap.contains(&true) {
        return;
    }
    let half = [width, height].map(|side| side.div_ceil(2));
    let mut coarse = Vec::from_iter((0..half[0] * half[1]).map(|texel| {
        let pair = |at: usize, side: usize| 2 * at..(2 * at + 2).min(side);
        let block =
            pair(texel / half[0], height).flat_map(|y| pair(texel % half[0], width).map(move |x| y * width + x));
        mean(block.map(|texel| values[texel]).filter(|value| !value.is_nan()))
    }));
    fill(half, &mut coarse);

    let gaps = Vec::from_iter((0..values.len()).filter(|&texel| is_gap[texel]).map(|texel| texel as u32));
    let places = || gaps.iter().map(|&texel| texel as usize).map(|texel| (texel, texel % width, texel / width));
    for (texel, x, y) in places() {
        values[texel] = coarse[y / 2 * half[0] + x / 2];
    }
    for (texel, x, y) in (0..SWEEPS).flat_map(|_| places()) {
        let beside = [
            (x > 0).then(|| texel - 1),
            (x + 1 < width).then(|| texel + 1),
            (y > 0).then(|| texel - width),
            (y + 1 < height).then(|| texel + width),
        ];
        values[texel] = mean(beside.into_iter().flatten().map(|other| values[other]));
    }
}

/// NaN if there are none.
fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    (sum / count) as f32
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hole_in_a_hillside_gets_the_hillside() {
        let hill = |texel: usize| (3 * (texel % 201) + 4 * (texel / 201)) as f32;
        let is_hole = |texel: usize| (37..150).contains(&(texel % 201)) && (21..99).contains(&(texel / 201));
        let mut values =
            Vec::from_iter((0..201 * 130).map(|texel| if is_hole(texel) { f32::NAN } else { hill(texel) }));
        super::fill([201, 130], &mut values);
        let error = |texel: usize| values[texel] - hill(texel);
        // The rim's heights span 650.
        assert!((0..values.len()).all(|texel| error(texel).abs() < 20.0));
        assert!(
            (201..values.len())
                .all(|texel| [1, 201].iter().all(|back| (error(texel) - error(texel - back)).abs() < 3.0))
        );
    }
}
