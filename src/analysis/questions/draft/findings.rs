//! What a draft found in one case, as rows and in words.

use super::entry::{LEADERS, PartyResult, merit, sort};
use super::pool::{MOST_PARTIES, Pool};
use super::worth::{Contrast, Worths};
use crate::analysis::figures::measured::Basis;
use crate::analysis::results::ColumnKind::{self, Count, Number, Rate, Text};
use crate::analysis::results::words::{count, counted, list, measure, with_interval};
use crate::analysis::results::{Criterion, Report, Row, Table, TableName, row};
use crate::stats::{Confidence, Interval};

const MOST_PAIRS_NAMED: usize = 3;

/// `parties`, `picks` and `pairs`, without rows.
#[rustfmt::skip]
pub(super) fn tables(figure: ColumnKind) -> [Table; 3] {
    [
        Table::new(TableName::Parties, [
            ("case", Text), ("party", Text), ("rank", Count), ("win_rate", Rate), ("win_low", Rate), ("win_high", Rate),
            ("mean_rounds", Number), ("battles", Count),
            ("figure", Text), ("figure_value", figure), ("figure_low", figure), ("figure_high", figure),
        ]),
        Table::new(TableName::Picks, [
            ("case", Text), ("unit", Text), ("rank", Count), ("win_rate_with", Rate), ("win_rate_without", Rate),
            ("worth", figure), ("low", figure), ("high", figure),
            ("figure", Text), ("figure_with", figure), ("figure_without", figure),
        ]),
        Table::new(TableName::Pairs, [
            ("case", Text), ("unit", Text), ("partner", Text), ("synergy", figure), ("low", figure), ("high", figure),
            ("figure", Text),
        ]),
    ]
}

pub(super) struct DraftFindings {
    /// Best first, each with its rank.
    parties: Vec<(PartyResult, u64)>,
    worths: Worths,
    /// Best first.
    pairs: Vec<([usize; 2], Contrast)>,
}

/// The rank of each of some merits. Equals share one, and so do all of a stretch that is out of order.
fn ranks(merits: &[f64]) -> Vec<u64> {
    let mut best_from = merits.to_vec();
    (1..merits.len()).rev().for_each(|it| best_from[it - 1] = best_from[it - 1].max(best_from[it]));
    let (mut rank, mut worst) = (1, f64::INFINITY);
    let ranks = (1..).zip(merits).zip(best_from).map(|((place, &merit), best_to_come)| {
        rank = if worst > best_to_come { place } else { rank };
        worst = worst.min(merit);
        rank
    });
    ranks.collect()
}

impl DraftFindings {
    /// `leaders` are the numbers of the best entries, in the order that their deciding battles gave.
    pub(super) fn new(
        entries: Vec<PartyResult>,
        leaders: Vec<usize>,
        worths: Worths,
        criterion: &Criterion,
    ) -> Self {
        let figure = |number: usize| entries[number].reported.score.estimate.value;
        let mut others: Vec<usize> =
            (0..entries.len()).filter(|it| !leaders.contains(it)).collect();
        sort(&mut others, criterion, figure);
        let merits = |numbers: &[usize]| -> Vec<f64> {
            numbers.iter().map(|&number| merit(figure(number), criterion)).collect()
        };
        // The others played fewer battles, so a lucky one among them does not level the leaders.
        let (first, rest) = (merits(&leaders), merits(&others));
        let mut all_ranks = ranks(&first);
        let last = (first[first.len() - 1], all_ranks[first.len() - 1]);
        all_ranks.extend(ranks(&rest).into_iter().zip(&rest).map(|(rank, &merit)| match rank {
            1 if merit == last.0 => last.1,
            _ => rank + first.len() as u64,
        }));
        let parties =
            leaders.iter().chain(&others).map(|&it| entries[it].clone()).zip(all_ranks).collect();
        let pairs = worths.synergies();
        let mut order = Vec::from_iter(0..pairs.len());
        sort(&mut order, criterion, |pair| pairs[pair].1.value);
        Self { parties, worths, pairs: order.into_iter().map(|pair| pairs[pair]).collect() }
    }

