//! A material's file: checking its options, and writing it with its textures.

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::coding::Coding;
use super::companion::{Companion, Role};
use super::file::File;
use super::files::Files;
use super::format::Format;
use super::layout::Layout;
use super::material::{self, Texture};
use super::name::Name;
use super::pass::{Advance, OnFailure, Pass, passes};
use super::picture::{Picture, Shape};
use super::writers::{glb, tres};
use super::{Export, Exported};
use crate::disk::{Sink, hex};
use crate::engine::Engine;
use crate::error::{Error, Result, refuse};
use crate::plan::Plan;
use crate::recipe::{Green, Kind, Pixel};
use crate::render::Renderer;

fn check_options(export: &Export, plan: &Plan, name: &Name) -> Result<()> {
    let Export { pixel, range, green, mips, alpha_cutoff, frames, fps, sheet, split, overlap, .. } = *export;
    let given = [
        ("pixel", pixel.is_some()),
        ("range", range.is_some()),
        ("green", green.is_some()),
        ("dx10", export.has_dx10_header),
        ("mips", mips || alpha_cutoff.is_some()),
        ("frames", frames.is_some() || fps.is_some() || name.has("frame")),
        ("sheet", sheet.is_some()),
        ("split", split.is_some() || overlap.is_some() || name.has("x") || name.has("y") || name.has("z")),
        ("embed-recipe", export.embeds_recipe),
    ];
    if let Some((option, _)) = given.into_iter().find(|(_, is_given)| *is_given) {
        refuse!(
            "a material has no use for --{option}: to choose that, write its maps as files, with {{map}} in the name"
        );
    } else if plan.is_cubemap() {
        refuse!("a material cannot hold a cubemap: use --projection equirect, or write .ktx2 or .dds");
    } else if plan.is_volume() {
        refuse!("a material is flat, and this is a volume: give --size two numbers, or write .ktx2 or .dds");
    }
    Ok(())
}

impl Texture {
    fn beside(&self) -> Companion {
        Companion { suffix: self.suffix(), role: Role::Texture }
    }

    /// An error in the words of a material, which takes its ranges from the recipe alone.
    fn blame(&self, error: io::Error) -> io::Error {
        let Some(&Error::Clipped { range: range @ [low, high], .. }) =
            error.get_ref().and_then(|inner| inner.downcast_ref())
        else {
            return error;
        };
        let cure = match self.is_packed {
            true => {
                "the occlusion, roughness or metalness leaves its range: in the recipe, clamp it or give it a `range`"
                    .into()
            }
            false => format!("map `{}` leaves its range: in the recipe, give it range = [{low}, {high}]", self.name),
        };
        io::Error::other(Error::Clipped { message: format!("the material was not written, since {cure}"), range })
    }
}

impl Files {
    /// One file, with a PNG in it or beside it for each of the recipe's maps.
    pub(super) fn of_material(export: &Export, plan: &Plan, name: Name, format: Format) -> Result<Self> {
        check_options(export, plan, &name)?;
        let picture =
            Picture { plan: plan.clone(), shape: Shape::Still, times: None, first_frame: 0, bottom_first: false };
        let coding = Coding::new(format, Pixel::U8, plan.kind(), plan.channels(), plan.range(), false);
        let layout = Layout { compression: export.compression, ..Layout::still(format, plan.size(), coding) };
        layout.check()?;
        let (mut file, mut colored) = (File::new(picture, layout), None);
        for (texture, plan) in material::textures(plan, format)? {
            // Godot keeps only 8 bits of a PNG.
            let pixel = (format == Format::Tres || plan.kind() != Kind::Height).then_some(Pixel::U8);
            let png = Export { pixel, compression: export.compression, ..Export::new("texture.png").green(Green::Up) };
            let png = Self::new(&png, &plan)?;
            if format == Format::Tres {
                file.companions.push(texture.beside());
                file.companions.extend(Engine::Godot.companion(
                    &png.first.picture,
                    &png.first.layout,
                    &texture.suffix(),
                ));
            }
            colored = colored.or(png.colored);
            file.textures.push((texture, png.first));
        }
        let files = Self::of_one(name, file, colored);
        if let Some(engine) = export.engine.filter(|_| !export.allows_any_format) {
            engine.check(&files.first.picture, &files.first.layout, &files.places)?;
        }
        Ok(files)
    }
}

impl File {
    /// Each with the indices of the textures that it draws.
    pub(super) fn passes_of_textures(&self) -> Vec<(Vec<usize>, Pass<'_>)> {
        let files: Vec<_> = self.textures.iter().map(|(_, file)| file).collect();
        let with_pass = |indices: Vec<usize>| (indices.clone(), Pass::new(indices.iter().map(|&n| files[n])));
        passes(&files, |_, _| true).into_iter().map(with_pass).collect()
    }

    /// Every texture is made before any is written, so that one that is refused leaves no others.
    pub(super) fn write_material(
        &self,
        renderer: &Renderer,
        path: &Path,
        sink: &mut dyn Sink,
        advance: Advance,
    ) -> io::Result<Exported> {
        let (mut images, mut all) = (vec![Vec::new(); self.textures.len()], Exported::NOTHING);
        let textures: Vec<_> = self.textures.iter().map(|(texture, _)| texture.clone()).collect();
        for (indices, pass) in self.passes_of_textures() {
            let weight = indices.len() as f64 / textures.len() as f64;
            let made = pass.write(renderer, OnFailure::CarryOn, &mut |share| advance(share * weight), |n, feed| {
                let ((texture, file), mut image) = (&self.textures[indices[n]], io::Cursor::new(Vec::new()));
                let written = file.write_pixels(&renderer.threads, feed, &mut image);
                written.map(|written| (written, image.into_inner())).map_err(|error| texture.blame(error))
            });
            for (&index, made) in indices.iter().zip(made.map_err(io::Error::other)?) {
                let (written, image) = made?;
                // No range can be given for a material, so its clamped masks and colours get no advice on one.
                (all, images[index]) = (all.and(Exported { clipped: 0.0, ..written }), image);
            }
        }
        let ([width, height, _], [across, down, _]) = (self.layout.size, self.picture.plan.program.view.seamless);
        if self.layout.format == Format::Glb {
            glb::write([width, height], [across, down], &textures, &images, sink)?;
            return Ok(Exported { files: 1, ..all });
        }
        for (texture, image) in textures.iter().zip(&images) {
            texture.beside().write_texture(path, image).map_err(io::Error::other)?;
        }
        // With this, the material's checksum in a batch's manifest stands for its textures too.
        let digest = images.iter().fold(Sha256::new(), Digest::chain_update).finalize();
        let text = tres::text(&path.file_stem().unwrap_or_default().to_string_lossy(), across || down, &textures);
        writeln!(sink, "{text}\n; textures {}", hex(&digest[..8]))?;
        Ok(Exported { files: 1 + textures.len(), ..all })
    }
}
