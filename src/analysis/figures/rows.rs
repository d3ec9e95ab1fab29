//! The tables that every case has: their columns, and one case's rows.

use super::legend::Ending;
use super::measured::total;
use super::{Measured, timeline};
use crate::analysis::cases::grid::{Axis, Grid};
use crate::analysis::results::ColumnKind::{Count, Number, Rate, Text};
use crate::analysis::results::{ColumnKind, Row, Table, TableName, row};
use crate::model::AbilityOrigin;
use crate::stats::{Bin, Confidence, Histogram};

pub(crate) struct TableLayout {
    pub(crate) name: TableName,
    /// The columns that follow `case` and the varied PATHs.
    pub(crate) columns: &'static [(&'static str, ColumnKind)],
    pub(crate) rows: fn(&Measured) -> Vec<Row>,
}

#[rustfmt::skip]
pub(crate) const LAYOUTS: [TableLayout; 12] = [
    TableLayout { name: TableName::Summary, rows: summary, columns: &[
        ("method", Text), ("battles", Count), ("win_rate", Rate), ("win_low", Rate), ("win_high", Rate),
        ("loss_rate", Rate), ("draw_rate", Rate), ("timeout_rate", Rate), ("other_rate", Rate),
        ("mean_rounds", Number), ("median_rounds", Count), ("p95_rounds", Count), ("mean_win_rounds", Number),
    ] },
    TableLayout { name: TableName::Outcomes, rows: outcomes, columns: &[
        ("outcome", Text), ("count", Count), ("share", Rate), ("low", Rate), ("high", Rate), ("example_battle", Count),
    ] },
    TableLayout { name: TableName::Rounds, rows: rounds, columns: &[
        ("outcome", Text), ("rounds", Count), ("count", Count), ("share", Rate),
    ] },
    TableLayout { name: TableName::Damage, rows: damage, columns: &[
        ("unit", Text), ("measure", Text), ("low", Count), ("high", Count), ("count", Count), ("share", Rate),
    ] },
    TableLayout { name: TableName::Health, rows: health, columns: &[
        ("unit", Text), ("low", Count), ("high", Count), ("count", Count), ("share", Rate),
    ] },
    TableLayout { name: TableName::Units, rows: units, columns: &[
        ("unit", Text), ("team", Text), ("survival_rate", Rate), ("mean_hp_left", Number), ("mean_dealt", Number),
        ("mean_taken", Number), ("mean_healed", Number), ("mean_overkill", Number), ("name", Text),
        ("mean_overheal", Number),
    ] },
    TableLayout { name: TableName::Actions, rows: actions, columns: &[
        ("unit", Text), ("action", Text), ("uses_per_battle", Number), ("hit_rate", Rate),
        ("damage_per_battle", Number), ("healing_per_battle", Number), ("success_rate", Rate),
    ] },
    TableLayout { name: TableName::Rules, rows: rules, columns: &[
        ("unit", Text), ("policy", Text), ("rule", Text), ("uses_per_battle", Number),
    ] },
    TableLayout { name: TableName::Metrics, rows: metrics, columns: &[
        ("metric", Text), ("mean", Number), ("low", Number), ("high", Number), ("count", Count), ("when", Text),
    ] },
    TableLayout { name: TableName::Progress, rows: timeline::progress, columns: &[
        ("round", Count), ("team", Text), ("share", Rate), ("mean_hp_share", Rate), ("mean_alive", Number),
        ("battles", Count),
    ] },
    TableLayout { name: TableName::Waves, rows: timeline::waves, columns: &[
        ("wave", Count), ("reached", Rate), ("cleared", Rate), ("mean_rounds", Number), ("mean_hp_share", Rate),
        ("battles", Count), ("team", Text),
    ] },
    TableLayout { name: TableName::Effects, rows: timeline::effects, columns: &[
        ("unit", Text), ("effect", Text), ("applied_per_battle", Number), ("uptime", Rate), ("battles", Count),
    ] },
];

impl TableLayout {
    /// The table without rows. `varied` is from [`varied_columns`].
    pub(crate) fn table(&self, varied: &[String]) -> Table {
        // Only a param has a PATH without a dot.
        let name = |path: &String| match self.columns.iter().any(|(name, _)| name == path) {
            true => format!("params.{path}"),
            false => path.clone(),
        };
        let varied: Vec<String> = varied.iter().map(name).collect();
        let varied = varied.iter().map(|path| (path.as_str(), ColumnKind::Setting));
        Table::new(
            self.name,
            [("case", Text)].into_iter().chain(varied).chain(self.columns.iter().copied()),
        )
    }
}

/// The names of the columns that hold a grid's values: each PATH, or its full key if that name is taken.
pub(crate) fn varied_columns(grid: &Grid, has_figure: bool) -> Vec<String> {
    // The tables of the timeline are younger than scripts that read the others, so they settle their own clashes.
    let layouts = || LAYOUTS.iter().filter(|layout| !layout.name.is_of_timeline());
    let columns = || layouts().flat_map(|layout| layout.columns).map(|(name, _)| *name);
    let is_taken = |path: &str| {
        path == "case"
            || has_figure && path.starts_with("figure")
            || columns().any(|name| name == path)
    };
    let name =
        |axis: &Axis| if is_taken(&axis.path) { axis.key.join(".") } else { axis.path.clone() };
    grid.axes.iter().map(name).collect()
}

