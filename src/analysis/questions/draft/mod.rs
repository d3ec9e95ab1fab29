//! Which party, and who carries it?

mod entry;
mod findings;
mod lineup;
mod pool;
mod search;
mod worth;

use serde::{Deserialize, Serialize};

use super::run;
use crate::analysis::cases::{Case, label_apart};
use crate::analysis::results::words::count;
use crate::analysis::results::{Command, Report};
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::gather::{Gatherer, Outline, Wanted};
use crate::analysis::study::{Method, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use entry::{LEADERS, PartyResult};
use findings::DraftFindings;
use lineup::Lineup;
use pool::{MOST_PARTIES, Pool};
use worth::Worths;

pub(crate) struct Drafting<'a> {
    /// The size of a party, with those that are kept.
    pub(crate) pick: usize,
    /// If this is empty, every unit that is on no other team takes part.
    pub(crate) units: &'a [String],
    pub(crate) keep: &'a [String],
    pub(crate) repeats: bool,
}

/// A draft in which every party is measured alike, which makes it a fixed list of cases: for each
/// case and party, its sets of battles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct DraftPlan {
    /// Each case's label and pool.
    pools: Vec<(String, Pool)>,
    sets: usize,
}

impl Drafting<'_> {
    /// There must be at least one case.
    pub(crate) fn answer(&self, cases: Vec<Case>, study: &Study) -> Result<Report, Error> {
        let study = &Study { tables: Vec::new(), tells_story: false, ..study.clone() };
        let (lineups, mut outline) = self.lineups(cases, study)?;
        if why_not_fixed(&lineups, study).is_none() {
            let (plan, list) = DraftPlan::new(lineups, outline, study);
            return Ok(plan.conclude(list.gather(false, study)?));
        }
        outline.run.battles = None;
        let mut gatherer = Gatherer::new(outline, &Wanted::of(study));
        let found = lineups.iter().map(|lineup| search::search(lineup, study, &mut gatherer));
        let found = found.collect::<Result<_, _>>()?;
        let mut report = conclude(&pools(&lineups), found, gatherer);
        // The seed chooses a sample of parties, even if they are solved.
        report.run.seed = Some(study.seed);
        Ok(report)
    }

    /// The draft as a fixed list of cases, which can be split into shards.
    pub(super) fn plan(
        &self,
        cases: Vec<Case>,
        study: &Study,
    ) -> Result<(DraftPlan, CaseList), Error> {
        let (lineups, outline) = self.lineups(cases, study)?;
        match why_not_fixed(&lineups, study) {
            None => Ok(DraftPlan::new(lineups, outline, study)),
            Some(error) => Err(error.into()),
        }
    }

    fn lineups(
        &self,
        mut cases: Vec<Case>,
        study: &Study,
    ) -> Result<(Vec<Lineup>, Outline), Error> {
        refuse_first_team(&cases[0])?;
        label_apart(&mut cases);
        let (mut outline, mut lineups) = (Outline::new(Command::Draft, &cases, study), Vec::new());
        for case in &cases {
            let lineup = Lineup::new(case, cases.len() == 1, self, study, &mut outline.notices)?;
            lineup.check(study)?;
            lineups.push(lineup);
        }
        Ok((lineups, outline))
    }
}

fn refuse_first_team(case: &Case) -> Result<(), Diagnostic> {
    let first = case.definition.tree().get("teams").and_then(|teams| teams.keys().next());
    let is_for_first = |(flag, text): &(Flag, String)| {
        *flag == Flag::Team && text.split('=').next().map(str::trim) == first
    };
    if case.options.iter().any(is_for_first) {
        let error =
            Diagnostic::error(format!("{}: a draft fills the first team itself", Flag::Team));
        return Err(error.help("name the units to draft from, after the file"));
    }
    Ok(())
}

fn pools(lineups: &[Lineup]) -> Vec<(String, Pool)> {
    lineups.iter().map(|lineup| (lineup.case.label.clone(), lineup.pool.clone())).collect()
}

