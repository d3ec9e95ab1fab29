//! Says why a fight was not solved, and what made it large.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Limits, Unsolved};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::engine::Phase;
use crate::flag::Flag;
use crate::graph::{ExploreError, Forecast, Graph, OverBudget, Viewer};
use crate::ids::NodeId;
use crate::model::{Event, Model};

/// How many states are looked at to find what varies.
const SAMPLE: usize = 20_000;

pub(super) fn explain(
    stop: ExploreError,
    model: &Model,
    graph: &Graph,
    limits: Limits,
) -> Unsolved {
    let excess = match stop {
        ExploreError::Fault(fault) => {
            let remedy = "some battles meet this; sample them to find one to replay";
            return Unsolved::Failed(fault.explain(model).help(remedy));
        }
        ExploreError::Cancelled => return Unsolved::Failed(Diagnostic::cancelled()),
        ExploreError::TooLarge(excess) => excess,
    };
    let states = graph.nodes.len();
    let reason = match excess {
        OverBudget::Memory => format!(
            "its states passed the limit of {} MB (`{}`) at {states}; {}",
            limits.max_memory >> 20,
            Flag::MaxMemory,
            what_varies(model, graph)
        ),
        OverBudget::Work => format!(
            "it has too many rolls to try in {states} states; {}",
            what_varies(model, graph)
        ),
        OverBudget::Foreseen(forecast) => {
            format!("{}; {}", what_is_needed(forecast, limits), what_varies(model, graph))
        }
        OverBudget::Paths(node) => {
            format!("{} can fall in too many ways", what_rolls(model, graph, node))
        }
        OverBudget::Dice => {
            "a roll has too many dice and sides for its odds to be worked out".into()
        }
    };
    let advice = match model.controllers().next() {
        Some(_) => "perfect play needs every state, so sample with another policy instead",
        None => &format!(
            "sample it instead: leave out `{}`, and add `{} 0.1%` for a close answer",
            Flag::Exact,
            Flag::Precision
        ),
    };
    let error = Diagnostic::error(format!("this fight is too large to solve exactly: {reason}"))
        .of_kind(ErrorKind::TooLarge);
    Unsolved::TooLarge(
        error.help(advice).help("or solve a smaller one, with fewer units, hit points or dice"),
    )
}

fn what_is_needed(Forecast { states, bytes, .. }: Forecast, limits: Limits) -> String {
    let states = round_down(states);
    if bytes <= limits.max_memory as f64 {
        return format!("it has too many rolls to try in {states} states or more");
    }
    format!(
        "it has {states} states or more, which need at least {} MB, and the limit is {} MB (`{}`)",
        round_down(bytes / f64::from(1 << 20)).max(limits.max_memory >> 20),
        limits.max_memory >> 20,
        Flag::MaxMemory
    )
}

/// Rounds down to two significant figures.
fn round_down(bound: f64) -> u64 {
    let bound = bound as u64;
    bound - bound % 10_u64.pow(bound.max(10).ilog10() - 1)
}

fn what_rolls(model: &Model, graph: &Graph, node: NodeId) -> String {
    let mut viewer = Viewer::new(model, graph);
    let state = viewer.at(node).state();
    match state.phase {
        Phase::Setup => "the starting stats".into(),
        Phase::NewRound if model.heard.has(Event::RoundStart) => {
            "the dice at the start of a round".into()
        }
        Phase::NewRound if state.order().is_empty() && model.initiative.is_some() => {
            format!(
                "the initiative of {} units",
                model.unit_ids().filter(|&unit| state.is_present(unit)).count()
            )
        }
        Phase::Turn if model.kinds.iter().any(|kind| kind.deck.is_some()) => {
            "the cards and dice at the start of a turn".into()
        }
        Phase::Choose | Phase::Ask | Phase::Strike => {
            format!("the dice of one action of `{}`", model.unit(state.actor()).label)
        }
        _ => "the dice of one action or moment".into(),
    }
}

/// Names the things that take most values across a sample of the states.
fn what_varies(model: &Model, graph: &Graph) -> String {
    let mut stats = Vec::new();
    for unit in model.unit_ids().take(100) {
        let columns = model
            .kind_of(unit)
            .stat_entries
            .iter()
            .filter_map(|entry| Some((&entry.name, entry.column?)));
        stats.extend(columns.map(|(name, column)| (unit, name, column, FxHashSet::default())));
    }
    let (mut viewer, mut orders, mut effects) =
        (Viewer::new(model, graph), FxHashSet::default(), FxHashSet::default());
    let (mut gauges, mut decks, mut lines) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let stride = |count: usize| -> usize {
        (count * model.units.len().div_ceil(100)).div_ceil(SAMPLE).max(1)
    };
    let explored = graph.node_ids().step_by(stride(graph.nodes.len())).map(|node| graph.key(node));
    let sampled = graph.sampled.iter().step_by(stride(graph.sampled.len())).map(|key| &key[..]);
    for key in explored.chain(sampled) {
        let state = viewer.at_key(key).state();
        stats.iter_mut().for_each(|(unit, _, column, values)| {
            _ = values.insert(state.cell(*unit, *column).to_bits())
        });
        orders.extend(model.initiative.map(|_| state.order()));
        let units = || model.unit_ids().take(100);
        gauges.insert(
            units().filter_map(|unit| state.gauge(unit)).map(f64::to_bits).collect::<Vec<_>>(),
        );
        lines.insert(units().map(|unit| state.place(unit)).collect::<Vec<_>>());
        let cards = units().flat_map(|unit| {
            let cards = model.kind_of(unit).deck.iter().flat_map(|deck| &deck.cards);
            cards.flat_map(move |card| {
                [card.pile, card.hand].map(|part| state.cell(unit, part) as u32)
            })
        });
        decks.insert(cards.collect::<Vec<_>>());
        let held = model.unit_ids().flat_map(|unit| {
            state
                .effects(unit)
                .into_iter()
                .map(move |held| (unit, held.effect, held.stacks, held.turns))
        });
        effects.insert(held.collect::<Vec<_>>());
    }
    let rounds = graph
        .nodes
        .iter()
        .map(|node| node.round)
        .filter(|&round| round < u32::MAX && model.reads_round)
        .max();
    let mut varying: Vec<(String, usize)> = vec![
        ("the order of turns".into(), orders.len()),
        ("the effects held".into(), effects.len()),
        ("the gauges".into(), gauges.len()),
        ("the cards in piles and hands".into(), decks.len()),
        ("the units' places".into(), lines.len()),
        ("`round`".into(), rounds.unwrap_or(0) as usize),
    ];
    varying.extend(stats.into_iter().map(|(unit, name, _, values)| {
        (format!("{}.{name}", model.unit(unit).label), values.len())
    }));
    varying.retain(|&(_, values)| values > 1);
    varying.sort_by_key(|&(_, values)| Reverse(values));
    let named: Vec<String> = varying
        .iter()
        .take(5)
        .map(|(what, values)| format!("{what} ({values} values or more)"))
        .collect();
    if named.is_empty() {
        "it is very long".into()
    } else {
        format!("what varies most is {}", named.join(", "))
    }
}
