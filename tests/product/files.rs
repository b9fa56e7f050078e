//! Files, read back by other people's readers.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use noisekiln::{Backend, Export, Pixel, Renderer, View};

use crate::support::*;

fn write(export: &Export, line: &str, view: &View) -> noisekiln::Exported {
    export.write(&mut Renderer::new(Backend::Cpu).unwrap(), &plan(&field(line), view)).unwrap()
}

pub fn read_png(path: &Path) -> (png::Info<'static>, Vec<u16>) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    reader.finish().unwrap();
    let width = if reader.info().bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    (
        reader.info().clone(),
        bytes.chunks(width).map(|bytes| bytes.iter().fold(0, |n, &byte| n << 8 | u16::from(byte))).collect(),
    )
}

pub fn read_npy(path: &Path) -> (Vec<u64>, Vec<f32>) {
    let file = npyz::NpyFile::new(File::open(path).unwrap()).unwrap();
    assert_eq!((file.dtype().descr(), file.order()), ("'<f4'".into(), npyz::Order::C));
    let data = std::fs::metadata(path).unwrap().len() - 4 * file.len();
    assert!(data <= 192, "{data} bytes are neither header nor within the shape {:?}", file.shape());
    (file.shape().to_vec(), file.into_vec().unwrap())
}

#[test]
fn a_png_holds_the_range_rounded_and_only_colour_is_tagged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/folders/a.PNG");
    for field in each_output() {
        for (pixel, top, view) in [(Pixel::U8, 255.0, View::new(1, 1)), (Pixel::U16, 65535.0, View::new(63, 5))] {
            write(&Export::new(&path).pixel(pixel), &field.to_string(), &view);
            let ((info, levels), image, plan) = (read_png(&path), on_cpu(&field, &view), plan(&field, &view));
            let [low, high] = plan.range();
            let padded = image
                .values()
                .chunks(image.channels())
                .flat_map(|pixel| widen(pixel).chain((pixel.len() == 2).then_some(0.0)));
            let want: Vec<_> =
                padded.map(|value| (((value - low) / (high - low)).clamp(0.0, 1.0) * top).round() as u16).collect();
            assert_eq!(([info.width, info.height, 1], levels), (plan.size(), want), "{field}");
            assert_eq!(info.srgb.is_some(), field.to_string().ends_with("color"), "{field}");
            assert!(info.gama_chunk.is_none() && info.chrm_chunk.is_none() && info.icc_profile.is_none(), "{field}");
        }
    }
}

#[test]
fn a_narrow_range_clamps_and_reports_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, view) = (folder.path().join("a.png"), View::new(40, 40));
    let written = write(&Export::new(&path).range(0.25, 0.5), "worley", &view);
    let image = on_cpu(&field("worley"), &view);
    assert_eq!(written.clipped, mean(widen(image.values()).map(|value| f64::from(!(0.25..=0.5).contains(&value)))));
    for (value, level) in widen(image.values()).zip(read_png(&path).1) {
        assert_eq!(f64::from(level), ((value - 0.25) * 4.0 * 65535.0).round().clamp(0.0, 65535.0));
    }
}

#[test]
fn an_npy_holds_the_values_as_computed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    for (line, view, shape) in [
        ("fbm output=sum", View::new(1, 1), vec![1, 1]),
        ("voronoi", View::new(7, 5), vec![5, 7, 3]),
        ("worley", View::new(7, 5).origin([0.0, 0.0, 2.0]), vec![5, 7]),
        ("perlin", View::new(7, 5).depth(2), vec![2, 5, 7]),
        ("simplex output=gradient", View::new(7, 5).depth(1), vec![1, 5, 7, 3]),
        // These take several strips.
        ("worley", View::new(1 << 20, 5), vec![5, 1 << 20]),
        ("perlin", View::new(1000, 900).depth(6), vec![6, 900, 1000]),
    ] {
        write(&Export::new(&path), line, &view);
        assert!(read_npy(&path) == (shape, on_cpu(&field(line), &view).into_values()), "{line} {view}");
    }
}

#[test]
fn a_diff_marks_the_failing_pixel_red() {
    let folder = tempfile::tempdir().unwrap();
    let (path, view) = (folder.path().join("diff.png"), View::new(4, 2));
    let (plan, mut values) = (plan(&field("worley-q10"), &view), on_cpu(&field("worley-q10"), &view).into_values());
    values[5] += 0.001;
    Export::new(&path).write_diff(&plan, &plan.verify(&values).unwrap()).unwrap();
    let mut want = vec![0; 24];
    want[15] = 255;
    assert_eq!(read_png(&path).1, want);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
