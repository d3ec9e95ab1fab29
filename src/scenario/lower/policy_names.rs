//! Policies by name: `NAME:VALUE`, the built-in ones, who gets which, and which fit a unit.

use super::Lowerer;
use super::inherit::WholeUnit;
use crate::diagnostic::Diagnostic;
use crate::flag::Flag;
use crate::formula::syntax::{Form, GroupWord};
use crate::formula::{Group, number};
use crate::ids::KindId;
use crate::model::{Controller, Model, Site};
use crate::scenario::spec::{ActionSpec, At, Expression, Name, PolicySpec, Spec, SpecReader};
use crate::scenario::tree::Node;

#[derive(Clone, Copy)]
pub(super) enum Behaviour<'s> {
    AlwaysAttack,
    /// Takes this action when `hp` is low.
    WhenLow(&'static str),
    Random,
    Open(Controller),
    Written(&'s PolicySpec),
}

/// The battles that `expert` looks at for each choice, unless it is told otherwise, and the limit on them.
const USUAL_EFFORT: u32 = 1_000;
const MOST_EFFORT: u32 = 1_000_000;

const BUILT_IN: [(&str, Behaviour<'_>); 6] = [
    ("always-attack", Behaviour::AlwaysAttack),
    ("defend-low-hp", Behaviour::WhenLow("defend")),
    ("potion-threshold", Behaviour::WhenLow("potion")),
    ("random", Behaviour::Random),
    ("optimal", Behaviour::Open(Controller::Optimal)),
    ("expert", Behaviour::Open(Controller::Expert { effort: USUAL_EFFORT })),
];

/// A policy with the values of its params.
#[derive(Clone)]
pub(super) struct Chosen<'s> {
    pub(super) label: String,
    pub(super) behaviour: Behaviour<'s>,
    pub(super) params: Vec<ParamSetting<'s>>,
}

#[derive(Clone, Copy)]
pub(super) struct ParamSetting<'s> {
    pub(super) name: &'s str,
    pub(super) value: f64,
    /// It was written with `%`.
    pub(super) is_share: bool,
}

