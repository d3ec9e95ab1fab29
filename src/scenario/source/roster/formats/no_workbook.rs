//! Stands in for the reader of workbooks, in a build without it.

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::scenario::source::roster::options::IncludeOptions;
use crate::scenario::source::roster::sheet::Sheet;

pub(super) fn read(
    name: &str,
    _: &[u8],
    _: Option<&str>,
    _: &IncludeOptions,
    _: &mut Vec<Diagnostic>,
) -> Result<Sheet, Diagnostic> {
    let error = Diagnostic::error(format!("`{name}` is a workbook, which this build cannot read"));
    let remedy = "save it as .csv, or turn on the Cargo feature `workbooks` of oddsmith";
    Err(error.help(remedy).of_kind(ErrorKind::Unsupported))
}
