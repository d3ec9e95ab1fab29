//! The words around the figures: how they were obtained, and how to get them again.

use super::rows::rows_of;
use crate::analysis::results::number::{count, counted};
use crate::analysis::results::{Command, Report, TableName};
use crate::diagnostic::Diagnostic;
use crate::flag::Flag;

/// How the figures were obtained: "4 cases, 1,000,000 battles each, seed 1".
pub(in crate::report) fn method(report: &Report) -> String {
    let is_draft = report.run.command == Command::Draft;
    let summary = rows_of(report, if is_draft { TableName::Parties } else { TableName::Summary });
    let mut parts = Vec::new();
    let lists_cases =
        matches!(report.run.command, Command::Run | Command::Compare | Command::Sweep);
    match summary.as_slice() {
        [only] if only.case() != "base" && lists_cases => parts.push(only.case().to_owned()),
        [_, _, ..] if lists_cases => parts.push(counted(summary.len() as u64, "case")),
        [_] if is_draft => parts.push("1 party".to_owned()),
        _ if is_draft => parts.push(format!("{} parties", count(summary.len() as u64))),
        _ => {}
    }
    let played = summary.iter().filter_map(|row| row.number("battles")).map(|count| count as u64);
    let each = if summary.len() > 1 { " each" } else { "" };
    match (played.clone().min(), played.max()) {
        (Some(least), Some(most)) if least == most => parts.push(counted(most, "battle") + each),
        (Some(least), Some(most)) => {
            parts.push(format!("{} to {}{each}", count(least), counted(most, "battle")));
        }
        _ if matches!(report.run.command, Command::Check | Command::Replay) => {}
        _ => parts.push(match report.run.battles {
            Some(battles) if summary.is_empty() => {
                let is_most =
                    report.run.arguments.iter().any(|word| *word == Flag::Precision.to_string());
                format!(
                    "{}{} a duel",
                    if is_most { "up to " } else { "" },
                    counted(battles, "battle")
                )
            }
            _ => "solved exactly".to_owned(),
        }),
    }
    parts.extend(report.run.seed.map(|seed| format!("seed {seed}")));
    parts.join(", ")
}

/// The command that gives this result again.
pub(in crate::report) fn command_line(report: &Report) -> String {
    crate::analysis::results::words::command_line(&report.run.arguments)
}

pub(in crate::report) fn provenance(report: &Report) -> String {
    let (version, fingerprint) = (&report.run.version, &report.run.fingerprint);
    format!("Made by oddsmith {version}. Scenario fingerprint {fingerprint}.")
}

/// The first `most`, a line each, and a line that counts the rest.
pub(in crate::report) fn warnings(warnings: &[Diagnostic], most: usize) -> Vec<String> {
    let more = warnings.len().saturating_sub(most) as u64;
    let more = (more > 0).then(|| format!("… and {} more", count(more)));
    warnings.iter().take(most).map(Diagnostic::to_string).chain(more).collect()
}
