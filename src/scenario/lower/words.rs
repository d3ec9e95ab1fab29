//! Words: values that are names. One can be stored, compared and looked up, and is an error as a number.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope};
use crate::diagnostic::Diagnostic;
use crate::formula::syntax::{Form, Syntax};
use crate::formula::{Expr, Vocabulary};
use crate::ids::KindId;
use crate::model::Site;
use crate::scenario::spec::{Expression, Name, Spec, TableHeading};

const USES: &str = "a word can be stored, compared with `==` or `!=`, and looked up in a table";

pub(super) struct Words<'s> {
    pub(super) names: IndexSet<String>,
    /// The stats that are words, on each kind.
    pub(super) stats: FxHashSet<(KindId, &'s str)>,
    /// True in rules that nobody follows, where the type of a stat is not known.
    pub(super) is_lenient: bool,
}

impl Words<'_> {
    pub(super) fn new(spec: &Spec) -> Self {
        let headings = spec.tables.values().flat_map(|table| table.headings.iter().flatten());
        let headings = headings.filter_map(|heading| match heading {
            TableHeading::Word(word) => Some(word.as_str()),
            TableHeading::Number(_) => None,
        });
        let cells = spec.rows.iter().flat_map(|rows| rows.words());
        let names = spec.words.iter().map(|word| word.text.as_str()).chain(headings).chain(cells);
        Self {
            names: names.map(str::to_owned).collect(),
            stats: Default::default(),
            is_lenient: false,
        }
    }

    pub(super) fn value(&self, name: &str) -> Option<f64> {
        Some(self.names.get_index_of(name)? as f64 + 1.0)
    }

    pub(super) fn named(&self, name: &str) -> Option<Expr> {
        Some(Expr::Constant(self.value(name)?).word_if(true))
    }
}

