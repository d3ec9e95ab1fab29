//! What is perfect play, and how far is my policy from it?

mod advice;
mod floor;

use super::compare::{differences, fitting};
use super::run;
use crate::analysis::cases::{Case, Edit, blame};
use crate::analysis::figures::measured::total;
use crate::analysis::results::ColumnKind::{Count, Number, Rate, Text};
use crate::analysis::results::words::{list, percent, points};
use crate::analysis::results::{Command, Report, Table, TableName, row};
use crate::analysis::story::situation::Situation;
use crate::analysis::study::gather::{CaseOutput, Gatherer, Outline, Wanted};
use crate::analysis::study::{Method, Study};
use crate::diagnostic::{Diagnostic, Error};
use crate::exact::Perfect;
use crate::fight::{Fight, Unsolved};
use crate::flag::Flag;
use crate::ids::{TeamId, UnitId};
use crate::model::{AbilityOrigin, Controller, Model};
use crate::tally::Tally;

const OPTIMAL: &str = "optimal";

/// A smaller shortfall is within the solver's error.
const SLIGHT: f64 = 1e-9;

/// Solves for a unit or a team, by default the first unit.
pub(crate) fn solve(case: &Case, who: Option<&str>, study: &Study) -> Result<Report, Error> {
    let (asked, study) = (study, &Study { method: Method::Exact, ..study.clone() });
    let given = |policy: &str| -> Result<Model, Error> {
        let policy = who.map_or(policy.to_owned(), |who| format!("{who}={policy}"));
        study.build(&case.edited(&[Edit::policy(&policy)?])?)
    };
    // Whom `--policy` would reach is found by seeing whom it changes.
    let (perfect, other) = (given(OPTIMAL)?, given("random")?);
    let is_meant =
        |&unit: &UnitId| -> bool { perfect.unit(unit).controller != other.unit(unit).controller };
    let units: Vec<UnitId> = perfect.unit_ids().filter(is_meant).collect();
    let Some(&first) = units.first() else { return Err(nobody(who).into()) };
    let team = perfect.unit(first).team;
    if units.iter().any(|&unit| perfect.unit(unit).team != team) {
        let error = Diagnostic::error("this unit is on more than one team");
        return Err(error.help(format!("name one of the teams with {}", Flag::As)).into());
    }

    let wanted = Wanted::among(&study.tables);
    let outline = Outline::new(Command::Solve, std::slice::from_ref(case), study);
    let mut gathered = Gatherer::new(outline, &wanted);
    let fight = match Fight::try_new(perfect, study.custom, study.effort, study.progress) {
        Err(Unsolved::TooLarge(why))
            if asked.method != Method::Exact && !case.definition.has_own_policy(floor::EXPERT) =>
        {
            return floor::find(case, who, &units, &why, asked);
        }
        fight => fight?,
    };
    let optimal = Case { label: OPTIMAL.to_owned(), ..case.clone() };
    let mut measured = study.measure(&optimal, &fight)?;
    measured.story = study.story(&fight)?;
    let unused = unused_actions(fight.model(), &units, &measured.tally);
    let mut wins = vec![chance_to_win(&measured.tally, team)];
    gathered.add(wanted.output_of(measured));
    let decisions = decisions(&fight, study)?;
    let team_name = fight.model().teams[team.index()].name.clone();
    drop(fight);

    let mut rivals = fitting(case, who.map(|who| (who, first)), study)?;
    let own = study.build(case)?;
    let planners: Vec<UnitId> =
        units.into_iter().filter(|&it| own.unit(it).controller.is_none()).collect();
    rivals.drain(..usize::from(planners.is_empty()));
    let measure = |study: &Study, index: usize| -> Result<(f64, CaseOutput), Error> {
        let case = &rivals[index];
        let measured = study.fight(case).and_then(|fight| study.measure(case, &fight));
        let measured = measured.map_err(|error| blame(case, error))?;
        Ok((chance_to_win(&measured.tally, team), wanted.output_of(measured)))
    };
    study.in_order(rivals.len(), measure, |(win, output)| {
        wins.push(win);
        gathered.add(output);
    })?;

    let own_label = rivals.first().filter(|_| !planners.is_empty()).map(|own| &*own.label);
    let (mistakes, costliest) = mistakes(own, &planners, own_label.unwrap_or(OPTIMAL), study)?;
    let mut headline = format!("Perfect play wins {} for {team_name}.", percent(wins[0]));
    match own_label.map(|label| (label, wins[0] - wins[1])) {
        Some((label, gap)) if gap > SLIGHT => {
            headline += &format!(" The policy in use, {label}, is {} short of it.", points(gap));
        }
        Some((label, gap)) if gap > -SLIGHT => headline += &format!(" So does {label}."),
        _ => {}
    }
    let report = &mut gathered.report;
    report.notes.extend(whose_rate(team, &report.team, &team_name));
    let is_short = |rival: usize| wins[0] - wins[rival + 1] > SLIGHT;
    report.notes.extend(shortfalls(
        &rivals,
        &wins,
        is_short,
        ["Short of perfect play", "As good as perfect play"],
    ));
    report.notes.extend(costliest.into_iter().chain(unused));
    let (differences, _) = differences(&gathered);
    gathered.report.tables.extend([differences, mistakes].into_iter().chain(decisions));
    run::explain_timeouts(&mut gathered);
    Ok(gathered.finish(headline))
}

fn nobody(who: Option<&str>) -> Diagnostic {
    let whose = who.map_or("the first unit".to_owned(), |who| format!("`{who}`"));
    Diagnostic::error(format!("there is no perfect play to find for {whose}"))
        .help("it must be on a team, and the file must not have its own policy named `optimal`")
}

