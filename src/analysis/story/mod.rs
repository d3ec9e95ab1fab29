//! One battle, told in words and as a table of events.

pub(crate) mod cast;
mod event_log;
mod events;
pub(crate) mod names;
mod prose;
pub(crate) mod situation;

pub(crate) use event_log::EventLog;
pub(crate) use prose::Narrator;

use crate::analysis::results::Table;
use crate::chance::Chance;
use crate::diagnostic::Diagnostic;
use crate::engine::{BattleRunner, Fault, Phase};
use crate::fight::Fight;
use crate::flag::Flag;
use crate::formula::number::show;
use crate::ids::{OutcomeId, UnitId};
use crate::model::Model;
use event_log::{LogEntry, LogEvent};
use events::EventRow;

pub(crate) struct Story<'m> {
    /// Indented lines belong to the heading above them.
    pub(crate) lines: Vec<String>,
    /// What stopped the battle, which is told up to there.
    pub(crate) failure: Option<Diagnostic>,
    model: &'m Model,
    entries: Vec<LogEntry>,
    /// The rows before and after those of the entries.
    opening: Vec<EventRow<'m>>,
    closing: Vec<EventRow<'m>>,
}

/// Tells the very battle that sampling plays under this seed and number.
pub(crate) fn tell(fight: &Fight, seed: u64, number: u64) -> Story<'_> {
    let model = fight.model();
    let mut battle = fight.narrated(fight.sampler().rolls(seed, number), EventLog::new(model));
    let mut story = Story {
        lines: Vec::new(),
        failure: None,
        model,
        entries: Vec::new(),
        opening: Vec::new(),
        closing: Vec::new(),
    };
    story.failure = story.follow(fight, &mut battle).err();
    if story.failure.is_some() {
        let (round, lines) = (battle.state().round(), &mut story.lines);
        lines.extend([String::new(), "The battle stops here, on a mistake in the scenario".into()]);
        story.closing.push(EventRow { round, event: "error", ..EventRow::default() });
    }
    story
}

/// The battle that a report shows as its example.
pub(crate) fn example(fight: &Fight, seed: u64) -> Vec<String> {
    [vec![heading(1, seed)], tell(fight, seed, 1).lines].concat()
}

pub(crate) fn heading(number: u64, seed: u64) -> String {
    format!("Battle {number} of seed {seed}")
}

/// Plays one phase, in which `optimal` or a policy written in Rust may decide.
pub(crate) fn advance<C: Chance>(
    fight: &Fight,
    battle: &mut BattleRunner<'_, C, EventLog<'_>>,
) -> Result<(), Diagnostic> {
    match battle.state().phase {
        Phase::Ask => fight.answer(battle)?,
        _ => battle.step().map_err(|fault| fault.explain(fight.model()))?,
    }
    note_modified_stats(battle);
    Ok(())
}

/// An observer cannot work out formulas, so what new effects do to stats is noted between phases.
pub(crate) fn note_modified_stats<C: Chance>(battle: &mut BattleRunner<'_, C, EventLog<'_>>) {
    let model = battle.model;
    for unit in std::mem::take(&mut battle.observer.modified) {
        let mut moved: Vec<_> = model.kind_of(unit).stat_entries.iter().collect();
        moved.retain(|stat| cast::is_modified(battle, unit, stat));
        let stats: Vec<String> = moved.iter().map(|stat| cast::stat(battle, unit, stat)).collect();
        if !stats.is_empty() {
            let (round, event) =
                (battle.state().round(), LogEvent::Modified { unit, stats: stats.join(", ") });
            battle.observer.keep(LogEntry { round, depth: 1, ability: None, event });
        }
    }
}

fn play_out<C: Chance>(
    fight: &Fight,
    battle: &mut BattleRunner<'_, C, EventLog<'_>>,
) -> Result<OutcomeId, Diagnostic> {
    loop {
        match battle.state().outcome() {
            Some(outcome) => return Ok(outcome),
            None => advance(fight, battle)?,
        }
    }
}

impl<'m> Story<'m> {
    fn follow<C: Chance>(
        &mut self,
        fight: &Fight,
        battle: &mut BattleRunner<'m, C, EventLog<'m>>,
    ) -> Result<(), Diagnostic> {
        let model = self.model;
        let explain = |fault: Fault| fault.explain(model);
        battle.step().map_err(explain)?;
        self.lines = cast::introduce(battle, &[]);
        self.opening = health(battle, "start");

        let outcome = play_out(fight, battle);
        self.entries = battle.observer.take();
        self.lines.extend(Narrator::new(model).tell(&self.entries));
        let (outcome, round) = (outcome?, battle.state().round());
        self.lines.extend(cast::ending(model, battle.state(), outcome));
        self.closing = health(battle, "finish");

        let about = |event, detail: &'m str| EventRow {
            round,
            event,
            detail: Some(detail),
            ..EventRow::default()
        };
        let measured = battle.measure(|metric, value| {
            let name = &model.metrics[metric].name;
            self.lines.push(format!("  Metric {name} is {}", show(value)));
            self.closing.push(EventRow { amount: Some(value), ..about("metric", name) });
        });
        measured.map_err(explain)?;
        self.closing.push(about("end", &model.outcomes[outcome.index()]));
        Ok(())
    }

    pub(crate) fn events(&self, case: &str) -> Table {
        let told = self.entries.iter().flat_map(|entry| events::rows(self.model, entry));
        let rows = self.opening.iter().cloned().chain(told).chain(self.closing.iter().cloned());
        events::table(self.model, case, rows)
    }

    /// Says so if the battle was too long to keep whole.
    pub(crate) fn warning(&self) -> Option<Diagnostic> {
        self.entries.iter().find_map(|entry| {
            let LogEvent::LeftOut(count) = entry.event else { return None };
            let warning = Diagnostic::warning(format!(
                "this battle is past the limit of 200,000 events, so {count} before its last \
                 ones are left out"
            ));
            Some(warning.help(format!("`{} rules.max_rounds=N` ends it sooner", Flag::Set)))
        })
    }
}

/// A row for each unit with its `hp`.
fn health<'m, C: Chance>(
    battle: &BattleRunner<'_, C, EventLog<'_>>,
    event: &'static str,
) -> Vec<EventRow<'m>> {
    let row = |unit| EventRow {
        round: battle.state().round(),
        unit: Some(unit),
        event,
        hp_after: Some(battle.state().hp(unit)),
        ..EventRow::default()
    };
    let is_known =
        |&unit: &UnitId| !battle.model.kind_of(unit).is_summoned || battle.state().is_alive(unit);
    battle.model.unit_ids().filter(is_known).map(row).collect()
}
