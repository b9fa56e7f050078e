//! One file's way from the backend to the disk. Rendering, turning values into bytes, and the format's encoder each
//! work on a different strip at once.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread::{self, Scope};

use super::coding::Survey;
use super::companion::Companion;
use super::layout::{Layout, Strip};
use super::material::Texture;
use super::picture::Picture;
use super::{Exported, range_holding};
use crate::disk::Sink;
use crate::error::{Error, Result, show};
use crate::recipe::{Kind, Pixel};
use crate::render::Renderer;

#[derive(Clone)]
pub(crate) struct File {
    pub(super) picture: Picture,
    pub(super) layout: Layout,
    pub(super) companions: Vec<Companion>,
    /// For a material, its PNGs.
    pub(super) textures: Vec<(Texture, File)>,
}

type Stage<'a, T> = Box<dyn Iterator<Item = T> + Send + 'a>;

/// Runs an iterator on a thread of its own, a little ahead of its reader, unless there is nothing to overlap with.
fn ahead<'a, T: Send + 'a>(
    scope: Option<&'a Scope<'a, '_>>,
    mut items: impl Iterator<Item = T> + Send + 'a,
) -> Stage<'a, T> {
    let Some(scope) = scope else { return Box::new(items) };
    let (sender, receiver) = mpsc::sync_channel(1);
    scope.spawn(move || items.try_for_each(|item| sender.send(item).ok()));
    Box::new(receiver.into_iter())
}

impl File {
    pub(super) fn new(picture: Picture, layout: Layout) -> Self {
        Self { picture, layout, companions: Vec::new(), textures: Vec::new() }
    }

    /// Whether it is an error for a value not to fit. A mask, a colour or a normal clamps, and so does a map whose
    /// range the user chose.
    pub fn must_hold_values(&self) -> bool {
        let plan = &self.picture.plan;
        matches!(plan.kind(), Kind::Height | Kind::Data)
            && self.textures.is_empty()
            && (self.layout.coding.pixel.is_float() || !plan.has_chosen_range())
    }

    /// Refuses values, between these extremes, that the file must hold and cannot. A colour map would clip them in a
    /// float file too.
    pub fn check_values(&self, extremes: [f32; 2], floats_would_do: bool) -> Result<()> {
        let (coding, plan) = (&self.layout.coding, &self.picture.plan);
        if !self.must_hold_values() || coding.holds(extremes.map(f64::from)) {
            return Ok(());
        }
        let (map, range @ [low, high]) = (&plan.map().name, range_holding(extremes));
        let [least, most] =
            if coding.pixel.is_float() { coding.bounds().map(f64::from) } else { coding.range }.map(show);
        let named = if plan.recipe().maps().len() > 1 { format!("{map}=") } else { String::new() };
        let cure = match coding.pixel {
            Pixel::F16 if coding.has_no_sign => format!("use another --compression, with --range {named}{low},{high}"),
            Pixel::F16 => format!("use --pixel f32, or u16 with --range {named}{low},{high}"),
            _ => format!(
                "give --range {named}{low},{high} (in a recipe's map, range = [{low}, {high}]){}",
                if floats_would_do { ", or write floats, as in .exr" } else { "" }
            ),
        };
        let message =
            format!("map `{map}` would be clipped to between {least} and {most}, so it was not written: {cure}");
        Err(Error::Clipped { message, range })
    }

    /// Renders it only to find its least and greatest value.
    pub fn extremes(&self, renderer: &Renderer, advance: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<[f32; 2]> {
        let (coding, mut values, mut all) = (&self.layout.coding, Vec::new(), Survey::EMPTY);
        for part in self.picture.parts(renderer.backend()) {
            self.picture.render(renderer, part, coding.blank(), &mut values)?;
            all = all.and(Survey::of(&values, [f32::MIN, f32::MAX]));
            advance(values.len() as f64 / self.values()).continue_value().ok_or(Error::Cancelled)?;
        }
        Ok(all.extremes)
    }

    fn values(&self) -> f64 {
        (self.layout.pixels() * self.layout.coding.channels as u64) as f64
    }

    /// Everything that decides its bytes, but for the backend.
    pub fn definition(&self) -> String {
        let Picture { plan, shape, times, first_frame, bottom_first } = &self.picture;
        let textures: Vec<_> = self.textures.iter().map(|(texture, file)| (texture, file.definition())).collect();
        let picture = (plan.definition(), shape, times, first_frame, bottom_first);
        format!("{:?}", (picture, &self.layout, self.must_hold_values(), &self.companions, textures))
    }

    /// Writes it into `sink`, and then its companions beside `path`. `advance` is told each share as it is done.
    pub fn write(
        &self,
        renderer: &Renderer,
        path: &Path,
        sink: &mut dyn Sink,
        advance: &mut dyn FnMut(f64) -> ControlFlow<()>,
    ) -> io::Result<Exported> {
        let exported = match self.layout.format.is_material() {
            true => self.write_material(renderer, path, sink, advance)?,
            false => self.write_pixels(renderer, sink, advance)?,
        };
        self.companions.iter().try_for_each(|companion| companion.write_text(path)).map_err(io::Error::other)?;
        Ok(exported)
    }

    pub(super) fn write_pixels(
        &self,
        renderer: &Renderer,
        sink: &mut dyn Sink,
        advance: &mut dyn FnMut(f64) -> ControlFlow<()>,
    ) -> io::Result<Exported> {
        let (coding, total) = (&self.layout.coding, self.values());
        // Strips that have been written are reused: getting fresh memory takes longer than rendering into it.
        let spare = Mutex::new(Vec::<Strip>::new());
        let render = |part| -> Result<Strip> {
            let mut strip = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
            self.picture.render(renderer, part, coding.blank(), &mut strip.values).map(|()| strip)
        };
        let encode = |strip: Result<Strip>| {
            let mut strip = strip?;
            let survey = renderer.threads.run(|| coding.encode(&strip.values, &mut strip.bytes));
            Ok((strip, survey))
        };
        let (parts, mut all) = (|| self.picture.parts(renderer.backend()), Survey::EMPTY);
        thread::scope(|scope| {
            let scope = parts().nth(1).map(|_| scope);
            let mut strips = ahead(scope, ahead(scope, parts().map(render)).map(encode));
            super::writers::write(&self.layout, sink, &renderer.threads, &mut |take| {
                strips.try_for_each(|next: Result<_>| {
                    let (strip, survey): (Strip, _) = next.map_err(io::Error::other)?;
                    take(&strip)?;
                    let flow = advance(strip.values.len() as f64 / total);
                    all = all.and(survey);
                    if let Ok(mut spare) = spare.lock() {
                        spare.push(strip);
                    }
                    flow.continue_value().ok_or_else(|| io::Error::other(Error::Cancelled))
                })
            })
        })?;
        self.check_values(all.extremes, true).map_err(io::Error::other)?;
        Ok(Exported { files: 1, clipped: all.clipped as f64 / total, extremes: all.extremes })
    }
}