    /// The pool's units, best first.
    fn picks(&self, pool: &Pool, criterion: &Criterion) -> Vec<usize> {
        let mut units = Vec::from_iter(0..pool.units.len());
        sort(&mut units, criterion, |unit| self.worths.of_unit(unit).1.value);
        units
    }

    /// The rows of each of the [`tables`].
    pub(super) fn rows(&self, case: &str, pool: &Pool, criterion: &Criterion) -> [Vec<Row>; 3] {
        let cells = |Interval { value, low, high }| row![value, low, high];
        let figure = row![&*criterion.figure];
        let parties = self.parties.iter().map(|(PartyResult { party, reported, .. }, rank)| {
            let battles =
                if let Basis::Sampled { battles } = reported.basis { Some(battles) } else { None };
            let (start, length) =
                (row![case, pool.name(party), *rank], row![reported.mean_rounds, battles]);
            [start, cells(reported.win), length, figure.clone(), cells(reported.score.estimate)]
                .concat()
        });
        let units = self.picks(pool, criterion);
        let merits = units.iter().map(|&unit| merit(self.worths.of_unit(unit).1.value, criterion));
        let picks = units.iter().zip(ranks(&merits.collect::<Vec<_>>())).map(|(&unit, rank)| {
            let ([with, without], worth) = self.worths.of_unit(unit);
            let rank = (!worth.value.is_nan()).then_some(rank);
            let start = row![case, &*pool.units[unit], rank, with.win_rate, without.win_rate];
            let worth = cells(worth.interval(Confidence::USUAL));
            [start, worth, figure.clone(), row![with.figure, without.figure]].concat()
        });
        let pairs = self.pairs.iter().map(|&([unit, partner], synergy)| {
            let start = row![case, &*pool.units[unit], &*pool.units[partner]];
            [start, cells(synergy.interval(Confidence::USUAL)), figure.clone()].concat()
        });
        [parties.collect(), picks.collect(), pairs.collect()]
    }

    /// The win rates of the best few parties.
    pub(super) fn top_win_rates(&self) -> impl Iterator<Item = f64> {
        self.parties.iter().take(LEADERS / 2).map(|(entry, _)| entry.reported.win.value)
    }

    /// The places of the other parties that cannot be told from the best.
    fn level_with_best(&self) -> impl Iterator<Item = usize> {
        let best = self.parties[0].0.reported.score.estimate;
        (1..self.parties.len()).filter(move |&place| {
            let (entry, rank) = &self.parties[place];
            *rank == 1 || place < LEADERS && entry.reported.score.estimate.overlaps(best)
        })
    }

    pub(super) fn headline(&self, pool: &Pool, report: &Report) -> String {
        let (Report { criterion, quantity, .. }, (best, _)) = (report, &self.parties[0]);
        let (name, estimate) = (pool.name(&best.party), best.reported.score.estimate);
        if estimate.value.is_nan() {
            return format!(
                "{} has no value for any party, since no battle counts towards it.",
                criterion.figure
            );
        }
        let found = if pool.is_small() { "" } else { " found" };
        let mut headline = match with_interval(estimate, *quantity) {
            rate if criterion.is_usual() => {
                format!("The best party{found} is {name}, which wins {rate}.")
            }
            value => {
                let (way, figure) =
                    (if criterion.is_lowest { "lowest" } else { "highest" }, &criterion.figure);
                format!("The party{found} with the {way} {figure} is {name}, at {value}.")
            }
        };
        let level: Vec<_> = self.level_with_best().collect();
        match level[..] {
            [] => {}
            [other] => {
                let other = pool.name(&self.parties[other].0.party);
                headline += &format!(" {other} is level with it.")
            }
            _ => {
                headline += &format!(" {} are level with it.", counted(level.len() as u64, "other"))
            }
        }
        headline
    }

