//! Who beats whom in my roster?

use serde::{Deserialize, Serialize};

use super::{entrants, run};
use crate::analysis::cases::{Case, Edit, MOST_POINTS, label_apart};
use crate::analysis::figures::measured::total;
use crate::analysis::results::ColumnKind::{Count, Number, Rate, Text};
use crate::analysis::results::words::{count, list, percent, points};
use crate::analysis::results::{ColumnKind, Command, Report, Table, TableName, row};
use crate::analysis::study::Study;
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::gather::{CaseSummary, Gatherer, Outline};
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use crate::stats::{EPSILON, Interval};

/// Listed order, in words that `replay` can be given too.
const LISTED_ORDER: [&str; 3] =
    ["rules.initiative.every=battle", "rules.initiative.by=0", "rules.initiative.ties=listed"];

/// The duels of a matrix: for each case, unit and opponent, the one by the file's rules and then, if
/// there is initiative, one in listed order, since a seat is then not the first move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RoundRobin {
    cases: Vec<String>,
    units: Vec<String>,
    has_initiative: bool,
}

/// Every unit against every other, in each of the cases, of which there must be at least one. With
/// no `units` named, all that can fight take part.
pub(super) fn duels(
    mut cases: Vec<Case>,
    units: &[String],
    study: &Study,
) -> Result<(RoundRobin, CaseList), Error> {
    label_apart(&mut cases);
    let mut outline = Outline::new(Command::Matrix, &cases, study);
    let pinned = cases.iter_mut().map(|case| case.definition.pin_policies(study.custom_names));
    let pinned = pinned.collect::<Result<Vec<bool>, _>>()?.contains(&true);
    let round_robin = RoundRobin {
        cases: cases.iter().map(|case| case.label.clone()).collect(),
        units: entrants::choose(&cases, units, study, &mut outline.notices)?,
        has_initiative: cases.iter().any(|it| it.definition.current("rules.initiative").is_some()),
    };
    let duels = round_robin.duels_in_a_case().saturating_mul(cases.len());
    if duels > MOST_POINTS {
        let [duels, most] = [duels, MOST_POINTS].map(|number| count(number as u64));
        let error = Diagnostic::error(format!("{duels} duels are past the limit of {most}"));
        return Err(error.help("name the units to match, after the file").into());
    }
    let copy = round_robin.clone();
    let make = Box::new(move |index| copy.duel(&cases, index, pinned));
    Ok((round_robin, CaseList { outline, cases: duels, make }))
}

impl RoundRobin {
    fn orders(&self) -> usize {
        1 + usize::from(self.has_initiative)
    }

    fn duels_in_a_case(&self) -> usize {
        self.units.len() * (self.units.len() - 1) * self.orders()
    }

    /// `pinned` says that policies were handed out by seat, and now stay with their units.
    fn duel(&self, cases: &[Case], index: usize, pinned: bool) -> Result<Case, Error> {
        let (base, index) =
            (&cases[index / self.duels_in_a_case()], index % self.duels_in_a_case());
        let (pair, in_listed_order) = (index / self.orders(), index % self.orders() == 1);
        let (unit, other) = (pair / (self.units.len() - 1), pair % (self.units.len() - 1));
        let units = [unit, other + usize::from(other >= unit)].map(|unit| &*self.units[unit]);
        let mut case = Case { definition: base.definition.duel(units), ..base.clone() };
        if in_listed_order {
            let edits = LISTED_ORDER.into_iter().map(Edit::set);
            case = case.edited(&edits.collect::<Result<Vec<_>, _>>()?)?;
        }
        case.label = format!(
            "{}{} against {}{}",
            if cases.len() > 1 { format!("{} ", base.label) } else { String::new() },
            units[0],
            units[1],
            if in_listed_order { ", in listed order" } else { "" },
        );
        // With these, `replay` shows a battle of this duel.
        let teams = case.definition.tree().get("teams").and_then(|teams| teams.table());
        for (seat, team) in teams.into_iter().flat_map(|teams| teams.keys()).enumerate() {
            let members = units.get(seat).unwrap_or(&"[]");
            case.options.push((Flag::Team, format!("{team}={members}")));
        }
        if pinned && let Ok(model) = case.definition.build(&[]) {
            for kind in &model.kinds {
                case.options.push((Flag::Policy, format!("{}={}", kind.template, kind.policy)));
            }
        }
        Ok(case)
    }

