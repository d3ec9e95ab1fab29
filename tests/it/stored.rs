//! Files that users stored with earlier releases still open. Nothing here samples.

use serde_json::Value;

use crate::support::{Outcome, assert_near, number, root, run_in};

fn in_format_1(line: &str) -> Outcome {
    run_in(&root().join("tests/fixtures/format-1"), line, "").succeeds()
}

/// Later releases may add keys, but not drop or change one.
fn assert_holds(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(map) => {
            map.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{at}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            items.iter().enumerate().for_each(|(index, then)| assert_holds(&now[index], then, at));
        }
        _ => match (now.as_f64(), then.as_f64()) {
            (Some(now), Some(then)) => {
                assert!((now - then).abs() < 1e-9, "{at}: {now}, not {then}")
            }
            _ => assert_eq!(now, then, "{at}"),
        },
    }
}

#[test]
fn a_scenario_and_its_roster_mean_what_they_did() {
    let result = in_format_1("run duel.toml --case base --case sharp --exact --format json");
    assert_near(number(&result.rows("summary")[0], "win_rate"), 2.0 / 3.0, 1e-9);
    assert_near(number(&result.rows("summary")[1], "win_rate"), 6.0 / 7.0, 1e-9);
    assert_eq!(result.rows("units")[0]["name"], "Рыцарь");
}

#[test]
fn shards_merge_to_the_result_that_was_stored_with_them() {
    for name in ["run", "compare", "sweep", "matrix"] {
        let merged = in_format_1(&format!("merge {name}-1.json {name}-2.json --format json"));
        let stored = std::fs::read(root().join(format!("tests/fixtures/format-1/{name}.json")));
        assert_holds(&merged.json(), &serde_json::from_slice(&stored.unwrap()).unwrap(), name);
    }
    in_format_1("merge run-1.json run-2.json").warns("duel.toml:14").warns("pass if hp > 5");
}
