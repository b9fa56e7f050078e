//! The signed Euclidean distance to a contour, in linear time.
//!
//! The contour crosses the lines between texels at points that are found by interpolation. Those on the columns have a whole
//! x, so the distance to them separates: along each column first, and then the lower envelope of parabolas along each row
//! (Felzenszwalb and Huttenlocher, 2012). Those on the rows are the same, transposed. Close to the contour, the distance is
//! to the segments that join those points.

use rayon::prelude::*;

use super::texels::Domain;

/// The texels each way from a segment that are measured to it.
const NEAR: isize = 2;
/// Rows that one thread takes at a time.
const BAND: usize = 64;

/// From `a` to `b`, the share of the way at which the threshold is crossed, if it is.
#[inline(always)]
fn crossing(a: f32, b: f32, threshold: f32) -> Option<f32> {
    ((a > threshold) != (b > threshold)).then(|| (threshold - a) / (b - a))
}

/// In cells, and negative above the threshold. With no contour, it is the length of the diagonal.
pub(super) fn distance(domain: Domain, values: &[f32], threshold: f32) -> Vec<f32> {
    let (mut squares, across) = rayon::join(
        || to_column_crossings(domain, values, threshold),
        || to_column_crossings(domain.transposed(), &transposed(domain, values), threshold),
    );
    let (across, width) = (transposed(domain.transposed(), &across), domain.size[0]);
    let sides = [0, 1].map(|axis| domain.size[axis] as f64 * domain.spacing[axis]);
    let diagonal = libm::hypot(sides[0], sides[1]) as f32;
    squares.par_chunks_mut(BAND * width).enumerate().for_each(|(band, squares)| {
        let first = band * BAND * width;
        squares.iter_mut().zip(&across[first..]).for_each(|(square, other)| *square = square.min(*other));
        to_segments(domain, values, threshold, band * BAND, squares);
        for (square, &value) in squares.iter_mut().zip(&values[first..]) {
            let length = (square.sqrt() * domain.spacing[0].min(domain.spacing[1]) as f32).min(diagonal);
            *square = if value > threshold { -length } else { length };
        }
    });
    squares
}

fn transposed(domain: Domain, values: &[f32]) -> Vec<f32> {
    const LINE: usize = 16;
    let ([width, height], mut out) = (domain.size, vec![0.0; values.len()]);
    out.par_chunks_mut(LINE * height).enumerate().for_each(|(n, out)| {
        let columns = out.len() / height;
        for (block, rows) in values.chunks(LINE * width).enumerate() {
            for column in 0..columns {
                let (from, to) =
                    (rows[n * LINE + column..].iter().step_by(width), &mut out[column * height..][..height]);
                to[block * LINE..].iter_mut().zip(from).for_each(|(to, from)| *to = *from);
            }
        }
    });
    out
}

/// The square of the distance to the nearest crossing that lies on a column. Its unit is the narrower spacing's, whichever
/// axis that is, so that it is the same for the transposed domain.
fn to_column_crossings(domain: Domain, values: &[f32], threshold: f32) -> Vec<f32> {
    let ([width, height], mut gaps) = (domain.size, vec![f32::INFINITY; values.len()]);
    let laps = 1 + usize::from(domain.wraps[1]);
    for step in [1, -1] {
        let mut since = vec![f32::INFINITY; width];
        for y in (0..laps * height).map(|n| if step == 1 { n % height } else { height - 1 - n % height }) {
            let [here, before] = [y, domain.held(1, y as isize - step)].map(|y| &values[y * width..][..width]);
            let gaps = &mut gaps[y * width..][..width];
            for x in 0..width {
                let (share, further) = ((threshold - here[x]) / (before[x] - here[x]), since[x] + 1.0);
                since[x] = if (here[x] > threshold) != (before[x] > threshold) { share } else { further };
                gaps[x] = if since[x] < gaps[x] { since[x] } else { gaps[x] };
            }
        }
    }
    let [dx, dy] = in_units(domain);
    gaps.par_chunks_mut(width).for_each_init(Vec::new, |parabolas, row| {
        envelope(row, domain.wraps[0], dy / dx, parabolas);
        row.iter_mut().for_each(|square| *square *= (dx * dx) as f32);
    });
    gaps
}

