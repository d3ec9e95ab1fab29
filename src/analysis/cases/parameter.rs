//! The numbers of a scenario that a designer can raise and lower.

use indexmap::IndexMap;

use super::values::Decimal;
use super::{Case, Edit, values};
use crate::diagnostic::Error;
use crate::formula::number::show;
use crate::ids::UnitId;
use crate::model::{Model, StatValue};
use crate::scenario::{Node, NodeValue, ScenarioDefinition};

/// A stat or a param. It moves in increments: 1 for a whole number, and else its last decimal place.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) path: String,
    /// The value as the scenario writes it.
    pub(crate) written: String,
    /// It is `None` for a stat that is rolled.
    value: Option<Decimal>,
    /// A formula is adjusted by adding to it, since heirs may get other values from it.
    is_formula: bool,
}

impl Parameter {
    /// Every param, every stat of a fielded unit or a team and every param of a policy in use, and apart from
    /// those the PATHs that have no one number to turn.
    pub(crate) fn all(definition: &ScenarioDefinition, model: &Model) -> (Vec<Self>, Vec<String>) {
        let (mut parameters, mut others) = (Vec::new(), Vec::new());
        let mut add = |short: String, key: &[&str], is_one: bool| {
            let is_clear = definition.full_key(&short).is_ok();
            let path = if is_clear { short } else { key.join(".") };
            match Self::at(&path, definition, model).filter(|_| is_one) {
                Some(parameter) => parameters.push(parameter),
                None => others.push(path),
            }
        };
        let tree = definition.tree();
        for (name, param) in tree.get("params").and_then(Node::table).into_iter().flatten() {
            let NodeValue::List(items) = &param.value else {
                add(name.clone(), &["params", name], true);
                continue;
            };
            for item in (1..=items.len()).map(|item| item.to_string()) {
                add(format!("{name}.{item}"), &["params", name, &item], true);
            }
        }
        let units: IndexMap<&str, _> = model.kinds.iter().map(|it| (&*it.template, it)).collect();
        for (unit, kind) in units {
            let node = |stat: &str| definition.current(&format!("units.{unit}.stats.{stat}"));
            let place = |stat: &str| node(stat).map(|it| (it.place.to_string(), it.place.span));
            let is_implied = |stat: &str| match stat {
                "max_hp" => place("max_hp") == place("hp"),
                _ => stat == "hp" && node("hp").is_none(),
            };
            for stat in
                kind.stat_entries.iter().map(|stat| &*stat.name).filter(|it| !is_implied(it))
            {
                add(format!("{unit}.{stat}"), &["units", unit, "stats", stat], true);
            }
        }
        for (team, node) in tree.get("teams").and_then(Node::table).into_iter().flatten() {
            for stat in node.get("stats").into_iter().flat_map(Node::keys) {
                add(format!("{team}.{stat}"), &["teams", team, "stats", stat], true);
            }
        }
        let mut policies = IndexMap::<&str, Vec<&str>>::new();
        for label in model.kinds.iter().map(|kind| &*kind.policy) {
            policies
                .entry(label.split(':').next().unwrap_or(label).trim())
                .or_default()
                .push(label);
        }
        for (policy, labels) in policies {
            // Setting a param would level the different values that units have for it.
            let is_one = labels.iter().all(|label| *label == labels[0]);
            for param in definition.params_of(policy) {
                add(format!("{policy}.{param}"), &["policies", policy, "params", param], is_one);
            }
        }
        (parameters, others)
    }

    pub(crate) fn at(path: &str, definition: &ScenarioDefinition, model: &Model) -> Option<Self> {
        let written = match definition.current(path)?.value {
            NodeValue::Number(number) => show(number),
            NodeValue::Flag(flag) => u8::from(flag).to_string(),
            NodeValue::Text(text) => text.trim().to_owned(),
            _ => return None,
        };
        let key = definition.full_key(path).ok()?;
        let stat = match &key[..] {
            [units, unit, stats, stat] if units == "units" && stats == "stats" => {
                Some((unit, stat))
            }
            _ => None,
        };
        let Some(value) = Decimal::read(&written) else {
            let value = stat.map(|(unit, stat)| starting_value(model, unit, stat))?;
            let value = value.and_then(|value| Decimal::read(&format!("{value:.4}")));
            let (path, value) = (path.to_owned(), value.map(finer));
            return Some(Self { path, written, value, is_formula: true });
        };
        // A resistance of 0 or 1 beside one of 25% is a share too, and not a count.
        let is_share = stat.is_some_and(|(_, stat)| is_ever_percent(definition.tree(), stat));
        let (value, written) = match value {
            Decimal { digits: digits @ (0 | 1), places: 0, is_percent: false } if is_share => {
                let value = Decimal { digits: digits * 100, places: 0, is_percent: true };
                (value, value.text())
            }
            _ => (finer(value), written),
        };
        Some(Self { path: path.to_owned(), written, value: Some(value), is_formula: false })
    }

