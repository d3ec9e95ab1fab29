//! What the player can do now, and the questions that settle on one thing.

use super::Game;
use super::console::{Console, Quit};
use super::spelling::{Match, match_exactly_or_by_prefix, meant};
use crate::analysis::story::names::{effect_name, stat_name};
use crate::analysis::words::{counted, list, percent};
use crate::engine::{Choice, Fault, Obstacle};
use crate::formula::number::show;
use crate::model::{Action, HP, Model};

const HELP: &str = "Type an action's name, its number or the start of its name. A target may follow \
                    it. `look` shows the board again, and `quit` leaves.";

/// An option, with its chance to win if hints are on.
#[derive(Clone, Copy)]
struct Offer {
    choice: Choice,
    chance: Option<f64>,
    /// The target's.
    hp: f64,
}

/// An action keeps its number while it is unusable, so that the same keys always mean the same.
struct Item<'m> {
    action: &'m Action,
    /// One for each target where there is a choice, or else why it cannot be used.
    offers: Result<Vec<Offer>, String>,
    price: String,
}

pub(super) struct Menu<'m> {
    model: &'m Model,
    items: Vec<Item<'m>>,
}

impl<'m> Menu<'m> {
    /// `chances` follow the engine's options. Without `may_pass`, only those options are offered.
    pub(super) fn new(
        game: &mut Game<'m>,
        chances: Option<Vec<f64>>,
        may_pass: bool,
    ) -> Result<Self, Fault> {
        let (model, actor) = (game.model, game.state().actor());
        let (kind, mut options) = (model.kind_of(actor), Vec::new());
        game.options(&mut options)?;
        if may_pass && options.iter().all(|option| option.action != kind.pass) {
            options.push(Choice { action: kind.pass, target: None });
        }
        let offers = options.iter().enumerate().map(|(place, &choice)| Offer {
            choice,
            chance: chances.as_ref().and_then(|chances| chances.get(place).copied()),
            hp: game.state().hp(choice.target.unwrap_or(actor)),
        });
        let offers: Vec<Offer> = offers.collect();
        let is_shown = |it: &&Action| it.position.index() < kind.listed || it.position == kind.pass;
        let mut items = Vec::new();
        for action in kind.actions.iter().filter(is_shown) {
            let own = offers.iter().filter(|offer| offer.choice.action == action.position);
            let own: Vec<Offer> = own.copied().collect();
            if own.is_empty() && action.position == kind.pass {
                continue;
            }
            let offers = if own.is_empty() { Err(excuse(game, action)?) } else { Ok(own) };
            items.push(Item { action, offers, price: price(game, action) });
        }
        Ok(Self { model, items })
    }

    /// `pass`, if there is nothing else.
    pub(super) fn forced(&self) -> Option<Choice> {
        let mut usable =
            self.items.iter().filter_map(|it| Some((it.action, it.offers.as_ref().ok()?)));
        match (usable.next(), usable.next()) {
            (Some((action, offers)), None) if action.id.is_none() => Some(offers[0].choice),
            _ => None,
        }
    }

    /// Asks until it has an action that can be taken.
    pub(super) fn ask(&self, board: &[String], console: &mut Console) -> Result<Choice, Quit> {
        let screen = [board, &self.lines()].concat();
        console.show(&screen)?;
        loop {
            let line = console.read("action")?;
            let is_action =
                self.items.iter().any(|item| item.action.name.eq_ignore_ascii_case(&line));
            match (&*line.to_lowercase(), is_action) {
                ("quit" | "exit", false) => return Err(console.leave("You quit")),
                ("look", false) => console.show(&screen)?,
                ("help" | "?" | "", false) => console.remark(HELP)?,
                _ => match self.action(&line) {
                    Ok((offers, target)) => {
                        if let Some(choice) = self.aim(offers, target, console)? {
                            return Ok(choice);
                        }
                    }
                    Err(complaint) => console.remark(&complaint)?,
                },
            }
        }
    }

    fn lines(&self) -> Vec<String> {
        let items = (1..).zip(&self.items).map(|(number, Item { action, offers, price })| {
            let remark = match offers {
                Ok(offers) => {
                    let best = offers.iter().filter_map(|offer| offer.chance).reduce(f64::max);
                    format!("{price}{}", hint(best))
                }
                Err(excuse) => format!(" (not now: {excuse})"),
            };
            format!("    {number}. {}{remark}", action.name)
        });
        ["  Actions".to_owned()].into_iter().chain(items).collect()
    }