    /// How `unit` fares against `opponent`, from the duels of one case.
    fn pairing(&self, duels: &[CaseSummary], unit: usize, opponent: usize) -> Pairing {
        let seated = |first: usize, second: usize| {
            let pair = first * (self.units.len() - 1) + second - usize::from(second > first);
            (&duels[pair * self.orders()], &duels[(pair + 1) * self.orders() - 1])
        };
        let ((first, leading), (second, following)) =
            (seated(unit, opponent), seated(opponent, unit));
        Pairing {
            win: mean(&[first.win, second.loss]),
            loss: mean(&[first.loss, second.win]),
            seats: [first.win.value, second.loss.value],
            moves: [leading.win, following.loss],
            rounds: first.mean_rounds.midpoint(second.mean_rounds),
        }
    }

    /// Each unit's record, best first.
    fn standings(&self, duels: &[CaseSummary]) -> Vec<Standing<'_>> {
        let standings = self.units.iter().enumerate().map(|(unit, name)| {
            let opponents = (0..self.units.len()).filter(|&opponent| opponent != unit);
            let pairings: Vec<_> =
                opponents.map(|it| (&*self.units[it], self.pairing(duels, unit, it))).collect();
            let rates: Vec<Interval> = pairings.iter().map(|(_, pairing)| pairing.win).collect();
            let times = |is_so: fn(&Pairing) -> bool| {
                pairings.iter().filter(|(_, it)| is_so(it)).count() as u64
            };
            Standing {
                unit: name,
                win: mean(&rates),
                beats: times(|pairing| is_above(pairing.win, pairing.loss)),
                loses_to: times(|pairing| is_above(pairing.loss, pairing.win)),
                pairings,
            }
        });
        let mut standings: Vec<Standing> = standings.collect();
        standings.sort_by(|a, b| b.score().total_cmp(&a.score()));
        standings
    }

    pub(super) fn conclude(&self, mut gathered: Gatherer) -> Report {
        let (mut matrix, mut ranking) =
            (Table::new(TableName::Matrix, MATRIX), Table::new(TableName::Ranking, RANKING));
        let mut headlines = Vec::new();
        for (case, duels) in
            self.cases.iter().zip(gathered.summaries.chunks(self.duels_in_a_case()))
        {
            let standings = self.standings(duels);
            for standing in &standings {
                let Standing { unit, win, beats, loses_to, .. } = *standing;
                let rank = 1 + standings.partition_point(|it| it.score() > standing.score()) as u64;
                ranking
                    .rows
                    .push(row![&**case, unit, rank, win.value, win.low, win.high, beats, loses_to]);
                matrix.rows.extend(standing.pairings.iter().map(|(opponent, pairing)| {
                    let Pairing { win, seats, moves, rounds, .. } = *pairing;
                    row![
                        &**case,
                        unit,
                        *opponent,
                        win.value,
                        seats[0],
                        seats[1],
                        win.low,
                        win.high,
                        rounds,
                        moves[0].value,
                        moves[1].value
                    ]
                }));
            }
            let start = if self.cases.len() > 1 { format!("In {case}: ") } else { String::new() };
            headlines.push(start.clone() + &headline(&standings));
            gathered.report.notes.extend(notes(&standings).map(|note| start.clone() + &note));
        }
        gathered.report.tables.extend([matrix, ranking]);
        gathered.warnings.excuse_idle_rules();
        run::explain_timeouts(&mut gathered);
        gathered.finish(headlines.join(" "))
    }
}

