//! Runs the plugin with no window, reads its image back after each change of plan, and holds that to the reference.

mod plugin;

use std::sync::mpsc;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::PollType;
use bevy::render::renderer::RenderDevice;
use bevy::window::ExitCondition;
use noisekiln::{Format, Plan, Recipe, View};

use crate::plugin::{Filler, Noise, NoisePlugin};

fn main() -> Result {
    let mut app = App::new();
    let no_window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    app.add_plugins((DefaultPlugins.set(no_window), NoisePlugin));
    app.finish();
    app.cleanup();

    // A game gives this handle to a material or a sprite.
    let image = app.world().resource::<Assets<Image>>().reserve_handle();
    let entity = app.world_mut().spawn_empty().id();

    let caustics = Recipe::open("caustics")?;
    let first = Plan::new(&caustics, &View::new(100, 60))?;
    let steps = [
        ("caustics", first.clone(), 1),
        ("a moment later", first.at_time(1.5)?, 1),
        ("larger, and far away", Plan::new(&caustics, &View::new(130, 70).origin([1e9, -1e9]))?, 1),
        ("a volume", Plan::new(Recipe::open("cloud-detail")?, &View::new(20, 20).depth(10))?, 2),
    ];
    for (fills, (name, plan, pipelines)) in (1..).zip(steps) {
        app.world_mut().entity_mut(entity).insert(Noise::new(image.clone(), &plan, Format::Rgba32Float)?);

        let verdict = plan.verify_linear(&values(&read_back(&mut app, &image)?, &plan))?;
        assert!(verdict.passed(), "{name}: {} pixels fail, the worst {:?}", verdict.failures, verdict.worst);
        // Reading back took several frames, and only the first had anything to do.
        let filler = app.sub_app(RenderApp).world().resource::<Filler>();
        assert_eq!((filler.fills, filler.pipelines.len()), (fills, pipelines), "{name}: fills and pipelines");
        println!("{name}: matches the reference, using {:.0}% of the tolerance", 100.0 * verdict.worst.share());
    }
    Ok(())
}

/// Runs frames until the image's bytes arrive.
fn read_back(app: &mut App, image: &Handle<Image>) -> Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    let send = move |done: On<ReadbackComplete>| _ = sender.send(done.data.clone());
    let reader = app.world_mut().spawn(Readback::texture(image.clone())).observe(send).id();
    for _ in 0..100 {
        app.update();
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        if app.should_exit().is_some() {
            break;
        } else if let Ok(bytes) = receiver.try_recv() {
            app.world_mut().despawn(reader);
            return Ok(bytes);
        }
    }
    Err("the image never came back".into())
}

/// The plan's channels of each `Rgba32Float` texel, without the padding that ends each row.
fn values(bytes: &[u8], plan: &Plan) -> Vec<f32> {
    let row_bytes = 16 * plan.size()[0] as usize;
    let rows = bytes.chunks(RenderDevice::align_copy_bytes_per_row(row_bytes));
    let texels = rows.flat_map(|row| row[..row_bytes].chunks(16));
    texels.flat_map(|texel| &texel.as_chunks().0[..plan.channels()]).map(|&word| f32::from_le_bytes(word)).collect()
}
