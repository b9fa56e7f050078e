//! Positions from a CSV or an NPY file.

use std::io::{self, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Trim};

use crate::error::{Error, Result};
use crate::names::brief;
use crate::{Point, document};

const MAX_POINTS: usize = 1 << 24;
const MAX_BYTES: u64 = 1 << 31;

type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// `-` is standard input. All the points have two coordinates, or all have three.
pub fn read_points(path: &Path) -> Result<Vec<Point>> {
    let is_input = path == Path::new("-");
    let source: Box<dyn Read> = if is_input { Box::new(io::stdin()) } else { Box::new(document::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|source| Error::Read { path: path.into(), source })?;
    let points = match &bytes[..] {
        all if all.len() as u64 > MAX_BYTES => Err("it is over the limit of 2 GiB".into()),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy(&bytes),
        text if text.contains(&0) => Err("it is neither NPY nor UTF-8 text: save it as CSV UTF-8".into()),
        text => csv(text),
    };
    let name = if is_input { "standard input".into() } else { format!("`{}`", path.display()) };
    points.map_err(|why| Error::invalid(format!("{name}: {why}")))
}

fn check_count(count: usize) -> Parsed<()> {
    if count > MAX_POINTS {
        Err(format!("it has more than {MAX_POINTS} points: sample it in parts").into())
    } else {
        Ok(())
    }
}

fn npy(bytes: &[u8]) -> Parsed<Vec<Point>> {
    use npyz::TypeChar::{Float, Int};

    let file = npyz::NpyFile::new(bytes)?;
    let (&[rows, columns @ (2 | 3)], npyz::DType::Plain(number)) = (file.shape(), file.dtype()) else {
        return Err(
            format!("it must hold plain numbers in the shape (n, 2) or (n, 3), and has {:?}", file.shape()).into()
        );
    };
    check_count(rows as usize)?;
    let [down, across] = [0, 1].map(|axis| file.strides()[axis] as usize);
    let values: Vec<(i64, f64)> = match (number.type_char(), number.size_field()) {
        (Float, 8) => file.into_vec::<f64>()?.into_iter().map(|value| (0, value)).collect(),
        (Float, 4) => file.into_vec::<f32>()?.into_iter().map(|value| (0, value.into())).collect(),
        (Int, 8) => file.into_vec::<i64>()?.into_iter().map(|value| (value, 0.0)).collect(),
        (Int, 4) => file.into_vec::<i32>()?.into_iter().map(|value| (value.into(), 0.0)).collect(),
        _ => return Err(format!("it holds {number}: save it as float64").into()),
    };
    let point = |row: usize| {
        let [x, y, z] = [0, 1, columns as usize - 1].map(|column| values[row * down + column * across]);
        match columns {
            2 => Point::from_cell([x.0, y.0], [x.1, y.1]),
            _ => Point::from_cell_3d([x.0, y.0, z.0], [x.1, y.1, z.1]),
        }
    };
    Ok((0..rows as usize).map(point).collect())
}

/// Spreadsheets that write a decimal comma put semicolons between the columns.
fn csv(text: &[u8]) -> Parsed<Vec<Point>> {
    let mut lines = text.split(|byte| b"\r\n".contains(byte));
    let first = lines.find(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
    let delimiter = b"\t;,".iter().copied().find(|byte| first.contains(byte)).unwrap_or(b' ');
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All).from_reader(text);

    let (mut record, mut columns, mut points, mut marks) = (ByteRecord::new(), None, Vec::new(), [false; 2]);
    while reader.read_byte_record(&mut record)? {
        let mut cells = Vec::from_iter(
            record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty()).map(String::from_utf8_lossy),
        );
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let line = record.position().map_or(0, csv::Position::line);
        if cells.is_empty() {
            continue;
        }
        let (places, width) = match &mut columns {
            Some(known) => known,
            None if let Some(named) = named_columns(&cells)? => {
                columns = Some((named, cells.len()));
                continue;
            }
            None if (2..=3).contains(&cells.len()) => columns.insert(((0..cells.len()).collect(), cells.len())),
            None => {
                return Err(format!(
                    "line {line} has {} columns: give 2 or 3, or a header that names x and y",
                    cells.len()
                )
                .into());
            }
        };
        if cells.len() > *width {
            return Err(format!("line {line} has {} columns, and the first has {width}", cells.len()).into());
        }
        let mut numbers = Vec::new();
        for (&place, axis) in places.iter().zip(["x", "y", "z"]) {
            let cell = cells.get(place).map_or("", |cell| &**cell);
            marks = [marks[0] || cell.contains('.'), marks[1] || cell.contains(',')];
            let number = if matches!(delimiter, b';' | b'\t') { cell.replace(',', ".") } else { cell.into() };
            if !number.parse().is_ok_and(f64::is_finite) {
                return Err(format!("line {line}: {axis} must be a number, not `{}`", brief(cell)).into());
            } else if marks == [true; 2] {
                return Err(format!(
                    "line {line}: both `.` and `,` are in its numbers: save them with no thousands separator"
                )
                .into());
            }
            numbers.push(number);
        }
        points.push(numbers.join(",").parse()?);
        check_count(points.len())?;
    }
    Ok(points)
}

/// Where x, y and any z are, if this first row is a header.
fn named_columns(cells: &[std::borrow::Cow<str>]) -> Parsed<Option<Vec<usize>>> {
    let is_named = |cell: &str, axis: &str| cell.trim_start_matches(['#', ' ']).eq_ignore_ascii_case(axis);
    let places = ["x", "y", "z"].map(|axis| Vec::from_iter((0..cells.len()).filter(|&n| is_named(&cells[n], axis))));
    match places.each_ref().map(Vec::len) {
        [1, 1, 0 | 1] => Ok(Some(places.concat())),
        _ if cells.iter().any(|cell| cell.replace(',', ".").parse::<f64>().is_ok()) => Ok(None),
        _ => {
            Err(format!("its header must name x and y, and perhaps z, once each, and is `{}`", brief(&cells.join(",")))
                .into())
        }
    }
}
