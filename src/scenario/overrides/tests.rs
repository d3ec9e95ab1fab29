use serde_json::{Value as Json, json};

use super::change::value;
use super::{Change, EditedTree, cases};
use crate::diagnostic::Diagnostic;
use crate::scenario::source::parse;
use crate::scenario::source::tests::{assert_mentions, lines, plain};

const GAME: &str = "
    params = { level = 3, curve = [1, 2] }
    formulas = { 'cut(x)' = 'x / 2' }
    defaults = { luck = 1 }
    teams = { heroes = ['hero'], horde = 'orc' }
    effects.burn.on.turn_start = { damage = 1 }
    policies.wary.params = { fear = 1, greed = 2 }
    [units]
    base = { stats = { hp = 10, str = 2 }, actions = ['attack', 'drain'] }
    hero = { extends = 'base', stats = { mana = 5 }, policy = 'potion-threshold:300' }
    orc = { extends = 'base', policy = 'wary:greed=7' }
    wary = { extends = 'wary', stats = { fear = 1 } }
    [actions]
    attack = { let = { roll = 'd6' }, hit = '75%', damage = 1, apply = 'burn' }
    drain = { steps = [{ damage = 1 }, { heal = 1 }] }";

fn edited(text: &str) -> EditedTree {
    EditedTree::new(parse("game.toml", text).unwrap().tree)
}

fn with(options: &[&str]) -> Result<EditedTree, Diagnostic> {
    let mut edited = edited(GAME);
    options.iter().try_for_each(|option| edited.apply(&Change::set("--set", option)?))?;
    Ok(edited)
}

fn current(edited: &EditedTree, path: &str) -> Json {
    edited.current(path).as_ref().map_or(Json::Null, plain)
}

fn described(change: &Change) -> Json {
    match change {
        Change::Set { path, value } => json!(["set", path, plain(value)]),
        Change::Policy { who, policy } => json!(["policy", who, plain(policy)]),
        Change::Team { team, members } => json!(["team", team, plain(members)]),
    }
}

#[test]
fn a_value_is_toml_or_else_text() {
    for (text, expected) in [
        (" 12 ", json!(12)),
        ("true", json!(true)),
        ("'a b'", json!("a b")),
        ("{ a = [1] }", json!({"a": [1]})),
        ("80%", json!("80%")),
        ("2d6", json!("2d6")),
        ("1 + 2", json!("1 + 2")),
        ("1,5", json!("1,5")),
        ("2024-01-02", json!("2024-01-02")),
    ] {
        assert_eq!(plain(&value("--set", text)), expected);
    }
}

#[test]
fn options_are_split_at_the_right_sign() {
    for (change, expected) in [
        (Change::set("", "a.hit = d20 >= 5"), json!(["set", "a.hit", "d20 >= 5"])),
        (Change::policy("", "wary:a=1:b=2"), json!(["policy", null, "wary:a=1:b=2"])),
        (Change::policy("", "hero=wary:a=1"), json!(["policy", "hero", "wary:a=1"])),
        (
            Change::team("", "a=orc:4, elf*min(n,2)"),
            json!(["team", "a", ["orc*4", "elf*min(n,2)"]]),
        ),
        (Change::team("", "a=[['orc'], ['elf']]"), json!(["team", "a", [["orc"], ["elf"]]])),
    ] {
        assert_eq!(described(&change.unwrap()), expected);
    }
    for (change, remedy) in [
        (Change::set("--set", "hp"), "`--set` takes PATH=VALUE"),
        (Change::set("--set", "hp="), "PATH=VALUE"),
        (Change::set("--set", "a=[attack,defend]"), "need quotes"),
        (Change::policy("--policy", ""), "UNIT=POLICY"),
        (Change::policy("--policy", "=wary"), "UNIT=POLICY"),
        (Change::team("--team", "a=orc,,elf"), "missing"),
    ] {
        assert_mentions(&change.unwrap_err().to_string(), &[remedy]);
    }
}

