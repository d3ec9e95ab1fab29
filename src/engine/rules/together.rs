//! Blows that land together: all of them first, and then their triggers, blow by blow.

use super::damage::Blow;
use super::functions::FunctionKind;
use super::{Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::storage::Records;
use crate::ids::SiteId;
use crate::model::{Event, MOST_WAITING};
use crate::program::{Bounds, Value};

/// What a record of `landed` stands for.
#[derive(Clone, Copy)]
enum LandedRecord {
    Blow,
    FatalBlow,
    Attack,
}

impl<'b> Rules<'b> {
    /// The fields that are not given are 0.
    pub(super) fn add_record(&self, records: Records, site: SiteId, fields: &[Value<'b>]) {
        let (code, count) = (self.code, self.code.get(records.count));
        self.check(count.lt(MOST_WAITING), site, Cause::TooManyWaiting, &[]);
        for field in 0..records.width {
            code.store(
                records.fields,
                count * records.width + field,
                fields.get(field).copied().unwrap_or(code.value(0)),
            );
        }
        code.set(records.count, count + 1);
    }

    /// One field of a record, which was within these bounds when it was written.
    pub(super) fn field(
        &self,
        records: Records,
        record: Value<'b>,
        field: usize,
        bounds: Bounds,
    ) -> Value<'b> {
        let value = self
            .code
            .load(records.fields, record * records.width + field)
            .assume(bounds.low, bounds.high);
        if bounds.is_integer { value.floor() } else { value }
    }

    pub(super) fn unit_in(&self, records: Records, record: Value<'b>, field: usize) -> UnitRef<'b> {
        self.unit(self.field(records, record, field, Bounds::up_to(self.model.units.len() - 1)))
    }

    /// The blow has taken its `hp`, and its triggers wait.
    pub(super) fn hold_back_triggers(&self, blow: Blow<'b>, site: SiteId, is_fatal: Value<'b>) {
        let (code, Blow { dealer, victim, taken }) = (self.code, blow);
        code.when(is_fatal, || {
            code.store(self.storage.falling, victim, true);
            self.update_living(victim);
        });
        let entry = is_fatal.select(LandedRecord::FatalBlow as u32, LandedRecord::Blow as u32);
        self.add_record(
            self.storage.landed,
            site,
            &[entry, dealer.id, victim.id, code.get(self.storage.schedule.tags), taken],
        );
    }

    /// `attacked` is to fire for the target, after the blows' triggers.
    pub(super) fn hold_back_attacked(
        &self,
        user: UnitRef<'b>,
        target: UnitRef<'b>,
        site: SiteId,
        tags: Value<'b>,
    ) {
        self.add_record(
            self.storage.landed,
            site,
            &[self.code.value(LandedRecord::Attack as u32), user.id, target.id, tags],
        );
    }

    /// Fires the triggers that have been held back, from this record on.
    pub(super) fn release_triggers(&self, first: Value<'b>) {
        let parameters = [self.storage.landed.count.bounds];
        let callee = self.recursive_function(
            FunctionKind::React,
            &parameters,
            Bounds::up_to(0),
            |rules, first| {
                let (code, storage, landed) = (rules.code, rules.storage, rules.storage.landed);
                let end = code.get(landed.count);
                let each =
                    |is_attack: bool, body: &dyn Fn(Value<'b>, Value<'b>, [UnitRef<'b>; 2])| {
                        code.for_each(first[0], end, |record| {
                            let entry = rules.field(
                                landed,
                                record,
                                0,
                                Bounds::up_to(LandedRecord::Attack as usize),
                            );
                            code.when(entry.eq(LandedRecord::Attack as u32).eq(is_attack), || {
                                code.set(
                                    storage.schedule.tags,
                                    rules.field(landed, record, 3, storage.schedule.tags.bounds),
                                );
                                body(
                                    record,
                                    entry,
                                    [1, 2].map(|field| rules.unit_in(landed, record, field)),
                                );
                            });
                        });
                    };
                each(false, &|record, entry, [dealer, victim]| {
                    let is_fatal = entry.eq(LandedRecord::FatalBlow as u32)
                        & code.load(storage.falling, victim);
                    let taken = rules.field(landed, record, 4, storage.hp().bounds);
                    rules.react(Blow { dealer, victim, taken }, is_fatal, rules.is_alive(victim));
                });
                each(true, &|_, _, [user, target]| {
                    code.when(rules.is_alive(user) & rules.is_alive(target), || {
                        _ = rules.fire(Event::Attacked, target, user, code.value(0))
                    });
                });
                code.set(landed.count, first[0]);
                code.value(0)
            },
        );
        self.code.call(callee, &[first]);
    }
}
