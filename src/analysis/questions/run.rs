//! Who wins, how fast, and how hard do they hit?

use crate::analysis::figures::measured::is_same;
use crate::analysis::results::Report;
use crate::analysis::results::number::Quantity;
use crate::analysis::results::words::{amount, count, percent, with_interval};
use crate::analysis::study::gather::{Brief, Gatherer};

pub(super) fn conclude(mut gathered: Gatherer) -> Report {
    explain_timeouts(&mut gathered);
    let headline = match &gathered.briefs[..] {
        [only] => one_case(&gathered.report.team, only),
        _ => range_of_rates(&gathered),
    };
    gathered.finish(headline)
}

pub(super) fn one_case(team: &str, case: &Brief) -> String {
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

/// The lowest and the highest win rate, and where they are.
pub(super) fn range_of_rates(gathered: &Gatherer) -> String {
    let cases = || gathered.briefs.iter();
    let lowest = cases().min_by(|a, b| a.win.value.total_cmp(&b.win.value));
    let highest = cases().min_by(|a, b| b.win.value.total_cmp(&a.win.value));
    let (Some(lowest), Some(highest)) = (lowest, highest) else { return String::new() };
    let [low, high] = [lowest, highest].map(|case| percent(case.win.value));
    let team = &gathered.report.team;
    if low == high {
        return format!("Win rate for {team}: {low} in every case.");
    }
    let [lowest, highest] = [lowest, highest].map(|end| {
        match cases().filter(|case| is_same(case.win.value, end.win.value)).count() - 1 {
            0 => end.label.clone(),
            more => format!("{} and {} more", end.label, count(more as u64)),
        }
    });
    format!("Win rate for {team}: from {low} ({lowest}) to {high} ({highest}).")
}

/// Timeouts look like losses in a win rate, so the report itself says what they are.
pub(super) fn explain_timeouts(gathered: &mut Gatherer) {
    if let Some((statement, cause)) = gathered.warnings.timeouts() {
        gathered.report.notes.push(format!("{statement}. Likely cause: {cause}."));
    }
}
