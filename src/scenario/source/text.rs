//! From bytes to text, however an editor saved it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1251, WINDOWS_1252};

use crate::diagnostic::Diagnostic;

const SAVE_AS_UTF8: &str = "save it as UTF-8 text (in Excel, as \"CSV UTF-8\")";
/// The detector is slow, and sure of itself long before this.
const BYTES_SAMPLED: usize = 1 << 17;
const WORDS_SAMPLED: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Scenario,
    /// A roster, with the `encoding` that its include gives.
    Roster(Option<&'static Encoding>),
}

/// The text of a file, with `\n` for every line end. A detected encoding adds a notice. `words` are
/// the names that other files spell and this one may share, in lower case.
pub(super) fn decode(
    name: &str,
    bytes: &[u8],
    kind: FileKind,
    words: &[String],
    notices: &mut Vec<Diagnostic>,
) -> Result<String, Diagnostic> {
    let (named, remedy) = match kind {
        FileKind::Scenario => (None, SAVE_AS_UTF8.to_owned()),
        FileKind::Roster(encoding) => {
            let example = "{ file = \"…\", encoding = \"windows-1250\" }";
            (encoding, format!("name its encoding beside its path, as in {example}"))
        }
    };
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let sure = marked.or(named).or_else(|| unmarked_utf16(bytes));
    let encoding = sure.or(str::from_utf8(bytes).ok().map(|_| UTF_8)).unwrap_or_else(|| {
        let encoding = code_page(bytes, words);
        let message = format!("`{name}` is not UTF-8, so it was read as {}", encoding.name());
        notices.push(Diagnostic::notice(message).help(format!("if names look wrong, {remedy}")));
        encoding
    });
    let (text, damaged) = encoding.decode_with_bom_removal(bytes);
    let text = tidy(&text);
    if text.contains('\0') {
        return Err(Diagnostic::error(format!("`{name}` is not a text file")).help(SAVE_AS_UTF8));
    }
    if damaged {
        let line = text.lines().take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        let message = format!("line {line} of `{name}` is not {}", encoding.name());
        let remedy =
            if marked.is_some() { format!("retype it, and {SAVE_AS_UTF8}") } else { remedy };
        return Err(Diagnostic::error(message).help(remedy));
    }
    Ok(text)
}

/// The first words of some names that are not ASCII, in lower case.
pub(super) fn foreign_words<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let words = names.flat_map(|name| name.split(['_', '-'])).filter(|word| !word.is_ascii());
    words.take(WORDS_SAMPLED).map(str::to_lowercase).collect()
}

/// Drops byte order marks and the end-of-file mark of DOS, and makes all line ends alike.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// The detector knows no UTF-16, which shows in the zero halves of its digits and line ends.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |from| bytes.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    (even.max(odd) * 16 > bytes.len()).then_some(if odd > even { UTF_16LE } else { UTF_16BE })
}

/// The detector's guess. A few short names are too little for it, and stored files in Windows-1251
/// or -1252 must still open, so those two win if they spell more of the `words`.
fn code_page(bytes: &[u8], words: &[String]) -> &'static Encoding {
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(100)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample[..sample.len().min(BYTES_SAMPLED)], sample.len() <= BYTES_SAMPLED);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let spelt = |encoding: &&'static Encoding| {
        let text = encoding.decode(&sample[..sample.len().min(BYTES_SAMPLED)]).0.to_lowercase();
        words.iter().filter(|word| text.contains(*word)).count()
    };
    [WINDOWS_1251, WINDOWS_1252, guess].into_iter().max_by_key(spelt).unwrap_or(guess)
}
