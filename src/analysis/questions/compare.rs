//! Which strategy is best, and is the difference real?

use indexmap::IndexSet;

use super::run;
use crate::analysis::cases::{Case, Edit};
use crate::analysis::figures::measured::{Basis, Discord};
use crate::analysis::results::ColumnKind::{Rate, Text};
use crate::analysis::results::words::{list, percent, points};
use crate::analysis::results::{Command, Report, Table, TableName, row};
use crate::analysis::study::Study;
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::gather::{Brief, Gatherer};
use crate::diagnostic::Error;
use crate::flag::Flag;
use crate::ids::UnitId;
use crate::stats::{Confidence, EPSILON, Interval};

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
    for policy in case.blueprint.policies_for(&kind.template).into_iter().chain(custom) {
        // A policy written for another unit may read stats that this one lacks.
        let entrant = following(case, &format!("{prefix}{policy}"))?;
        if let Ok(model) = study.build(&entrant) {
            let label = model.kind_of(unit).policy.clone();
            entrants.extend(seen.insert(label.clone()).then_some(Case { label, ..entrant }));
        }
    }
    Ok(entrants)
}

/// A case's win rate less the baseline's.
pub(super) struct Difference {
    pub(super) interval: Interval,
    /// Whether it is more than noise.
    pub(super) is_real: bool,
}

impl Difference {
    /// If sampled, `case` must have played beside `baseline`. `sure` is the confidence of the verdict.
    pub(super) fn between(case: &Brief, baseline: &Brief, sure: Confidence) -> Self {
        let Discord { won_alone, lost_alone } = case.discord;
        match case.basis {
            Basis::Sampled { battles } => Self {
                interval: Confidence::USUAL.difference(won_alone, lost_alone, battles),
                is_real: sure.tells_apart(won_alone, lost_alone),
            },
            Basis::Exact { .. } => {
                let (value, error) = (
                    case.win.value - baseline.win.value,
                    case.win.margin() + baseline.win.margin(),
                );
                let rounding = 100.0 * EPSILON * case.win.value.max(baseline.win.value);
                Self {
                    interval: Interval::around(value, error),
                    is_real: value.abs() > error + rounding,
                }
            }
        }
    }
}

/// The `differences` table of cases against the first, and each one's verdict.
pub(super) fn differences(cases: &[Brief]) -> (Table, Vec<Difference>) {
    let columns = [
        ("case", Text),
        ("baseline", Text),
        ("win_diff", Rate),
        ("diff_low", Rate),
        ("diff_high", Rate),
        ("verdict", Text),
    ];
    let (mut table, mut differences) = (Table::new(TableName::Differences, columns), Vec::new());
    let sure = Confidence::shared_by(cases.len().saturating_sub(1));
    for case in cases.iter().skip(1) {
        let difference = Difference::between(case, &cases[0], sure);
        let Interval { value, low, high } = difference.interval;
        let verdict = verdict(case, &difference);
        table.rows.push(row![&*case.label, &*cases[0].label, value, low, high, verdict]);
        differences.push(difference);
    }
    (table, differences)
}

fn verdict(case: &Brief, difference: &Difference) -> &'static str {
    match difference.is_real {
        true if difference.interval.value > 0.0 => "better",
        true => "worse",
        false if case.discord == Discord::default() => "same",
        false => "unclear",
    }
}

pub(super) fn conclude(mut gathered: Gatherer) -> Report {
    let (table, differences) = differences(&gathered.briefs);
    gathered.report.tables.push(table);
    let (baseline, others) = (&gathered.briefs[0], &gathered.briefs[1..]);
    let judged = |wanted: &str| -> Vec<(&Brief, &Difference)> {
        others.iter().zip(&differences).filter(|(case, it)| verdict(case, it) == wanted).collect()
    };
    let more_battles =
        format!(" More battles ({}) or {} may settle it.", Flag::Battles, Flag::Exact);
    let is_sampled = matches!(baseline.basis, Basis::Sampled { .. });
    let same =
        if is_sampled { "The same result in every battle as" } else { "The same win rate as" };
    let [better, worse] =
        ["better", "worse"].map(|way| format!("Really {way} for {} than", gathered.report.team));
    for (verdict, start, end) in [
        ("better", &*better, ""),
        ("worse", &*worse, ""),
        ("same", same, ""),
        ("unclear", "Too close to tell from", &*more_battles),
    ] {
        let names =
            judged(verdict).into_iter().map(|(case, difference)| match difference.is_real {
                true => format!("{} (by {})", case.label, points(difference.interval.value)),
                false => case.label.clone(),
            });
        let names = list(names);
        if !names.is_empty() {
            gathered.report.notes.push(format!("{start} {}: {names}.{end}", baseline.label));
        }
    }
    let headline = headline(&gathered.report.team, &gathered.briefs, &differences);
    run::explain_timeouts(&mut gathered);
    gathered.finish(headline)
}

fn headline(team: &str, cases: &[Brief], differences: &[Difference]) -> String {
    let baseline = &cases[0];
    let rivals = || cases[1..].iter().zip(differences);
    let Some((best, lead)) = rivals().min_by(|a, b| b.0.win.value.total_cmp(&a.0.win.value)) else {
        return run::one_case(team, baseline);
    };
    let [rate, base_rate] = [best, baseline].map(|case| percent(case.win.value));
    let (name, base, gap) = (&best.label, &baseline.label, points(lead.interval.value));
    if !lead.is_real {
        let mut headline =
            format!("Nothing clearly beats {base}, with a win rate for {team} of {base_rate}.");
        if cases.len() > 2 {
            headline += &format!(" Its strongest rival, {name}, wins {rate}.");
        }
        return headline;
    } else if lead.interval.value < 0.0 {
        return format!("{base} is best for {team}: it wins {base_rate}, {gap} more than {name}.");
    }
    // Only the baseline is paired with the others, so among them overlapping intervals are a tie.
    let (level, behind): (Vec<_>, Vec<_>) =
        rivals().partition(|(case, it)| it.is_real && case.win.overlaps(best.win));
    let mut headline = match list(level.iter().map(|(case, _)| &*case.label)) {
        names if names == *name => {
            format!("{name} is best for {team}: it wins {rate}, {gap} more than {base}.")
        }
        names => {
            format!("{names} are best for {team}: they win about {rate}, {gap} more than {base}.")
        }
    };
    let next =
        behind.iter().map(|(case, _)| case).min_by(|a, b| b.win.value.total_cmp(&a.win.value));
    // Otherwise the baseline is the runner-up, and the lead over it has been told.
    if let Some(next) = next.filter(|next| next.win.value >= baseline.win.value) {
        let (rate, gap) = (percent(next.win.value), points(best.win.value - next.win.value));
        headline += &format!(" The runner-up, {}, wins {rate}, {gap} less.", next.label);
    }
    headline
}
