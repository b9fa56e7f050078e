//! lavapipe compiles a kernel when it first runs, and nothing else is drawn on that device meanwhile. So a new kernel first
//! runs on a second device, and the window's then finds it in Mesa's cache.

use crate::gpu::Failure;
use crate::{Destination, Format, Plan, Recorder};

/// It is no power of two, for which there would be another kernel.
const SIDE: u32 = 3;

#[derive(Clone)]
pub struct Rehearsal {
    device: wgpu::Device,
    queue: wgpu::Queue,
    failure: Failure,
}

impl Rehearsal {
    pub fn if_needed(adapter: &wgpu::Adapter) -> Option<Self> {
        let info = adapter.get_info();
        if (info.device_type, info.backend) != (wgpu::DeviceType::Cpu, wgpu::Backend::Vulkan) {
            return None;
        }
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let ((device, queue), failure) =
            (pollster::block_on(adapter.request_device(&descriptor)).ok()?, Failure::default());
        failure.watch(&device);
        Some(Self { device, queue, failure })
    }

    /// If it fails, the window only waits a little longer.
    pub fn run(&self, plan: &Plan, format: Format) {
        _ = self.failure.guard(|| {
            let texture = crate::gpu::texture(&self.device, format, [SIDE; 2]);
            let (mut corner, mut encoder) = (plan.clone(), self.device.create_command_encoder(&Default::default()));
            corner.region.size = [1; 3];
            Recorder::new(&self.device)
                .record(&mut encoder, &corner, Destination::texture(&texture, 0, [0; 3]))
                .ok()?;
            self.queue.submit([encoder.finish()]);
            self.device.poll(wgpu::PollType::wait_indefinitely()).ok()
        });
    }
}
