//! The rules of battle, as functions that emit one fight's program.
//!
//! Each reads as the rule itself, but runs once, before any battle: a Rust `if` asks about the fight, and `code.when`
//! asks about the battle. Whatever is known beforehand folds away, so a rule need not ask whether it is needed.

mod action;
mod arithmetic;
mod bench;
mod damage;
mod deck;
mod effects;
mod field;
mod formula;
mod frame;
mod functions;
mod gauge;
mod line;
mod living;
mod lookup;
mod modifiers;
mod order;
mod phases;
mod picks;
mod policy;
mod queries;
mod record;
mod repeats;
mod select;
mod steps;
mod strict;
mod summons;
mod take;
mod targets;
mod together;
mod trace;
mod triggers;
mod turn;
mod weighted;

use std::cell::RefCell;

use frame::{Frame, UnitRef};
use indexmap::{IndexMap, IndexSet};

use super::assumptions::{AssumptionSlot, Assumptions};
use super::compiled::Entries;
use super::storage::Storage;
use super::usage::Usage;
use super::{Cause, Fault, Mode};
use crate::ids::SiteId;
use crate::model::Model;
use crate::program::{Builder, CheckId, Value};

struct Rules<'b> {
    code: &'b Builder,
    model: &'b Model,
    usage: &'b Usage,
    storage: &'b Storage,
    assumed: &'b Assumptions,
    mode: Mode,
    tables: field::Tables,
    /// What would have to be assumed for the program so far to be sound.
    needed: RefCell<Assumptions>,
    functions: functions::Functions<'b>,
    /// For each depth of selectors within formulas.
    scratch: RefCell<Vec<select::Scratch>>,
    /// By their printed form, since a cause can hold floats.
    faults: RefCell<IndexMap<String, (Fault, bool)>>,
    texts: RefCell<IndexSet<&'b str>>,
}

pub(super) struct Emitted {
    pub(super) entries: Entries,
    pub(super) faults: Vec<(Fault, bool)>,
    pub(super) texts: Vec<String>,
    /// The program is sound only if this is just what was assumed.
    pub(super) needed: Assumptions,
}

pub(super) fn emit(
    code: &Builder,
    model: &Model,
    usage: &Usage,
    storage: &Storage,
    assumed: &Assumptions,
    mode: Mode,
) -> Emitted {
    let (tables, needed) = (field::Tables::new(code, model, usage), assumed.clone().into());
    let (functions, scratch, faults, texts) = Default::default();
    let rules = Rules {
        code,
        model,
        usage,
        storage,
        assumed,
        mode,
        tables,
        needed,
        functions,
        scratch,
        faults,
        texts,
    };
    let entries = rules.entries();
    rules.write_deferred();
    Emitted {
        entries,
        faults: rules.faults.take().into_values().collect(),
        texts: rules.texts.take().into_iter().map(str::to_owned).collect(),
        needed: rules.needed.take(),
    }
}

impl<'b> Rules<'b> {
    /// The battle fails unless the condition holds. `details` are the numbers that the cause carries.
    fn check(
        &self,
        condition: Value<'b>,
        site: SiteId,
        cause: impl Into<Cause>,
        details: &[Value<'b>],
    ) {
        self.code.check(condition, details, || {
            let mut fault = (Fault { site, cause: cause.into() }, true);
            match details.iter().map(|it| it.constant()).collect::<Option<Vec<f64>>>().as_deref() {
                Some([]) => fault.1 = false,
                Some(known) => {
                    fault = (
                        Fault {
                            site,
                            cause: fault.0.cause.with([known[0], known[known.len() - 1]]),
                        },
                        false,
                    )
                }
                None => {}
            }
            CheckId::new(self.faults.borrow_mut().insert_full(format!("{fault:?}"), fault).0)
        });
    }

    /// A value that is about to be kept in the slot.
    fn fit(&self, slot: AssumptionSlot, value: Value<'b>) -> Value<'b> {
        if self.code.is_reachable() {
            self.needed.borrow_mut().allow(slot, value.bounds);
        }
        value
    }
}
