//! From a path to bytes, and from bytes to text, however an editor saved it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, nearest};

pub(super) const MOST_BYTES: u64 = 64 << 20;

const SAVE_AS_UTF8: &str = "save it as UTF-8 text (in Excel, as \"CSV UTF-8\")";

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display();
    // Opening a pipe would wait for a writer, so look before opening.
    let kind = fs::metadata(path).map_err(|cause| unreadable(path, &cause))?;
    if !kind.is_file() {
        let what = if kind.is_dir() { "a folder" } else { "a device or a pipe" };
        return Err(Diagnostic::error(format!("`{name}` is {what}, not a file")));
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
    if cause.kind() != ErrorKind::NotFound {
        return Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()));
    }
    let error = Diagnostic::error(format!("there is no file `{}`", path.display()));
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

/// The text of a file, with `\n` for every line end. A guessed encoding adds a notice.
pub(super) fn decode(
    name: &str,
    bytes: &[u8],
    notices: &mut Vec<Diagnostic>,
) -> Result<String, Diagnostic> {
    let encoding = match Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(utf16(bytes)) {
        Some(encoding) => encoding,
        None if is_mostly_utf8(bytes) => UTF_8,
        None => {
            let encoding = code_page(bytes);
            let message = format!("`{name}` is not UTF-8, so it was read as {}", encoding.name());
            notices.push(
                Diagnostic::notice(message).help(format!("if names look wrong, {SAVE_AS_UTF8}")),
            );
            encoding
        }
    };
    let (text, damaged) = encoding.decode_with_bom_removal(bytes);
    let text = tidy(&text);
    if text.contains('\0') {
        return Err(Diagnostic::error(format!("`{name}` is not a text file")).help(SAVE_AS_UTF8));
    }
    if damaged {
        let line = text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        let message = format!("line {line} of `{name}` is not {} like the rest", encoding.name());
        return Err(Diagnostic::error(message).help(format!("retype it, and {SAVE_AS_UTF8}")));
    }
    Ok(text)
}

/// Drops byte order marks and the end-of-file mark of DOS, and makes all line ends alike.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// UTF-16 without a byte order mark shows in the zero halves of its digits and line ends.
fn utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |from| bytes.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    (even.max(odd) * 16 > bytes.len()).then_some(if odd > even { UTF_16LE } else { UTF_16BE })
}

/// A few stray bytes in UTF-8 must not turn every other name into gibberish.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
        stray += chunk.invalid().len();
    }
    sound >= stray
}

fn code_page(bytes: &[u8]) -> &'static Encoding {
    // Accented Latin letters stand among plain ones, whereas Cyrillic words have none.
    let pairs = |test: fn(u8, u8) -> bool| bytes.windows(2).filter(|b| test(b[0], b[1])).count();
    let foreign = pairs(|a, b| a.max(b) >= 0xc0 && a.min(b) > 0xa0);
    let accented = pairs(|a, b| a.max(b) >= 0xc0 && a.min(b).is_ascii_alphabetic());
    let (country, commonest) =
        if foreign > accented { ("ru", WINDOWS_1251) } else { ("com", WINDOWS_1252) };
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and lines of plain ASCII tell it nothing.
    let telling = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    for line in telling.take(1000) {
        detector.feed(&line[..line.len().min(10_000)], false);
    }
    let guess = detector.guess(Some(country.as_bytes()), Utf8Detection::Deny);
    // On a few short names, the detector often picks a code page that hardly anyone uses.
    let is_scant = bytes.iter().filter(|byte| !byte.is_ascii()).count() < 40;
    if is_scant && guess.is_single_byte() && guess != WINDOWS_1250 { commonest } else { guess }
}
