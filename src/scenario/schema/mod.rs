//! The scenario format as a JSON Schema, from which editors offer completion and mark slips.
//!
//! No key of a scenario is required, because a file may leave any key to the files that it includes.

#[cfg(test)]
mod tests;

use serde_json::{Value, json};

/// A key, the schema of its value, and what an editor shows for it.
type Key<'a> = (&'a str, Value, &'a str);

pub(crate) fn json_schema() -> Value {
    let mut schema = table(top_level());
    // The draft that most editors know.
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("oddsmith scenario");
    schema["definitions"] = json!({ "step": table(step()) });
    schema
}

fn top_level() -> Vec<Key<'static>> {
    let metric = table(vec![
        ("value", formula(), "What to average."),
        ("when", formula(), "Count only the battles where this holds."),
    ]);
    let mut include = table(include());
    include["required"] = json!(["file"]);
    vec![
        ("format", json!({ "enum": [1] }), "The version of the file format."),
        ("title", text(), "A heading for reports."),
        (
            "include",
            list(either(text(), include)),
            "Scenario files and rosters to build on. Later ones win.",
        ),
        ("params", named(list(formula())), "Named numbers, formulas of them, or lists."),
        ("formulas", named(formula()), "Named formulas, worked out wherever they are read."),
        ("words", list(text()), "Names that are values, such as elements."),
        (
            "tables",
            named(lookup_table()),
            "Lookup tables: a sheet, or rows that start with headings.",
        ),
        ("defaults", named(formula()), "Stats for every unit that lacks its own."),
        (
            "teams",
            named(either(members(), table(team()))),
            "Two or more. The win rate is the first one's.",
        ),
        ("units", named(table(unit())), "Who can fight."),
        ("rules", table(rules()), "How a battle runs."),
        ("actions", named(table(action())), "What a unit can do in its turn."),
        ("damage_types", named(formula()), "Armour and resistances, as formulas of `amount`."),
        ("effects", named(table(effect())), "Conditions that sit on a unit."),
        ("policies", named(table(policy())), "How a unit picks its action."),
        ("metrics", named(either(formula(), metric)), "Your own figures, taken as a battle ends."),
        ("cases", named(table(case())), "Named variants of the fight, and what they should give."),
    ]
}

fn include() -> Vec<Key<'static>> {
    let columns = either(named(text()), list(text()));
    let encodings = ["utf-8", "windows-1250", "windows-1251", "windows-1252", "gbk", "shift_jis"];
    vec![
        ("file", text(), "The path, from this file's folder."),
        ("unit", list(text()), "The column that identifies a unit, or several that do together."),
        ("extends", text(), "The parent of the rows that name none."),
        ("columns", columns, "New names for headers, or a list of headers for a sheet without."),
        ("encoding", suggested(&encodings), "The encoding of a text file. Default: detected."),
    ]
}

fn team() -> Vec<Key<'static>> {
    vec![
        ("units", members(), "Who is in it: a list, or a list of lists for waves."),
        ("active", formula(), "How many of a wave take the field. The others are on the bench."),
        ("max_units", formula(), "A summon is lost if so many are on the field. Default: 20."),
        ("stats", named(formula()), "Stats that its units share, read as `team.NAME`."),
    ]
}

fn deck() -> Vec<Key<'static>> {
    vec![
        ("cards", list(text()), "Actions, with their copies, as in \"strike * 5\"."),
        ("draw", formula(), "Cards drawn as each of its turns begins."),
        ("keep", flag(), "The hand is kept from turn to turn."),
        ("max_hand", formula(), "Drawing stops at this many cards. Default: 10."),
    ]
}

fn unit() -> Vec<Key<'static>> {
    let built_in = ["always-attack", "defend-low-hp", "potion-threshold", "random", "optimal"];
    vec![
        ("name", text(), "The name that reports show."),
        ("extends", text(), "A unit to start from. Stats are merged, other keys replaced."),
        ("stats", named(formula()), "Starting values. Every unit needs `hp`."),
        ("actions", list(text()), "The actions that it can choose from."),
        ("policy", suggested(&built_in), "A policy: NAME, NAME:VALUE or NAME:a=1:b=2."),
        ("effects", counted(), "Effects that it starts with, by name or as a table of stacks."),
        ("tags", list(text()), "Labels that formulas read, as in `target.undead`."),
        ("deck", table(deck()), "Actions that it can use only while they are in its hand."),
        ("blunder", formula(), "The chance that a choice in battle is made at random. Default: 0."),
        ("actions_per_turn", formula(), "How many actions a turn has, or \"any\". Default: 1."),
    ]
}