fn chance_to_win(tally: &Tally<f64>, team: TeamId) -> f64 {
    total(tally.outcomes[team.index()].rounds.bins().iter().map(|bin| bin.weight))
}

fn whose_rate(team: TeamId, first: &str, name: &str) -> Option<String> {
    (team != TeamId(0))
        .then(|| format!("The tables give the win rate of {first}, so for {name} lower is better."))
}

/// `wins` has the chance of the best play first. `starts` begin the notes on the rivals that are short of it, and the rest.
fn shortfalls(
    rivals: &[Case],
    wins: &[f64],
    is_short: impl Fn(usize) -> bool,
    starts: [&str; 2],
) -> Vec<String> {
    let (short, level): (Vec<usize>, Vec<usize>) =
        (0..rivals.len()).partition(|&rival| is_short(rival));
    let short = list(
        short
            .iter()
            .map(|&it| format!("{} (by {})", rivals[it].label, points(wins[0] - wins[it + 1]))),
    );
    let level = list(level.iter().map(|&it| &*rivals[it].label));
    let notes = starts.into_iter().zip([short, level]).filter(|(_, names)| !names.is_empty());
    notes.map(|(start, names)| format!("{start}: {names}.")).collect()
}

fn unused_actions(model: &Model, units: &[UnitId], tally: &Tally<f64>) -> Vec<String> {
    let named = |is_rare: fn(f64) -> bool| -> String {
        let abilities = model.abilities.iter().zip(&tally.abilities).filter(|(ability, done)| {
            ability.origin == AbilityOrigin::Listed
                && units.contains(&ability.unit)
                && is_rare(done.uses)
        });
        list(abilities.map(|(ability, _)| match units {
            [_] => ability.name.clone(),
            _ => format!("{}'s {}", model.unit(ability.unit).label, ability.name),
        }))
    };
    let (never, rarely) = (named(|uses| uses == 0.0), named(|uses| uses > 0.0 && uses < 1e-6));
    let notes =
        [("never uses", never, ""), ("uses", rarely, " less than once in a million battles")];
    let notes = notes.into_iter().filter(|(_, names, _)| !names.is_empty());
    notes
        .map(|(verb, names, end)| format!("In its own battles, perfect play {verb} {names}{end}."))
        .collect()
}

/// The table, and a sentence on its first row.
fn mistakes(
    mut model: Model,
    units: &[UnitId],
    label: &str,
    study: &Study,
) -> Result<(Table, Option<String>), Error> {
    #[rustfmt::skip]
    let mut table = Table::new(TableName::Mistakes, [
        ("case", Text), ("unit", Text), ("situation", Text), ("round", Count), ("last_round", Count),
        ("chosen", Text), ("better", Text), ("points_lost", Rate), ("visits_per_battle", Number), ("cost", Rate),
    ]);
    if units.is_empty() || !study.tables.contains(&TableName::Mistakes) {
        return Ok((table, None));
    }
    units.iter().for_each(|&unit| model.set_controller(unit, Controller::Optimal));
    let (limits, mut sentence) = (study.effort.limits(), None);
    let perfect = Perfect::find(&model, limits, true, study.progress)?;
    let mut viewer = perfect.viewer(&model);
    for mistake in perfect.mistakes(&model, units, limits, study.progress)? {
        let situation = Situation::of(viewer.at(mistake.node))?;
        let Situation { unit, ref text, .. } = situation;
        let (chosen, better) = (situation.option(mistake.chosen), situation.option(mistake.better));
        let (visits, cost) = (mistake.visits, mistake.cost);
        let rounds = mistake.rounds.map(|span| [*span.start(), *span.end()].map(u64::from));
        sentence.get_or_insert_with(|| {
            let when = match rounds {
                Some([first, last]) if first == last => format!(" in round {first}"),
                Some([first, last]) => format!(" in rounds {first} to {last}"),
                None => String::new(),
            };
            let gain = points(cost / visits);
            format!("At ({text}){when}, {unit} chooses {chosen}; {better} wins {gain} more.")
        });
        let [first, last] = [0, 1].map(|end| rounds.map(|rounds| rounds[end]));
        let lost = cost / visits;
        table
            .rows
            .push(row![label, unit, &**text, first, last, chosen, better, lost, visits, cost]);
    }
    Ok((table, sentence))
}

fn decisions(fight: &Fight, study: &Study) -> Result<Option<Table>, Error> {
    let Some(perfect) = fight.perfect().filter(|_| study.tables.contains(&TableName::Decisions))
    else {
        return Ok(None);
    };
    #[rustfmt::skip]
    let mut table = Table::new(TableName::Decisions, [
        ("case", Text), ("unit", Text), ("situation", Text), ("round", Count), ("last_round", Count),
        ("best", Text), ("win_chance", Rate), ("runner_up", Text), ("runner_up_chance", Rate),
        ("visits_per_battle", Number),
    ]);
    let mut viewer = perfect.viewer(fight.model());
    for best_choice in perfect.best_choices(fight.model(), study.effort.limits(), study.progress)? {
        let situation = Situation::of(viewer.at(best_choice.node))?;
        let mut row = row![OPTIMAL, situation.unit, &*situation.text];
        row.extend(row![
            u64::from(*best_choice.rounds.start()),
            u64::from(*best_choice.rounds.end())
        ]);
        for (option, chance) in [best_choice.best, best_choice.runner_up] {
            row.extend(row![situation.option(option), chance]);
        }
        row.push(best_choice.visits.into());
        table.rows.push(row);
    }
    Ok(Some(table))
}
