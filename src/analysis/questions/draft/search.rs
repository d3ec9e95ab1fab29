//! Spends battles where the order is still in doubt, and searches a large pool for its best parties.
//!
//! Every party of a sample plays a few battles. The search then tries each change of one unit to the
//! best parties so far. At last the best play more and more battles, fewer of them each time.

use indexmap::{IndexMap, IndexSet};

use super::entry::{LEADERS, PartyResult, sort, streams};
use super::findings::DraftFindings;
use super::lineup::Lineup;
use super::pool::{Party, Pool};
use super::worth::Worths;
use crate::analysis::cases::blame;
use crate::analysis::results::Criterion;
use crate::analysis::study::gather::{CaseOutput, CaseSummary, Gatherer, Wanted};
use crate::analysis::study::{Method, Series, Study};
use crate::diagnostic::Error;
use crate::fight::Effort;

/// What the leaders play in each set, unless a method is chosen.
const USUAL_CEILING: u64 = 50_000;

/// The first parties share this many battles in each set, as a multiple of what a leader plays.
const SURVEY: u64 = 6;
const FEWEST_BATTLES: u64 = 50;

/// Each stage of the successive halving plays this many times the battles of the one before, with that share of the parties.
const GROWTH: u64 = 4;
const WIDEST_STAGE: usize = 160;

/// The search ends when the neighbours of this many best parties have all been tried.
const STARTS: usize = 3;
const PAIRS_BUILT_ON: usize = 20;
const MOST_SEARCHED: usize = 1_200;
const MOST_NEIGHBOURS: usize = 240;

/// Fewer battles than this are over before a table of the fight's states could be made.
const WORTH_A_TABLE: u64 = 5_000;

struct Search<'a> {
    lineup: &'a Lineup,
    study: &'a Study<'a>,
    gatherer: &'a mut Gatherer,
    /// Each with the battles of one of its sets. A party's place here decides its streams.
    entries: IndexMap<Party, (PartyResult, u64)>,
    /// The battles of a party's first sets.
    first: u64,
}

pub(super) fn search(
    lineup: &Lineup,
    study: &Study,
    gatherer: &mut Gatherer,
) -> Result<DraftFindings, Error> {
    let pool = &lineup.pool;
    let ceiling = match study.method {
        _ if study.is_method_open => USUAL_CEILING,
        Method::Sample { battles } => battles,
        // This many battles give that precision, whatever the rate is.
        Method::Precision { margin, ceiling } => ceiling.min((1.0 / margin / margin).ceil() as u64),
        Method::Exact => 0,
    };
    let parties = if pool.is_small() { pool.all() } else { pool.sample(study.seed) };
    let first = (SURVEY * ceiling / parties.len() as u64).max(FEWEST_BATTLES).min(ceiling);
    let mut search = Search { lineup, study, gatherer, entries: IndexMap::new(), first };
    let mut worths = Worths::new(pool, parties.len());
    search.play(parties, first, |party, sets| worths.add(party, sets))?;
    if !pool.is_small() {
        search.climb(&worths, ceiling)?;
    }
    let leaders = search.race(WIDEST_STAGE, ceiling)?;
    let entries = search.entries.into_values().map(|(entry, _)| entry).collect();
    Ok(DraftFindings::new(entries, leaders, worths, &study.criterion))
}

