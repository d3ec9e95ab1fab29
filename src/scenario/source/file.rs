//! From a path to bytes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostic::{Diagnostic, ErrorKind, nearest};

pub(super) const MOST_BYTES: u64 = 64 << 20;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display();
    // Opening a pipe would wait for a writer, so look before opening.
    let kind = fs::metadata(path).map_err(|cause| unreadable(path, &cause))?;
    if !kind.is_file() {
        let what = if kind.is_dir() { "a folder" } else { "a device or a pipe" };
        return Err(
            Diagnostic::error(format!("`{name}` is {what}, not a file")).of_kind(ErrorKind::Io)
        );
    }
    if kind.len() > MOST_BYTES {
        return Err(too_large(name));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(path, &cause))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(too_large(name));
    }
    Ok(bytes)
}

pub(super) fn too_large(name: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is too large: the limit is 64 MB, unpacked"))
        .help("split it into several files and list them in `include`")
}

fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    if cause.kind() != io::ErrorKind::NotFound {
        return Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
            .of_kind(ErrorKind::Io);
    }
    let error =
        Diagnostic::error(format!("there is no file `{}`", path.display())).of_kind(ErrorKind::Io);
    match similar_file(path) {
        Some(name) => error.help(format!("did you mean `{name}`?")),
        None => error,
    }
}

/// A neighbour with nearly this name, or with an extension more, as Notepad likes to add.
fn similar_file(path: &Path) -> Option<String> {
    let wanted = path.file_name()?.to_str()?;
    let folder = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?;
    let mut names: Vec<String> =
        folder.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort();
    let names = || names.iter().map(String::as_str);
    let longer = names().find(|name| Path::new(name).file_stem() == path.file_name());
    let is_toml = |name: &str| name.ends_with(".toml");
    let alike = names().filter(|name| *name != wanted && (is_toml(wanted) || !is_toml(name)));
    longer.or_else(|| nearest(wanted, alike)).map(str::to_owned)
}