    pub(super) fn notes(&self, pool: &Pool, report: &Report) -> Vec<String> {
        let criterion = &report.criterion;
        // 1 for a contrast that is clearly for the better, and -1 for one that is clearly for the worse.
        let sign = |contrast: Contrast, sure: Confidence| {
            let Interval { value, low, high } = contrast.interval(sure);
            let is_real = (low > 0.0 || high < 0.0) && merit(value, criterion) != 0.0;
            if is_real { criterion.merit(value).signum() } else { 0.0 }
        };
        let cut = self.parties.len().div_ceil(4).min(LEADERS) as u64;
        // A party that the headline calls level with the best must count among the best.
        let cut = self.level_with_best().map(|place| self.parties[place].1).fold(cut, u64::max);
        let top: Vec<&PartyResult> =
            self.parties.iter().filter(|it| it.1 <= cut).map(|it| &it.0).collect();
        let (picks, sure) = (self.picks(pool, criterion), Confidence::shared_by(pool.units.len()));
        let those = |way: f64, parties: usize| {
            let units = picks.iter().filter(|&&unit| {
                top.iter().filter(|entry| entry.party.contains(&unit)).count() == parties
                    && sign(self.worths.of_unit(unit).1, sure) == way
            });
            let mut names: Vec<&str> = units.map(|&unit| &*pool.units[unit]).collect();
            if way < 0.0 {
                names.reverse();
            }
            list(names)
        };
        let sure = Confidence::shared_by(self.pairs.len());
        let pairs = self
            .pairs
            .iter()
            .filter(|(_, synergy)| sign(*synergy, sure) > 0.0)
            .take(MOST_PAIRS_NAMED);
        let pairs = list(pairs.map(|&([unit, partner], synergy)| {
            let size = measure(synergy.value, report.quantity.difference());
            format!("{} with {} (by {size})", pool.units[unit], pool.units[partner])
        }));
        let (each, none) = match top.len() {
            1 => ("in the best party".to_owned(), "not in the best party".to_owned()),
            best => (
                format!("in each of the best {best} parties"),
                format!("in none of the best {best} parties"),
            ),
        };
        let named = [
            (format!("Must-picks, {each}"), those(1.0, top.len())),
            (
                format!("Never worth a place, being clearly below the rest and {none}"),
                those(-1.0, 0),
            ),
            ("Clearly stronger together".to_owned(), pairs.clone()),
        ];
        let named = named.into_iter().filter(|(_, names)| !names.is_empty());
        let mut notes: Vec<String> =
            named.map(|(start, names)| format!("{start}: {names}.")).collect();
        if pairs.is_empty() && !self.pairs.is_empty() {
            notes.push("No pair is clearly stronger together than apart.".to_owned());
        }
        notes.extend(self.caveats(pool, criterion));
        notes
    }

    /// How the figures were obtained, where that could surprise.
    fn caveats(&self, pool: &Pool, criterion: &Criterion) -> impl Iterator<Item = String> {
        let figures = || self.parties.iter().map(|(entry, _)| entry.reported.score.estimate.value);
        let sampled = (!pool.is_small()).then(|| {
            let all = if pool.size() < 1e15 { count(pool.size() as u64) } else { format!("{:.1e}", pool.size()) };
            let [sample, more] = [MOST_PARTIES, self.parties.len() - MOST_PARTIES].map(|it| count(it as u64));
            format!(
                "There are {all} parties. Picks and pairs come from a random sample of {sample}. A search for the best tried {more} more, and may have missed a better one."
            )
        });
        let is_out_of_order =
            !figures().map(|it| merit(it, criterion)).take(LEADERS + 1).is_sorted_by(|a, b| a >= b);
        let fresh = is_out_of_order.then(|| {
            "The leaders were put in order first, and their figures come from fresh battles, so that luck flatters none. Those that then look out of order share a rank.".to_owned()
        });
        let missing = figures().filter(|it| it.is_nan()).count() as u64;
        let missing = (missing > 0).then(|| {
            let (parties, figure) = (count(missing), &criterion.figure);
            format!("For {parties} of the parties no battle counts towards {figure}. They come last, and are left out of picks and pairs.")
        });
        let is_sampled = matches!(self.parties[0].0.reported.basis, Basis::Sampled { .. });
        let twice = (is_sampled && self.worths.has_mean_of_one_party()).then(|| {
            "The ranking and the picks count different sets of battles, so a party's figure in the ranking can differ a little from the same party's under `with` or `without`.".to_owned()
        });
        [sampled, fresh, twice, missing].into_iter().flatten()
    }
}