#[test]
fn a_path_finds_its_key_and_the_value_in_force() {
    for (path, key, before) in [
        ("level", "params.level", json!(3)),
        ("curve.2", "params.curve.2", json!(2)),
        ("title", "title", json!(null)),
        ("hero.mana", "units.hero.stats.mana", json!(5)),
        ("hero.str", "units.hero.stats.str", json!(2)),
        ("hero.luck", "units.hero.stats.luck", json!(1)),
        ("hero.max_hp", "units.hero.stats.max_hp", json!(10)),
        ("units.hero.stats.max_mana", "units.hero.stats.max_mana", json!(null)),
        ("units.orc.stats.mana", "units.orc.stats.mana", json!(null)),
        ("units.hero.effects", "units.hero.effects", json!(null)),
        ("units.hero.actions.2", "units.hero.actions.2", json!("drain")),
        ("rules.initiative.by", "rules.initiative.by", json!(null)),
        ("formulas.cut", "formulas.cut(x)", json!("x / 2")),
        ("teams.horde.1", "teams.horde", json!("orc")),
        ("actions.drain.steps.2.heal", "actions.drain.steps.2.heal", json!(1)),
        ("actions.attack.steps.1.hit", "actions.attack.hit", json!("75%")),
        ("effects.burn.on.turn_start.1.damage", "effects.burn.on.turn_start.damage", json!(1)),
        ("wary.greed", "policies.wary.params.greed", json!(7)),
        ("policies.wary.params.fear", "policies.wary.params.fear", json!(1)),
        ("potion-threshold.threshold", "policies.potion-threshold.params.threshold", json!(300)),
        ("defend-low-hp.threshold", "policies.defend-low-hp.params.threshold", json!("30%")),
    ] {
        let edited = edited(GAME);
        assert_eq!(edited.full_key(path).unwrap().join("."), key);
        assert_eq!(current(&edited, path), before, "{path}");
        assert_eq!(current(&with(&[&format!("{path}=99")]).unwrap(), key), 99, "{path}");
    }
}

#[test]
fn a_mistake_in_a_path_invents_nothing() {
    for (path, remedy) in [
        ("levl", "mean `level`"),
        ("params.levl", "mean `level`"),
        ("hero.manna", "mean `mana`"),
        ("orc.mana", "`orc` has no stat `mana`"),
        ("herro.hp", "mean `hero.hp`"),
        ("hero.actions", "mean `units.hero.actions`"),
        ("attack.hit", "mean `actions.attack.hit`"),
        ("max_rounds", "mean `rules.max_rounds`"),
        ("mana", "`hero.mana`"),
        ("orc#2.hp", "leave out the `#`"),
        ("units.herro.stats.hp", "mean `hero`"),
        ("units.hero.stats.manna", "mean `mana`"),
        ("defaults.lukc", "mean `luck`"),
        ("actions.atack.hit", "mean `attack`"),
        ("actions.attack.let.rol", "mean `roll`"),
        ("effects.brun.turns", "mean `burn`"),
        ("teams.hord", "mean `horde`"),
        ("policies.wary.params.gred", "mean `greed`"),
        ("potion-threshold.treshold", "mean `threshold`"),
        ("policies.potion-threshold.rules", "no policy"),
        ("actions.drain.heal", "`actions.drain.steps.2.heal`"),
        ("actions.drain.steps.0.heal", "count from 1"),
        ("actions.drain.steps.3.heal", "it has 2"),
        ("actions.drain.steps.heal", "say which item"),
        ("actions.attack.apply.burn", "as a whole"),
        ("curve.3", "`curve` has 2"),
        ("wary.fear", "`units.wary.stats.fear` or `policies.wary.params.fear`"),
        ("include", "only in the file"),
        ("hero..hp", "not a PATH"),
    ] {
        let error = with(&[&format!("{path}=1")]).unwrap_err();
        assert_mentions(&error.to_string(), &[remedy, "(--set)"]);
    }
}

#[test]
fn a_change_reaches_heirs_but_not_parents_or_other_drafts() {
    let original = edited(GAME);
    let mut changed = original.clone();
    for option in ["base.hp=20", "hero.str=3", "units.hero.actions.1=pass"] {
        changed.apply(&Change::set("--set", option).unwrap()).unwrap();
    }
    assert_eq!(current(&changed, "hero.hp"), 20);
    assert_eq!(current(&changed, "orc.str"), 2);
    assert_eq!(current(&changed, "units.hero.actions"), json!(["pass", "drain"]));
    assert_eq!(current(&changed, "units.orc.actions"), json!(["attack", "drain"]));
    assert_eq!(current(&original, "hero.hp"), 10);
}