#[rustfmt::skip]
const MATRIX: [(&str, ColumnKind); 11] = [
    ("case", Text), ("unit", Text), ("opponent", Text), ("win_rate", Rate), ("win_rate_first", Rate),
    ("win_rate_second", Rate), ("win_low", Rate), ("win_high", Rate), ("mean_rounds", Number),
    ("win_rate_moving_first", Rate), ("win_rate_moving_second", Rate),
];

#[rustfmt::skip]
const RANKING: [(&str, ColumnKind); 8] = [
    ("case", Text), ("unit", Text), ("rank", Count), ("win_rate", Rate), ("win_low", Rate), ("win_high", Rate),
    ("beats", Count), ("loses_to", Count),
];

#[derive(Clone, Copy)]
struct Pairing {
    win: Interval,
    loss: Interval,
    /// The win rate as the first team, and as the second.
    seats: [f64; 2],
    /// The win rate when moving first, and when moving second, in listed order.
    moves: [Interval; 2],
    rounds: f64,
}

struct Standing<'a> {
    unit: &'a str,
    /// Over all opponents.
    win: Interval,
    beats: u64,
    loses_to: u64,
    pairings: Vec<(&'a str, Pairing)>,
}

impl Standing<'_> {
    /// The win rate without the rounding error that would part equals.
    fn score(&self) -> f64 {
        (self.win.value * 1e12).round()
    }
}

/// The duels share their rolls, so their errors may add up: the ends are averaged, not narrowed.
fn mean(rates: &[Interval]) -> Interval {
    let of = |end: fn(&Interval) -> f64| total(rates.iter().map(end)) / rates.len() as f64;
    Interval { value: of(|it| it.value), low: of(|it| it.low), high: of(|it| it.high) }
}

fn is_above(this: Interval, that: Interval) -> bool {
    this.low > that.high * (1.0 + 100.0 * EPSILON)
}

fn headline(standings: &[Standing]) -> String {
    let best = &standings[0];
    let level: Vec<&str> =
        standings.iter().filter(|it| !is_above(best.win, it.win)).map(|it| it.unit).collect();
    let rate = percent(best.win.value);
    match level.len() {
        1 => format!("{} is the strongest, and wins {rate} of its duels.", best.unit),
        _ => format!("{} are level at the top, and win about {rate} of their duels.", list(level)),
    }
}

fn notes(standings: &[Standing]) -> impl Iterator<Item = String> {
    let who_beats = |units: usize, words: &str| {
        let found = standings.iter().filter(|it| it.beats == units as u64).map(|it| it.unit);
        Some(list(found))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{words}: {names}."))
    };
    let all = who_beats(standings.len() - 1, "Beats every other unit");
    let none = who_beats(0, "Clearly beats no other unit");
    all.into_iter().chain(none).chain([first_move(standings)])
}

fn first_move(standings: &[Standing]) -> String {
    let pairings = || {
        standings.iter().flat_map(|it| {
            it.pairings.iter().map(move |(opponent, pairing)| (it.unit, *opponent, pairing.moves))
        })
    };
    let worth = |[first, second]: [Interval; 2]| first.value - second.value;
    let clear = pairings()
        .filter(|&(.., [first, second])| is_above(first, second) || is_above(second, first));
    let Some((unit, opponent, moves)) =
        clear.min_by(|a, b| worth(b.2).abs().total_cmp(&worth(a.2).abs()))
    else {
        return "Moving first makes no clear difference in any duel.".to_owned();
    };
    let average = total(pairings().map(|(.., moves)| worth(moves))) / pairings().count() as f64;
    format!(
        "Moving first {} {} of win rate on average. It matters most for {unit} against {opponent}: {} moving first, {} moving second.",
        if average < 0.0 { "costs" } else { "is worth" },
        points(average),
        percent(moves[0].value),
        percent(moves[1].value),
    )
}
