//! An output that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

use crate::Result;
use crate::error::io_at;

static NAMED_DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Standard output, or a file that takes its name only when [`finish`](Self::finish) succeeds.
///
/// Until then, whatever had that name is untouched, so the output may also be the input. Writes
/// are not buffered, and their errors name the file.
///
/// ```
/// use std::io::Write;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("rows.txt");
/// let mut output = seqmill::Output::create(Some(&path))?;
/// output.write_all(b"a row\n")?;
/// assert!(!path.exists());
/// output.finish()?;
/// assert!(path.exists());
/// # Ok::<(), seqmill::Error>(())
/// ```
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
            return Ok(Self { file: as_file(io::stdout())?, name: "standard output".into(), draft: None });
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
    ///
    /// A file that replaces another is first flushed to the disk, so that a power cut leaves one of them.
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
        let descriptors = ["/dev/fd", "/dev/stdout", "/dev/stderr", "/proc/self/fd"];
        if !file.metadata()?.is_file() || descriptors.iter().any(|name| path.starts_with(name)) {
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
        // The permissions are meant for these two. Only root may give a file away, so each is tried alone.
        #[cfg(unix)]
        for (owner, group) in [(None, Some(old.gid())), (Some(old.uid()), None)] {
            fchown(&file, owner, group).ok();
        }
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some(Draft { target, path })))
}

fn publish(file: File, draft: Draft) -> io::Result<()> {
    if fs::metadata(&draft.target).is_ok_and(|old| old.len() > 0) {
        file.sync_all()?;
    }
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
    let (made, path) =
        names.prefix(".seqmill-").suffix(".partial").make_in(folder(target), make)?.into_parts();
    let mut named = NAMED_DRAFTS.lock().unwrap();
    named.retain(|path| path.exists());
    named.push(path.to_path_buf());
    Ok((made, path))
}

/// Removes the drafts that have names. A signal handler may call it.
#[cfg(feature = "cli")]
pub(crate) fn discard_drafts() {
    for path in NAMED_DRAFTS.try_lock().iter().flat_map(|paths| paths.iter()) {
        // The standard library would allocate for a path of a few hundred bytes.
        #[cfg(unix)]
        nix::unistd::unlink(path).ok();
        #[cfg(not(unix))]
        fs::remove_file(path).ok();
    }
}

/// A nameless file that holds `start` and then all of `rest`, for a stream that must be read at any offset.
pub(crate) fn temporary_copy(start: &[u8], rest: &mut impl Read) -> io::Result<File> {
    // Apart from `start`, the kernel can move the bytes by itself.
    let copy = tempfile::tempfile().and_then(|mut copy| {
        copy.write_all(start)?;
        io::copy(rest, &mut copy).and(Ok(copy))
    });
    let folder = tempfile::env::temp_dir();
    copy.map_err(|cause| io_at(format_args!("copying it to {} (TMPDIR)", folder.display()), cause))
}

/// A standard stream as a file. `Stdout` would search every block for its last line break.
#[cfg(unix)]
pub(crate) fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
pub(crate) fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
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