impl Lowerer<'_> {
    pub(super) fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            words: self.words.names.iter().cloned().collect(),
            tables: self.spec.tables.keys().cloned().collect(),
        }
    }

    pub(super) fn refuse_type(&mut self, error: Diagnostic) {
        if !self.words.is_lenient {
            self.say(error);
        }
    }

    /// Something that must be a number.
    pub(super) fn resolve(&mut self, part: Subformula<'_>, scope: &Scope) -> Expr {
        let expr = self.resolve_any(part, scope);
        self.of_type(expr, false, part)
    }

    /// The plain value of something that must be a word, or else must not.
    pub(super) fn of_type(&mut self, expr: Expr, wants_word: bool, part: Subformula<'_>) -> Expr {
        let (value, is_word) = expr.split_word();
        let text = part.text.get(part.syntax.span.clone()).unwrap_or(part.text);
        let has_failed_here =
            || self.messages.last().is_some_and(|it| it.message.starts_with(&part.whole.key));
        if is_word && !wants_word {
            let error =
                part.site().error(format!("`{text}` is a word, but a number is needed here"));
            self.refuse_type(error.help(USES));
        } else if wants_word && !is_word && !(self.has_failed() && has_failed_here()) {
            let error =
                part.site().error(format!("`{text}` is a number, but a word is needed here"));
            self.refuse_type(
                error.help("if a word has that name too, put it in quotes, as in `'fire'`"),
            );
        }
        value
    }

    /// A formula that may give a word. With `wants_word`, a name is the word whatever else has that name.
    pub(super) fn any_expression(
        &mut self,
        expression: &Expression,
        wants_word: bool,
        scope: &Scope,
    ) -> Expr {
        self.check_range(expression, scope);
        self.resolve_any(
            Subformula { wants_word, ..Subformula::of(expression, &expression.value) },
            scope,
        )
    }

    /// Whether a stat's whole value is one of `words`, which it then is even if a stat or a param has that name too.
    pub(super) fn names_word(&mut self, kind: KindId, stat: &str, value: &Expression) -> bool {
        let (spec, Form::Name(name)) = (self.spec, &value.value.form) else { return false };
        let is_declared = spec.words.iter().any(|word| word.text == *name);
        let mut rows = spec.tables.values().flat_map(|table| &table.headings[0]);
        let is_heading =
            rows.any(|heading| matches!(heading, TableHeading::Word(word) if word == name));
        let is_number = self.field.has_stat(kind, name) || spec.params.contains_key(name);
        let is_cell = self.field.kinds[kind.index()].unit.cell(stat).is_some();
        if is_heading && is_number && !is_declared && !is_cell {
            let warning = value.site.warning(format!(
                "`{name}` is read as a number here, though it also heads a row of a table"
            ));
            self.say(warning.help(format!(
                r#"if you mean the word, add `words = ["{name}"]` at the top of the file"#
            )));
        }
        is_declared
    }

    /// Finds the words and tags that cannot be used as they are written.
    pub(super) fn check_words_and_tags(&mut self) {
        let spec = self.spec;
        for word in &spec.words {
            let lower = word.text.to_lowercase();
            if lower != word.text
                && self.words.names.contains(&lower)
                && spec.words.iter().all(|it| it.text != lower)
            {
                let error = word.site.error(format!("the words of tables and rosters are in lower case, so `{}` would never match `{lower}`", word.text));
                self.say(error.help(format!("write `{lower}`, here and in formulas")));
            }
        }
        let of_units = spec
            .units
            .values()
            .filter(|unit| unit.row.is_none())
            .flat_map(|unit| unit.tags.iter().flatten());
        let of_effects = spec
            .effects
            .iter()
            .flat_map(|(name, effect)| effect.tags.iter().filter(move |tag| tag.text != *name));
        for tag in of_units.chain(of_effects) {
            let name = &*tag.text;
            if self.stats.known.contains(name) || spec.effects.contains_key(name) {
                let warning = tag.site.warning(format!("a stat or an effect is called `{name}` too, so `self.{name}` reads that and not this tag"));
                self.say(warning.help("rename one of the two"));
            }
        }
    }

    pub(super) fn quoted_word(&mut self, word: &str, part: Subformula<'_>) -> Expr {
        self.words.named(word).unwrap_or_else(|| {
            let error = part.site().error(format!("there is no word `{word}`"));
            let known = self.words.names.clone();
            self.say_unknown(
                error.help("list it under `words`"),
                word,
                known.iter().map(String::as_str),
            );
            Expr::Constant(1.0).word_if(true)
        })
    }

    /// The two sides of `==` or `!=`, which are both words or both numbers.
    pub(super) fn equality_operands(
        &mut self,
        sides: [&Syntax; 2],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> [Expr; 2] {
        let may_be_word = |side: &Syntax| matches!(&side.form, Form::Name(name) if self.words.names.contains(name));
        // A name that could be a word takes its type from the other side.
        let leader = usize::from(may_be_word(sides[0]) && !may_be_word(sides[1]));
        let (first, wants_word) = self.resolve_any(part.inner(sides[leader]), scope).split_word();
        let policy_user = Subformula { wants_word, ..part.inner(sides[1 - leader]) };
        let second = self.resolve_any(policy_user, scope);
        let second = self.of_type(second, wants_word, policy_user);
        if leader == 0 { [first, second] } else { [second, first] }
    }

    /// The branches of `if` or `choose`, and whether they are words.
    pub(super) fn branches(
        &mut self,
        branches: &[Syntax],
        part: Subformula<'_>,
        scope: &Scope,
    ) -> (Vec<Expr>, bool) {
        let mut are_words = None;
        let values = branches.iter().map(|branch| {
            let branch = Subformula {
                wants_word: are_words.unwrap_or(part.wants_word),
                ..part.inner(branch)
            };
            let value = self.guarded_if(true, |lowerer| lowerer.resolve_any(branch, scope));
            let is_word = *are_words.get_or_insert(matches!(value, Expr::Word(_)));
            self.of_type(value, is_word, branch)
        });
        (values.collect(), are_words == Some(true))
    }

    /// Whether a stat is a word on the units that the party could be. They must agree.
    pub(super) fn is_word_stat(&mut self, party: &NamedUnit, name: &str, site: &Site) -> bool {
        let Some(&name) = self.stats.known.get(name).filter(|_| !self.words.stats.is_empty())
        else {
            return false;
        };
        let is_word = |kind: &KindId| self.words.stats.contains(&(*kind, name));
        if party.kinds.is_clear() {
            return self.field.kind_ids().any(|kind| is_word(&kind));
        }
        let tag_owners = party.each_kind().filter(|&kind| self.field.has_stat(kind, name));
        let (words, numbers): (Vec<KindId>, Vec<KindId>) = tag_owners.partition(is_word);
        if let Some((word, number)) = words.first().zip(numbers.first()) {
            let [word, number] = [word, number].map(|kind| self.field.kinds[kind.index()].unit.key);
            let error =
                site.error(format!("`{name}` is a word for `{word}`, but a number for `{number}`"));
            self.refuse_type(error.help("give both units a word, or both a number"));
        }
        !words.is_empty()
    }

    /// For a stat that a cost, a `change` or an effect does arithmetic on.
    pub(super) fn require_number(&mut self, party: &NamedUnit, stat: &Name) {
        if self.is_word_stat(party, &stat.text, &stat.site) {
            let error = stat.site.error(format!("`{}` is a word, so it has no amount", stat.text));
            self.refuse_type(error.help("give it another word with `set`"));
        }
    }
}
