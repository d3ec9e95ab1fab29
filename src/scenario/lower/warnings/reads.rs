//! What a formula reads of the battle, going by its text.

use crate::formula::syntax::{Form, SelectorSyntax, Syntax};
use crate::model::Site;
use crate::scenario::spec::{Expression, Spec, StepSpec};

#[derive(Clone, Copy)]
pub(super) enum Owner<'s> {
    /// `self`, `target`, `source` or a unit's name.
    Named(&'s str),
    Candidate(&'s SelectorSyntax),
}

/// A stat or an effect that is read. A bare name is listed as `self`'s, though it may be a variable or a param.
pub(super) struct NameRead<'s> {
    pub(super) owner: Owner<'s>,
    pub(super) name: &'s str,
    /// The key whose formula reads it, perhaps through a named formula.
    pub(super) site: &'s Site,
}

pub(super) struct Reads<'s> {
    spec: &'s Spec,
    /// The arguments of the named formulas that are being read.
    arguments: Vec<&'s str>,
    pub(super) found: Vec<NameRead<'s>>,
}

impl<'s> Reads<'s> {
    pub(super) fn new(spec: &'s Spec) -> Self {
        Self { spec, arguments: Vec::new(), found: Vec::new() }
    }

    pub(super) fn formulas(mut self, all: impl IntoIterator<Item = &'s Expression>) -> Self {
        all.into_iter().for_each(|formula| self.walk(&formula.value, None, &formula.site));
        self
    }

    pub(super) fn part(mut self, syntax: &'s Syntax, site: &'s Site) -> Self {
        self.walk(syntax, None, site);
        self
    }

    pub(super) fn selector(mut self, selector: &'s SelectorSyntax, site: &'s Site) -> Self {
        self.walk_selector(selector, None, site);
        self
    }

    /// Everything in a step but its `to`, its `miss` steps and its narration.
    pub(super) fn step(self, step: &'s StepSpec) -> Self {
        #[rustfmt::skip]
        let StepSpec {
            lets, when, hit, damage, heal, change, set, remove, apply, advance, moves, draw,
            discard, add_card, summon, site: _, to: _, miss: _, say: _, damage_type: _,
            overheal: _, revives: _, swap: _, uses: _, again: _, end: _,
        } = step;
        let entries = lets.iter().chain(change).chain(set);
        let counts =
            [remove, apply, add_card, summon].into_iter().flatten().map(|(_, count)| count);
        let others =
            [when, hit, damage, heal, advance, moves, draw, discard].into_iter().chain(counts);
        self.formulas(others.flatten().chain(entries.map(|entry| &entry.value)))
    }

    fn walk_selector(
        &mut self,
        selector: &'s SelectorSyntax,
        it: Option<&'s SelectorSyntax>,
        site: &'s Site,
    ) {
        selector.count.iter().for_each(|count| self.walk(count, it, site));
        let tests = selector
            .filter
            .iter()
            .chain(&selector.weight)
            .chain(selector.by.iter().map(|(_, by)| by));
        tests.for_each(|test| self.walk(test, Some(selector), site));
    }

    fn walk(&mut self, syntax: &'s Syntax, it: Option<&'s SelectorSyntax>, site: &'s Site) {
        let mut each = |parts: &mut dyn Iterator<Item = &'s Syntax>| {
            parts.for_each(|part| self.walk(part, it, site));
        };
        match &syntax.form {
            Form::Number(_) | Form::Percent(_) | Form::Dice(_) | Form::Word(_) => {}
            Form::Held(owner, _) => {
                self.found.push(NameRead { owner: Owner::Named(owner), name: "hand", site })
            }
            Form::Cell(_, keys) => each(&mut keys.iter()),
            Form::Item(_, inner) | Form::Unary(_, inner) => self.walk(inner, it, site),
            Form::All(terms) | Form::Any(terms) => each(&mut terms.iter()),
            Form::Chain(first, rest) => {
                each(&mut [&**first].into_iter().chain(rest.iter().map(|(_, term)| term)));
            }
            Form::Compare(first, rest) => {
                each(&mut [&**first].into_iter().chain(rest.iter().map(|(_, term)| term)));
            }
            Form::Call(name, arguments) => {
                each(&mut arguments.iter());
                self.enter(name, arguments.len(), it, site);
            }
            Form::Name(name) if self.arguments.contains(&name.as_str()) => {}
            Form::Name(name) if self.spec.formulas.contains_key(name) => {
                self.enter(name, 0, it, site);
            }
            Form::Name(name) => {
                self.found.push(NameRead { owner: Owner::Named("self"), name, site })
            }
            Form::Field(owner, name) => {
                let candidate = it.filter(|_| owner == "it").map(Owner::Candidate);
                let owner = candidate.unwrap_or(Owner::Named(owner));
                self.found.push(NameRead { owner, name, site });
            }
            Form::Aggregate(_, selector, value) => {
                // Who is in a group depends on who has fallen.
                self.found.push(NameRead { owner: Owner::Candidate(selector), name: "hp", site });
                self.walk_selector(selector, it, site);
                value.iter().for_each(|value| self.walk(value, Some(selector), site));
            }
        }
    }

    /// Lowering has already written these formulas out, so they are neither circular nor too large.
    fn enter(&mut self, name: &str, given: usize, it: Option<&'s SelectorSyntax>, site: &'s Site) {
        let formula = self.spec.formulas.get(name);
        let Some(formula) = formula.filter(|formula| formula.arguments.len() == given) else {
            return;
        };
        let outer = self.arguments.len();
        self.arguments.extend(formula.arguments.iter().map(String::as_str));
        self.walk(&formula.body.value, it, site);
        self.arguments.truncate(outer);
    }
}
