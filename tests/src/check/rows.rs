use std::fs;
use std::io::Cursor;

use seqmill::Result;
use seqmill::formats::rows::{Format, Reader, Rows, Writer};
use tempfile::TempDir;

pub fn reader(name: &str, contents: impl AsRef<[u8]>) -> Result<Reader> {
    Reader::new(Cursor::new(contents.as_ref().to_vec()), name, Format::from_path(name.as_ref())?)
}

/// All rows of a file with this name and these contents.
pub fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Rows> {
    reader(name, contents)?.read_all()
}

/// The contents of a file called `name` with these batches.
pub fn write(name: &str, batches: impl IntoIterator<Item = Result<Rows>>) -> Result<Vec<u8>> {
    let folder = TempDir::new()?;
    let path = folder.path().join(name);
    let mut writer = Writer::create(Some(&path), None)?;
    batches.into_iter().try_for_each(|rows| writer.write(&rows?))?;
    writer.finish()?;
    Ok(fs::read(path)?)
}

/// Copies a file batch by batch into the format of the name `to`.
pub fn convert(from: &str, contents: impl AsRef<[u8]>, to: &str) -> Result<Vec<u8>> {
    write(to, reader(from, contents)?)
}
