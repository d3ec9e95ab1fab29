//! Invented formulas against a naive evaluator that works in exact fractions.

use std::cmp::Ordering;

use proptest::prelude::*;

use super::for_all_tapes;
use crate::support::{Folder, number};

const FORMULAS_IN_A_GAME: usize = 25;

/// Each stat's name, and its value in tenths. A step sets them, so no formula can be worked out on loading.
const STATS: [(&str, i128); 6] = [("a", 3), ("b", 70), ("c", -20), ("e", 0), ("f", 29), ("g", -15)];

/// In lowest terms, with a denominator above 0.
#[derive(Clone, Copy, PartialEq)]
struct Fraction(i128, i128);

/// `None` if there is no such number, or if it has too many digits to be promised exactly.
fn fraction(above: i128, below: i128) -> Option<Fraction> {
    let (mut divisor, mut rest) = (above.abs(), below.abs());
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let divisor = divisor * below.signum();
    let found = Fraction(above.checked_div(divisor)?, below / divisor);
    (found.0.abs() < 100_000 && found.1 <= 1_000).then_some(found)
}

fn compare(x: Fraction, y: Fraction) -> Ordering {
    (x.0 * y.1).cmp(&(y.0 * x.1))
}

/// The value of one of the [`FORMS`].
fn evaluate(form: &str, [x, y, z]: [Fraction; 3]) -> Option<Fraction> {
    let (whole, truth) = (|it: i128| fraction(it, 1), |it: bool| fraction(it.into(), 1));
    let mut sorted = [x, y, z];
    sorted.sort_by(|&a, &b| compare(a, b));
    match form {
        "X + Y" => fraction(x.0 * y.1 + y.0 * x.1, x.1 * y.1),
        "X - Y" => fraction(x.0 * y.1 - y.0 * x.1, x.1 * y.1),
        "X * Y" => fraction(x.0 * y.0, x.1 * y.1),
        "X / Y" => fraction(x.0 * y.1, x.1 * y.0),
        "X ^ 2" => fraction(x.0.pow(2), x.1.pow(2)),
        "X ^ 3" => fraction(x.0.pow(3), x.1.pow(3)),
        "-X" => fraction(-x.0, x.1),
        "abs(X)" | "sqrt(X * X)" => fraction(x.0.abs(), x.1),
        "floor(X)" => whole(x.0.div_euclid(x.1)),
        "ceil(X)" => whole(-(-x.0).div_euclid(x.1)),
        "round(X)" => whole(x.0.signum() * ((2 * x.0.abs() + x.1) / (2 * x.1))),
        "mod(X, Y)" => {
            let (sign, size) = (y.0.signum(), y.0.abs() * x.1);
            fraction(sign * (sign * x.0 * y.1).checked_rem_euclid(size)?, x.1 * y.1)
        }
        "min(X, Y, Z)" => Some(sorted[0]),
        "large(2, X, Y, Z)" => Some(sorted[1]),
        "max(X, Y, Z)" => Some(sorted[2]),
        "X < Y" => truth(compare(x, y).is_lt()),
        "X >= Y" => truth(compare(x, y).is_ge()),
        "X <= Y < Z" => truth(compare(x, y).is_le() && compare(y, z).is_lt()),
        "X == Y" => truth(x == y),
        "X + Y - Y != X" => truth(false),
        "not X" => truth(x.0 == 0),
        "X and Y" => truth(x.0 != 0 && y.0 != 0),
        "X or Y or Z" => truth(x.0 != 0 || y.0 != 0 || z.0 != 0),
        "if(X, Y, Z)" => Some(if x.0 != 0 { y } else { z }),
        "choose(1 + (X > 0), Y, Z)" => Some(if x.0 > 0 { z } else { y }),
        _ => unreachable!("`{form}` is not one of the forms"),
    }
}

const FORMS: &str = "X + Y; X - Y; X * Y; X / Y; X + Y; X - Y; X * Y; X / Y; X ^ 2; X ^ 3; -X; abs(X); \
    sqrt(X * X); floor(X); ceil(X); round(X); mod(X, Y); min(X, Y, Z); large(2, X, Y, Z); max(X, Y, Z); X < Y; \
    X >= Y; X <= Y < Z; X == Y; X + Y - Y != X; not X; X and Y; X or Y or Z; if(X, Y, Z); choose(1 + (X > 0), Y, Z)";

fn decimal(tenths: i128) -> f64 {
    tenths as f64 / 10.0
}

/// A formula's text and its value. A form that has no value gives way to its first operand.
fn invent(tape: &mut impl Iterator<Item = usize>, depth: u32) -> (String, Fraction) {
    let byte = tape.next().unwrap();
    if depth == 0 {
        let tenths = [10, 20, 1, 5, 1000, 7][byte / 2 % 6];
        let (text, tenths) = match (byte % 2, STATS[byte / 2 % 6]) {
            (0, (name, tenths)) => (format!("hero.{name}"), tenths),
            _ => (decimal(tenths).to_string(), tenths),
        };
        return (text, fraction(tenths, 10).unwrap());
    }
    let forms: Vec<&str> = FORMS.split("; ").collect();
    let form = forms[byte % forms.len()];
    let [x, y, z] = [depth - 1, depth - 1, 0].map(|depth| invent(tape, depth));
    let Some(value) = evaluate(form, [x.1, y.1, z.1]) else { return x };
    let text = form.replace('X', &x.0).replace('Y', &y.0).replace('Z', &z.0);
    (format!("({text})"), value)
}

/// A game with a metric for each formula, and their values.
fn game(tape: &[u8]) -> (String, Vec<(String, Fraction)>) {
    let mut tape = tape.iter().map(|&byte| usize::from(byte)).cycle();
    let formulas: Vec<_> = (0..FORMULAS_IN_A_GAME).map(|_| invent(&mut tape, 3)).collect();
    let mut text =
        "teams = { us = 'hero', them = 'post' }\nrules.max_rounds = 1\ndefaults.hp = 1\n\
        units.post.actions = 'pass'\nunits.hero.actions = 'train'\nunits.hero.policy = 'random'\n\
        actions.train.target = 'self'\n"
            .to_owned();
    for (name, tenths) in STATS {
        let value = decimal(tenths);
        text += &format!("units.hero.stats.{name} = 1\nactions.train.set.{name} = {value}\n");
    }
    for (number, (formula, _)) in formulas.iter().enumerate() {
        text += &format!("metrics.m{number} = '{formula}'\n");
    }
    (text, formulas)
}

#[test]
fn formulas_have_the_values_that_they_have_on_paper() {
    let property = |tape: &[u8]| {
        let (folder, (text, formulas)) = (Folder::new(), game(tape));
        folder.write("game.toml", &text);
        for way in ["--exact", "-n 1 --backend interpreter", "-n 1 --backend checked"] {
            let run = folder.oddsmith(&format!("run game.toml {way} --format json"));
            prop_assert!(run.status == 0, "with `{way}`: {}", run.stderr);
            let rows = run.rows("metrics");
            prop_assert_eq!(rows.len(), formulas.len());
            for (row, (formula, Fraction(above, below))) in rows.iter().zip(&formulas) {
                let (found, expected) = (number(row, "mean"), *above as f64 / *below as f64);
                let is_right = (found - expected).abs() <= 1e-9 * expected.abs().max(1.0);
                prop_assert!(is_right, "with `{way}`, {formula} is {found}, not {expected}");
            }
        }
        Ok(())
    };
    for_all_tapes(20, property, |tape| game(tape).0);
}
