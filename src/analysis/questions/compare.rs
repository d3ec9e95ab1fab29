//! Which strategy is best, and is the difference real?

use indexmap::IndexSet;

use super::run;
use crate::analysis::cases::{Case, Edit};
use crate::analysis::figures::measured::Basis;
use crate::analysis::results::ColumnKind::{Rate, Text};
use crate::analysis::results::words::{list, measure};
use crate::analysis::results::{Command, Report, Table, TableName, row};
use crate::analysis::study::Study;
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::difference::Difference;
use crate::analysis::study::gather::{CaseSummary, Gatherer};
use crate::diagnostic::Error;
use crate::flag::Flag;
use crate::ids::UnitId;
use crate::stats::{Confidence, Interval};

/// Compares `[UNIT=]POLICY`s in each of the cases, of which there must be at least one. Without
/// policies it compares the cases, or for one case the policies that fit its first unit.
pub(super) fn cases(
    cases: Vec<Case>,
    policies: &[String],
    study: &Study,
) -> Result<CaseList, Error> {
    let entrants = match (&cases[..], policies) {
        ([case], []) => fitting(case, None, study)?,
        ([case], [policy]) => vec![as_it_is(case, policy, study)?, following(case, policy)?],
        (_, []) => cases,
        _ => {
            let pairs = cases.iter().flat_map(|case| policies.iter().map(move |it| (case, it)));
            let entrants = pairs.map(|(case, policy)| {
                let mut entrant = following(case, policy)?;
                if cases.len() > 1 {
                    entrant.label = format!("{} {policy}", case.label);
                }
                Ok(entrant)
            });
            entrants.collect::<Result<_, Error>>()?
        }
    };
    Ok(CaseList::new(Command::Compare, entrants, study))
}

fn following(case: &Case, policy: &str) -> Result<Case, Error> {
    Ok(Case { label: policy.to_owned(), ..case.edited(&[Edit::policy(policy)?])? })
}

/// The case unchanged, under the name of the policy that `rival` is to replace.
fn as_it_is(case: &Case, rival: &str, study: &Study) -> Result<Case, Error> {
    let model = study.build(case)?;
    let is_for_first_unit = !rival.split(':').next().is_some_and(|head| head.contains('='));
    let own = model.units.first().filter(|_| is_for_first_unit).map(|_| model.kind_of(UnitId(0)));
    Ok(Case { label: own.map_or(&case.label, |kind| &kind.policy).clone(), ..case.clone() })
}

/// A unit's own policy, then each other one that it can follow. `whom` is a name for `--policy` and a
/// unit that the name reaches; by default it is the first unit.
pub(super) fn fitting(
    case: &Case,
    whom: Option<(&str, UnitId)>,
    study: &Study,
) -> Result<Vec<Case>, Error> {
    let model = study.build(case)?;
    if model.units.is_empty() {
        return Ok(vec![case.clone()]);
    }
    let (prefix, unit) = whom.map(|(name, unit)| (format!("{name}="), unit)).unwrap_or_default();
    let kind = model.kind_of(unit);
    let mut entrants = vec![Case { label: kind.policy.clone(), ..case.clone() }];
    let mut seen = IndexSet::from([kind.policy.clone()]);
    let custom = study.custom_names.iter().map(|&name| name.to_owned());
    for policy in case.definition.policies_for(&kind.template).into_iter().chain(custom) {
        // A policy written for another unit may read stats that this one lacks.
        let entrant = following(case, &format!("{prefix}{policy}"))?;
        if let Ok(model) = study.build(&entrant) {
            let label = model.kind_of(unit).policy.clone();
            entrants.extend(seen.insert(label.clone()).then_some(Case { label, ..entrant }));
        }
    }
    Ok(entrants)
}

/// The `differences` table of cases against the first, and each one's difference.
pub(super) fn differences(gathered: &Gatherer) -> (Table, Vec<Difference>) {
    let Gatherer { summaries: cases, report: Report { criterion, quantity, .. }, .. } = gathered;
    let kind = quantity.column();
    #[rustfmt::skip]
    let mut table = Table::new(TableName::Differences, [
        ("case", Text), ("baseline", Text), ("win_diff", Rate), ("diff_low", Rate), ("diff_high", Rate),
        ("verdict", Text), ("figure", Text), ("figure_diff", kind), ("figure_low", kind), ("figure_high", kind),
    ]);
    let (sure, mut differences) = (Confidence::shared_by(cases.len() - 1), Vec::new());
    for case in &cases[1..] {
        let pair = [case, &cases[0]];
        let (wins, difference) =
            (Difference::of_wins(pair), Difference::between(pair, criterion, sure));
        let Interval { value, low, high } = difference.interval;
        let mut row = row![&*case.label, &*cases[0].label, wins.value, wins.low, wins.high];
        row.extend(row![difference.verdict(criterion), &*criterion.figure, value, low, high]);
        table.rows.push(row);
        differences.push(difference);
    }
    (table, differences)
}

