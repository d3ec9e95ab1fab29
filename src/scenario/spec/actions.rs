//! `[actions.*]` and steps.

use super::reader::Spelling::{Hyphenated, Identifier};
use super::{ActionSpec, At, Name, NamedValue, PhraseSpec, SpecReader, StepSpec, Written};
use crate::formula::parse_selector;
use crate::formula::syntax::SelectorSyntax;
use crate::model::Site;
use crate::scenario::keys;

impl SpecReader {
    pub(super) fn action(&mut self, name: &str, at: &At<'_>) -> ActionSpec {
        self.only(at, &[keys::ACTION, keys::STEP]);
        if name == "pass" {
            self.refuse(
                at.key_site().error("`pass` is built in").help("remove this action, or rename it"),
            );
        }
        let own_step = keys::names(keys::STEP).find_map(|key| at.get(key));
        let steps = match (own_step, at.get("steps")) {
            (Some(_), None) => vec![self.step(at)],
            (stray, steps) => {
                if let Some(stray) = stray {
                    let error = stray
                        .key_site()
                        .error("an action has either `steps` or the keys of one step");
                    self.refuse(error.help("move this key into one of the steps"));
                }
                self.steps(steps)
            }
        };
        let action = ActionSpec {
            site: at.key_site(),
            target: self.selector(at.get("target")).unwrap_or_else(|| one_enemy(at)),
            requires: self.optional(at.get("requires")),
            cost: self.stats_of_unit_or_team(at.get("cost")),
            cooldown: self.optional(at.get("cooldown")),
            success: self.optional(at.get("success")),
            before: self.steps(at.get("before")),
            repeat: self.optional(at.get("repeat")),
            steps,
            after: self.steps(at.get("after")),
            anywhere: self.flag(at.get("anywhere")),
            priority: self.optional(at.get("priority")),
            together: self.flag(at.get("together")),
            retarget: self.flag(at.get("retarget")),
            exhaust: self.flag(at.get("exhaust")),
            tags: self.identifiers(at.get("tags")),
        };
        if let Some(heal) = action.all_steps().find_map(|step| step.heal.as_ref())
            && action.all_steps().all(|step| step.damage.is_none())
            && at.get("target").is_none()
        {
            // The action's own place is in the first file that has it, whose steps may have been replaced.
            let site = Site { key: action.site.key.clone(), place: heal.site.place.clone() };
            let error =
                site.error("this action heals and names no target, so it would aim at an enemy");
            self.refuse(error.help(r#"add `target = "self"` or `target = "ally"`"#));
        }
        action
    }

    pub(super) fn steps(&mut self, at: Option<At<'_>>) -> Vec<StepSpec> {
        let steps = at.iter().flat_map(At::items).map(|item| {
            self.only(&item, &[keys::STEP]);
            self.step(&item)
        });
        steps.collect()
    }

    fn step(&mut self, at: &At<'_>) -> StepSpec {
        for (key, needs) in [
            ("miss", &["hit"][..]),
            ("overheal", &["heal"]),
            ("revive", &["heal"]),
            ("type", &["damage", "heal"]),
        ] {
            if let Some(idle) =
                at.get(key).filter(|_| needs.iter().all(|needed| at.get(needed).is_none()))
            {
                let error = idle
                    .key_site()
                    .error(format!("`{key}` does nothing without `{}`", needs.join("` or `")));
                self.refuse(error.help("add that to the same step, or remove this"));
            }
        }
        let step = StepSpec {
            site: at.key_site(),
            to: self.selector(at.get("to")),
            lets: self.formulas(at.get("let"), Identifier),
            when: self.optional(at.get("when")),
            hit: self.optional(at.get("hit")),
            miss: self.steps(at.get("miss")),
            say: self.name(at.get("say")).map(|text| self.phrases(&text)),
            damage: self.optional(at.get("damage")),
            heal: self.optional(at.get("heal")),
            damage_type: self.name(at.get("type")),
            overheal: self.flag(at.get("overheal")),
            revives: at.get("revive").is_none() || self.flag(at.get("revive")),
            change: self.stats_but_hp(at.get("change")),
            set: self.stats_but_hp(at.get("set")),
            remove: self.counted(at.get("remove"), Identifier),
            apply: self.counted(at.get("apply"), Identifier),
            advance: self.optional(at.get("advance")),
            moves: self.optional(at.get("move")),
            draw: self.optional(at.get("draw")),
            discard: self.optional(at.get("discard")),
            add_card: self.counted(at.get("add_card"), Hyphenated),
            summon: self.counted(at.get("summon"), Identifier),
            swap: self.flag(at.get("swap")),
            uses: self.name(at.get("use")),
            again: self.flag(at.get("again")),
            end: self.name(at.get("end")),
        };
        if let Some(word) = &step.end {
            self.check_name(&word.text, Hyphenated, || word.site.clone());
        }
        for NamedValue { name, .. } in &step.set {
            if step.change.iter().any(|changed| changed.name.text == name.text) {
                let error =
                    name.site.error(format!("one step both changes and sets `{}`", name.text));
                self.refuse(error.help("keep one, or use two steps"));
            }
        }
        step
    }

    fn selector(&mut self, at: Option<At<'_>>) -> Option<Written<SelectorSyntax>> {
        let text = self.name(at.clone())?;
        self.parsed(text, parse_selector).or_else(|| Some(one_enemy(&at?)))
    }

    pub(super) fn stats_but_hp(&mut self, at: Option<At<'_>>) -> Vec<NamedValue> {
        let mut stats = self.stats_of_unit_or_team(at);
        for hp in stats.extract_if(.., |stat| stat.name.text == "hp") {
            self.errors.push(
                hp.name
                    .site
                    .error("`hp` cannot be altered this way")
                    .help("use `damage` or `heal`"),
            );
        }
        stats
    }

    fn phrases(&mut self, whole: &Name) -> Vec<PhraseSpec> {
        let (text, mut start, mut phrases) = (whole.text.as_str(), 0, Vec::new());
        let words = |text: &str| -> PhraseSpec { PhraseSpec::Text(text.replace("}}", "}")) };
        while let Some(open) = text[start..].find('{').map(|offset| start + offset) {
            phrases.push(words(&text[start..open]));
            if text[open..].starts_with("{{") {
                phrases.push(words("{"));
                start = open + 2;
                continue;
            }
            let Some(close) = text[open..].find('}').map(|offset| open + offset) else {
                let error = whole.part(open..open + 1).error("this brace is never closed");
                self.refuse(error.help("add `}`, or write `{{` for a brace in the text"));
                return phrases;
            };
            phrases.push(match text[open + 1..close].trim() {
                role @ ("self" | "target" | "source" | "other") => PhraseSpec::Unit(Name {
                    value: (),
                    text: role.to_owned(),
                    site: whole.part(open..close + 1),
                }),
                _ => PhraseSpec::Value(self.formula_in(whole, open + 1..close)),
            });
            start = close + 1;
        }
        phrases.push(words(&text[start..]));
        phrases
    }
}

fn one_enemy(at: &At<'_>) -> Written<SelectorSyntax> {
    let value = parse_selector("enemy").expect("`enemy` is a selector");
    Written { value, text: "enemy".into(), site: at.key_site() }
}
