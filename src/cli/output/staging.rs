//! Writes a set of files whole or not at all.
//!
//! Each is first written in full under a hidden name beside its place. One file then takes its
//! place in a single rename. Several cannot, so all the old ones are moved aside before any new one
//! is moved in: a kill in between leaves part of one run, never a mix, and loses nothing.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Diagnostic;

pub(super) static STAGE: StagingState = StagingState::new();

/// What an interrupt must know. A commit holds the lock.
pub(super) struct StagingState(Mutex<Files>);

struct Files {
    /// Files and new folders that an interrupt removes.
    unfinished: Vec<PathBuf>,
    committed: BTreeSet<PathBuf>,
}

impl StagingState {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(Files { unfinished: Vec::new(), committed: BTreeSet::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn abandon(&self) -> BTreeSet<PathBuf> {
        let files = self.lock();
        discard(&files.unfinished);
        let committed = files.committed.clone();
        // Still locked, so that nothing is staged or committed before the process ends.
        std::mem::forget(files);
        committed
    }
}

/// Latest first, so that a new folder is empty by its turn. One that is not stays.
fn discard(paths: &[PathBuf]) {
    for path in paths.iter().rev() {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
}

/// Changes that happen together on [`Transaction::commit`], and otherwise leave no trace.
pub(super) struct Transaction<'a> {
    stage: &'a StagingState,
    made: Vec<PathBuf>,
    moves: Vec<Move>,
    stale: Vec<PathBuf>,
}

struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl<'a> Transaction<'a> {
    pub(super) fn on(stage: &'a StagingState) -> Self {
        Self { stage, made: Vec::new(), moves: Vec::new(), stale: Vec::new() }
    }

    pub(super) fn make_folder(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if !path.is_dir() {
            let mut files = self.stage.lock();
            fs::create_dir(path).map_err(|cause| cannot_write(path, &cause))?;
            files.unfinished.push(path.to_owned());
            self.made.push(path.to_owned());
        }
        Ok(())
    }

    /// Finds out whether a file could be written there.
    pub(super) fn rehearse(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.create_beside(&real_path(path)).map(drop).map_err(|cause| cannot_write(path, &cause))
    }

    pub(super) fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let to = real_path(path);
        let written = self.create_beside(&to).and_then(|(file, from)| {
            if let Ok(earlier) = fs::metadata(&to) {
                if !earlier.is_file() {
                    return Err(io::Error::other("it is not an ordinary file"));
                }
                // Some file systems have no permissions to keep.
                let _ = file.set_permissions(earlier.permissions());
            }
            let mut out = BufWriter::with_capacity(1 << 16, &file);
            content(&mut out)?;
            out.flush()?;
            file.sync_all()?;
            Ok(from)
        });
        let from = written.map_err(|cause| cannot_write(path, &cause))?;
        self.moves.push(Move { from, to });
        Ok(())
    }

    pub(super) fn remove(&mut self, path: PathBuf) {
        self.stale.push(path);
    }

    fn create_beside(&mut self, path: &Path) -> io::Result<(File, PathBuf)> {
        let mut files = self.stage.lock();
        let (file, temporary) = new_file_beside(path, ".oddsmith-", ".part")?;
        files.unfinished.push(temporary.clone());
        self.made.push(temporary.clone());
        Ok((file, temporary))
    }

    pub(super) fn commit(self) -> Result<(), Diagnostic> {
        self.commit_by(&mut |from, to| fs::rename(from, to))
    }

    /// Tests give a `rename` that fails, or that looks at what a kill would leave.
    pub(super) fn commit_by(
        mut self,
        rename: &mut dyn FnMut(&Path, &Path) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let mut files = self.stage.lock();
        let (mut aside, mut placed) = (Vec::new(), Vec::new());
        let outcome = self.exchange(rename, &mut aside, &mut placed);
        if outcome.is_ok() {
            aside.iter().for_each(|Move { to, .. }| drop(fs::remove_file(to)));
            files.unfinished.retain(|path| !self.made.contains(path));
            files.committed.extend(placed);
            self.made.clear();
        } else {
            discard(&placed);
            aside.iter().rev().for_each(|Move { from, to }| drop(rename(to, from)));
        }
        outcome
    }

    /// The last file written is the first to go and the last to come, so it marks a complete set.
    fn exchange(
        &self,
        rename: &mut dyn FnMut(&Path, &Path) -> io::Result<()>,
        aside: &mut Vec<Move>,
        placed: &mut Vec<PathBuf>,
    ) -> Result<(), Diagnostic> {
        if self.moves.len() + self.stale.len() > 1 {
            let earlier = self.moves.iter().rev().map(|Move { to, .. }| to).chain(&self.stale);
            for path in earlier.filter(|path| path.exists()) {
                let name: String = path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .chars()
                    .take(40)
                    .collect();
                let moved = new_file_beside(path, &format!("{name}."), ".earlier").and_then(
                    |(file, to)| {
                        drop(file);
                        rename(path, &to).inspect_err(|_| drop(fs::remove_file(&to)))?;
                        Ok(Move { from: path.clone(), to })
                    },
                );
                aside.push(moved.map_err(|cause| cannot_write(path, &cause))?);
            }
        }
        for Move { from, to } in &self.moves {
            rename(from, to).map_err(|cause| cannot_write(to, &cause))?;
            placed.push(to.clone());
        }
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let mut files = self.stage.lock();
        discard(&self.made);
        files.unfinished.retain(|path| !self.made.contains(path));
    }
}

/// Opened the ordinary way, as the library's own files are for their owner's eyes only.
fn new_file_beside(path: &Path, prefix: &str, suffix: &str) -> io::Result<(File, PathBuf)> {
    let mut names = tempfile::Builder::new();
    names.prefix(prefix).suffix(suffix).disable_cleanup(true);
    let made = names.make_in(folder_of(path), |path| File::create_new(path))?;
    let path = made.path().to_owned();
    Ok((made.into_file(), path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a path leads once links are followed, whether or not anything is there yet.
pub(super) fn real_path(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    let in_real_folder = || Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or(path)
}

pub(super) fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    let (reason, remedy) = match cause.kind() {
        ErrorKind::NotFound if !folder_of(path).exists() => (
            format!("there is no folder `{}`", folder_of(path).display()),
            "make that folder, or choose another path",
        ),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            ("the disk is full".to_owned(), "free some space; earlier results are as they were")
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => (
            cause.to_string(),
            "choose a place where you may write, or close any program that has it open",
        ),
        _ => (cause.to_string(), "close any program that has it open, or choose another path"),
    };
    Diagnostic::error(format!("cannot write `{}`: {reason}", path.display())).help(remedy)
}
