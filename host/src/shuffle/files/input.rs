//! One input file, read at any offset and watched for changes.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{self, Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::error::{bail, io_at};
use crate::output::{as_file, temporary_copy};
use crate::text::lines::{self, SIGNATURE_BYTES};
use crate::{Error, Result};

pub struct Input {
    pub name: String,
    pub size: u64,
    /// When its contents and when its metadata last changed, in nanoseconds since 1970.
    pub times: [u64; 2],
    file: Option<File>,
    /// None for standard input and for the copy of a pipe.
    path: Option<PathBuf>,
}

impl Input {
    /// Opens `path`, or standard input for `-`. A pipe is copied to a temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let open = || -> Result<_> {
            let mut file = if path == "-" { as_file(io::stdin())? } else { File::open(path)? };
            let metadata = file.metadata()?;
            if metadata.is_dir() {
                bail!("this is a folder; name the files in it");
            }
            // Files such as those in /proc have contents but no size.
            let has_size = metadata.is_file() && (metadata.len() > 0 || read_at(&file, 0, &mut [0]).is_err());
            if !has_size || file.stream_position()? != 0 {
                let copy = spool(file)?;
                return Ok((copy.metadata()?, copy, None));
            }
            Ok((metadata, file, (path != "-").then(|| path::absolute(path)).transpose()?))
        };
        let (metadata, file, path) = open().map_err(|error| error.at(&name))?;
        Ok(Self { name, size: metadata.len(), times: times(&metadata), file: Some(file), path })
    }

    /// Opens the file anew for each read from now on, if it can, so that there can be more inputs than
    /// a process may have open.
    pub fn close(&mut self) {
        self.file.take_if(|_| self.path.is_some());
    }

    /// Fills `bytes` from `offset` on. It is an error if the file is no longer what it was.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let mut read = |file: &File| {
            let read = read_at(file, offset, bytes);
            let now = file.metadata()?;
            if now.len() != self.size || times(&now)[0] != self.times[0] {
                return Ok(false);
            }
            read.map(|()| true)
        };
        let unchanged = match (&self.file, &self.path) {
            (Some(file), _) => read(file),
            (None, path) => {
                File::open(path.as_ref().expect("a closed file has a path")).and_then(|file| read(&file))
            }
        };
        if unchanged.map_err(|cause| io_at(&self.name, cause))? { Ok(()) } else { Err(self.changed()) }
    }

    /// Up to `length` bytes from `offset` on.
    pub fn peek(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (self.size - offset).min(length as u64) as usize];
        self.read(offset, &mut bytes).map(|()| bytes)
    }

    pub fn changed(&self) -> Error {
        Error::invalid("the file changed while it was being read").at(&self.name)
    }
}

fn spool(mut pipe: File) -> Result<File> {
    let mut start = Vec::new();
    (&mut pipe).take(SIGNATURE_BYTES as u64).read_to_end(&mut start)?;
    lines::check_start(&start)?;
    // The writer then runs further ahead, and the two take turns less often.
    #[cfg(target_os = "linux")]
    nix::fcntl::fcntl(&pipe, nix::fcntl::F_SETPIPE_SZ(1 << 20)).ok();
    Ok(temporary_copy(&start, &mut pipe)?)
}

fn times(metadata: &Metadata) -> [u64; 2] {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    // Unlike the first time, no program can set this one back.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec()) as u64
    };
    #[cfg(not(unix))]
    let changed = 0;
    [modified.unwrap_or_default().as_nanos() as u64, changed]
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => done += read,
        }
    }
    Ok(())
}
