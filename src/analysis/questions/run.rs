//! Who wins, how fast, and how hard do they hit?

use crate::analysis::figures::measured::is_same;
use crate::analysis::results::Report;
use crate::analysis::results::number::Quantity;
use crate::analysis::results::words::{amount, count, measure, percent, with_interval};
use crate::analysis::study::gather::{CaseSummary, Gatherer};
use crate::flag::Flag;

/// A win rate this near to 0% or 100% tells no cases apart.
const NEARLY_NEVER: f64 = 0.02;

pub(super) fn conclude(mut gathered: Gatherer) -> Report {
    explain_timeouts(&mut gathered);
    let headline = headline(&gathered);
    gathered.finish(headline)
}

pub(super) fn headline(gathered: &Gatherer) -> String {
    let Report { team, criterion, quantity, .. } = &gathered.report;
    match &gathered.summaries[..] {
        [only] if criterion.is_win_rate() => one_case(team, only),
        [only] => {
            format!("{}: {}.", criterion.figure, with_interval(only.score.estimate, *quantity))
        }
        _ => range(gathered),
    }
}

fn one_case(team: &str, case: &CaseSummary) -> String {
    let (rate, rounds) = (with_interval(case.win, Quantity::Rate), amount(case.mean_rounds));
    let unit = if case.mean_rounds == 1.0 { "round" } else { "rounds" };
    let mut text =
        format!("Win rate for {team}: {rate}. A battle lasts {rounds} {unit} on average.");
    for (share, ending) in [(case.timeout, "time out"), (case.draw, "are draws")] {
        if share > 0.01 {
            text += &format!(" {} of battles {ending}.", percent(share));
        }
    }
    text
}

/// The lowest and the highest figure, and where they are. The best comes last.
fn range(gathered: &Gatherer) -> String {
    let Report { team, criterion, quantity, .. } = &gathered.report;
    let value = |case: &CaseSummary| case.score.estimate.value;
    let cases = || gathered.summaries.iter().filter(|case| !value(case).is_nan());
    let order = |a: &&CaseSummary, b: &&CaseSummary| {
        criterion.merit(value(a)).total_cmp(&criterion.merit(value(b)))
    };
    let title = match criterion.is_win_rate() {
        true => format!("Win rate for {team}"),
        false => criterion.figure.clone(),
    };
    let (Some(worst), Some(best)) = (cases().min_by(order), cases().min_by(|a, b| order(b, a)))
    else {
        return format!("{title} has no value in any case, since no battle counts towards it.");
    };
    let [from, to] = [worst, best].map(|case| measure(value(case), *quantity));
    if from == to && cases().count() == gathered.summaries.len() {
        return format!("{title}: {from} in every case.");
    }
    let [worst, best] = [worst, best].map(|end| {
        match cases().filter(|case| is_same(value(case), value(end))).count() - 1 {
            0 => end.label.clone(),
            more => format!("{} and {} more", end.label, count(more as u64)),
        }
    });
    let at_best = if criterion.is_usual() { "" } else { ", at best," };
    format!("{title}: from {from} ({worst}) to{at_best} {to} ({best}).")
}

/// Where the win rate can rank nothing, another figure can.
pub(super) fn suggest_figure(gathered: &mut Gatherer) {
    let rates: Vec<f64> = gathered.summaries.iter().map(|case| case.win.value).collect();
    suggest_figure_for(&rates, "Every case is", gathered);
}

/// `subject` starts the sentence, and says whose `win_rates` they are.
pub(super) fn suggest_figure_for(win_rates: &[f64], subject: &str, gathered: &mut Gatherer) {
    let wins = win_rates.iter().filter(|&&rate| rate >= 1.0 - NEARLY_NEVER).count();
    let losses = win_rates.iter().filter(|&&rate| rate <= NEARLY_NEVER).count();
    if wins + losses < win_rates.len() || !gathered.report.criterion.is_win_rate() {
        return;
    }
    let (by, lowest) = (Flag::By, Flag::Lowest);
    let remedy = match &gathered.foe {
        Some(foe) if wins == 0 => format!("how near it comes, add `{by} {foe}.mean_taken`"),
        _ => format!("how fast, add `{by} mean_rounds {lowest}`"),
    };
    let way = match (wins, losses) {
        (_, 0) => "won",
        (0, _) => "lost",
        _ => "won or lost",
    };
    let note =
        format!("{subject} {way} nearly always, so the win rate says little. To ask {remedy}.");
    gathered.report.notes.push(note);
}

/// Timeouts look like losses in a win rate, so the report itself says what they are.
pub(super) fn explain_timeouts(gathered: &mut Gatherer) {
    if let Some((statement, cause)) = gathered.warnings.timeouts() {
        gathered.report.notes.push(format!("{statement}. Likely cause: {cause}."));
    }
}