    /// Its value when adjusted by so many increments.
    pub(crate) fn value(&self, increments: i64) -> Option<f64> {
        values::number(&self.text(increments)).filter(|_| self.value.is_some())
    }

    /// The adjusted value, as the user would type it.
    pub(crate) fn text(&self, increments: i64) -> String {
        match self.value {
            Some(value) => {
                Decimal { digits: value.digits + i128::from(increments), ..value }.text()
            }
            None => self.added_to(increments),
        }
    }

    fn added_to(&self, increments: i64) -> String {
        let (formula, size) = (&self.written, self.amount(increments.abs()).text());
        match increments {
            0 => formula.clone(),
            ..0 => format!("({formula}) - {size}"),
            _ => format!("({formula}) + {size}"),
        }
    }

    fn amount(&self, increments: i64) -> Decimal {
        let whole = Decimal { digits: 0, places: 0, is_percent: false };
        Decimal { digits: increments.into(), ..self.value.unwrap_or(whole) }
    }

    /// The increments in a share of its value. For a percentage that is 0, it is a share of 100%.
    pub(crate) fn step(&self, share: f64) -> i64 {
        let whole = match self.value {
            Some(Decimal { digits: 0, is_percent: true, .. }) => 100,
            _ => self.increments().unwrap_or(0).abs(),
        };
        ((whole as f64 * share).round() as i64).max(1)
    }

    /// How many increments it is from 0.
    pub(crate) fn increments(&self) -> Option<i64> {
        self.value.map(|value| value.digits as i64)
    }

    /// What so many increments come to.
    pub(crate) fn size_of(&self, increments: i64) -> Option<f64> {
        values::number(&self.amount(increments).text())
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.value.is_none_or(|value| value.places == 0 && !value.is_percent)
    }

    pub(crate) fn is_formula(&self) -> bool {
        self.is_formula
    }

    /// The case with 0 added to the value, which is an error unless that is a number.
    pub(crate) fn adjusted_by_nothing(&self, case: &Case) -> Result<Case, Error> {
        case.edited(&[Edit::set(&format!("{}=({}) + 0", self.path, self.written))?])
    }

    pub(crate) fn adjusted(&self, case: &Case, increments: i64) -> Result<Case, Error> {
        let value = if self.is_formula { self.added_to(increments) } else { self.text(increments) };
        let setting = format!("{}={value}", self.path);
        Ok(Case { label: setting.clone(), ..case.edited(&[Edit::set(&setting)?])? })
    }
}

/// 0.5 moves in hundredths, as 50% does.
fn finer(value: Decimal) -> Decimal {
    match value.places {
        1 if !value.is_percent => Decimal { digits: value.digits * 10, places: 2, ..value },
        _ => value,
    }
}

/// Whether any unit has a stat, or any effect adds to it, as a percentage or a fraction of 1.
fn is_ever_percent(tree: &Node, stat: &str) -> bool {
    let holders =
        [("units", "stats"), ("effects", "add")].into_iter().flat_map(|(section, key)| {
            let entries = tree.get(section).and_then(Node::table).into_iter().flatten();
            entries.filter_map(move |(_, entry)| entry.get(key))
        });
    let mut values = holders.chain(tree.get("defaults")).filter_map(|stats| stats.get(stat));
    let rows = tree.get("units").and_then(Node::rows);
    rows.is_some_and(|rows| rows.has_shares(stat))
        || values.any(|node| match &node.value {
            NodeValue::Number(number) => *number != 0.0 && number.abs() < 1.0,
            NodeValue::Text(text) => Decimal::read(text).is_some_and(|value| value.is_percent),
            _ => false,
        })
}

/// What a stat's formula comes to, unless dice may have a part in it.
pub(crate) fn starting_value(model: &Model, template: &str, stat: &str) -> Option<f64> {
    let unit: UnitId = model.unit_ids().find(|&unit| model.kind_of(unit).template == template)?;
    let kind = Some(model.kind_of(unit)).filter(|kind| kind.setup.is_empty())?;
    let StatValue::Value { base, .. } =
        &kind.stat_entries.iter().find(|it| it.name == stat)?.reading
    else {
        return None;
    };
    base.plain_value(|column| model.layout.columns[column.index()][unit.index()])
}