    /// The offers of the action that a line names, and the target that follows it.
    fn action<'a>(&self, line: &'a str) -> Result<(&[Offer], Option<&'a str>), String> {
        let names: Vec<Vec<&str>> = self.items.iter().map(|it| vec![&*it.action.name]).collect();
        let (word, target) = match line.split_once(char::is_whitespace) {
            Some((word, rest)) if match_exactly_or_by_prefix(line, &names) == Match::Nothing => {
                (word, Some(rest.trim_start().trim_start_matches("on ")))
            }
            _ => (line, None),
        };
        let item = &self.items[pick(word, &names, "action")?];
        let name = &item.action.name;
        let offers =
            item.offers.as_ref().map_err(|why| format!("You cannot use {name}: {why}."))?;
        if target.is_some() && !item.action.leaves_choice {
            return Err(format!("{name} leaves no choice of target, so type it alone."));
        }
        Ok((offers, target))
    }

    /// Settles the target. `None` goes back to the choice of an action.
    fn aim(
        &self,
        offers: &[Offer],
        typed: Option<&str>,
        console: &mut Console,
    ) -> Result<Option<Choice>, Quit> {
        let units = offers.iter().filter_map(|offer| Some(self.model.unit(offer.choice.target?)));
        let names: Vec<Vec<&str>> = units.map(|unit| vec![&*unit.name, &*unit.label]).collect();
        match typed.map(|word| pick(word, &names, "target")) {
            Some(Ok(place)) => return Ok(Some(offers[place].choice)),
            Some(Err(complaint)) => return console.remark(&complaint).map(|()| None),
            None if offers.len() == 1 => return Ok(Some(offers[0].choice)),
            None => {}
        }
        let lines = (1..).zip(offers.iter().zip(&names)).map(|(number, (offer, names))| {
            format!("    {number}. {} ({} hp){}", names[0], show(offer.hp), hint(offer.chance))
        });
        console.show(
            &["  Targets (or `back`)".to_owned()].into_iter().chain(lines).collect::<Vec<_>>(),
        )?;
        loop {
            let line = console.read("target")?;
            let is_unit = names.iter().flatten().any(|name| name.eq_ignore_ascii_case(&line));
            match (&*line.to_lowercase(), is_unit) {
                ("quit" | "exit", false) => return Err(console.leave("You quit")),
                ("back", false) => return Ok(None),
                _ => match pick(&line, &names, "target") {
                    Ok(place) => return Ok(Some(offers[place].choice)),
                    Err(complaint) => console.remark(&complaint)?,
                },
            }
        }
    }
}

fn pick(word: &str, names: &[Vec<&str>], noun: &str) -> Result<usize, String> {
    match meant(word, names) {
        Match::One(place) => Ok(place),
        Match::Several(places) => {
            let fits = list(places.into_iter().map(|place| names[place][0]));
            Err(format!("`{word}` fits more than one {noun}: {fits}."))
        }
        Match::Nothing => {
            let all = list(names.iter().map(|names| names[0]));
            Err(format!("There is no {noun} `{word}`. The choices are {all}."))
        }
    }
}

fn hint(chance: Option<f64>) -> String {
    chance
        .map_or_else(String::new, |chance| format!(": {} to win", percent(chance.clamp(0.0, 1.0))))
}

fn price(game: &mut Game<'_>, action: &Action) -> String {
    let (model, actor) = (game.model, game.state().actor());
    let costs = action.costs.iter().map(|cost| {
        let amount = game.read(&cost.amount, actor).map_or("?".into(), show);
        format!("{amount} of {}", stat_name(model, actor, cost.column))
    });
    if action.costs.is_empty() { String::new() } else { format!(" (costs {})", list(costs)) }
}

/// Why an action is not among the options.
fn excuse(game: &mut Game<'_>, action: &Action) -> Result<String, Fault> {
    let (model, actor) = (game.model, game.state().actor());
    if game.state().is_resting() && !action.anywhere {
        return Ok("it works only in combat".into());
    }
    Ok(match game.why_unusable(action.position)? {
        None | Some(Obstacle::NoTarget) => "it finds no target".into(),
        Some(Obstacle::NotInHand) => "it is not in your hand".into(),
        Some(Obstacle::Blocked(effect)) => format!("{} blocks it", effect_name(model, effect)),
        Some(Obstacle::Requires) => {
            let site = action.requires.as_ref().map_or(action.site, |formula| formula.site);
            format!("it requires {}", model.sites[site.index()].place.text())
        }
        Some(Obstacle::Cooldown) => {
            match action.cooldown.as_ref().and_then(|&(at, _)| game.state().cooldown(actor, at)) {
                Some(turns @ 1..) => format!("its cooldown has {} to go", counted(turns, "turn")),
                _ => "its cooldown lasts for the rest of this turn".into(),
            }
        }
        Some(Obstacle::Cost { column, amount }) => {
            let team_cell = action
                .costs
                .iter()
                .find(|cost| cost.column == column)
                .and_then(|cost| cost.team_cell);
            let (stat, has) = (
                stat_name(model, actor, column),
                show(game.state().cell(team_cell.unwrap_or(actor), column)),
            );
            let more = if column == HP { "more than " } else { "" };
            format!("it needs {more}{} of {stat}, and you have {has}", show(amount))
        }
    })
}
