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
        ("defaults", named(formula()), "Stats for every unit that lacks its own."),
        ("teams", named(members()), "Two or more. The win rate is the first one's."),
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

fn unit() -> Vec<Key<'static>> {
    let built_in = ["always-attack", "defend-low-hp", "potion-threshold", "random", "optimal"];
    vec![
        ("name", text(), "The name that reports show."),
        ("extends", text(), "A unit to start from. Stats are merged, other keys replaced."),
        ("stats", named(formula()), "Starting values. Every unit needs `hp`."),
        ("actions", list(text()), "The actions that it can choose from."),
        ("policy", suggested(&built_in), "A policy: NAME, NAME:VALUE or NAME:a=1:b=2."),
        ("effects", list(text()), "Effects that it holds from the start."),
    ]
}

fn rules() -> Vec<Key<'static>> {
    let initiative = table(vec![
        ("by", formula(), "The highest goes first. Without it the order is random."),
        ("every", choice(&["round", "battle"]), "How often the order is worked out."),
        ("ties", choice(&["random", "listed"]), "How equals are ordered. Default: random."),
    ]);
    vec![
        ("max_rounds", formula(), "A battle times out after this many rounds. Default: 1000."),
        ("initiative", initiative, "The order of turns. Default: as the teams list their units."),
        ("simultaneous", flag(), "A unit that is felled in a round still takes its turn in it."),
        ("rounding", choice(&["down", "nearest", "up"]), "How amounts become whole."),
    ]
}

fn action() -> Vec<Key<'static>> {
    let own = vec![
        ("target", selector(), "Whom it acts on. Default: enemy."),
        ("requires", formula(), "A condition that the user must meet."),
        ("cost", named(formula()), "Stats that the user pays."),
        ("cooldown", formula(), "For how many of its next turns the user must wait."),
        ("success", formula(), "The chance that it works at all, rolled once after paying."),
        ("before", steps(), "Steps that run once on the user, ahead of the targets."),
        ("after", steps(), "Steps that run once on the user, at the end."),
        ("repeat", formula(), "How many times the steps run."),
        ("anywhere", flag(), "It can also be used at rest."),
        ("steps", steps(), "What it does to each target. One step's keys can stand here instead."),
    ];
    [own, step()].concat()
}

fn step() -> Vec<Key<'static>> {
    let effects = || either(list(text()), named(formula()));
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
        ("change", named(formula()), "Amounts to add to stats other than `hp`."),
        ("set", named(formula()), "New values for stats other than `hp`."),
        ("remove", effects(), "Effects to take off, by name or as a table of stacks."),
        ("apply", effects(), "Effects to put on, by name or as a table of stacks."),
        ("use", text(), "Another action for the user to perform."),
        ("again", flag(), "The user then chooses another action in the same turn."),
        ("end", text(), "Ends the battle: a team's name, \"win\", or an outcome of your own."),
    ]
}

fn effect() -> Vec<Key<'static>> {
    let moments = ["turn_end", "turn_start", "round_end", "any_turn_start"];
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
        ("on", triggers, "Steps to run when something happens."),
    ]
}

fn policy() -> Vec<Key<'static>> {
    vec![
        ("params", named(formula()), "Numbers for its rules, with their defaults."),
        ("rules", list(text()), "ACTION [on SELECTOR] [if CONDITION]. The first that fits wins."),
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