fn why_not_fixed(lineups: &[Lineup], study: &Study) -> Option<Diagnostic> {
    let refusal =
        |why: String| Diagnostic::error(format!("this draft cannot be split into shards: {why}"));
    if !lineups.iter().all(|lineup| lineup.pool.is_small()) {
        let most = count(MOST_PARTIES as u64);
        let error = refusal(format!(
            "it has over {most} parties, and each step of its search needs the one before"
        ));
        let remedy = format!(
            "leave out {}, or narrow it with fewer units or with {}",
            Flag::Shard,
            Flag::Keep
        );
        Some(error.help(remedy))
    } else if study.is_method_open || matches!(study.method, Method::Precision { .. }) {
        let error = refusal("how many battles a party plays depends on all the others".to_owned());
        let (battles, exact) = (Flag::Battles, Flag::Exact);
        Some(
            error.help(format!(
                "give every party the same number with {battles} alone, or use {exact}"
            )),
        )
    } else {
        None
    }
}

impl DraftPlan {
    fn new(lineups: Vec<Lineup>, outline: Outline, study: &Study) -> (Self, CaseList) {
        let plan = Self {
            pools: pools(&lineups),
            sets: if study.method == Method::Exact { 1 } else { 2 },
        };
        let parties = lineups.iter().enumerate().flat_map(|(case, lineup)| {
            lineup
                .pool
                .all()
                .into_iter()
                .enumerate()
                .map(move |(number, party)| (case, number, party))
        });
        let (parties, sets): (Vec<_>, _) = (parties.collect(), plan.sets);
        let cases = parties.len() * sets;
        let make = Box::new(move |index: usize| {
            let (case, number, party) = &parties[index / sets];
            lineups[*case].case_of(party, entry::streams(*number)[index % sets])
        });
        (plan, CaseList { outline, cases, make })
    }

    pub(super) fn conclude(&self, mut gathered: Gatherer) -> Report {
        let (mut sets, criterion) =
            (gathered.summaries.chunks(self.sets), &gathered.report.criterion);
        let found = self.pools.iter().map(|(_, pool)| {
            let (parties, mut entries) = (pool.all(), Vec::new());
            let mut worths = Worths::new(pool, parties.len());
            for (party, sets) in parties.into_iter().zip(&mut sets) {
                worths.add(&party, sets);
                entries.push(PartyResult::new(party, sets));
            }
            let mut leaders = Vec::from_iter(0..entries.len());
            entry::sort(&mut leaders, criterion, |number| entries[number].deciding.value);
            leaders.truncate(LEADERS);
            DraftFindings::new(entries, leaders, worths, criterion)
        });
        let found = found.collect();
        // A shard tells a battle of its first case, which is of no party in particular.
        gathered.report.story.clear();
        conclude(&self.pools, found, gathered)
    }
}

fn conclude(pools: &[(String, Pool)], found: Vec<DraftFindings>, mut gathered: Gatherer) -> Report {
    let (report, mut headlines) = (&mut gathered.report, Vec::new());
    let mut tables = findings::tables(report.quantity.column());
    for ((case, pool), found) in pools.iter().zip(&found) {
        let rows = found.rows(case, pool, &report.criterion);
        tables.iter_mut().zip(rows).for_each(|(table, rows)| table.rows.extend(rows));
        let start = if pools.len() > 1 { format!("In {case}: ") } else { String::new() };
        headlines.push(start.clone() + &found.headline(pool, report));
        report
            .notes
            .extend(found.notes(pool, report).into_iter().map(|note| start.clone() + &note));
    }
    report.tables.extend(tables);
    let rates: Vec<f64> = found.iter().flat_map(DraftFindings::top_win_rates).collect();
    run::suggest_figure_for(&rates, "With each of the best parties the fight is", &mut gathered);
    gathered.warnings.judge_attacks_together();
    gathered.warnings.excuse_idle_rules();
    gathered.warnings.excuse_absent_units();
    run::explain_timeouts(&mut gathered);
    gathered.finish(headlines.join(" "))
}
