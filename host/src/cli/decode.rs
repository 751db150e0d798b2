#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> crate::Result<()> {
        crate::error::bail!("decode is not built yet")
    }
}
