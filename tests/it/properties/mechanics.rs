//! The mechanics that an invented game may have besides the basic ones.

use super::invent::Inventor;

pub(super) const EVENTS: [&str; 7] =
    ["any_death", "any_turn_end", "enter", "any_enter", "used", "any_death", "used"];

pub(super) const COMMON: &str = r#"
[tables]
chart = [["", "calm", "wild"], ["calm", 1, 2], ["wild", "d2", 0.5]]
[units.whelp]
tags = "brute"
stats = { hp = "d2", mood = "wild" }
actions = "attack"
effects = "ward"
"#;

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    Plain,
    Gauge,
    EachTurn,
    ChoosingFirst,
    Strict,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mechanics {
    pub(super) has_any: bool,
    order: Order,
    has_bench: bool,
    has_decks: bool,
    has_summons: bool,
}

impl Inventor<'_> {
    pub(super) fn choose_mechanics(&mut self) -> Mechanics {
        use Order::*;
        let has_any = !self.one_in(3);
        let order = [Plain, Gauge, EachTurn, ChoosingFirst, Strict][self.below(5)];
        let [has_bench, has_decks, has_summons] = [(); 3].map(|()| self.one_in(3));
        if has_any {
            Mechanics { has_any, order, has_bench, has_decks, has_summons }
        } else {
            Mechanics::default()
        }
    }

    /// Writes each `name = units` as a table.
    pub(super) fn team_tables(&mut self, teams: String) -> String {
        if !self.mechanics.has_any {
            return teams;
        }
        let bench = if self.mechanics.has_bench { ", active = 1" } else { "" };
        let stats = "stats = { points = 1, max_points = 2 }";
        let tables = teams.lines().filter_map(|line| line.split_once(" = "));
        tables
            .map(|(name, units)| {
                format!("{name} = {{ units = {units}, max_units = 2, {stats}{bench} }}\n")
            })
            .collect()
    }

    /// Nothing, if the game keeps to initiative and plain simultaneous rounds.
    pub(super) fn order(&mut self) -> Option<String> {
        let initiative = self.pick(&[
            "",
            "initiative.every = 'battle'",
            "initiative = { by = 'str', every = 'turn' }",
        ]);
        let (start, ties) =
            (self.pick(&["0", "'50%'", "'d2 / 4'"]), self.pick(&["random", "listed", "advanced"]));
        let round = self.pick(&["", ", round = 0.75"]);
        Some(match self.mechanics.order {
            Order::Plain => return None,
            Order::Gauge => format!(
                "gauge = {{ speed = 'min(str, 3)', full = 2, start = {start}, ties = '{ties}'{round} }}"
            ),
            Order::EachTurn => "initiative = { by = 'str + hp', every = 'turn' }".to_owned(),
            Order::ChoosingFirst => format!("choose = 'round_start'\n{initiative}"),
            Order::Strict => format!("simultaneous = 'strict'\n{initiative}"),
        })
    }

    /// `card` is not among the unit's actions.
    pub(super) fn unit_keys(&mut self, card: &str) -> Vec<Option<String>> {
        let decks = [
            format!("{{ cards = ['{card} * 2', 'dud'], draw = 1 }}"),
            format!("{{ cards = ['{card}', 'dud'], draw = 1, keep = true, max_hand = 2 }}"),
        ];
        let Mechanics { has_any, has_decks, .. } = self.mechanics;
        let keys = [
            Some(format!("stats.mood = {}", self.pick(&["'calm'", "'wild'"]))),
            self.maybe(2, "tags", &["'brute'"]),
            self.maybe(6, "actions_per_turn", &["2", "'min(luck, 2)'"]),
            self.maybe(2, "deck", &[&decks[0], &decks[1]]).filter(|_| has_decks),
        ];
        keys.into_iter().filter(|_| has_any).collect()
    }

    pub(super) fn action_keys(&mut self, target: &str) -> Vec<Option<String>> {
        let chooses_first = matches!(self.mechanics.order, Order::ChoosingFirst | Order::Strict);
        let keys = [
            self.maybe(3, "together", &["true"]),
            self.maybe(3, "retarget", &["true"]).filter(|_| target != "self"),
            self.maybe(2, "tags", &["'melee'"]),
            self.maybe(3, "exhaust", &["true"]).filter(|_| self.mechanics.has_decks),
            self.maybe(2, "priority", &["1", "'-luck'"]).filter(|_| chooses_first),
        ];
        keys.into_iter().filter(|_| self.mechanics.has_any).collect()
    }

    /// One time in `rarity`, one of the options, if the game has any of these mechanics.
    pub(super) fn sometimes<'t>(&mut self, rarity: usize, options: &[&'t str]) -> Option<&'t str> {
        let (is_given, option) = (self.one_in(rarity), self.pick(options));
        (is_given && self.mechanics.has_any).then_some(option)
    }

    pub(super) fn optional_amount(&mut self) -> Option<&'static str> {
        let mut amounts = vec![
            "'chart[mood, target.mood]'",
            "'target.place'",
            "'team.points'",
            "'target.brute + target.acting + target.enemy'",
            "'2d2r1 - 2'",
            "'min(d2!, 3)'",
        ];
        amounts
            .extend((self.mechanics.order == Order::Gauge).then_some("'2 * target.gauge + time'"));
        self.sometimes(3, &amounts)
    }

    /// The keys of a step.
    pub(super) fn optional_step_keys(&mut self) -> Option<&'static str> {
        let Mechanics { order, has_bench, has_decks, has_summons, .. } = self.mechanics;
        let mut keys = vec![
            "move = -1",
            "move = 1",
            "change.team.points = 1",
            "set.team.points = 0",
            "set.mood = 'wild'",
            "heal = 1, revive = false",
        ];
        let mut add = |is_allowed: bool, more: &[&'static str]| {
            keys.extend(more.iter().filter(|_| is_allowed))
        };
        add(order == Order::Gauge, &["advance = '12.5%'", "advance = '-50%'", "advance = '-25%'"]);
        add(has_bench, &["to = 'first benched ally', swap = true"; 3]);
        add(has_decks, &["draw = 1", "discard = 1", "add_card = 'dud'"]);
        add(has_summons, &["summon = 'whelp'"; 4]);
        self.sometimes(3, &keys)
    }
}