pub(super) fn conclude(mut gathered: Gatherer) -> Report {
    let (table, differences) = differences(&gathered);
    gathered.report.tables.push(table);
    let Report { criterion, quantity, team, notes, .. } = &mut gathered.report;
    let (baseline, others) = (&gathered.summaries[0], &gathered.summaries[1..]);
    let more_battles =
        format!(" More battles ({}) or {} may settle it.", Flag::Battles, Flag::Exact);
    let same = match baseline.basis {
        _ if !criterion.is_win_rate() => format!("The same {} as", criterion.figure),
        Basis::Sampled { .. } => "The same result in every battle as".to_owned(),
        Basis::Exact { .. } => "The same win rate as".to_owned(),
    };
    let [better, worse] = ["better", "worse"].map(|way| match criterion.is_usual() {
        true => format!("Really {way} for {team} than"),
        false => format!("Really {way} by {} than", criterion.figure),
    });
    for (verdict, start, end) in [
        ("better", &*better, ""),
        ("worse", &*worse, ""),
        ("same", &*same, ""),
        ("unclear", "Too close to tell from", &*more_battles),
    ] {
        let judged =
            others.iter().zip(&differences).filter(|it| it.1.verdict(criterion) == verdict);
        let names = list(judged.map(|(case, difference)| {
            let gap = measure(difference.interval.value, quantity.difference());
            if difference.is_real {
                format!("{} (by {gap})", case.label)
            } else {
                case.label.clone()
            }
        }));
        if !names.is_empty() {
            notes.push(format!("{start} {}: {names}.{end}", baseline.label));
        }
    }
    let headline = headline(&gathered, &differences);
    run::suggest_figure(&mut gathered);
    run::explain_timeouts(&mut gathered);
    gathered.finish(headline)
}

fn headline(gathered: &Gatherer, differences: &[Difference]) -> String {
    let Gatherer { summaries: cases, report: Report { criterion, quantity, team, .. }, .. } =
        gathered;
    let (baseline, figure) = (&cases[0], &criterion.figure);
    let value = |case: &CaseSummary| case.score.estimate.value;
    let merit = |case: &CaseSummary| criterion.merit(value(case));
    let rivals = || cases[1..].iter().zip(differences);
    let Some((best, lead)) = rivals().min_by(|a, b| merit(b.0).total_cmp(&merit(a.0))) else {
        return run::headline(gathered);
    };
    let shown = |case: &CaseSummary| measure(value(case), *quantity);
    let gap = |difference: f64| measure(difference, quantity.difference());
    let [ahead, behind] = if criterion.is_lowest { ["less", "more"] } else { ["more", "less"] };
    let (by, [has, have], figure) = match criterion.is_usual() {
        true => (format!("for {team}"), ["wins", "win"], format!("win rate for {team}")),
        false => {
            let way = if criterion.is_lowest { "lowest" } else { "highest" };
            (format!("by the {way} {figure}"), ["has", "have"], figure.clone())
        }
    };
    let (name, base, lead_size) = (&best.label, &baseline.label, gap(lead.interval.value));
    if value(baseline).is_nan() {
        return run::headline(gathered);
    } else if !lead.is_real {
        let mut headline =
            format!("Nothing clearly beats {base}, with a {figure} of {}.", shown(baseline));
        if cases.len() > 2 {
            headline += &format!(" Its strongest rival, {name}, {has} {}.", shown(best));
        }
        return headline;
    } else if criterion.merit(lead.interval.value) < 0.0 {
        let own = shown(baseline);
        return format!("{base} is best {by}: it {has} {own}, {lead_size} {ahead} than {name}.");
    }
    // Only the baseline is paired with the others, so among them overlapping intervals are a tie.
    let (level, others): (Vec<_>, Vec<_>) = rivals()
        .partition(|(case, it)| it.is_real && case.score.estimate.overlaps(best.score.estimate));
    let start = match list(level.iter().map(|(case, _)| &*case.label)) {
        names if level.len() > 1 => format!("{names} are best {by}: they {have} about"),
        _ => format!("{name} is best {by}: it {has}"),
    };
    let mut headline = format!("{start} {}, {lead_size} {ahead} than {base}.", shown(best));
    let next = others.iter().map(|(case, _)| case).min_by(|a, b| merit(b).total_cmp(&merit(a)));
    // Otherwise the baseline is the runner-up, and the lead over it has been told.
    if let Some(next) = next.filter(|next| merit(next) >= merit(baseline)) {
        let (own, gap) = (shown(next), gap(value(best) - value(next)));
        headline += &format!(" The runner-up, {}, {has} {own}, {gap} {behind}.", next.label);
    }
    headline
}
