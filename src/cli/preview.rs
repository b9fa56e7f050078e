//! `noisekiln preview`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> super::Outcome {
    Err(noisekiln::Error::Invalid("the window is not built".into()).into())
}
