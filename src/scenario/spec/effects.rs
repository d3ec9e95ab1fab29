//! `[effects.*]`.

use super::reader::Spelling::Identifier;
use super::{At, EffectSpec, Name, SpecReader, StepSpec};
use crate::model::Event;
use crate::scenario::keys;

const COUNTDOWNS: &[(&str, Event)] = &[
    ("turn_end", Event::TurnEnd),
    ("turn_start", Event::TurnStart),
    ("round_end", Event::RoundEnd),
    ("any_turn_start", Event::AnyTurnStart),
    ("any_turn_end", Event::AnyTurnEnd),
];

impl SpecReader {
    pub(super) fn effect(&mut self, at: &At<'_>) -> EffectSpec {
        self.only(at, &[keys::EFFECT]);
        let mut triggers = Vec::new();
        for (name, steps) in self.entries(at.get("on")) {
            let event = self.one_of(
                Some(Name { value: (), text: name.to_owned(), site: steps.key_site() }),
                &Event::NAMES,
            );
            let steps = self.steps(Some(steps));
            if event.is_some_and(Event::has_two_parties) {
                self.require_to(&steps);
            }
            triggers.extend(event.map(|event| (event, steps)));
        }
        let effect = EffectSpec {
            site: at.key_site(),
            lets: self.formulas(at.get("let"), Identifier),
            turns: self.optional(at.get("turns")),
            countdown: self.choice(at.get("countdown"), COUNTDOWNS).unwrap_or(Event::TurnEnd),
            stacks: self.optional(at.get("stacks")),
            separate: self.flag(at.get("separate")),
            add: self.stats_but_hp(at.get("add")),
            multiply: self.stats_but_hp(at.get("multiply")),
            blocks: self.names(at.get("blocks")).unwrap_or_default(),
            tags: self.identifiers(at.get("tags")),
            triggers,
        };
        for stat in effect.add.iter().chain(&effect.multiply).filter(|it| it.team_stat().is_some())
        {
            let error = stat.name.site.error("an effect cannot modify a team's stat");
            self.refuse(error.help("use `change` in one of its triggers"));
        }
        effect
    }

    /// Where an event has two parties, neither is the obvious one to act on.
    fn require_to(&mut self, steps: &[StepSpec]) {
        for step in steps.iter().filter(|step| step.to.is_none()) {
            if step.acts_on_target() {
                let error = step
                    .site
                    .error("this event has two parties, so the step must say whom it acts on");
                self.refuse(
                    error.help(
                        r#"add `to = "self"` for the holder, or `to = "target"` for the other"#,
                    ),
                );
            }
            self.require_to(&step.miss);
        }
    }
}
