//! `evolve` and loops.

use noisekiln::{Field, Renderer, View};

use crate::support::*;

const SECONDS: f64 = 6.0;

fn moving_fields() -> Vec<Field> {
    let fractal = |field: Field| field.set("octaves", 3).unwrap().set("lacunarity", 2.3).unwrap();
    let defaults =
        ["voronoi output=f1", "fbm drift=0.25,0", "fbm octaves=1 evolve=0.4", "hex", "hex vary=true"].map(field);
    let varied = [fields_with("evolve", "0.4"), fields_with("drift", "0.3,-1.1")].concat();
    [defaults.into(), varied.clone(), varied.into_iter().map(fractal).collect()].concat()
}

on_backends!(a_frame_comes_round_again: gpu, cpu, reference);
fn a_frame_comes_round_again(renderer: &mut Renderer) {
    for field in each_field().chain(moving_fields()) {
        for seamless in [false, true] {
            let view = View::new(20, 15).scale(3.7).looping(SECONDS).seamless([seamless; 3]);
            let [first, next, much_later] = [1.25, 1.25 + SECONDS, 1.25 - 1e5 * SECONDS]
                .map(|time| renderer.render(&plan(&field, &view.clone().time(time))).unwrap());
            assert!(first == next && first == much_later, "{field} {view}");
            // Time is reduced on the host, so that alone would hold even if the loop did not close.
            let [start, end] =
                [0.0, SECONDS - 1e-7].map(|time| renderer.render(&plan(&field, &view.clone().time(time))).unwrap());
            assert!(rms_difference(start.values(), end.values()) < 1e-4, "{field} {view}");
        }
    }
}

#[test]
fn motion_and_contrast_are_even_all_the_way_round() {
    const FRAMES: usize = 120;
    for field in moving_fields() {
        for seamless in [false, true] {
            let view = View::new(96, 96).scale(20.0).looping(SECONDS).seamless([seamless; 3]);
            let (mut steps, mut contrasts) = (vec![0.0; FRAMES], vec![0.0; FRAMES]);
            // Every hexagon shows the same few cells of fill, so one seed is too small a sample.
            let seeds = if field.info().name == "hex" { 12 } else { 2 };
            for seed in 0..seeds {
                let frame =
                    |n: usize| on_cpu(&field, &view.clone().seed(seed).time(SECONDS * n as f64 / FRAMES as f64));
                let frames: Vec<_> = (0..FRAMES).map(frame).collect();
                for n in 0..FRAMES {
                    steps[n] += rms_difference(frames[n].values(), frames[(n + 1) % FRAMES].values());
                    contrasts[n] += contrast(frames[n].values());
                }
            }
            for (series, allowed) in [(steps, 0.25), (contrasts, 0.1)] {
                let typical = mean(series.iter().copied());
                let worst = series.iter().map(|value| (value / typical - 1.0).abs()).fold(0.0, f64::max);
                assert!(typical > 1e-3 && worst < allowed, "{field} {view}: strays {worst} from {typical}");
            }
        }
    }
}

#[test]
fn a_looping_drift_does_not_repeat_within_a_frame() {
    for field in fields_with("drift", "0.25,0") {
        let view = View::new(64, 64).scale(16.0).looping(4.0);
        let image = on_cpu(&field, &view);
        for cells in 1..16 {
            let moved = on_cpu(&field, &view.clone().origin([cells.into(), 0.0]));
            assert!(correlation(image.values(), moved.values()) < 0.5, "{field} repeats after {cells} cells");
        }
    }
}

#[test]
fn evolving_changes_the_pattern_for_good_and_in_place() {
    for field in fields_with("evolve", "1") {
        let [now, soon, later] =
            [1e6, 1e6 + 0.02, 1e6 + 3.0].map(|time| on_cpu(&field, &View::new(128, 128).scale(40.0).time(time)));
        assert!(correlation(now.values(), soon.values()) > 0.99 && now != soon, "{field}");
        // Worley's points stay in their own cells, so some likeness remains.
        assert!(correlation(now.values(), later.values()) < 0.3, "{field}");
    }
}

#[test]
fn a_much_changed_speed_is_reported() {
    let notes = |line: &str, seconds: f64| plan(&field(line), &View::default().looping(seconds)).notes().join("\n");
    assert_eq!(
        notes("voronoi", 6.3) + &notes("fbm drift=0.25,0", 16.0) + &notes("perlin evolve=1", 4.0) + &notes("hex", 8.0),
        ""
    );
    assert!(notes("voronoi", 2.0).contains("rotate_speed is 3.142 instead of 1"));
    assert!(notes("fbm drift=0.25,0", 4.0).contains("drift along x is 1.000 instead of 0.25"));
    assert!(notes("perlin evolve=-0.6", 4.0).contains("evolve is -0.500 instead of -0.6"));
}

on_backends!(a_slow_evolve_stays_slow_in_a_short_loop: cpu, gpu);
fn a_slow_evolve_stays_slow_in_a_short_loop(renderer: &mut Renderer) {
    for field in fields_with("evolve", "0.1") {
        let view = View::new(48, 48).scale(24.0);
        let mut speed = |view: &View, seconds: f64| {
            let plan = plan(&field, view);
            assert!(plan.notes().is_empty(), "{:?}", plan.notes());
            let [before, after] = [seconds, seconds + 0.1].map(|time| plan.at_time(time).unwrap());
            let after = (renderer.render(&after).unwrap().into_values(), after);
            assert_right(&after.1, &after.0, &field);
            rms_difference(renderer.render(&before).unwrap().values(), &after.0)
        };
        // It neither pauses nor jumps, where the loop closes or anywhere else.
        for seconds in [0.3, 0.95, 1.95] {
            let share = speed(&view.clone().looping(2.0), seconds) / speed(&view, seconds);
            assert!((0.75..1.33).contains(&share), "{field} at {seconds}: {share}");
        }
    }
}