fn rules() -> Vec<Key<'static>> {
    let initiative = table(vec![
        ("by", formula(), "The highest goes first. Without it the order is random."),
        ("every", choice(&["round", "battle", "turn"]), "How often the order is worked out."),
        ("ties", choice(&["random", "listed"]), "How equals are ordered. Default: random."),
    ]);
    let gauge = table(vec![
        ("speed", formula(), "What a unit's gauge gains in one unit of time."),
        ("full", formula(), "A unit takes a turn when its gauge gets here. Default: 100."),
        ("round", formula(), "How much time a round spans. Default: 1."),
        ("start", formula(), "The share of `full` that a unit enters with. Default: 0."),
        ("ties", choice(&["random", "listed", "advanced"]), "Who is next among the full."),
    ]);
    let simultaneous = either(flag(), choice(&["strict"]));
    vec![
        ("max_rounds", formula(), "A battle times out after this many rounds. Default: 1000."),
        ("initiative", initiative, "The order of turns. Default: as the teams list their units."),
        ("gauge", gauge, "Turns come as each unit's speed gauge fills."),
        ("choose", choice(&["turn", "round_start"]), "When units pick their actions."),
        ("simultaneous", simultaneous, "The felled still take their turns, or all acts at once."),
        ("rounding", choice(&["down", "nearest", "up"]), "How amounts become whole."),
    ]
}

fn action() -> Vec<Key<'static>> {
    let own = vec![
        ("target", selector(), "Whom it acts on. Default: enemy."),
        ("requires", formula(), "A condition that the user must meet."),
        ("cost", stats(), "Stats that the user pays."),
        ("cooldown", formula(), "For how many of its next turns the user must wait."),
        ("success", formula(), "The chance that it works at all, rolled once after paying."),
        ("before", steps(), "Steps that run once on the user, ahead of the targets."),
        ("after", steps(), "Steps that run once on the user, at the end."),
        ("repeat", formula(), "How many times the steps run."),
        ("anywhere", flag(), "It can also be used at rest."),
        ("priority", formula(), "Under `choose = \"round_start\"`, the highest goes first."),
        ("together", flag(), "Its damage lands on every target before any trigger fires."),
        ("retarget", flag(), "Each repeat picks its targets again."),
        ("exhaust", flag(), "As a card, it is gone until the next wave once played."),
        ("tags", list(text()), "Labels for `blocks`, and for `action.NAME` in triggers."),
        ("steps", steps(), "What it does to each target. One step's keys can stand here instead."),
    ];
    [own, step()].concat()
}

fn step() -> Vec<Key<'static>> {
    vec![
        ("to", selector(), "Whom this step acts on. Default: the current target."),
        ("let", named(formula()), "Variables for the rest of the steps."),
        ("when", formula(), "The step is skipped unless this holds."),
        ("hit", formula(), "A chance, such as \"75%\", or a condition."),
        ("miss", steps(), "Steps to run when `hit` fails."),
        ("say", text(), "Narration, with {self}, {target} and {FORMULA}."),
        ("damage", formula(), "Hit points to take."),
        ("heal", formula(), "Hit points to restore."),
        ("type", text(), "The entry of [damage_types] that the amount goes through."),
        ("overheal", flag(), "Healing may go past `max_hp`."),
        ("revive", flag(), "Healing may raise a fallen unit. Default: true."),
        ("change", stats(), "Amounts to add to stats other than `hp`."),
        ("set", stats(), "New values for stats other than `hp`."),
        ("remove", counted(), "Effects to take off, by name or as a table of stacks."),
        ("apply", counted(), "Effects to put on, by name or as a table of stacks."),
        ("advance", formula(), "A share of a full gauge to add, such as \"25%\". Negative delays."),
        ("move", formula(), "Places to move back in the line. Negative moves forward."),
        ("draw", formula(), "Cards to draw."),
        ("discard", formula(), "Cards to discard at random."),
        ("add_card", counted(), "Cards to add to the discards, by name or as a table of copies."),
        ("summon", counted(), "Units to add to the user's team, by name or as a table of copies."),
        ("swap", flag(), "The user goes to the bench, and the target takes its place."),
        ("use", text(), "Another action for the user to perform."),
        ("again", flag(), "The user then chooses another action in the same turn."),
        ("end", text(), "Ends the battle: a team's name, \"win\", or an outcome of your own."),
    ]
}

