//! Finding and choosing among the machine's GPU adapters.

use std::fmt;

use crate::error::{Error, Result};

/// A GPU, or a software stand-in for one, that can run compute kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// What its driver calls it.
    pub name: String,
    /// The graphics API through which it is reached: `vulkan`, `metal`, `dx12` or `gl`.
    pub api: &'static str,
    /// The driver and its version.
    pub driver: String,
    /// Whether it runs on the CPU. Its speed then says nothing about a GPU's.
    pub is_software: bool,
}

impl AdapterInfo {
    pub(crate) fn of(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            name: info.name,
            api: info.backend.to_str(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            is_software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }
}

impl fmt::Display for AdapterInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}{}]", self.name, self.api, if self.is_software { ", software" } else { "" })
    }
}

/// The adapters that wgpu's environment variables leave, best first.
pub fn adapters() -> Vec<AdapterInfo> {
    ranked(wgpu::Backends::all()).iter().map(AdapterInfo::of).collect()
}

fn ranked(among: wgpu::Backends) -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= among;
    best_first(pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(among)))
}

/// Whether wgpu would compile for this adapter with FXC, as it does on DirectX 12 when it finds no `dxcompiler.dll`.
pub(crate) fn uses_fxc(adapter: &AdapterInfo) -> bool {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends = wgpu::Backends::DX12;
    let compiler = &mut descriptor.backend_options.dx12.shader_compiler;
    match compiler {
        _ if adapter.api != wgpu::Backend::Dx12.to_str() => false,
        // wgpu does not say which it chose. But if DXC is demanded and missing, it finds no adapter.
        wgpu::Dx12Compiler::Auto => {
            *compiler = wgpu::Dx12Compiler::default_dynamic_dxc();
            pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::DX12)).is_empty()
        }
        chosen => matches!(chosen, wgpu::Dx12Compiler::Fxc),
    }
}

/// Those that can run compute kernels, in order of preference.
pub(crate) fn best_first(mut adapters: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let low_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => u8::from(low_power),
            wgpu::DeviceType::IntegratedGpu => u8::from(!low_power),
            wgpu::DeviceType::Cpu => 3,
            _ => 2,
        };
        // Of one GPU's APIs, DirectX 12 may compile slowly, and OpenGL has more faults.
        (rank, info.backend == wgpu::Backend::Gl, info.backend == wgpu::Backend::Dx12)
    });
    adapters
}

/// The best adapter whose description contains `name`, or else `WGPU_ADAPTER_NAME`, ignoring case.
pub(super) fn choose(name: Option<&str>) -> Result<wgpu::Adapter> {
    let name = name.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
    let fits =
        |adapter: &wgpu::Adapter| AdapterInfo::of(adapter).to_string().to_lowercase().contains(&name.to_lowercase());
    let is_hardware = |adapter: &wgpu::Adapter| !AdapterInfo::of(adapter).is_software;
    // OpenGL is slow to open, so it is asked only when the other APIs offer no hardware.
    let primary = ranked(wgpu::Backends::PRIMARY).into_iter().find(fits);
    let best = match primary {
        Some(adapter) if is_hardware(&adapter) => Some(adapter),
        _ => match ranked(wgpu::Backends::SECONDARY).into_iter().find(fits) {
            Some(adapter) if is_hardware(&adapter) => Some(adapter),
            secondary => primary.or(secondary),
        },
    };
    best.ok_or_else(|| {
        let found: Vec<_> = adapters().iter().map(AdapterInfo::to_string).collect();
        Error::NoAdapter(if found.is_empty() {
            "no GPU adapter was found: install a Vulkan, Metal or DirectX 12 driver, or use the cpu backend".into()
        } else {
            format!("no GPU adapter matches `{}`; there are: {}", name.escape_debug(), found.join("; "))
        })
    })
}
