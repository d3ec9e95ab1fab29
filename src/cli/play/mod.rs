//! `oddsmith play`.

mod board;
mod console;
mod menu;
mod spelling;

use std::path::PathBuf;

use super::options::ScenarioArgs;
use super::{bar, warn};
use crate::analysis::story::{self, EventLog, Narrator, cast};
use crate::chance::{Seeded, Stream};
use crate::diagnostic::{Diagnostic, Error};
use crate::engine::{BattleRunner, Phase};
use crate::fight::Fight;
use crate::ids::UnitId;
use crate::model::Model;
use console::{Console, Quit};
use menu::Menu;

type Game<'m> = BattleRunner<'m, Seeded, EventLog<'m>>;

/// How does it feel?
///
/// You choose for one unit, and the others follow their policies. Type an action's name, its number or
/// the start of its name; `quit` leaves.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith play dragon.toml --seed random
  oddsmith play dragon.toml --hints
  oddsmith play classes.toml --as archer --policy mage=optimal
  oddsmith play party.toml --as cleric --as wizard")]
pub(super) struct PlayArgs {
    /// The scenario
    file: PathBuf,
    /// The unit to play, or a whole team; may repeat [default: the first unit]
    #[arg(long = "as", value_name = "UNIT")]
    units: Vec<String>,
    /// Show each option's chance to win, if you play perfectly from then on
    #[arg(long)]
    hints: bool,
    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl PlayArgs {
    pub(super) fn execute(&self) -> Result<(), Error> {
        let case = self.scenario.one_case(&self.file)?;
        let mut model = case.definition.build(&[])?;
        warn(&[&case.definition.notices[..], &model.warnings].concat());
        let players = self.players(&model)?;
        let is_solved = model.seat_players(&players, self.hints);
        let seed = self.scenario.seed.value;
        let title = if model.title.is_empty() { &case.file } else { &model.title };
        let title = format!("{title} (seed {seed})");
        let fight =
            bar::showing(|progress| Fight::new(model, &[], self.scenario.effort(), progress))
                .map_err(|error| self.advise(error))?;

        let mut table = PlaySession {
            game: fight.narrated(Seeded::new(Stream::new(seed), 1), EventLog::new(fight.model())),
            narrator: Narrator::new(fight.model()),
            console: Console::new(),
            fight: &fight,
            players,
            hints: self.hints,
            is_solved,
        };
        match table.play(title) {
            Ok(()) | Err(Quit::Left) => Ok(()),
            Err(Quit::Failed(error)) => {
                // The error matters more than whether the story that led to it can be shown.
                let _ = table.narrate();
                Err(error.into())
            }
        }
    }

    fn players(&self, model: &Model) -> Result<Vec<UnitId>, Diagnostic> {
        let mut players = if self.units.is_empty() { vec![UnitId(0)] } else { Vec::new() };
        for word in &self.units {
            let named = |error: Diagnostic| -> Diagnostic {
                Diagnostic { message: format!("--as: {}", error.message), ..error }
            };
            players.extend(model.units_called(word).map_err(named)?);
        }
        Ok(players)
    }

    fn advise(&self, mut error: Error) -> Error {
        if let Some(first) = error.diagnostics.first_mut().filter(|_| self.hints) {
            first.help = vec!["hints need the fight solved, so play it without --hints".into()];
        }
        error
    }
}

/// A game in progress, and who sits at it.
struct PlaySession<'m> {
    fight: &'m Fight,
    game: Game<'m>,
    narrator: Narrator<'m>,
    console: Console,
    players: Vec<UnitId>,
    hints: bool,
    /// The player must keep to the options that the solver has tried.
    is_solved: bool,
}

impl PlaySession<'_> {
    fn play(&mut self, title: String) -> Result<(), Quit> {
        story::advance(self.fight, &mut self.game)?;
        self.console.show(&[title])?;
        self.console.show(&cast::introduce(&mut self.game, &self.players))?;
        loop {
            let state = self.game.state();
            if let Some(outcome) = state.outcome() {
                self.narrate()?;
                return self.console.show(&cast::ending(
                    self.fight.model(),
                    self.game.state(),
                    outcome,
                ));
            } else if state.phase == Phase::Ask && self.players.contains(&state.actor()) {
                self.take_turn()?;
            } else {
                story::advance(self.fight, &mut self.game)?;
            }
        }
    }

    fn narrate(&mut self) -> Result<(), Quit> {
        self.console.show(&self.narrator.catch_up(&mut self.game.observer))
    }

    fn take_turn(&mut self) -> Result<(), Quit> {
        let model = self.fight.model();
        let chances = if self.hints { self.fight.chances(&mut self.game) } else { None };
        let menu =
            Menu::new(&mut self.game, chances, !self.is_solved).map_err(|it| it.explain(model))?;
        let choice = match menu.forced() {
            Some(pass) => pass,
            None => {
                self.narrate()?;
                let board = board::draw(&mut self.game);
                menu.ask(&board, &mut self.console)?
            }
        };
        self.game.decide(choice).map_err(|fault| fault.explain(model))?;
        story::note_modified_stats(&mut self.game);
        Ok(())
    }
}
