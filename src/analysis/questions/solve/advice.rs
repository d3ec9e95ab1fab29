//! Puts what an expert does differently into rules that a designer could write.
//!
//! It watches the expert's choices in some battles. For each action that it takes or shuns against its plan, it finds the
//! one selector and the one condition that fit most of those choices.

use indexmap::IndexMap;

use crate::analysis::results::words::percent;
use crate::chance::{Seeded, Stream};
use crate::diagnostic::Diagnostic;
use crate::engine::{BattleRunner, Choice, Compiled, Mode, Phase, State};
use crate::fight::Fight;
use crate::formula::number::show;
use crate::formula::{Group, Life};
use crate::ids::{KindId, MoveId, TeamId, UnitId};
use crate::model::{Action, Controller, HP, Model};

const BATTLES: u64 = 300;
const MOST_RULES: usize = 4;
/// An action that is overruled in fewer of the choices in which it is usable gets no rule.
const NOTABLE_SHARE: f64 = 0.05;

/// Names that a formula can read, and their values.
type Readings = IndexMap<String, f64>;

/// One choice in which an action was usable.
struct ObservedChoice {
    is_taken: bool,
    /// The expert overruled its plan, and one of the two chose this action.
    is_disputed: bool,
    facts: Readings,
    /// Each unit that it could have been aimed at, with the facts about it.
    targets: Vec<(UnitId, Readings)>,
    target: Option<UnitId>,
}

pub(super) fn advice(
    fight: &Fight,
    units: &[UnitId],
    seed: u64,
) -> Result<Vec<String>, Diagnostic> {
    let (model, occasions) = (fight.model(), watch(fight, units, seed)?);
    let disputes =
        |occasions: &[ObservedChoice]| occasions.iter().filter(|it| it.is_disputed).count();
    let mut notable: Vec<_> = occasions
        .iter()
        .filter(|(_, all)| disputes(all) as f64 > NOTABLE_SHARE * all.len() as f64)
        .collect();
    notable.sort_by_key(|(_, occasions)| std::cmp::Reverse(disputes(occasions)));
    let notes = notable.into_iter().take(MOST_RULES).map(|(&(kind, action), occasions)| {
        let kind = &model.kinds[kind.index()];
        let (rule, fit) = rule_for(model, &kind.actions[action.index()], occasions);
        format!(
            "The expert plays {} roughly as: {rule}. That fits {} of its choices.",
            kind.template,
            percent(fit)
        )
    });
    Ok(notes.collect())
}

fn watch(
    fight: &Fight,
    units: &[UnitId],
    seed: u64,
) -> Result<IndexMap<(KindId, MoveId), Vec<ObservedChoice>>, Diagnostic> {
    let (model, mut occasions) = (fight.model(), IndexMap::<_, Vec<ObservedChoice>>::new());
    let mut battle = BattleRunner::new(
        model,
        Compiled::new(model, Mode::Explore),
        Seeded::new(Stream::new(seed), 0),
        (),
    );
    let (explain, mut options, mut key) =
        (|fault: crate::engine::Fault| fault.explain(model), Vec::new(), Vec::new());
    for number in 1..=BATTLES {
        battle.restart();
        battle.chance = Seeded::new(Stream::new(seed), number);
        while battle.state().phase != Phase::Over {
            if battle.state().phase != Phase::Ask {
                battle.step().map_err(explain)?;
                continue;
            }
            let (actor, dice) = (battle.state().actor(), battle.chance);
            if let (Some(Controller::Expert { effort }), true) = (
                model.unit(actor).controller,
                units.contains(&actor) && !battle.state().is_resting(),
            ) {
                let planned = battle.plan_choice().map_err(explain)?;
                battle.chance = dice;
                battle.options(&mut options).map_err(explain)?;
                battle.save(&mut key);
                let taken = fight
                    .expert()
                    .improve(model, battle.state(), &key, &options, effort)
                    .unwrap_or(planned);
                for ways in
                    options.chunk_by(|a, b| a.action == b.action).filter(|_| options.len() > 1)
                {
                    let occasion = occasion(model, battle.state(), ways, [planned, taken]);
                    occasions
                        .entry((model.unit(actor).kind, ways[0].action))
                        .or_default()
                        .push(occasion);
                }
            }
            fight.answer(&mut battle)?;
        }
    }
    Ok(occasions)
}

fn occasion(
    model: &Model,
    state: State<'_>,
    ways: &[Choice],
    [planned, taken]: [Choice; 2],
) -> ObservedChoice {
    let (actor, action) = (state.actor(), ways[0].action);
    let mut facts = facts_of(model, state, actor, "");
    let enemies = state
        .teams()
        .filter(|&team| team != model.unit(actor).team)
        .flat_map(|team| state.present(team));
    facts.insert(
        "count(enemies)".into(),
        enemies.filter(|&unit| state.is_alive(unit) && !state.is_benched(unit)).count() as f64,
    );
    facts.insert(
        "wave".into(),
        state.teams().map(|team: TeamId| state.wave(team) + 1).max().unwrap_or(1) as f64,
    );
    facts.extend(
        state
            .team_stats(model.unit(actor).team)
            .map(|(name, value)| (format!("team.{name}"), value)),
    );
    facts.insert("round".into(), state.round().into());
    let targets = ways
        .iter()
        .filter_map(|way| way.target)
        .map(|unit| (unit, facts_of(model, state, unit, "target.")));
    ObservedChoice {
        is_taken: taken.action == action,
        is_disputed: planned != taken && [planned.action, taken.action].contains(&action),
        facts,
        targets: targets.collect(),
        target: taken.target,
    }
}

