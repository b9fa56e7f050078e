//! What `scripts/check-systems` runs on x86, on ARM and as WebAssembly, to see that all three give the same bytes.

use noisekiln::{Backend, Plan, Recipe, Renderer, View, verify_suite};

/// A hash of what the CPU backend draws for every `step`th of `verify`'s cases and the bundled maps. It panics on a picture
/// that is wrong.
#[unsafe(no_mangle)]
pub extern "C" fn digest(step: u32) -> u32 {
    let of_recipe = |recipe: Recipe| {
        // Erosion at its full resolution is slow under an emulator.
        let recipe = recipe.set("resolution", 128).unwrap_or(recipe);
        let view = if recipe.view().dimensions() == 3 { View::new(12, 12).depth(12) } else { View::new(40, 40) };
        recipe.maps().iter().map(|map| Plan::of_map(&recipe, &map.name, &view).unwrap()).collect::<Vec<_>>()
    };
    let maps = Recipe::bundled().flat_map(|name| of_recipe(Recipe::open(name).unwrap()));
    let plans = verify_suite().into_iter().map(|case| case.plan().unwrap()).chain(maps);
    let (mut renderer, mut hash) = (Renderer::new(Backend::Cpu).unwrap(), 0u32);
    for plan in plans.step_by(step as usize) {
        let image = renderer.render(&plan).unwrap();
        assert!(plan.verify(image.values()).unwrap().passed(), "{plan:?}");
        hash = image
            .values()
            .iter()
            .fold(hash, |hash, value| (hash ^ value.to_bits()).wrapping_mul(0x0100_0193).rotate_left(13));
    }
    hash
}
