//! The library with no features: `cargo test --no-default-features --test smallest`.

#![cfg(not(any(feature = "native", feature = "workbooks")))]

use oddsmith::{ErrorKind, Options, Scenario, TableName};

#[test]
fn a_run_long_enough_for_native_code_is_interpreted() {
    let scenario = Scenario::load("tests/cases/games/party.toml").unwrap();
    let report = scenario.run(&Options::sampled(20_000)).unwrap();
    let rate = report.table(TableName::Summary).unwrap().cell(0, "win_rate").unwrap().number();
    // The answer is that of tests/cases/games/expected.csv. The standard error is 0.002.
    assert!((rate.unwrap() - 0.9013).abs() < 0.01, "{report}");
}

#[test]
fn a_csv_roster_loads_and_a_workbook_is_refused() {
    Scenario::load("scenarios/bestiary.toml").unwrap().build().unwrap();
    let error = Scenario::load("tests/cases/sheets/text-merged-two-by-two.toml").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("`workbooks`"), "{error}");
}