#[test]
fn new_steps_replace_those_in_the_action_itself() {
    let edited = with(&["actions.attack.steps=[{ damage = 2 }]"]).unwrap();
    assert_eq!(current(&edited, "actions.attack"), json!({"steps": [{"damage": 2}]}));
}

#[test]
fn policies_and_their_params_are_recorded_beside_the_tree() {
    let options = ["base.policy=random", "horde.policy=wary", "wary.greed=1", "wary.greed=4"];
    let changed = with(&options).unwrap();
    assert_eq!(plain(&changed.tree), plain(&edited(GAME).tree));
    let given = changed.assignments.iter().map(|given| json!([given.who, plain(&given.policy)]));
    assert_eq!(given.collect::<Json>(), json!([["base", "random"], ["horde", "wary"]]));
    let params = changed.policy_params.iter().map(|set| json!([set.0, set.1, plain(&set.2)]));
    assert_eq!(params.collect::<Json>(), json!([["wary", "greed", 4]]));
    assert_eq!(current(&changed, "base.policy"), "random");

    let changed = with(&["units.base.policy=random"]).unwrap();
    assert!(changed.assignments.is_empty());
    assert_eq!(plain(&changed.tree)["units"]["base"]["policy"], "random");
}

#[test]
fn a_team_is_replaced_in_place_and_added_only_where_teams_are_lacking() {
    let field = |text: &str, option| {
        let mut edited = edited(text);
        edited
            .apply(&Change::team("--team", option).unwrap())
            .map_err(|error| error.to_string())?;
        Ok::<_, String>(plain(&edited.tree)["teams"].to_string())
    };
    assert_eq!(field(GAME, "heroes=orc:2").unwrap(), r#"{"heroes":["orc*2"],"horde":"orc"}"#);
    assert_eq!(field("", "left=orc").unwrap(), r#"{"left":["orc"]}"#);
    assert_mentions(&field(GAME, "left=orc").unwrap_err(), &["heroes, horde"]);
    assert_mentions(&field("teams.heroes = []", "heros=orc").unwrap_err(), &["mean `heroes`"]);
}

#[test]
fn a_case_lists_its_teams_first_and_flattens_dotted_keys() {
    let text = "
        [cases.hard-1]
        set = { orc.hp = 5, 'hero.hp' = 6, 'actions.a.cost' = { mana = 1 } }
        policy = 'random'
        team = { horde = ['orc * 2'] }
        expect = 'win_rate > 0'
        [cases.other]
        policy = { orc = 'wary' }";
    let cases = cases(&edited(text).tree).unwrap();
    let changes = |at: usize| cases[at].changes.iter().map(described).collect::<Json>();
    let expected = json!([
        ["team", "horde", ["orc * 2"]],
        ["set", "orc.hp", 5],
        ["set", "hero.hp", 6],
        ["set", "actions.a.cost", {"mana": 1}],
        ["policy", null, "random"],
    ]);
    assert_eq!((&*cases[0].name, changes(0)), ("hard-1", expected));
    assert_eq!(cases[0].expect[0].text(), Some("win_rate > 0"));
    assert_eq!(changes(1), json!([["policy", "orc", "wary"]]));
}

#[test]
fn every_fault_in_the_cases_comes_in_one_pass() {
    let text = "[cases]\nall = {}\n'a b' = {}\nc = 1\nd.expects = 'x'\nd.expect = [1]\n\
                d.set = 'hp=1'\nd.team = ['orc']\nd.policy.orc = 3";
    let found = lines(&cases(&edited(text).tree).unwrap_err().diagnostics);
    assert_eq!(found.lines().count(), 8, "{found}");
    for (line, message) in (2..).zip(found.lines()) {
        assert_mentions(message, &[&format!("game.toml:{line}")]);
    }
}
