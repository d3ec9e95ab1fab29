//! Every key of a scenario, listed once. The loader, its suggestions and the schema all go by these lists.

use Shape::*;

pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    /// What an editor shows for it.
    pub(super) description: &'static str,
}

/// What a key's value may look like.
pub(super) enum Shape {
    Formula,
    Text,
    Flag,
    Version,
    Choice(&'static [&'static str]),
    /// Any text, with some examples.
    Suggested(&'static [&'static str]),
    /// A list, or one item alone.
    List(&'static Shape),
    /// A table whose keys are the user's own names.
    Named(&'static Shape),
    Either(&'static Shape, &'static Shape),
    /// A table with these keys and no others.
    Table(&'static [Key]),
    AnyTable,
    /// A table with the keys of [`INCLUDE`], of which `file` is required.
    Include,
    /// A table with the keys of [`ACTION`] and [`STEP`].
    Action,
    Steps,
    /// Stats of a unit or of its team.
    Stats,
    /// A team's units, or its waves.
    Members,
    LookupTable,
}

const SELECTOR: Shape =
    Suggested(&["self", "target", "enemy", "ally", "enemies", "allies", "random enemy"]);

/// Things by name, or a table of how many of each.
const COUNTED: Shape = List(&Either(&Text, &Named(&Formula)));

const fn key(name: &'static str, shape: Shape, description: &'static str) -> Key {
    Key { name, shape, description }
}

pub(super) fn names(keys: &[Key]) -> impl Iterator<Item = &'static str> + Clone {
    keys.iter().map(|key| key.name)
}

pub(super) fn has(keys: &[Key], name: &str) -> bool {
    names(keys).any(|known| known == name)
}

pub(super) const TOP: &[Key] = &[
    key("format", Version, "The version of the file format."),
    key("title", Text, "A heading for reports."),
    key(
        "include",
        List(&Either(&Text, &Include)),
        "Scenario files and rosters to build on. Later ones win.",
    ),
    key("params", Named(&List(&Formula)), "Named numbers, formulas of them, or lists."),
    key("formulas", Named(&Formula), "Named formulas, worked out wherever they are read."),
    key("words", List(&Text), "Names that are values, such as elements."),
    key("tables", Named(&LookupTable), "Lookup tables: a sheet, or rows that start with headings."),
    key("defaults", Named(&Formula), "Stats for every unit that lacks its own."),
    key(
        "teams",
        Named(&Either(&Members, &Table(TEAM))),
        "Two or more. The win rate is the first one's.",
    ),
    key("units", Named(&Table(UNIT)), "Who can fight."),
    key("rules", Table(RULES), "How a battle runs."),
    key("actions", Named(&Action), "What a unit can do in its turn."),
    key("damage_types", Named(&Formula), "Armour and resistances, as formulas of `amount`."),
    key("effects", Named(&Table(EFFECT)), "Conditions that sit on a unit."),
    key("policies", Named(&Table(POLICY)), "How a unit picks its action."),
    key(
        "metrics",
        Named(&Either(&Formula, &Table(METRIC))),
        "Your own figures, taken as a battle ends.",
    ),
    key("cases", Named(&Table(CASE)), "Named variants of the fight, and what they should give."),
];

pub(super) const INCLUDE: &[Key] = &[
    key("file", Text, "The path, from this file's folder."),
    key("unit", List(&Text), "The column that identifies a unit, or several that do together."),
    key("extends", Text, "The parent of the rows that name none."),
    key(
        "columns",
        Either(&Named(&Text), &List(&Text)),
        "New names for headers, or a list of headers for a sheet without.",
    ),
    key(
        "encoding",
        Suggested(&["utf-8", "windows-1250", "windows-1251", "windows-1252", "gbk", "shift_jis"]),
        "The encoding of a text file. Default: detected.",
    ),
];

pub(super) const TEAM: &[Key] = &[
    key("units", Members, "Who is in it: a list, or a list of lists for waves."),
    key("active", Formula, "How many of a wave take the field. The others are on the bench."),
    key("max_units", Formula, "A summon is lost if so many are on the field. Default: 20."),
    key("stats", Named(&Formula), "Stats that its units share, read as `team.NAME`."),
];

pub(super) const UNIT: &[Key] = &[
    key("name", Text, "The name that reports show."),
    key("extends", Text, "A unit to start from. Stats are merged, other keys replaced."),
    key("stats", Named(&Formula), "Starting values. Every unit needs `hp`."),
    key("actions", List(&Text), "The actions that it can choose from."),
    key(
        "policy",
        Suggested(&[
            "always-attack",
            "defend-low-hp",
            "potion-threshold",
            "random",
            "optimal",
            "expert",
        ]),
        "A policy: NAME, NAME:VALUE or NAME:a=1:b=2.",
    ),
    key("effects", COUNTED, "Effects that it starts with, by name or as a table of stacks."),
    key("tags", List(&Text), "Labels that formulas read, as in `target.undead`."),
    key("deck", Table(DECK), "Actions that it can use only while they are in its hand."),
    key("blunder", Formula, "The chance that a choice in battle is made at random. Default: 0."),
    key("actions_per_turn", Formula, "How many actions a turn has, or \"any\". Default: 1."),
];

pub(super) const DECK: &[Key] = &[
    key("cards", List(&Text), "Actions, with their copies, as in \"strike * 5\"."),
    key("draw", Formula, "Cards drawn as each of its turns begins."),
    key("keep", Flag, "The hand is kept from turn to turn."),
    key("max_hand", Formula, "Drawing stops at this many cards. Default: 10."),
];

pub(super) const RULES: &[Key] = &[
    key("max_rounds", Formula, "A battle times out after this many rounds. Default: 1000."),
    key(
        "initiative",
        Table(INITIATIVE),
        "The order of turns. Default: as the teams list their units.",
    ),
    key("gauge", Table(GAUGE), "Turns come as each unit's speed gauge fills."),
    key("choose", Choice(&["turn", "round_start"]), "When units pick their actions."),
    key(
        "simultaneous",
        Either(&Flag, &Choice(&["strict"])),
        "The felled still take their turns, or all acts at once.",
    ),
    key("rounding", Choice(&["down", "nearest", "up"]), "How amounts become whole."),
];

pub(super) const INITIATIVE: &[Key] = &[
    key("by", Formula, "The highest goes first. Without it the order is random."),
    key("every", Choice(&["round", "battle", "turn"]), "How often the order is worked out."),
    key("ties", Choice(&["random", "listed"]), "How equals are ordered. Default: random."),
];

pub(super) const GAUGE: &[Key] = &[
    key("speed", Formula, "What a unit's gauge gains in one unit of time."),
    key("full", Formula, "A unit takes a turn when its gauge gets here. Default: 100."),
    key("round", Formula, "How much time a round spans. Default: 1."),
    key("start", Formula, "The share of `full` that a unit enters with. Default: 0."),
    key("ties", Choice(&["random", "listed", "advanced"]), "Who is next among the full."),
];

pub(super) const ACTION: &[Key] = &[
    key("target", SELECTOR, "Whom it acts on. Default: enemy."),
    key("requires", Formula, "A condition that the user must meet."),
    key("cost", Stats, "Stats that the user pays."),
    key("cooldown", Formula, "For how many of its next turns the user must wait."),
    key("success", Formula, "The chance that it works at all, rolled once after paying."),
    key("before", Steps, "Steps that run once on the user, ahead of the targets."),
    key("after", Steps, "Steps that run once on the user, at the end."),
    key("repeat", Formula, "How many times the steps run."),
    key("anywhere", Flag, "It can also be used at rest."),
    key("priority", Formula, "Under `choose = \"round_start\"`, the highest goes first."),
    key("together", Flag, "Its damage lands on every target before any trigger fires."),
    key("retarget", Flag, "Each repeat picks its targets again."),
    key("exhaust", Flag, "As a card, it is gone until the next wave once played."),
    key("tags", List(&Text), "Labels for `blocks`, and for `action.NAME` in triggers."),
    key("steps", Steps, "What it does to each target. One step's keys can stand here instead."),
];

/// They may also stand in an action itself, in place of `steps`.
pub(super) const STEP: &[Key] = &[
    key("to", SELECTOR, "Whom this step acts on. Default: the current target."),
    key("let", Named(&Formula), "Variables for the rest of the steps."),
    key("when", Formula, "The step is skipped unless this holds."),
    key("hit", Formula, "A chance, such as \"75%\", or a condition."),
    key("miss", Steps, "Steps to run when `hit` fails."),
    key("say", Text, "Narration, with {self}, {target} and {FORMULA}."),
    key("damage", Formula, "Hit points to take."),
    key("heal", Formula, "Hit points to restore."),
    key("type", Text, "The entry of [damage_types] that the amount goes through."),
    key("overheal", Flag, "Healing may go past `max_hp`."),
    key("revive", Flag, "Healing may raise a fallen unit. Default: true."),
    key("change", Stats, "Amounts to add to stats other than `hp`."),
    key("set", Stats, "New values for stats other than `hp`."),
    key("remove", COUNTED, "Effects to take off, by name or as a table of stacks."),
    key("apply", COUNTED, "Effects to put on, by name or as a table of stacks."),
    key("advance", Formula, "A share of a full gauge to add, such as \"25%\". Negative delays."),
    key("move", Formula, "Places to move back in the line. Negative moves forward."),
    key("draw", Formula, "Cards to draw."),
    key("discard", Formula, "Cards to discard at random."),
    key("add_card", COUNTED, "Cards to add to the discards, by name or as a table of copies."),
    key("summon", COUNTED, "Units to add to the user's team, by name or as a table of copies."),
    key("swap", Flag, "The user goes to the bench, and the target takes its place."),
    key("use", Text, "Another action for the user to perform."),
    key("again", Flag, "The user then chooses another action in the same turn."),
    key("end", Text, "Ends the battle: a team's name, \"win\", or an outcome of your own."),
];

pub(super) const EFFECT: &[Key] = &[
    key("let", Named(&Formula), "Variables worked out when it is applied, and kept with it."),
    key("turns", Formula, "How long it lasts. Default: for ever."),
    key(
        "countdown",
        Choice(&["turn_end", "turn_start", "round_end", "any_turn_start", "any_turn_end"]),
        "When it loses a turn. Default: turn_end.",
    ),
    key("stacks", Formula, "The most stacks, or copies, that a unit can hold."),
    key("separate", Flag, "Each application is a copy with a timer of its own."),
    key("add", Named(&Formula), "Added to the holder's stats, once per stack."),
    key("multiply", Named(&Formula), "Multiplies the holder's stats, once per stack."),
    key("blocks", List(&Text), "Actions (or \"all\") and effects that it keeps from the holder."),
    key("tags", List(&Text), "Labels for `remove` and `blocks`, which formulas can count."),
    key("on", Table(EVENTS), "Steps to run when something happens."),
];

pub(super) const EVENTS: &[Key] = &[
    key("battle_start", Steps, "The battle or a new wave starts."),
    key("round_start", Steps, "A round starts."),
    key("any_turn_start", Steps, "Anyone's turn starts."),
    key("turn_start", Steps, "The holder's turn starts."),
    key("turn_end", Steps, "The holder's turn ends."),
    key("round_end", Steps, "A round ends."),
    key("expire", Steps, "The effect has run out."),
    key("targeted", Steps, "An enemy is about to act on the holder."),
    key("attacked", Steps, "An enemy has acted on the holder, hit or miss."),
    key("incoming", Steps, "The holder is about to take `amount`, which a `let` may replace."),
    key("damaged", Steps, "The holder lost `amount` and still stands."),
    key("death", Steps, "The holder's `hp` reached 0."),
    key("damages", Steps, "The holder took `amount` from another unit."),
    key("kill", Steps, "The holder felled another unit."),
    key("any_turn_end", Steps, "Anyone's turn has ended."),
    key("any_death", Steps, "Another unit has fallen."),
    key("enter", Steps, "The holder was summoned, or came off the bench."),
    key("any_enter", Steps, "Another unit was summoned, or came off the bench."),
    key("used", Steps, "The holder has finished an action."),
];

pub(super) const POLICY: &[Key] = &[
    key("params", Named(&Formula), "Numbers for its rules, with their defaults."),
    key("rules", List(&Text), "ACTION [on SELECTOR] [if CONDITION]. The first that fits wins."),
    key("sequence", List(&Text), "A cycle of actions to follow when no rule fits."),
    key("weights", Named(&Formula), "The odds of each action when no rule fits."),
    key("rest", List(&Text), "Rules to follow before and between waves."),
];

pub(super) const METRIC: &[Key] = &[
    key("value", Formula, "What to average."),
    key("when", Formula, "Count only the battles where this holds."),
];

pub(super) const CASE: &[Key] = &[
    key("set", AnyTable, "Values to change, as in { \"dragon.hp\" = 2250 }."),
    key("policy", Either(&Text, &Named(&Text)), "A policy, or one for each unit or team named."),
    key("team", Named(&Members), "Teams to field differently."),
    key("expect", List(&Text), "Targets for `check`, such as \"75% <= win_rate <= 90%\"."),
];
