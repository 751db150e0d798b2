//! An output that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use tempfile::TempPath;

use crate::Result;
use crate::error::io_at;

/// Standard output, or a file that takes its name only when [`finish`](Self::finish) succeeds.
///
/// Until then, whatever had that name is untouched, so the output may also be the input. Writes
/// are not buffered, and their errors name the file.
pub struct Output {
    file: File,
    name: String,
    draft: Option<Draft>,
}

struct Draft {
    target: PathBuf,
    /// None while the file has no name at all, so that even a kill leaves nothing behind.
    path: Option<TempPath>,
}

impl Output {
    /// Opens `path`, or standard output for none or `-`. Devices and pipes are written directly.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != "-") else {
            return Ok(Self { file: standard_output()?, name: "standard output".into(), draft: None });
        };
        let name = path.display().to_string();
        let (file, draft) = open(path).map_err(|cause| io_at(&name, cause))?;
        Ok(Self { file, name, draft })
    }

    /// Whether this is a regular file, as opposed to a stream.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    /// Gives the file its name. Dropping an output without this discards it.
    pub fn finish(self) -> Result<()> {
        let Some(draft) = self.draft else { return Ok(()) };
        Ok(publish(self.file, draft).map_err(|cause| io_at(self.name, cause))?)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|cause| io_at(&self.name, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Output {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).map_err(|cause| io_at(&self.name, cause))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    let old = fs::metadata(path).ok();
    if old.is_some() {
        // Also for a regular file, so that one which is protected from writing stays so.
        let file = OpenOptions::new().append(true).open(path)?;
        if !file.metadata()?.is_file() || path.starts_with("/dev/fd") || path == "/dev/stdout" {
            return Ok((file, None));
        }
    }
    let target = follow_links(path)?;
    let (file, path) = match unnamed::create(folder(&target)) {
        Some(file) => (file, None),
        None => {
            let (file, path) = beside(&target, |path| File::create_new(path))?;
            (file, Some(path))
        }
    };
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some(Draft { target, path })))
}

fn publish(file: File, draft: Draft) -> io::Result<()> {
    let path = match draft.path {
        Some(path) => path,
        None => beside(&draft.target, |path| unnamed::link(&file, path))?.1,
    };
    // Network file systems report a full disk only here, and `drop` would hide it.
    #[cfg(unix)]
    nix::unistd::close(file)?;
    #[cfg(not(unix))]
    drop(file);
    Ok(path.persist(draft.target)?)
}

/// The file that `path` leads to, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(link) => path = folder(&path).join(link),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Runs `make` on an unused name in the folder of `target`.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    let mut names = tempfile::Builder::new();
    Ok(names.prefix(".seqmill-").suffix(".partial").make_in(folder(target), make)?.into_parts())
}

fn standard_output() -> io::Result<File> {
    // `Stdout` would search every block for its last line break.
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    Ok(handle?.into())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};

    use super::*;

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlag::O_TMPFILE.bits();
        let file = OpenOptions::new().write(true).custom_flags(flags).open(folder).ok()?;
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(nix::unistd::linkat(AT_FDCWD, &handle(file), AT_FDCWD, path, AtFlags::AT_SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