/// The spacing along each axis, over the narrower.
fn in_units(Domain { spacing, .. }: Domain) -> [f64; 2] {
    spacing.map(|cells| cells / spacing[0].min(spacing[1]))
}

/// The parabola (x − at)² + height. It is the lowest from x = `start` / `per` on.
#[derive(Clone, Copy)]
struct Parabola {
    at: f64,
    /// Its value at 0.
    intercept: f64,
    start: f64,
    per: f64,
}

/// Replaces each gap along a column, which is in rows of this height, with the square of the distance in columns.
fn envelope(row: &mut [f32], wraps: bool, row_height: f64, parabolas: &mut Vec<Parabola>) {
    let width = row.len();
    let beyond = if wraps { width / 2 + 1 } else { 0 }.min(width);
    parabolas.clear();
    let mut at = -1.0 - beyond as f64;
    for part in [&row[width - beyond..], row, &row[..beyond]] {
        for &gap in part {
            at += 1.0;
            if gap == f32::INFINITY {
                continue;
            }
            let rise = f64::from(gap) * row_height;
            let mut new = Parabola { at, intercept: at * at + rise * rise, start: -1.0, per: 0.0 };
            while let Some(last) = parabolas.last() {
                (new.start, new.per) = (new.intercept - last.intercept, 2.0 * (at - last.at));
                if new.start * last.per > last.start * new.per {
                    break;
                }
                parabolas.pop();
            }
            parabolas.push(new);
        }
    }
    let [first, rest @ ..] = &parabolas[..] else { return };
    let (mut lowest, mut rest, mut x) = (first, rest, 0.0);
    for out in row {
        while let [next, later @ ..] = rest
            && next.start <= x * next.per
        {
            (lowest, rest) = (next, later);
        }
        *out = (lowest.intercept + x * (x - 2.0 * lowest.at)).max(0.0) as f32;
        x += 1.0;
    }
}

/// Brings the squares of a band of rows down to those of the distances to the contour's segments nearby.
fn to_segments(domain: Domain, values: &[f32], threshold: f32, top: usize, squares: &mut [f32]) {
    let ([width, _], [dx, dy]) = (domain.size, in_units(domain).map(|length| length as f32));
    let rows = top as isize..(top + squares.len() / width) as isize;
    for y in rows.start - NEAR - 1..rows.end + NEAR {
        let (Some(upper), Some(lower)) = (domain.inside(1, y), domain.inside(1, y + 1)) else { continue };
        let [upper, lower] = [upper, lower].map(|y| &values[y * width..][..width]);
        for x in 0..width - usize::from(!domain.wraps[0]) {
            let next = if x + 1 == width { 0 } else { x + 1 };
            let [a, b, c, d] = [upper[x], upper[next], lower[next], lower[x]];
            if [b, c, d].iter().fold(true, |same, &other| same & ((other > threshold) == (a > threshold))) {
                continue;
            }
            // Round the square. With four crossings, either pairing will do.
            let crossings = [
                crossing(a, b, threshold).map(|t| [t * dx, 0.0]),
                crossing(b, c, threshold).map(|t| [dx, t * dy]),
                crossing(d, c, threshold).map(|t| [t * dx, dy]),
                crossing(a, d, threshold).map(|t| [0.0, t * dy]),
            ];
            let mut ends = crossings.into_iter().flatten();
            while let Some(([x0, y0], [x1, y1])) = ends.next().zip(ends.next()) {
                let (along_x, along_y) = (x1 - x0, y1 - y0);
                let per_length = 1.0 / (along_x * along_x + along_y * along_y).max(1e-12);
                for row in (y - NEAR).max(rows.start)..(y + NEAR + 2).min(rows.end) {
                    let near: [f32; 2 * NEAR as usize + 2] = std::array::from_fn(|n| {
                        let (px, py) = ((n as isize - NEAR) as f32 * dx - x0, (row - y) as f32 * dy - y0);
                        let t = ((px * along_x + py * along_y) * per_length).clamp(0.0, 1.0);
                        (px - t * along_x) * (px - t * along_x) + (py - t * along_y) * (py - t * along_y)
                    });
                    let squares = &mut squares[(row - rows.start) as usize * width..][..width];
                    for (column, near) in (x as isize - NEAR..).zip(near) {
                        domain.inside(0, column).into_iter().for_each(|x| squares[x] = squares[x].min(near));
                    }
                }
            }
        }
    }
}
