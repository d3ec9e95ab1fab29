//! Reads what a draft is asked for against one case: who takes part, and how a party is fielded.

use indexmap::{IndexMap, IndexSet};

use super::Drafting;
use super::pool::{Party, Pool};
use crate::analysis::cases::{Case, Edit};
use crate::analysis::questions::entrants::{self, MOST_TRIED};
use crate::analysis::results::words::{count, counted, list};
use crate::analysis::study::Study;
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use crate::scenario::{Node, NodeValue};

const MOST_PICKED: usize = 100;

/// A case, with the units that may fill its first team.
#[derive(Clone)]
pub(super) struct Lineup {
    pub(super) case: Case,
    team: String,
    pub(super) pool: Pool,
    /// Whether it is the draft's only case, so that a party's label need not name it.
    is_alone: bool,
}

impl Lineup {
    pub(super) fn new(
        case: &Case,
        is_alone: bool,
        asked: &Drafting,
        study: &Study,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Self, Error> {
        let teams = case.definition.tree().get("teams").and_then(Node::table);
        let Some((team, _)) = teams.filter(|teams| teams.len() > 1).and_then(|it| it.first())
        else {
            let error =
                Diagnostic::error(format!("{} has no fight to draft a party for", case.file));
            return Err(error
                .help("give `[teams]` a first team, which may be `[]`, and its foes")
                .into());
        };
        entrants::check_named(case, asked.units.iter().chain(asked.keep))?;
        let mut foes = IndexSet::new();
        teams
            .into_iter()
            .flat_map(|teams| teams.values().skip(1))
            .for_each(|it| members(it, &mut foes));
        let listed: IndexSet<&str> = match asked.units {
            [] => case
                .definition
                .fighters()
                .filter(|it| !foes.contains(it))
                .take(MOST_TRIED + 1)
                .collect(),
            named => named.iter().map(String::as_str).collect(),
        };
        if listed.len() > MOST_TRIED {
            let most = count(MOST_TRIED as u64);
            let error = Diagnostic::error(format!("a draft has a limit of {most} units"));
            return Err(error.help("name the units to draft from, after the file").into());
        }
        let unlisted = asked.keep.iter().map(String::as_str).filter(|unit| !listed.contains(unit));
        let units: IndexSet<&str> = unlisted.chain(listed.iter().copied()).collect();
        let case = without_metrics(case, study)?;
        let mut lineup = Self { case, team: team.clone(), pool: asked.pool(&units)?, is_alone };
        if let (Some(rows), []) = (lineup.case.definition.rows(), asked.units) {
            let unusable = lineup.unusable(&units, study);
            notices.extend(rows.unnamed());
            let usable =
                units.iter().copied().filter(|unit| !unusable.contains_key(unit)).collect();
            notices.extend(entrants::left_out(unusable));
            lineup.pool = asked.pool(&usable)?;
        }
        Ok(lineup)
    }

    /// The rosters' rows that cannot be fielded. Any other error is left for its party to report.
    fn unusable<'a>(
        &self,
        units: &IndexSet<&'a str>,
        study: &Study,
    ) -> IndexMap<&'a str, Diagnostic> {
        let (Pool { kept, .. }, mut unusable) = (&self.pool, IndexMap::new());
        for unit in (0..units.len()).filter(|unit| !kept.contains(unit)) {
            let built =
                self.case_of(&[kept, &[unit][..]].concat(), 0).and_then(|it| study.build(&it));
            let mut errors = built.err().into_iter().flat_map(|error| error.diagnostics);
            let own = errors.find(|error| error.row.as_deref() == Some(units[unit]));
            unusable.extend(own.map(|error| (units[unit], error)));
        }
        unusable
    }

    /// The case with a party as its first team, playing the battles of one stream.
    pub(super) fn case_of(&self, party: &Party, stream: u64) -> Result<Case, Error> {
        let name = self.pool.name(party);
        let case = self.case.edited(&[Edit::team(&format!("{}={name}", self.team))?])?;
        let label = if self.is_alone { name } else { format!("{} {name}", self.case.label) };
        Ok(Case { label, stream, ..case })
    }

    /// Refuses a scenario or a figure that names a unit which some parties lack.
    pub(super) fn check(&self, study: &Study) -> Result<(), Error> {
        let Pool { units, kept, places, repeats } = &self.pool;
        let candidates = self.pool.candidates();
        // The first party and the last have as few units in common as any two.
        for order in [candidates.clone(), candidates.into_iter().rev().collect()] {
            let chosen = (0..*places).map(|nth| order[if *repeats { 0 } else { nth }]);
            let mut party: Party = chosen.chain(kept.iter().copied()).collect();
            party.sort_unstable();
            let case = self.case_of(&party, 0)?;
            let Err(mut error) = study.build(&case) else { continue };
            for error in &mut error.diagnostics {
                let mut absent =
                    (0..units.len()).filter(|it| !party.contains(it)).map(|it| &units[it]);
                let named = absent.find(|unit| error.message.contains(&format!("`{unit}`")));
                *error = error.clone().help(match named {
                    Some(unit) => format!("some parties lack it: add `{} {unit}`", Flag::Keep),
                    None => format!("this is in the party `{}`", case.label),
                });
            }
            return Err(error);
        }
        Ok(())
    }
}