impl ParamSetting<'_> {
    pub(super) fn show(self) -> String {
        if self.is_share {
            format!("{}%", number::show(self.value * 100.0))
        } else {
            number::show(self.value)
        }
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn policy_named(&mut self, mention: &Name) -> Option<Chosen<'s>> {
        let name = mention.text.split(':').next().unwrap_or_default().trim();
        let mut behaviour = self.behaviour(name, &mention.site)?;
        let mut params = match behaviour {
            Behaviour::WhenLow(_) => {
                vec![ParamSetting { name: "threshold", value: 0.3, is_share: true }]
            }
            Behaviour::Open(Controller::Expert { effort }) => {
                vec![ParamSetting { name: "effort", value: effort.into(), is_share: false }]
            }
            Behaviour::Written(spec) => spec
                .params
                .iter()
                .map(|entry| self.setting(&entry.name.text, &entry.value))
                .collect(),
            _ => Vec::new(),
        };
        let (defaults, mut label) = (params.clone(), mention.text.clone());
        let (given, overridden) =
            self.given_params(name, mention, defaults.first().map(|first| first.name));
        for (param, value) in given {
            let Some(position) = defaults.iter().position(|default| default.name == param) else {
                let error = value.site.error(format!(
                    "`{name}` has no param {}",
                    if param.is_empty() { "to set".into() } else { format!("`{param}`") }
                ));
                self.say_unknown(error, &param, defaults.iter().map(|default| default.name));
                continue;
            };
            params[position] = self.setting(defaults[position].name, &value);
            if params[position].is_share && defaults[position].value > 1.0 {
                let error = value.site.error(format!(
                    "`{param}` of `{name}` is not a share: its default is {}",
                    defaults[position].show()
                ));
                self.say(error.help("give a plain number"));
            }
        }
        if let Behaviour::Open(Controller::Expert { effort }) = &mut behaviour {
            *effort = params[0].value as u32;
            if f64::from(*effort) != params[0].value || !(1..=MOST_EFFORT).contains(effort) {
                let error = mention.site.error(
                    "the effort of `expert` is a whole number from 1 to the limit of 1,000,000",
                );
                self.say(
                    error.help(
                        "it counts the battles looked at for each choice, as in `expert:3000`",
                    ),
                );
            }
        }
        if overridden {
            let settings = params.iter().map(|param| match params.len() {
                1 => format!(":{}", param.show()),
                _ => format!(":{}={}", param.name, param.show()),
            });
            label = name.to_owned() + &settings.collect::<String>();
        }
        Some(Chosen { label, behaviour, params })
    }

    fn behaviour(&mut self, name: &str, site: &Site) -> Option<Behaviour<'s>> {
        let custom = self
            .custom
            .iter()
            .rposition(|&custom| custom == name)
            .map(|at| Behaviour::Open(Controller::Custom(at)));
        let written = self.spec.policies.get(name).map(Behaviour::Written);
        let found = custom
            .or(written)
            .or(BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, behaviour)| *behaviour));
        if found.is_none() {
            let known =
                self.spec.policies.keys().map(String::as_str).chain(BUILT_IN.map(|(name, _)| name));
            self.say_unknown(site.error(format!("there is no policy `{name}`")), name, known);
        }
        found
    }

    fn setting(&mut self, name: &'s str, value: &Expression) -> ParamSetting<'s> {
        ParamSetting { name, value: self.constant(value), is_share: has_percent(&value.value.form) }
    }

    /// The values after the name and then those that were set, and whether there were any of the latter.
    fn given_params(
        &mut self,
        policy: &str,
        mention: &Name,
        first: Option<&str>,
    ) -> (Vec<(String, Expression)>, bool) {
        let (mut reader, mut given, mut start) = (SpecReader::default(), Vec::new(), 0);
        for (place, part) in mention.text.split(':').enumerate() {
            let end = start + part.len();
            if place > 0 {
                let (param, value) =
                    part.split_once('=').unwrap_or((first.unwrap_or_default(), part));
                given.push((
                    param.trim().to_owned(),
                    reader.formula_in(mention, end - value.len()..end),
                ));
            }
            start = end + 1;
        }
        let after_name = given.len();
        let set = self.edited.policy_params.iter().filter(|(name, param, _)| {
            name == policy && !self.edited.is_latest(&mention.site.place, param)
        });
        for (_, param, node) in set {
            given.push((
                param.clone(),
                reader.expression(&At { node, key: format!("{policy}.{param}") }),
            ));
        }
        reader.errors.into_iter().for_each(|error| self.say(error));
        let overridden = given.len() > after_name;
        (given, overridden)
    }

    /// Whether the name is of a policy without rules or weights.
    fn is_open(&self, mention: &Name) -> bool {
        let name = mention.text.split(':').next().unwrap_or_default().trim();
        let built_in = BUILT_IN.iter().filter(|_| !self.spec.policies.contains_key(name));
        self.custom.contains(&name) || { built_in }
            .any(|it| it.0 == name && matches!(it.1, Behaviour::Open(_)))
    }

    /// Each kind's policy as it was named, after `--policy` and the like, and the last of its policies that has rules
    /// or weights, which an expert starts from.
    pub(super) fn hand_out_policies(&mut self) -> (Vec<Name>, Vec<Name>) {
        let default = |site: &Site| -> Name {
            Name { value: (), text: "always-attack".into(), site: site.clone() }
        };
        let own = self
            .field
            .kinds
            .iter()
            .map(|kind| kind.unit.policy.cloned().unwrap_or_else(|| default(kind.unit.site)));
        let mut mentions: Vec<Name> = own.collect();
        let plans = mentions
            .iter()
            .map(|own| if self.is_open(own) { default(&own.site) } else { own.clone() });
        let mut plans: Vec<Name> = plans.collect();
        for assignment in &self.edited.assignments {
            let Node { place, key_place, .. } = &assignment.policy;
            let text = assignment.policy.text().unwrap_or_default().to_owned();
            let mention =
                Name { value: (), text, site: Site { key: "policy".into(), place: place.clone() } };
            self.policy_named(&mention);
            let site = Site { key: "policy".into(), place: key_place.clone() };
            for kind in self.recipients(assignment.who.as_deref(), &site) {
                mentions[kind.index()] = mention.clone();
                if !self.is_open(&mention) {
                    plans[kind.index()] = mention.clone();
                }
            }
        }
        for (policy, param, node) in &self.edited.policy_params {
            let is_expert =
                |mention: &Name| mention.text.split(':').next().map(str::trim) == Some("expert");
            let of_experts = mentions
                .iter()
                .zip(&plans)
                .filter(|(mention, _)| is_expert(mention))
                .map(|(_, plan)| plan);
            if !mentions
                .iter()
                .chain(of_experts)
                .any(|mention| mention.text.split(':').next().map(str::trim) == Some(policy))
            {
                let warning = Diagnostic::warning(format!(
                    "no unit follows `{policy}`, so setting its `{param}` changes nothing"
                ));
                self.say(
                    warning.at(&node.key_place).help(format!("add `{} {policy}`", Flag::Policy)),
                );
            }
        }
        (mentions, plans)
    }

    /// With no name, the first unit of the first team: in a mirror match its double keeps its own policy.
    fn recipients(&mut self, who: Option<&str>, site: &Site) -> Vec<KindId> {
        let group = who.map(|name| self.team_or_unit(name, site));
        let kinds = &self.field.kinds;
        let found = self.field.kind_ids().zip(kinds).filter(|(_, kind)| match group {
            None => kind.team.0 == 0 && kind.template == kinds[0].template,
            Some(Some(Group::Team(team))) => kind.team == team,
            Some(group) => group == Some(Group::CopiesOf(kind.template)),
        });
        let found: Vec<KindId> = found.map(|(id, _)| id).collect();
        if found.is_empty() && group != Some(None) {
            let who = who.map_or("the first team".into(), |name| format!("`{name}`"));
            self.say(
                site.warning(format!("nobody of {who} is on the field, so this changes nothing")),
            );
        }
        found
    }
}

