//! `--samples`: each pixel is the mean of several.

use noisekiln::{Plan, Recipe, Renderer, View};

use crate::support::*;

on_backends!(a_pixel_is_the_mean_of_a_finer_images: cpu, gpu);
fn a_pixel_is_the_mean_of_a_finer_images(renderer: &mut Renderer) {
    let text = "nodes.f.type = 'perlin'\nnodes.s = { type = 'scatter', input = 'f * (0.5 - length(x, y))' }
        nodes.w = { type = 'worley', warp = ['f', 's'] }\nmaps.m = 'w + sin(9 * x)'";
    let view = View::new(10, 6).scale(5.0).origin([1e9, -3.0]);
    let (plan, fine) = (plan_of(text, &view.clone().samples(3)), render(&plan_of(text, &view.size(30, 18))));
    let image = renderer.render(&plan).unwrap();
    assert_right(&plan, image.values(), text);
    for [x, y, _] in pixels(image.size()) {
        let want = mean(pixels([3, 3, 1]).map(|[i, j, _]| pixel(&fine, [3 * x + i, 3 * y + j, 0])[0].into()));
        assert!((f64::from(pixel(&image, [x, y, 0])[0]) - want).abs() < 2e-5);
    }
}

#[test]
fn colour_is_mixed_as_light_and_normals_stay_unit() {
    let halves = |left: &str, right: &str| {
        values_of(&format!("maps.m = 'if(u < 0.5, {left}, {right})'"), &View::new(1, 1).samples(2))
    };
    assert!(most_apart(&halves("#000", "#fff"), &[0.735_357; 3]) < 1e-5);
    assert!(most_apart(&halves("#f000", "#00ff"), &[0.0, 0.0, 1.0, 0.5]) < 1e-4);
    let normals =
        render(&Plan::of_map(&Recipe::open("cobblestone").unwrap(), "normal", &View::new(8, 8).samples(4)).unwrap());
    assert!(
        normals
            .values()
            .chunks(3)
            .all(|normal| (normal.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-5)
    );
}

#[test]
fn seams_are_still_checked_and_the_count_is_limited() {
    let view = View::new(8, 8).seamless([true; 3]).samples(2);
    assert!(refusal("maps.m = 'u'", &view).contains("does not tile"));
    plan_of("maps.m = 'u * (1 - u) * (1 + 5 * u)'", &view);
    assert!([0, 9].iter().all(|&side| refusal("maps.m = '1'", &View::default().samples(side)).contains("from 1 to 8")));
}