fn summary(case: &Measured) -> Vec<Row> {
    let (win, lengths) = (case.win_rate(), case.lengths(|_| true));
    vec![row![
        if case.battles().is_some() { "sampled" } else { "exact" },
        case.battles(),
        win.value,
        win.low,
        win.high,
        case.ending_share(Ending::Loss),
        case.ending_share(Ending::Draw),
        case.ending_share(Ending::Timeout),
        case.ending_share(Ending::Other),
        lengths.mean(),
        lengths.quantile(0.5),
        lengths.quantile(0.95),
        case.lengths(|ending| ending == Ending::Win).mean(),
    ]]
}

fn outcomes(case: &Measured) -> Vec<Row> {
    let outcomes = case.legend.outcomes.iter().zip(&case.tally.outcomes).enumerate();
    let rows = outcomes.filter_map(|(outcome, (name, tally))| {
        let weight = case.outcome_weight(outcome);
        let share = case.rate(weight, Confidence::USUAL);
        (outcome < case.legend.teams || weight > 0.0).then(|| {
            row![&**name, case.count(weight), share.value, share.low, share.high, tally.example]
        })
    });
    rows.collect()
}

fn rounds(case: &Measured) -> Vec<Row> {
    let outcomes = case.legend.outcomes.iter().zip(&case.tally.outcomes);
    let rows = outcomes.flat_map(|(name, tally)| {
        let bins = tally.rounds.bins().into_iter();
        bins.map(|bin| row![&**name, bin.low, case.count(bin.weight), case.share(bin.weight)])
    });
    rows.collect()
}

fn histogram(case: &Measured, start: Row, histogram: &Histogram<f64>) -> Vec<Row> {
    let bins = histogram.bins();
    let whole = total(bins.iter().map(|bin| bin.weight));
    let row = |&Bin { low, high, weight }: &Bin<f64>| -> Row {
        let cells = [low.into(), high.into(), case.count(weight), (weight / whole).into()];
        start.iter().cloned().chain(cells).collect()
    };
    bins.iter().map(row).collect()
}

fn damage(case: &Measured) -> Vec<Row> {
    let rows = case.legend.units.iter().zip(&case.tally.units).flat_map(|(unit, tally)| {
        [("dealt", &tally.dealt), ("taken", &tally.taken), ("blow", &tally.blows)]
            .into_iter()
            .flat_map(|(measure, values)| histogram(case, row![&*unit.label, measure], values))
    });
    rows.collect()
}

fn health(case: &Measured) -> Vec<Row> {
    let units = case.legend.units.iter().zip(&case.tally.units);
    units.flat_map(|(unit, tally)| histogram(case, row![&*unit.label], &tally.health)).collect()
}

fn units(case: &Measured) -> Vec<Row> {
    let units = case.legend.units.iter().zip(&case.tally.units).zip(case.dealt());
    let rows = units.map(|((unit, tally), dealt)| {
        row![
            &*unit.label,
            &*unit.team,
            case.share(tally.survived),
            case.per_battle(tally.hp_left),
            case.per_battle(dealt),
            case.per_battle(tally.total_taken),
            case.per_battle(tally.healed),
            case.per_battle(tally.overkill),
            &*unit.name,
            case.legend.counts_overheal.then(|| case.per_battle(tally.overheal)),
        ]
    });
    rows.collect()
}

fn actions(case: &Measured) -> Vec<Row> {
    let abilities = case.legend.abilities.iter().zip(&case.tally.abilities);
    let shown = abilities
        .filter(|(ability, tally)| ability.origin != AbilityOrigin::Unlisted || tally.uses > 0.0);
    let rows = shown.map(|(ability, tally)| {
        let [misses, hits] = tally.tries;
        let always_hits = ability.deals_damage && !ability.can_miss && tally.uses > 0.0;
        let is_action = ability.origin != AbilityOrigin::Effect;
        row![
            &*case.legend.units[ability.unit].label,
            &*ability.name,
            case.per_battle(tally.uses),
            if always_hits { 1.0 } else { hits / (hits + misses) },
            case.per_battle(tally.damage),
            case.per_battle(tally.healing),
            is_action.then(|| ((tally.uses - tally.fizzles) / tally.uses).clamp(0.0, 1.0)),
        ]
    });
    rows.collect()
}

fn rules(case: &Measured) -> Vec<Row> {
    let rows = case.legend.rules.iter().zip(&case.tally.rules).map(|(rule, &fired)| {
        let unit = &case.legend.units[rule.unit];
        row![&*unit.label, &*unit.policy, &*rule.text, case.per_battle(fired)]
    });
    rows.collect()
}

fn metrics(case: &Measured) -> Vec<Row> {
    let rows = case.legend.metrics.iter().enumerate().map(|(index, metric)| {
        let mean = case.metric(index, Confidence::USUAL);
        row![
            &*metric.name,
            mean.map(|mean| mean.value),
            mean.map(|mean| mean.low),
            mean.map(|mean| mean.high),
            case.count(case.tally.metrics[index].count),
            metric.when.as_deref(),
        ]
    });
    rows.collect()
}