/// True for `30%` and `20% + 10%`, but not for `30% * 1000`, which is a plain number.
fn has_percent(form: &Form) -> bool {
    match form {
        Form::Percent(_) => true,
        Form::Unary(_, operand) => has_percent(&operand.form),
        Form::Chain(first, rest) => {
            has_percent(&first.form) && rest.iter().all(|(_, term)| has_percent(&term.form))
        }
        _ => false,
    }
}

/// Whether `always-attack` would fall back on the action, for a unit of this team.
pub(super) fn targets_enemies(action: &ActionSpec, is_hostile: impl Fn(&str) -> bool) -> bool {
    match &action.target.value.group {
        GroupWord::Named(name) => is_hostile(name),
        group => *group == GroupWord::Enemies,
    }
}

/// The policies worth comparing for a unit: the built-in ones but `optimal` and `expert`, and the file's that name an action of its.
pub(in crate::scenario) fn fitting_policies(spec: &Spec, template: &str) -> Vec<String> {
    let Some((key, unit)) = spec.units.get_key_value(template) else { return Vec::new() };
    let unit = WholeUnit::new(spec, key, unit);
    let built_in = BUILT_IN.iter().filter(|(name, behaviour)| {
        !spec.policies.contains_key(*name)
            && match behaviour {
                Behaviour::WhenLow(action) => unit.has_action(action),
                behaviour => !matches!(behaviour, Behaviour::Open(_)),
            }
    });
    let written = spec.policies.iter().filter(|(_, policy)| {
        policy.actions().any(|action| action != "pass" && unit.has_action(action))
    });
    built_in
        .map(|(name, _)| (*name).to_owned())
        .chain(written.map(|(name, _)| name.clone()))
        .collect()
}

/// A warning for each action of a fielded unit that only `random` and `optimal` could ever choose, unless
/// the unit follows one of those, or a policy written in Rust.
pub(in crate::scenario) fn unchosen_actions(spec: &Spec, model: &Model) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let is_built_in = |name: &str| -> bool { !spec.policies.contains_key(name) };
    let chooses_any =
        |policy: &str| matches!(policy, "random" | "optimal" | "expert") && is_built_in(policy);
    // Each fielded template, and whether any copy of it is free to choose.
    let mut fielded: indexmap::IndexMap<&str, bool> = indexmap::IndexMap::new();
    for id in model.unit_ids() {
        let kind = model.kind_of(id);
        *fielded.entry(&kind.template).or_default() |=
            model.unit(id).controller.is_some() || chooses_any(&kind.policy);
    }
    let bound = fielded.into_iter().filter(|(_, is_free)| !is_free);
    for (key, unit) in bound.filter_map(|(template, _)| spec.units.get_key_value(template)) {
        let unit = WholeUnit::new(spec, key, unit);
        if unit.policy.is_some_and(|own| chooses_any(&own.text)) {
            continue;
        }
        for name in &unit.actions {
            let Some(action) = spec.actions.get(&name.text) else { continue };
            let by_built_in =
                BUILT_IN.iter().filter(|(name, _)| is_built_in(name)).any(|(_, behaviour)| {
                    match behaviour {
                        Behaviour::WhenLow(low) => *low == name.text,
                        Behaviour::AlwaysAttack => {
                            name.text == "attack" || targets_enemies(action, |_| true)
                        }
                        _ => false,
                    }
                });
            if !by_built_in
                && !spec
                    .policies
                    .values()
                    .flat_map(PolicySpec::actions)
                    .any(|chosen| chosen == name.text)
            {
                let warning = name
                    .site
                    .warning(format!("no policy that fits `{key}` can choose `{}`", name.text));
                warnings.push(warning.help("add a rule or a weight for it to a policy"));
            }
        }
    }
    warnings
}
