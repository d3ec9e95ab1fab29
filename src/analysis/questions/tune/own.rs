//! The value that a scenario itself has at a varied PATH, and how far the others are from it.

use crate::analysis::cases::grid::Axis;
use crate::analysis::cases::parameter::{Parameter, starting_value};
use crate::analysis::figures::measured::is_same;
use crate::model::Model;
use crate::scenario::{NodeValue, ScenarioDefinition};

/// For each value of the axis, the change as a share of the scenario's own. There is none where
/// either is dice, a name or a formula that cannot be worked out, unless they are the same.
pub(super) fn changes(
    axis: &Axis,
    definition: &ScenarioDefinition,
    model: Option<&Model>,
) -> Vec<Option<f64>> {
    let key: Vec<&str> = axis.key.iter().map(String::as_str).collect();
    let own_text = text(&key, &axis.path, definition, model);
    let own = model.and_then(|model| number(&key, &axis.path, definition, model));
    let own_is_share = own_text.as_ref().is_some_and(|text| text.ends_with('%'));
    // A built-in policy takes its threshold either in hit points or as a share of `max_hp`.
    let threshold_of = match key[..] {
        ["policies", policy, "params", _] => Some(policy).filter(|policy| {
            definition.tree().get("policies").and_then(|it| it.get(policy)).is_none()
        }),
        _ => None,
    };
    let max_hp = threshold_of.and_then(|policy| max_hp_of_followers(policy, model?));
    let value = |step: usize| {
        let (value, is_share) = (axis.number(step)?, axis.values[step].ends_with('%'));
        Some(match threshold_of.is_some() && is_share != own_is_share {
            true if is_share => value * max_hp?,
            true => value / max_hp?,
            false => value,
        })
    };
    let steps = || 0..axis.values.len();
    let largest = steps().filter_map(value).fold(f64::MIN_POSITIVE, |most, it| it.abs().max(most));
    let change = |step: usize| match (value(step), own) {
        (Some(value), Some(own)) if is_same(value, own) => Some(0.0),
        (Some(value), Some(0.0)) => Some(value.abs() / largest),
        (Some(value), Some(own)) => Some(((value - own) / own).abs()),
        _ => (own_text == Some(bare(&axis.values[step]))).then_some(0.0),
    };
    steps().map(change).collect()
}

/// Without the spaces and quotes that say nothing.
fn bare(text: &str) -> String {
    text.split_whitespace().collect::<String>().trim_matches(['"', '\'']).to_owned()
}

fn text(
    key: &[&str],
    path: &str,
    definition: &ScenarioDefinition,
    model: Option<&Model>,
) -> Option<String> {
    match (definition.current(path).map(|node| node.value), key) {
        (Some(NodeValue::Text(text)), _) => Some(bare(&text)),
        (Some(NodeValue::Flag(flag)), _) => Some(flag.to_string()),
        (None, ["units", unit, "policy"]) => {
            model?.kinds.iter().find(|kind| kind.template == *unit).map(|kind| bare(&kind.policy))
        }
        _ => None,
    }
}

fn number(key: &[&str], path: &str, definition: &ScenarioDefinition, model: &Model) -> Option<f64> {
    let param = |name: &str| model.params.iter().find(|param| param.0 == name).map(|it| &it.1[..]);
    match *key {
        ["rules", "max_rounds"] => Some(model.max_rounds.into()),
        ["params", name] => param(name).filter(|values| values.len() == 1).map(|values| values[0]),
        ["params", name, item] => {
            param(name)?.get(item.parse::<usize>().ok()?.checked_sub(1)?).copied()
        }
        _ => Parameter::at(path, definition, model)?.value(0),
    }
}

/// The `max_hp` of the units that follow a policy, if they all have the same.
fn max_hp_of_followers(policy: &str, model: &Model) -> Option<f64> {
    let followers =
        model.kinds.iter().filter(|it| it.policy.split(':').next().map(str::trim) == Some(policy));
    let mut all = followers.map(|kind| starting_value(model, &kind.template, "max_hp"));
    let first = all.next()?;
    first.filter(|_| all.all(|other| other == first))
}