impl Search<'_> {
    /// Measures parties afresh, in sets of so many battles, and shows each to `see`.
    fn play(
        &mut self,
        parties: Vec<Party>,
        battles: u64,
        mut see: impl FnMut(&Party, &[CaseSummary]),
    ) -> Result<(), Error> {
        let mut unseen = self.entries.len()..;
        let numbers =
            parties.iter().map(|party| self.entries.get_index_of(party).or_else(|| unseen.next()));
        let numbers: Vec<usize> = numbers.flatten().collect();
        let Self { lineup, study, gatherer, entries, .. } = self;
        study.progress.expect_cases(parties.len() as u64);
        let work = |study: &Study, index: usize| {
            measure(lineup, &parties[index], numbers[index], battles, study)
        };
        let mut in_order = parties.iter();
        study.in_order(parties.len(), work, |mut outputs| {
            let party = in_order.next().expect("each result is that of a party");
            let sets: Vec<CaseSummary> =
                outputs.iter().map(|output| output.summary.clone()).collect();
            see(party, &sets);
            gatherer.note_basis(sets[0].basis);
            outputs.iter().for_each(|output| gatherer.warnings.pool_attacks(&output.attacks));
            if entries
                .insert(party.clone(), (PartyResult::new(party.clone(), &sets), battles))
                .is_none()
            {
                gatherer.add(outputs.remove(0));
            }
        })
    }

    /// Successive halving, from the best `width` parties to sets of `ceiling` battles. Gives the leaders in order.
    fn race(&mut self, mut width: usize, ceiling: u64) -> Result<Vec<usize>, Error> {
        let (criterion, mut battles) = (&self.study.criterion, self.first);
        let mut running = Vec::from_iter(0..self.entries.len());
        loop {
            let deciding = |number: usize| self.entries[number].0.deciding;
            sort(&mut running, criterion, |number| deciding(number).value);
            if battles >= ceiling {
                running.truncate(LEADERS);
                return Ok(running);
            }
            battles = ceiling.min(battles * GROWTH);
            // One that is clearly behind the last leader is out, even if there is room for it.
            let last = deciding(running[running.len().min(LEADERS) - 1]);
            let mut others = running.split_off(running.len().min(LEADERS));
            others.retain(|&number| deciding(number).overlaps(last));
            running.extend(others.into_iter().take(width.saturating_sub(LEADERS)));
            width /= GROWTH as usize;
            let behind =
                running.iter().map(|&it| &self.entries[it]).filter(|(_, had)| *had < battles);
            self.play(behind.map(|(entry, _)| entry.party.clone()).collect(), battles, |_, _| {})?;
        }
    }

    /// Tries the party of the best picks and those built on the best pairs, and then the neighbours of the best parties.
    fn climb(&mut self, worths: &Worths, ceiling: u64) -> Result<(), Error> {
        let (pool, most) = (&self.lineup.pool, self.entries.len() + MOST_SEARCHED);
        let mut picks = pool.candidates();
        sort(&mut picks, &self.study.criterion, |unit| worths.of_unit(unit).1.value);
        let mut best_picks: Party =
            picks.iter().cycle().take(pool.places).chain(&pool.kept).copied().collect();
        best_picks.sort_unstable();
        let mut next = built_on_pairs(pool, worths, &self.study.criterion);
        next.insert(0, best_picks);
        let mut started = IndexSet::new();
        loop {
            let untried = next.into_iter().filter(|party| !self.entries.contains_key(party));
            let untried: IndexSet<Party> = untried.collect();
            self.play(untried.into_iter().take(MOST_NEIGHBOURS).collect(), self.first, |_, _| {})?;
            let best = self.race(2 * LEADERS, ceiling.min(self.first * GROWTH))?;
            let start = best.into_iter().take(STARTS).find(|&number| started.insert(number));
            match start.filter(|_| self.entries.len() < most) {
                Some(start) => next = pool.neighbours(&self.entries[start].0.party, &picks),
                None => return Ok(()),
            }
        }
    }
}

/// Units that are good only together lead no list of parties, but show as pairs. So each of the best pairs is filled
/// up, a place at a time, with the unit that has most worth and synergy with those already there.
fn built_on_pairs(pool: &Pool, worths: &Worths, criterion: &Criterion) -> Vec<Party> {
    let synergies = worths.synergies().into_iter().map(|(pair, synergy)| (pair, synergy.value));
    let synergies: IndexMap<[usize; 2], f64> = synergies.collect();
    let mut best = Vec::from_iter(0..synergies.len());
    sort(&mut best, criterion, |pair| synergies[pair]);
    let pairs = best.into_iter().take(PAIRS_BUILT_ON).filter_map(|it| synergies.get_index(it));
    let parties = pairs.map(|(pair, _)| {
        let mut party: Party =
            pool.kept.iter().chain(pair.iter().take(pool.places)).copied().collect();
        while party.len() < pool.kept.len() + pool.places {
            let mut free = pool.candidates();
            free.retain(|unit| pool.repeats || !party.contains(unit));
            sort(&mut free, criterion, |unit| {
                let shared =
                    party.iter().filter_map(|&it| synergies.get(&[it.min(unit), it.max(unit)]));
                worths.of_unit(unit).1.value + shared.sum::<f64>()
            });
            party.push(free[0]);
        }
        party.sort_unstable();
        party
    });
    parties.collect()
}

/// The deciding and the reported set of the party with this number, or its one exact result.
fn measure(
    lineup: &Lineup,
    party: &Party,
    number: usize,
    battles: u64,
    study: &Study,
) -> Result<Vec<CaseOutput>, Error> {
    let case = lineup.case_of(party, 0)?;
    let plain_only = study.effort.plain_only || 2 * battles < WORTH_A_TABLE;
    let study = &Study { effort: Effort { plain_only, ..study.effort }, ..study.clone() };
    let wanted = Wanted::of(study);
    let attempt = || {
        let fight = study.fight(&case)?;
        if study.method == Method::Exact {
            return Ok(vec![wanted.output_of(study.measure(&case, &fight)?)]);
        }
        let cases = [(&case, &fight)];
        let mut series = Series::new(study, &cases, 1);
        let set = |stream| {
            series.restart(stream);
            series.play_to(battles)?;
            Ok(wanted.output_of(series.measured().remove(0).floats()))
        };
        streams(number).into_iter().map(set).collect()
    };
    let outputs = attempt().map_err(|error| blame(&case, error))?;
    study.progress.finished_case();
    Ok(outputs)
}
