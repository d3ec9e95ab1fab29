//! Invents legal scenarios that use most of the language.
//!
//! Every choice is read off a tape of bytes, and a low byte picks the plainest option. So the same tape gives the same
//! game under any names, and a shrunk tape gives a simpler game.

use super::mechanics::{self, Mechanics};

const MOMENTS: [&str; 7] = [
    "turn_start",
    "turn_end",
    "round_start",
    "round_end",
    "any_turn_start",
    "battle_start",
    "expire",
];
const ENCOUNTERS: [&str; 7] =
    ["damaged", "incoming", "attacked", "targeted", "damages", "kill", "death"];
const ACTIONS: [&str; 3] = ["jab", "trick", "stunt"];
const EFFECTS: [&str; 2] = ["hex", "ward"];

const COMMON: &str = r#"
[params]
bonus = [1, 2]
[formulas]
"scaled(x)" = "x * str / 2"
[defaults]
str = 2
armour = 0
mana = 1
max_mana = 2
potions = 1
luck = 1
[damage_types]
sharp = "max(1, amount - target.armour)"
[metrics]
standing = "count(units)"
quick = { value = "round <= 2", when = "won" }
[actions.dud]
target = "self"
tags = ["melee", "brute"]
[actions.attack]
hit = "75%"
damage = "str"
[actions.potion]
target = "ally"
anywhere = true
cost = { potions = 1 }
heal = 2
"#;

pub(super) type Names = [&'static str; 4];

pub(super) struct Game {
    pub(super) text: String,
    /// The starting `hp` of each unit for which it is a plain number.
    pub(super) health: Vec<(&'static str, f64)>,
    /// No unit hurts itself, pays with `hp` or is healed past `max_hp`.
    pub(super) is_gentle: bool,
}

/// The keys that only large games have.
const EXTRAS: &str = r#"
[policies.wary]
params = { danger = 9 }
rules = ["potion on ally by lowest it.hp / it.max_hp if target.hp < danger", "attack on enemy by lowest it.hp"]
[units.veteran]
name = "Old hand"
policy = "wary:12"
blunder = "20%"
stats = { hp = 25, str = "once(d3 + 1)" }
extends = "#;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    /// It can nearly always be solved.
    Small,
    /// It has up to about a hundred units, and numbers of every size.
    Large,
}

pub(super) struct Inventor<'a> {
    pub(super) mechanics: Mechanics,
    tape: std::slice::Iter<'a, u8>,
    names: Names,
    size: Size,
    is_gentle: bool,
}

/// Where a step stands, which decides what it may do.
#[derive(Clone, Copy)]
struct Setting<'a> {
    target_is_enemy: bool,
    /// The actions that it may `use` without making a cycle.
    uses: &'a [&'a str],
    /// Set in a trigger.
    event: Option<&'a str>,
}

pub(super) fn invent(tape: &[u8], names: Names) -> Game {
    invent_sized(tape, names, Size::Small)
}

pub(super) fn invent_sized(tape: &[u8], names: Names, size: Size) -> Game {
    let mut inventor = Inventor {
        tape: tape.iter(),
        names,
        size,
        is_gentle: true,
        mechanics: Mechanics::default(),
    };
    inventor.mechanics = inventor.choose_mechanics();
    inventor.is_gentle = inventor.below(3) == 0;
    let mut text = inventor.teams() + &inventor.rules();
    let mut health = Vec::new();
    for name in names {
        let hp = inventor.pick(match size {
            Size::Small => &["3", "2", "4", "5", "1", "'1 + d2'"],
            Size::Large => &["9", "5", "20", "'3d6'", "60", "1e8"],
        });
        health.extend(hp.parse().map(|hp| (name, hp)));
        text += &inventor.unit(name, hp);
    }
    (0..ACTIONS.len()).for_each(|action| text += &inventor.action(action));
    EFFECTS.iter().for_each(|effect| text += &inventor.effect(effect));
    text += &(inventor.policy() + COMMON);
    text += if inventor.mechanics.has_any { mechanics::COMMON } else { "" };
    if size == Size::Large {
        text += &format!("{EXTRAS}'{}'\n", names[0]);
    }
    Game { text, health, is_gentle: inventor.is_gentle }
}

fn table(name: &str, keys: impl IntoIterator<Item = Option<String>>) -> String {
    keys.into_iter().flatten().fold(format!("[{name}]\n"), |text, key| text + &key + "\n")
}

