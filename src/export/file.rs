//! One file's way from rendered strips to the disk. Turning values into bytes and the format's encoder each work on a
//! different strip at once.

use std::io;
use std::path::Path;
use std::sync::mpsc;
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
use crate::threads::Threads;

#[derive(Clone)]
pub(crate) struct File {
    pub(super) picture: Picture,
    pub(super) layout: Layout,
    pub(super) companions: Vec<Companion>,
    /// For a material, its PNGs.
    pub(super) textures: Vec<(Texture, File)>,
}

/// A file's strips, as they are rendered.
pub(super) struct Feed {
    pub strips: mpsc::Receiver<Strip>,
    pub count: usize,
    /// Strips that have been written go back: getting fresh memory takes longer than rendering into it.
    pub spare: mpsc::Sender<Strip>,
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
        matches!(plan.kind(), Kind::Height | Kind::Data | Kind::Id)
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
            _ if coding.kind == Kind::Id => "an id is stored as it is, so use --pixel u16, or floats as in .exr".into(),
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

    /// How many there are in all its strips.
    pub(super) fn values(&self) -> f64 {
        (self.layout.pixels() * self.layout.coding.channels as u64) as f64
    }

    /// Everything that decides its bytes, but for the backend.
    pub fn definition(&self) -> String {
        let Picture { plan, shape, times, first_frame, bottom_first } = &self.picture;
        let textures: Vec<_> = self.textures.iter().map(|(texture, file)| (texture, file.definition())).collect();
        let picture = (plan.definition(), shape, times, first_frame, bottom_first);
        format!("{:?}", (picture, &self.layout, self.must_hold_values(), &self.companions, textures))
    }

    /// Writes those of its companions that are text, beside `path`.
    pub(super) fn write_companions(&self, path: &Path) -> io::Result<()> {
        self.companions.iter().try_for_each(|companion| companion.write_text(path)).map_err(io::Error::other)
    }

    /// If the feed ends early, the error is [`Error::Cancelled`].
    pub(super) fn write_pixels(&self, threads: &Threads, feed: Feed, sink: &mut dyn Sink) -> io::Result<Exported> {
        let (Feed { strips, count, spare }, coding, mut all) = (feed, &self.layout.coding, Survey::EMPTY);
        let encode = move |_| {
            let mut strip = strips.recv().map_err(|_| Error::Cancelled)?;
            let survey = threads.run(|| coding.encode(&strip.values, &mut strip.bytes));
            Ok((strip, survey))
        };
        thread::scope(|scope| {
            let mut strips = ahead((count > 1).then_some(scope), (0..count).map(encode));
            super::writers::write(&self.layout, sink, threads, &mut |take| {
                strips.try_for_each(|next: Result<_>| {
                    let (strip, survey): (Strip, _) = next.map_err(io::Error::other)?;
                    take(&strip)?;
                    all = all.and(survey);
                    _ = spare.send(strip);
                    Ok(())
                })
            })
        })?;
        self.check_values(all.extremes, true).map_err(io::Error::other)?;
        Ok(Exported {
            files: 1,
            clipped: all.clipped as f64 / self.values(),
            extremes: all.extremes,
            is_direction: coding.kind.is_direction(),
        })
    }
}
