//! The tile kernel for a host of the caller's own: another version of wgpu, a browser, or another graphics API.

use super::rasters::RasterBuffer;
use super::{AdapterKind, Blueprint, Entry, MAX_UNIFORM_BYTES, Placement, Target};
use crate::error::{Result, refuse};
use crate::plan::Plan;

/// A compute kernel as text, with what a host needs to run it. It needs no wgpu, and WebGPU's default limits suffice.
///
/// Bind group 0 has two bindings. Binding 0 is a [`Dispatch`]'s block, and binding 1 is the [`Target`], write-only if
/// it is a texture and read-write if it is a buffer. A plan with rasters has [more](Self::extra_bindings).
///
/// Equal kernels have the same text, so a kernel can key a cache of pipelines.
///
/// ```
/// use noisekiln::{Field, Format, Kernel, Plan, Target, View};
///
/// let plan = Plan::new(&Field::new("worley")?, &View::new(256, 256))?;
/// let kernel = Kernel::new(&plan, Target::Texture2d(Format::R32Float))?;
/// assert!(kernel.wgsl().contains(&format!("fn {}(", kernel.entry_point())));
/// let dispatch = kernel.dispatch(&plan.chunk([256, 0, 0])?, [0; 3])?;
/// println!("upload {} bytes, and run {:?} workgroups", dispatch.block.len(), dispatch.workgroups);
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel(pub(super) Blueprint);

/// One run of a [`Kernel`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// The bytes for binding 0. Their layout is the kernel's own business, and may differ in another version.
    pub block: Vec<u8>,
    /// How many workgroups to run along x, y and z.
    pub workgroups: [u32; 3],
}

/// A read-only storage buffer in bind group 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its number.
    pub binding: u32,
    /// Its bytes. Their layout is the kernel's own business.
    pub contents: Vec<u8>,
}

impl Kernel {
    /// The kernel for this plan, and for any other that differs from it only in numbers, so long as both or neither
    /// evolve, and both or neither tile.
    pub fn new(plan: &Plan, target: Target) -> Result<Self> {
        target.check(plan)?;
        Ok(Self(Blueprint::for_engine(plan, AdapterKind::Hardware, target, MAX_UNIFORM_BYTES)?))
    }

    /// The whole module. It writes all the workgroup memory that it reads, so turn the zeroing of that off if you can.
    pub fn wgsl(&self) -> String {
        self.0.source(Entry::Tile)
    }

    /// The name of its entry point.
    pub fn entry_point(&self) -> &'static str {
        Entry::Tile.name()
    }

    /// The invocations in a workgroup along x, y and z, for APIs that ask.
    pub fn workgroup_size(&self) -> [u32; 3] {
        [self.0.tiling.workgroup[0], self.0.tiling.workgroup[1], 1]
    }

    /// Whether binding 0 is a uniform buffer. Past 64 KiB, which takes some 290 octaves, it is read-only storage.
    pub fn block_is_uniform(&self) -> bool {
        self.0.uniform_octaves.is_some()
    }

    /// What binding 1 is.
    pub fn target(&self) -> Target {
        self.0.target
    }

    /// The bindings after the first two: none, unless the plan reads rasters, which this [bakes](crate::Renderer::bake). They
    /// are the same for every chunk of the plan. Past 128 MiB, one needs more than WebGPU's default limits.
    pub fn extra_bindings(&self, plan: &Plan) -> Result<Vec<Binding>> {
        self.check(plan)?;
        let Some(buffer) = RasterBuffer::of(&plan.program) else { return Ok(Vec::new()) };
        let mut contents = Vec::with_capacity(buffer.len_within(u32::MAX.into())? as usize);
        buffer.write(|bytes| contents.extend_from_slice(bytes))?;
        Ok(vec![Binding { binding: 2, contents }])
    }

    fn check(&self, plan: &Plan) -> Result<()> {
        if Self::new(plan, self.target())? != *self {
            refuse!("this plan differs from the kernel's in more than numbers, so it needs a kernel of its own");
        }
        Ok(())
    }

    /// The run that writes a plan with its first pixel at `corner` of a texture. For a buffer, the corner is zero.
    pub fn dispatch(&self, plan: &Plan, corner: [u32; 3]) -> Result<Dispatch> {
        self.check(plan)?;
        match self.target() {
            Target::Buffer if corner != [0; 3] => refuse!("a buffer has no corner: bind it from an offset instead"),
            Target::Texture2d(_) if corner[2] != 0 => {
                refuse!("a 2D texture has no z: bind a view of the layer instead")
            }
            _ => {}
        }
        Ok(Dispatch {
            block: self.0.block(&plan.program, plan.region, &Placement::new(plan, self.target(), corner)),
            workgroups: self.0.workgroups(Entry::Tile, plan.region),
        })
    }
}
