//! Points on the CPU.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use noisekiln::{Plan, Point, Sampler, View};

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn plans() -> impl Iterator<Item = (String, Plan)> {
    let suite = noisekiln::verify_suite().into_iter().map(|case| (case.to_string(), case.plan().unwrap()));
    suite.chain(each_bundled_map(small))
}

#[test]
fn points_in_any_order_match_the_reference_and_allocate_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (name, plan) in plans() {
        let (sampler, channels) = (Sampler::new(&plan), plan.channels());
        let mut points: Vec<_> = pixels(plan.size()).map(|pixel| plan.position(pixel)).collect();
        let mut values = vec![0.0; points.len() * channels];
        // The first call sets up this thread.
        let first = sampler.sample(points[0]).unwrap();
        let before = ALLOCATIONS.get();
        sampler.sample_into(&points, &mut values).unwrap();
        assert_eq!(ALLOCATIONS.get(), before, "{name}");
        assert_right(&plan, &values, &name);
        assert_eq!(first[..channels], values[..channels], "{name}");

        let order: Vec<_> = (0..600).map(|_| rng.usize(..points.len())).collect();
        points = order.iter().map(|&n| points[n]).collect();
        let mut shuffled = vec![0.0; order.len() * channels];
        std::thread::scope(|scope| scope.spawn(|| sampler.sample_into(&points, &mut shuffled)).join())
            .unwrap()
            .unwrap();
        assert!(
            order.iter().zip(shuffled.chunks(channels)).all(|(n, got)| *got == values[n * channels..][..channels]),
            "{name}"
        );
    }
}

#[test]
fn bad_points_are_refused() {
    let sampler = Sampler::new(&plan(&field("fbm"), &View::default()));
    assert!(sampler.sample([1e17, 0.0]).is_ok() && sampler.sample_into::<[f64; 2]>(&[], &mut []).is_ok());
    assert!(
        [[f64::NAN, 0.0].into(), [1e18, 0.0].into(), Point::from([0.0; 3])]
            .into_iter()
            .all(|at| sampler.sample(at).is_err())
    );
    assert!(sampler.sample_into(&[[0.0; 2]], &mut [0.0; 2]).is_err());
}

#[test]
fn a_point_as_text_keeps_its_whole_fraction() {
    assert_eq!(
        "1000000000000.3,-2.25".parse::<Point>().unwrap(),
        Point::from_cell([1_000_000_000_000, -3], [0.3, 0.75])
    );
    for text in ["0,-0.1", "-1.3,7.000001,-999999999999.123456789", "-0.75,1000000000"] {
        assert_eq!(text.parse::<Point>().unwrap().to_string(), text);
    }
    assert_eq!("1.5e3, -.5".parse::<Point>().unwrap(), [1500.0, -0.5].into());
}