impl Inventor<'_> {
    pub(super) fn below(&mut self, count: usize) -> usize {
        self.tape.next().map_or(0, |&byte| usize::from(byte) * count / 256)
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(super) fn pick<'t>(&mut self, options: &[&'t str]) -> &'t str {
        options[self.below(options.len())]
    }

    /// One time in `rarity`, the key with one of the values.
    pub(super) fn maybe(&mut self, rarity: usize, key: &str, values: &[&str]) -> Option<String> {
        let (is_given, value) = (self.one_in(rarity), self.pick(values));
        is_given.then(|| format!("{key} = {value}"))
    }

    fn teams(&mut self) -> String {
        if self.size == Size::Large {
            return self.armies();
        }
        let [a, b, c, d] = self.names;
        let teams = match self.below(8) {
            0 | 1 => format!("us = '{a}'\nthem = '{b}'"),
            2 => format!("us = ['{a}', '{c}']\nthem = '{b}'"),
            3 => format!("us = '{a}'\nthem = ['{b} * 2']"),
            4 => format!("us = '{a}'\nthem = [['{b}'], ['{d}']]"),
            5 => format!("us = [['{a}'], ['{c}']]\nthem = [['{b}'], ['{d}']]"),
            6 => format!("us = '{a}'\nthem = '{b}'\nothers = '{c}'"),
            _ => format!("us = ['{a}', '{c}']\nthem = ['{b}', '{d}']"),
        };
        table("teams", [Some(self.team_tables(teams))])
    }

    /// The counts lie on both sides of each size at which the rules emit other code.
    fn armies(&mut self) -> String {
        let counts = ["1", "2", "3", "5", "9", "17", "35"];
        let [a, b, c, d] = self.names.map(|name| format!("'{name} * {}'", self.pick(&counts)));
        let teams = match self.below(4) {
            0 => format!("us = [{a}, 'veteran', {c}]\nthem = [{b}, {d}]"),
            1 => format!("us = [[{a}, 'veteran'], [{c}]]\nthem = [[{b}], [{d}, {b}]]"),
            2 => format!("us = [{a}, 'veteran']\nthem = [{b}, {d}]\nothers = {c}"),
            _ => format!("us = {a}\nthem = {b}\nc = {c}\nd = [[{d}], [{a}]]\ne = 'veteran'"),
        };
        let teams = self.team_tables(teams).replace("max_units = 2", "max_units = 80");
        table("teams", [Some(teams)])
    }

    fn rules(&mut self) -> String {
        let rounds = match self.size {
            Size::Small => ["2", "3", "3", "4", "5"],
            Size::Large => ["3", "5", "8", "12", "20"],
        };
        let initiative = [
            "{ by = 'str', every = 'battle' }",
            "{ by = 'd2 + luck', every = 'battle', ties = 'listed' }",
            "{ by = 'hp', every = 'round' }",
            "{ every = 'round' }",
        ];
        let order = self.order();
        let keys = [
            Some(format!("max_rounds = {}", self.pick(&rounds))),
            self.maybe(3, "initiative", &initiative).filter(|_| order.is_none()),
            self.maybe(4, "simultaneous", &["true"]).filter(|_| order.is_none()),
            order,
            self.maybe(3, "rounding", &["'up'", "'nearest'"]),
        ];
        table("rules", keys)
    }

    fn unit(&mut self, name: &str, hp: &str) -> String {
        let actions = [self.pick(&ACTIONS), self.pick(&["attack", "attack', 'potion"])];
        let policies = ["'random'", "'cunning'", "'cunning'", "'always-attack'"];
        let keys = [
            Some(format!("stats.hp = {hp}")),
            self.maybe(2, "stats.str", &["1", "3", "1.5"]),
            self.maybe(4, "stats.armour", &["1", "0.5"]),
            self.maybe(5, "stats.luck", &["'once(d2)'", "2"]),
            // With `pass` in the list, perfect play can do all that a policy can.
            Some(format!("actions = ['{}', 'pass']", actions.join("', '"))),
            Some(format!("policy = {}", self.pick(&policies))),
            self.maybe(3, "effects", &["'hex'", "'ward'", "['hex', 'ward']"]),
        ];
        let card = ACTIONS.into_iter().find(|&card| card != actions[0]).unwrap();
        table(&format!("units.'{name}'"), keys.into_iter().chain(self.unit_keys(card)))
    }

    fn policy(&mut self) -> String {
        let rules = [
            "'jab'",
            "['potion on ally by lowest it.hp if target.hp < target.max_hp', 'trick']",
            "['stunt if hp > 1', 'attack on enemy by highest it.hp']",
            "['attack on first enemy if round == 1', 'jab if not target.hex']",
            "['attack if target.hp <= str', 'trick if chance(50%)']",
        ];
        let weights = [
            "{ attack = 1, jab = 2, trick = 2, stunt = 2 }",
            "{ attack = 'hp', stunt = 1.5, potion = 1 }",
        ];
        let keys = [
            self.maybe(2, "rules", &rules),
            self.sometimes(3, &["sequence = ['attack', 'jab', 'trick']"]).map(str::to_owned),
            Some(format!("weights = {}", self.pick(&weights))),
            self.maybe(
                3,
                "rest",
                &["'potion on ally by lowest it.hp if target.hp < 3'", "'potion'"],
            ),
        ];
        table("policies.cunning", keys)
    }

    fn enemies(&mut self) -> String {
        let selectors = [
            "enemy",
            "first enemy",
            "random enemy",
            "enemies",
            "2 random enemies",
            "enemy by lowest it.hp",
            "enemy where not it.hex",
            "first enemy by highest it.str",
        ];
        let optional = [
            "random enemy weighted it.hp - 1",
            "2 enemies weighted it.luck",
            "enemy where it.place == 1",
        ];
        self.sometimes(4, &optional).unwrap_or(self.pick(&selectors)).to_owned()
    }

    fn anybody(&mut self) -> String {
        let selectors = [
            "self",
            "ally",
            "allies",
            "other ally",
            "fallen ally",
            "any units",
            "random other unit",
            "us",
        ];
        let basic = if self.one_in(8) { self.names[0] } else { self.pick(&selectors) };
        self.sometimes(8, &["benched allies"]).unwrap_or(basic).to_owned()
    }

    fn action(&mut self, index: usize) -> String {
        let target_is_enemy = !self.one_in(4);
        let target = if target_is_enemy { self.enemies() } else { self.anybody() };
        let setting = Setting { target_is_enemy, uses: &ACTIONS[..index], event: None };
        let around = Setting { target_is_enemy: false, ..setting };
        let cooldown = self.maybe(3, "cooldown", &["0", "1", "2"]);
        // The cooldown keeps a turn from going on for ever.
        let again = if cooldown.is_some() && self.one_in(2) { ", { again = true }" } else { "" };
        let shared = if self.mechanics.has_any { "{ team.points = 1 }" } else { "{ mana = 1 }" };
        let costs = ["{ mana = 1 }", shared, "{ mana = 1, potions = 1 }", "{ hp = 1 }"];
        let keys = [
            Some(format!("target = '{target}'")),
            cooldown,
            self.maybe(4, "cost", &costs[..if self.is_gentle { 3 } else { 4 }]),
            self.maybe(6, "requires", &["'hp > 1'", "'not ward'", "'round > 1'"]),
            self.maybe(6, "success", &["'50%'", "'d3 > 1'"]),
            self.maybe(6, "repeat", &["2", "'d2'", "'luck'"]),
            self.one_in(8).then(|| format!("before = {}", self.step(around))),
            self.one_in(8).then(|| format!("after = {}", self.step(around))),
            Some(format!("steps = [{}{again}]", self.steps(setting))),
        ];
        table(
            &format!("actions.{}", ACTIONS[index]),
            keys.into_iter().chain(self.action_keys(&target)),
        )
    }

    fn effect(&mut self, name: &str) -> String {
        let countdowns = ["'turn_start'", "'round_end'", "'any_turn_start'"];
        let turns = self.maybe(2, "turns", &["1", "2", "'d2'"]);
        let countdown = self.maybe(2, "countdown", &countdowns).filter(|_| turns.is_some());
        let mut keys = vec![
            Some(format!("let.power = {}", self.pick(&["1", "'source.luck'", "'d2'"]))),
            turns,
            countdown,
            self.maybe(3, "stacks", &["2", "2\nseparate = true"]),
            self.maybe(4, "add", &["{ str = 1 }", "{ armour = 'power' }", "{ luck = 1 }"]),
            self.maybe(6, "multiply", &["{ str = 1.5 }", "{ str = 0.5 }"]),
            self.maybe(6, "blocks", &["'attack'", "'all'", "'hex'", "['jab', 'trick']"]),
        ];
        keys.push(self.sometimes(2, &["tags = 'brute'"]).map(str::to_owned));
        let mut sorts = [MOMENTS, ENCOUNTERS];
        if self.mechanics.has_any && self.one_in(2) {
            sorts[self.below(2)] = mechanics::EVENTS;
        }
        for events in sorts {
            let (is_heard, event) = (!self.one_in(3), self.pick(&events));
            let setting = Setting { target_is_enemy: false, uses: &ACTIONS, event: Some(event) };
            let soak = if event == "incoming" { "{ let.amount = 'amount - power' }, " } else { "" };
            keys.push(is_heard.then(|| format!("on.{event} = [{soak}{}]", self.steps(setting))));
        }
        table(&format!("effects.{name}"), keys)
    }

    fn steps(&mut self, setting: Setting<'_>) -> String {
        let first = self.step(setting);
        if self.one_in(3) { format!("{first}, {}", self.step(setting)) } else { first }
    }

    fn amount(&mut self) -> &'static str {
        if let Some(amount) = self.optional_amount() {
            return amount;
        }
        if self.size == Size::Large && self.one_in(2) {
            return self.pick(&[
                "'4d6kh3'",
                "'2d20kl1 / 3'",
                "'20d6 / 17'",
                "'dice(luck, d4 + 1)'",
                "'between(90, 110) / 100 * str * 200 / (200 + abs(target.armour))'",
                "'large(d2, d6, str, luck)'",
                "'choose(d3, 1, str, d8)'",
                "'total(allies where it.hp < it.max_hp, it.str) / 4'",
                "'highest(2 first enemies by lowest it.hp, it.luck)'",
                "'clamp(lowest(any units, it.str), 1, 3)'",
                "'sqrt(target.hp) + luck ^ 1.5'",
                "'if(hp > 4 and (ward or d2 == 1), ceil(str), round(str / 3))'",
                "'d6 * 1e5'",
            ]);
        }
        self.pick(&[
            "1",
            "'str'",
            "'d2'",
            "'d3 - 1'",
            "'2d2kh1'",
            "'between(0, 2)'",
            "'successes(2, 30%)'",
            "'scaled(d2) + 0.1'",
            "'bonus[d2]'",
            "'if(chance(25%), 3, 1)'",
            "'target.hp / 2'",
            "'dealt + luck'",
            "'count(enemies)'",
            "'1 + target.hex'",
            "'mod(round, 2) + wave - 1'",
        ])
    }

    fn step(&mut self, setting: Setting<'_>) -> String {
        let must_aim = setting.event.is_some_and(|event| !MOMENTS.contains(&event));
        let (to, hits_enemy) = match self.below(6) {
            0..3 if !must_aim => (None, setting.target_is_enemy),
            0..2 => (Some("target".to_owned()), false),
            2 => (Some(self.pick(&["self", "source"]).to_owned()), false),
            3 | 4 => (Some(self.enemies()), true),
            _ => (Some(self.anybody()), false),
        };
        // A trigger's dealer is the effect's source, who may be its victim too.
        let may_hurt = !self.is_gentle || (hits_enemy && setting.event.is_none());
        let deed = match self.below(12) {
            0..3 if may_hurt => format!("damage = {}", self.amount()),
            3 if may_hurt => format!("damage = {}, type = 'sharp'", self.amount()),
            4 if may_hurt => format!("let.x = {}, damage = 'x', apply = 'hex'", self.amount()),
            5 if !self.is_gentle && self.one_in(3) => "heal = 1, overheal = true".to_owned(),
            0 | 5 => format!("heal = {}", self.amount()),
            1 | 6 => format!("apply = {}", self.pick(&["'hex'", "'ward'", "{ hex = 2 }"])),
            7 => format!("remove = {}", self.pick(&["'hex'", "'ward'", "{ hex = 1 }"])),
            8 if !setting.uses.is_empty() && (to.is_none() || !self.is_gentle) => {
                format!("use = '{}'", self.pick(setting.uses))
            }
            9 => {
                format!("when = 'chance(20%)', end = {}", self.pick(&["'fled'", "'win'", "'them'"]))
            }
            2 | 10 => format!("change.{}", self.pick(&["mana = 1", "str = -0.5", "armour = 1"])),
            3 => "set = { str = 'target.luck', mana = 0 }".to_owned(),
            _ => "apply = 'ward'".to_owned(),
        };
        let deed = self.optional_step_keys().map_or(deed, str::to_owned);
        let has_cause = setting.event.is_some_and(|event| ENCOUNTERS.contains(&event));
        let last = if has_cause && self.one_in(2) {
            "'action.melee or action.sharp'"
        } else {
            "'dealt > 0'"
        };
        let conditions = ["'target.hp > 1'", "'hp < max_hp'", "'d2 == 1'", last];
        let hit = self.maybe(3, "hit", &["'50%'", "'d4 + luck >= 4'", "'1 / 3'"]);
        let misses = ["{ to = 'self', apply = 'ward' }", "{ to = 'random enemy', apply = 'hex' }"];
        let keys = [
            to.map(|to| format!("to = '{to}'")).filter(|_| !deed.starts_with("to =")),
            self.maybe(5, "when", &conditions).filter(|_| !deed.contains("when")),
            self.maybe(4, "miss", &misses).filter(|_| hit.is_some()),
            hit,
            (self.size == Size::Large && self.one_in(8)).then(|| "say = '{self}: {hp}'".into()),
            Some(deed),
        ];
        format!("{{ {} }}", keys.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