/// The unit's `hp`, its effects, and its stats that can change.
fn facts_of(model: &Model, state: State<'_>, unit: UnitId, prefix: &str) -> Readings {
    let kind = model.kind_of(unit);
    let effects = kind
        .holdings
        .iter()
        .map(|it| (&*model.effects[it.effect.index()].name, state.stacks(unit, it.effect).into()));
    let stats = kind.stat_entries.iter().filter(|stat| !stat.is_word).filter_map(|stat| {
        let column = stat.column.filter(|column| model.layout.key_columns.contains(column))?;
        Some((&*stat.name, state.cell(unit, column)))
    });
    let facts = [("hp", state.cell(unit, HP))].into_iter().chain(effects).chain(stats);
    facts.map(|(name, value)| (format!("{prefix}{name}"), value)).collect()
}

/// How a rule's `on` picks its target.
#[derive(Clone, Copy, PartialEq)]
enum Aim<'a> {
    Weakest,
    Strongest,
    Named(&'a str),
}

impl Aim<'_> {
    fn pick<'o>(
        self,
        model: &Model,
        occasion: &'o ObservedChoice,
    ) -> Option<&'o (UnitId, Readings)> {
        let (targets, by_hp) = (
            || occasion.targets.iter(),
            |a: &&(UnitId, Readings), b: &&(UnitId, Readings)| a.1[0].total_cmp(&b.1[0]),
        );
        match self {
            Self::Weakest => targets().min_by(by_hp),
            Self::Strongest => targets().max_by(by_hp),
            Self::Named(name) => {
                targets().filter(|it| model.kind_of(it.0).template == name).min_by(by_hp)
            }
        }
    }

    fn words(self, action: &Action) -> String {
        let life = match action.target.life {
            Life::Living => "",
            Life::Fallen => "fallen ",
            Life::Benched => "benched ",
            Life::Any => "any ",
        };
        let group = match action.target.group {
            Group::Enemies => "enemy",
            Group::Allies => "ally",
            _ => "unit",
        };
        match self {
            Self::Weakest => format!(" on {life}{group} by lowest it.hp"),
            Self::Strongest => format!(" on {life}{group} by highest it.hp"),
            Self::Named(name) => format!(" on 1 {life}{name} by lowest it.hp"),
        }
    }
}

/// The rule in words, and the share of the occasions in which it does what the expert did.
fn rule_for(model: &Model, action: &Action, occasions: &[ObservedChoice]) -> (String, f64) {
    let is_hit =
        |aim: Aim<'_>, it: &ObservedChoice| aim.pick(model, it).map(|it| it.0) == it.target;
    let mut aims = vec![Aim::Weakest, Aim::Strongest];
    for (unit, _) in occasions.iter().flat_map(|it| &it.targets) {
        let named = Aim::Named(&model.kind_of(*unit).template);
        aims.extend((!aims.contains(&named)).then_some(named));
    }
    let contested = || occasions.iter().filter(|it| it.is_taken && it.targets.len() > 1);
    let aim = aims
        .into_iter()
        .rev()
        .max_by_key(|&aim| contested().filter(|it| is_hit(aim, it)).count())
        .unwrap_or(Aim::Weakest);
    // A rule that finds no target leaves the choice to later ones, so those occasions say nothing of it.
    let judged =
        occasions.iter().filter(|it| it.targets.is_empty() || aim.pick(model, it).is_some());
    let judged: Vec<&ObservedChoice> = judged.collect();
    let mut values: IndexMap<&str, Vec<(f64, [bool; 2])>> = IndexMap::new();
    let rightness = |it: &ObservedChoice| [!it.is_taken, it.is_taken && is_hit(aim, it)];
    for &occasion in &judged {
        let about_target = aim.pick(model, occasion).into_iter().flat_map(|it| &it.1);
        about_target.chain(&occasion.facts).for_each(|(name, &value)| {
            values.entry(name).or_default().push((value, rightness(occasion)))
        });
    }
    let [never, always] =
        [0, 1].map(|fires| judged.iter().filter(|it| rightness(it)[fires]).count());
    let start = format!(
        "{}{}",
        action.name,
        if contested().next().is_some() { aim.words(action) } else { String::new() }
    );
    let mut best = if always >= never {
        (format!("`{start}`"), always)
    } else {
        (format!("hardly ever `{}`", action.name), never)
    };
    // A condition must earn its place, or it would only fit noise.
    let mut least = best.1 + judged.len() / 50;
    for (name, values) in values.into_iter().filter(|(_, values)| values.len() == judged.len()) {
        if let Some((condition, right)) = best_threshold(name, values).filter(|it| it.1 > least) {
            (best, least) = ((format!("`{start} if {condition}`"), right), right);
        }
    }
    (best.0, best.1 as f64 / judged.len().max(1) as f64)
}

/// Each value comes with whether a rule is right not to fire there, and whether it is right to.
fn best_threshold(name: &str, mut values: Vec<(f64, [bool; 2])>) -> Option<(String, usize)> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = |values: &[(f64, [bool; 2])]| {
        [0, 1].map(|fires| values.iter().filter(|it| it.1[fires]).count())
    };
    let (all, mut below, mut best) = (count(&values), [0; 2], None::<(String, usize)>);
    let groups: Vec<_> = values.chunk_by(|a, b| a.0 == b.0).collect();
    for pair in groups.windows(2) {
        below = [0, 1].map(|fires| below[fires] + count(pair[0])[fires]);
        for (sign, bound, right) in [
            ("<=", pair[0][0].0, below[1] + all[0] - below[0]),
            (">=", pair[1][0].0, below[0] + all[1] - below[1]),
        ] {
            if best.as_ref().is_none_or(|best| right > best.1) {
                best = Some((format!("{name} {sign} {}", show(bound)), right));
            }
        }
    }
    best
}
