//! Are the files sound, and do the balance targets still hold?

use indexmap::{IndexMap, IndexSet};

use crate::analysis::cases::{Case, blame};
use crate::analysis::results::words::{count, counted, list};
use crate::analysis::results::{Cell, Command, Report, row};
use crate::analysis::study::expect::{
    BalanceTarget, Expect, Finding, SamplingPlan, Verdict, checks_table,
};
use crate::analysis::study::gather::{CaseOutput, Gatherer, Outline, Wanted};
use crate::analysis::study::{Method, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Effort;
use crate::flag::Flag;

/// Fewer battles would miss rare faults, and warn of rules that merely seldom fire.
const FEWEST_BATTLES: u64 = 10_000;

/// A file to check: its cases, or why they could not be had.
pub(crate) struct Subject {
    pub(crate) file: String,
    pub(crate) cases: Result<Vec<Case>, CheckFailure>,
}

/// Why a file has no verdicts.
pub(crate) enum CheckFailure {
    Unsound(Error),
    /// It may well be sound, but the options ask for what cannot be done with it.
    Unchecked(Error),
}

impl From<Error> for CheckFailure {
    fn from(error: Error) -> Self {
        Self::Unsound(error)
    }
}

type CheckedFile = (CaseOutput, Vec<Finding>);

/// The errors of unsound files are among the report's warnings.
pub(crate) fn check(subjects: Vec<Subject>, study: &Study) -> Result<Report, Error> {
    let all = subjects.iter().filter_map(|subject| subject.cases.as_ref().ok()).flatten();
    let all: Vec<Case> = all.cloned().collect();
    let mut outline = Outline::new(Command::Check, &all, study);
    outline.run.files = subjects.iter().map(|subject| subject.file.clone()).collect();
    let mut gatherer = Gatherer::new(outline.clone(), &Wanted::among(&[]));
    study.progress.expect_cases(all.len() as u64);

    let (mut table, mut findings) = (checks_table(&[]), Vec::new());
    let (mut unsound, mut unchecked) = (Vec::new(), Vec::new());
    for Subject { file, cases } in subjects {
        // Each file gathers its own warnings, which then need not name the cases if all have them.
        let bare = Outline { notices: Vec::new(), ..outline.clone() };
        let mut of_file = Gatherer::new(bare, &Wanted::among(&[]));
        let of = if outline.run.files.len() > 1 { format!(" of {file}") } else { String::new() };
        let judged = cases.and_then(|cases| Ok((judge_all(&cases, study)?, cases)));
        match judged {
            Ok((judged, cases)) => {
                for (case, (output, found)) in cases.iter().zip(judged) {
                    gatherer.note_basis(output.summary.basis);
                    of_file.add(output);
                    table.rows.extend(found.iter().map(|finding| finding.row(case)));
                    findings.extend(found.into_iter().map(|it| (case.label.clone() + &of, it)));
                }
                let warnings = of_file.finish(String::new()).warnings.into_iter();
                let rows = cases.first().and_then(|case| case.definition.rows());
                let warnings = warnings.chain(rows.into_iter().flat_map(|rows| rows.passed_over()));
                gatherer.report.warnings.extend(warnings.map(|it| naming(&file, it)));
            }
            Err(failure) => {
                let (error, verdict, files) = match failure {
                    CheckFailure::Unsound(error) => (error, Verdict::Fail, &mut unsound),
                    CheckFailure::Unchecked(error) => (error, Verdict::Undecided, &mut unchecked),
                };
                let errors = error.diagnostics.into_iter();
                gatherer.report.warnings.extend(errors.map(|it| naming(&file, it)));
                let mut row = row![Cell::Empty, &*file, "a sound file"];
                row.extend(row![Cell::Empty, Cell::Empty, Cell::Empty, verdict.as_str()]);
                row.resize(table.columns.len(), Cell::Empty);
                table.rows.push(row);
                files.push(file);
            }
        }
    }
    let files = &outline.run.files;
    gatherer.report.title = match &files[..] {
        [file] => format!("Check of {file}"),
        _ => format!("Check of {}", counted(files.len() as u64, "file")),
    };
    gatherer.report.tables.push(table);
    gatherer.report.notes = notes(&findings);
    let findings: Vec<Finding> = findings.into_iter().map(|(_, finding)| finding).collect();
    gatherer.report.passed =
        unsound.is_empty() && unchecked.is_empty() && Verdict::of_all(&findings) == Verdict::Pass;
    Ok(gatherer.finish(headline(&findings, files.len(), &unsound, &unchecked)))
}

/// Among many files, a message without a line in one must still say which it is about.
fn naming(file: &str, message: Diagnostic) -> Diagnostic {
    match message.place.as_ref().is_some_and(|place| place.source.has_lines) {
        false if !message.message.contains(file) => {
            Diagnostic { message: format!("{file}: {}", message.message), ..message }
        }
        _ => message,
    }
}

/// One file's cases. Every one is found sound before any battle is played.
fn judge_all(cases: &[Case], study: &Study) -> Result<Vec<CheckedFile>, CheckFailure> {
    let mut errors = IndexMap::new();
    let mut prepare = |case: &Case| {
        let built = (study.build(case), Expect::written(&case.expect));
        let faults = match built {
            (Ok(model), Ok(expects)) => match BalanceTarget::all(&expects, &model) {
                Ok(targets) => return Some(targets),
                Err(error) => vec![error],
            },
            (model, expects) => {
                model.err().map(|it| in_case(case, it)).into_iter().chain(expects.err()).collect()
            }
        };
        for fault in faults.into_iter().flat_map(|error| error.diagnostics) {
            let place = fault.place.as_ref().map(|place| (place.to_string(), place.span.start));
            errors.entry((fault.message.clone(), place)).or_insert(fault);
        }
        None
    };
    let targets: Vec<Vec<BalanceTarget>> = cases.iter().filter_map(&mut prepare).collect();
    if !errors.is_empty() {
        return Err(CheckFailure::Unsound(errors.into_values().collect::<Vec<_>>().into()));
    }
    let mut judged = Vec::new();
    let work = |study: &Study, index: usize| {
        let case = &cases[index];
        match judge(case, &targets[index], study).map_err(|it| in_case(case, it))? {
            // It is then tried again with all of the memory.
            Err(too_large) if study.is_sharing => Err(too_large.into()),
            judged => Ok(judged.map_err(|it| CheckFailure::Unchecked(in_case(case, it.into())))),
        }
    };
    study.in_order(cases.len(), work, |case| judged.push(case))?;
    judged.into_iter().collect()
}

fn in_case(case: &Case, error: Error) -> Error {
    if case.name.is_some() { blame(case, error) } else { error }
}

/// A case without targets is played too, for the faults and warnings that only battles show.
/// The inner error says that it is too large for `--exact`.
fn judge(
    case: &Case,
    targets: &[BalanceTarget],
    study: &Study,
) -> Result<Result<CheckedFile, Diagnostic>, Error> {
    let must_solve = study.method == Method::Exact && !targets.is_empty();
    let method = match study.method {
        Method::Exact if !must_solve => Method::Sample { battles: FEWEST_BATTLES },
        method => method,
    };
    let effort = Effort { only_if_cheap: !must_solve, ..study.effort };
    let study = Study { method, effort, tables: Vec::new(), ..study.clone() };
    let fight = study.fight(case)?;
    let (mut measured, findings) = match study.try_solve(case, &fight)? {
        Ok(solved) => {
            let findings = solved.verdicts(targets);
            (solved, findings)
        }
        Err(too_large) if must_solve => return Ok(Err(too_large)),
        Err(_) => {
            study.judge((case, &fight), targets, SamplingPlan::up_to(method, FEWEST_BATTLES))?
        }
    };
    measured.remarks.extend(case.definition.unchosen_actions(fight.model()));
    study.progress.finished_case();
    Ok(Ok((Wanted::among(&[]).output_of(measured), findings)))
}

fn headline(
    findings: &[Finding],
    files: usize,
    unsound: &[String],
    unchecked: &[String],
) -> String {
    let those = |verdict| findings.iter().filter(|it| it.verdict == verdict).count() as u64;
    let (all, failed) = (findings.len() as u64, those(Verdict::Fail));
    let undecided = those(Verdict::Undecided);
    let verb = |number, one, many| if number == 1 { one } else { many };
    let mut sentences = Vec::new();
    if !unsound.is_empty() {
        let has = verb(unsound.len() as u64, "has", "have");
        sentences.push(format!("{} {has} errors.", list(unsound)));
    }
    if !unchecked.is_empty() {
        sentences.push(format!("{} could not be checked as asked.", list(unchecked)));
    }
    let is_whole = sentences.is_empty();
    if is_whole && all == 0 {
        let sound = verb(files as u64, "The file is", "The files are");
        sentences.push(format!("{sound} sound. No case has an `expect` to judge."));
    }
    let of_all = |number| format!("{} of {}", count(number), counted(all, "expectation"));
    if failed > 0 {
        sentences.push(format!("{} {}.", of_all(failed), verb(failed, "fails", "fail")));
    }
    if undecided > 0 {
        let are = verb(undecided, "is", "are");
        sentences.push(format!("{} {are} undecided, which counts as failing.", of_all(undecided)));
    }
    if all > 0 && failed + undecided == 0 {
        let elsewhere = if is_whole { "" } else { " in the other files" };
        sentences.push(match all {
            1 => format!("The expectation{elsewhere} holds."),
            _ => format!("All {}{elsewhere} hold.", counted(all, "expectation")),
        });
    }
    sentences.join(" ")
}

fn notes(findings: &[(String, Finding)]) -> Vec<String> {
    let notes = findings.iter().filter_map(|(case, finding)| {
        let why = match (finding.verdict, finding.battles) {
            _ if finding.found.is_none() => "fails, since no battle counted towards it".to_owned(),
            (Verdict::Undecided, Some(battles)) => format!(
                "is too close to call after {}. Raise {}, try {}, or leave more room",
                counted(battles, "battle"),
                Flag::Battles,
                Flag::Exact
            ),
            (Verdict::Undecided, None) => "lies within the solver's error bound".to_owned(),
            _ => return None,
        };
        Some(format!("In {case}, `{}` {why}.", finding.wanted()))
    });
    let caveats = findings
        .iter()
        .filter_map(|(case, finding)| Some(format!("In {case}, {}", finding.caveat()?)));
    notes.chain(caveats).collect::<IndexSet<_>>().into_iter().collect()
}