/// The names of the units in a team, however it is written.
fn members<'a>(team: &'a Node, found: &mut IndexSet<&'a str>) {
    match &team.value {
        NodeValue::Text(text) => found.extend(text.split('*').next().map(str::trim)),
        NodeValue::List(items) => items.iter().for_each(|item| members(item, found)),
        _ => team.get("units").into_iter().for_each(|units| members(units, found)),
    }
}

/// A metric may name a unit of the file's own party, and only the one that is judged by is needed.
fn without_metrics(case: &Case, study: &Study) -> Result<Case, Error> {
    let metrics = case.definition.tree().get("metrics").into_iter().flat_map(Node::keys);
    let needless = metrics.filter(|&metric| metric != study.criterion.figure);
    let edits = needless.map(|metric| Edit::set(&format!("metrics.{metric}=0")));
    case.edited(&edits.collect::<Result<Vec<_>, _>>()?)
}

impl Drafting<'_> {
    /// `units` must have those that are kept.
    fn pool(&self, units: &IndexSet<&str>) -> Result<Pool, Diagnostic> {
        let (pick, keep, repeats) = (Flag::Pick, Flag::Keep, Flag::Repeats);
        let refusal = |why: String| Diagnostic::error(format!("{pick} {}: {why}", self.pick));
        let mut kept: Party = self.keep.iter().filter_map(|it| units.get_index_of(&**it)).collect();
        kept.sort_unstable();
        if let Some(twice) = kept.windows(2).find(|it| it[0] == it[1] && !self.repeats) {
            let error = Diagnostic::error(format!("{keep} names `{}` twice", units[twice[0]]));
            return Err(error.help(format!("name it once, or allow copies with {repeats}")));
        } else if !(1..=MOST_PICKED).contains(&self.pick) {
            let error = refusal(format!("a party has from 1 to {MOST_PICKED} units"));
            return Err(error.help(format!("give its size, as in `{pick} 4`")));
        } else if kept.len() > self.pick {
            let error = refusal(format!(
                "{} are kept, and they count towards it",
                counted(kept.len() as u64, "unit")
            ));
            return Err(error.help(format!("pick at least {}, or keep fewer", kept.len())));
        } else if units.is_empty() {
            let error = refusal("every unit that has `hp` is on another team".to_owned());
            return Err(error.help("add units to the file, or name those to draft from after it"));
        } else if units.len() < self.pick && !self.repeats {
            let error = refusal(format!(
                "there is only this to draft from: {}",
                list(units.iter().copied())
            ));
            return Err(
                error.help(format!("pick at most {}, or allow copies with {repeats}", units.len()))
            );
        }
        let units = units.iter().map(|&unit| unit.to_owned()).collect();
        Ok(Pool { units, places: self.pick - kept.len(), kept, repeats: self.repeats })
    }
}