fn effect() -> Vec<Key<'static>> {
    let moments = ["turn_end", "turn_start", "round_end", "any_turn_start", "any_turn_end"];
    let events = [
        ("battle_start", "The battle or a new wave starts."),
        ("round_start", "A round starts."),
        ("any_turn_start", "Anyone's turn starts."),
        ("turn_start", "The holder's turn starts."),
        ("turn_end", "The holder's turn ends."),
        ("round_end", "A round ends."),
        ("expire", "The effect has run out."),
        ("targeted", "An enemy is about to act on the holder."),
        ("attacked", "An enemy has acted on the holder, hit or miss."),
        ("incoming", "The holder is about to take `amount`, which a `let` may replace."),
        ("damaged", "The holder lost `amount` and still stands."),
        ("death", "The holder's `hp` reached 0."),
        ("damages", "The holder took `amount` from another unit."),
        ("kill", "The holder felled another unit."),
        ("any_turn_end", "Anyone's turn has ended."),
        ("any_death", "Another unit has fallen."),
        ("enter", "The holder was summoned, or came off the bench."),
        ("any_enter", "Another unit was summoned, or came off the bench."),
        ("used", "The holder has finished an action."),
    ];
    let triggers = table(events.map(|(event, when)| (event, steps(), when)).into());
    vec![
        ("let", named(formula()), "Variables worked out when it is applied, and kept with it."),
        ("turns", formula(), "How long it lasts. Default: for ever."),
        ("countdown", choice(&moments), "When it loses a turn. Default: turn_end."),
        ("stacks", formula(), "The most stacks, or copies, that a unit can hold."),
        ("separate", flag(), "Each application is a copy with a timer of its own."),
        ("add", named(formula()), "Added to the holder's stats, once per stack."),
        ("multiply", named(formula()), "Multiplies the holder's stats, once per stack."),
        ("blocks", list(text()), "Actions (or \"all\") and effects that it keeps from the holder."),
        ("tags", list(text()), "Labels for `remove` and `blocks`, which formulas can count."),
        ("on", triggers, "Steps to run when something happens."),
    ]
}

fn policy() -> Vec<Key<'static>> {
    vec![
        ("params", named(formula()), "Numbers for its rules, with their defaults."),
        ("rules", list(text()), "ACTION [on SELECTOR] [if CONDITION]. The first that fits wins."),
        ("sequence", list(text()), "A cycle of actions to follow when no rule fits."),
        ("weights", named(formula()), "The odds of each action when no rule fits."),
        ("rest", list(text()), "Rules to follow before and between waves."),
    ]
}

fn case() -> Vec<Key<'static>> {
    vec![
        ("set", json!({ "type": "object" }), "Values to change, as in { \"dragon.hp\" = 2250 }."),
        ("policy", either(text(), named(text())), "A policy, or one for each unit or team named."),
        ("team", named(members()), "Teams to field differently."),
        ("expect", list(text()), "Targets for `check`, such as \"75% <= win_rate <= 90%\"."),
    ]
}

/// A table with these keys and no others.
fn table(keys: Vec<Key<'_>>) -> Value {
    let described = keys.into_iter().map(|(key, mut schema, description)| {
        schema["description"] = json!(description);
        (key, schema)
    });
    let properties: Value = described.collect();
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// A table whose keys are the user's own names.
fn named(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

/// A list, or one item alone.
fn list(item: Value) -> Value {
    either(item.clone(), json!({ "type": "array", "items": item }))
}

fn either(one: Value, other: Value) -> Value {
    json!({ "anyOf": [one, other] })
}

fn members() -> Value {
    either(text(), json!({ "type": "array", "items": list(text()) }))
}

/// Things by name, or a table of how many of each.
fn counted() -> Value {
    list(either(text(), named(formula())))
}

/// A dotted key such as `team.points` is a table within the table.
fn stats() -> Value {
    let mut stats = named(formula());
    stats["properties"] = json!({ "team": either(formula(), named(formula())) });
    stats
}

fn lookup_table() -> Value {
    either(text(), json!({ "type": "array", "items": { "type": "array", "items": formula() } }))
}

fn steps() -> Value {
    list(json!({ "$ref": "#/definitions/step" }))
}

fn selector() -> Value {
    suggested(&["self", "target", "enemy", "ally", "enemies", "allies", "random enemy"])
}

fn suggested(examples: &[&str]) -> Value {
    json!({ "type": "string", "examples": examples })
}

fn choice(words: &[&str]) -> Value {
    json!({ "enum": words })
}

fn formula() -> Value {
    json!({ "type": ["string", "number", "boolean"] })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}
