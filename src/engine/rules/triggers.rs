//! Moments and events: running effects' triggers, and counting effects down.

use super::frame::{AbilityRef, StepContext};
use super::functions::FunctionKind;
use super::{Frame, Rules, UnitRef};
use crate::engine::Cause;
use crate::engine::message::Message;
use crate::engine::storage::ANY_COUNT;
use crate::engine::usage::{Span, cover};
use crate::formula::Role;
use crate::ids::{EffectId, KindId, TagId};
use crate::model::{DEEPEST_CHAIN, Event};
use crate::program::{Bounds, Value};

/// The bounds of the `amount` that an `incoming` trigger is given and leaves.
const ANY_AMOUNT: Bounds = ANY_COUNT;

/// One run of triggers.
#[derive(Clone, Copy)]
struct TriggerRun<'b> {
    event: Event,
    holder: UnitRef<'b>,
    /// The event's second unit, or else the holder.
    other: UnitRef<'b>,
    /// Effects with a later serial number were applied during the event, and sit it out.
    last_serial: Value<'b>,
}

/// Takes a turn off a timer, unless the turn under way does not count. Then it only makes the next one count.
pub(super) fn tick(timer: Value<'_>) -> Value<'_> {
    let stops_at_zero = timer.bounds.low >= 0.0;
    (if stops_at_zero { (timer - 1).max(0) } else { timer - 1 }) & -2
}

impl<'b> Rules<'b> {
    /// Whether the unit could ever have a trigger for the event.
    pub(super) fn listens(&self, unit: UnitRef<'b>, event: Event) -> bool {
        self.usage.listeners(event).iter().any(|&effect| self.could_hold(unit, effect))
    }

    /// The effects that lose a turn at this moment.
    fn timed_by(&self, moment: Event) -> impl Iterator<Item = EffectId> + use<'b> {
        self.usage.timed_by(moment).iter().copied()
    }

    fn holders_span(&self, effects: impl Iterator<Item = EffectId>) -> Span {
        let mut span = 0..0;
        effects.for_each(|effect| cover(&mut span, &self.usage.effect(effect).holder_span));
        span
    }

    fn occasion(&self, event: Event, holder: UnitRef<'b>, other: UnitRef<'b>) -> TriggerRun<'b> {
        TriggerRun {
            event,
            holder,
            other,
            last_serial: self.code.get(self.storage.schedule.next_serial),
        }
    }

    /// Every unit's triggers run, and then every unit's effects count down.
    pub(super) fn moment_for_all(&self, event: Event) {
        self.broadcast(event, None);
    }

    /// A moment for every unit, or else an event for every unit but its subject.
    pub(super) fn broadcast(&self, event: Event, subject: Option<UnitRef<'b>>) {
        if !self.model.heard.has(event) {
            return;
        }
        let parameters: Vec<Bounds> = subject.iter().map(|&unit| self.peers(unit)).collect();
        let callee = self.recursive_function(
            FunctionKind::Moment(event),
            &parameters,
            Bounds::up_to(0),
            move |rules, ids| {
                let (code, subject, is_moment) = (
                    rules.code,
                    ids.first().map(|&id| rules.unit(id)),
                    !event.follows_from_steps(),
                );
                let (start, summons) =
                    (rules.occasion(event, rules.unit(0), rules.unit(0)), rules.summon_count());
                let listeners = rules.holders_span(rules.usage.listeners(event).iter().copied());
                rules.each_present_with(&listeners, summons, |holder| {
                    let other = subject.unwrap_or(holder);
                    code.when(holder.id.ne(other) | is_moment, || {
                        _ = rules.run_triggers(TriggerRun { holder, other, ..start }, code.value(0))
                    });
                });
                if is_moment {
                    code.when(!code.get(rules.storage.strict.is_waiting), || {
                        rules.count_down_each(start, summons)
                    });
                    rules.settle();
                }
                code.value(0)
            },
        );
        self.code.call(callee, &subject.iter().map(|unit| unit.id).collect::<Vec<_>>());
    }

    fn count_down_each(&self, start: TriggerRun<'b>, summons: Value<'b>) {
        self.each_present_with(&self.holders_span(self.timed_by(start.event)), summons, |holder| {
            self.count_down(TriggerRun { holder, other: holder, ..start })
        });
    }

    /// Counts down as at a moment for every unit, without its triggers.
    pub(super) fn count_down_all(&self, moment: Event) {
        self.count_down_each(
            self.occasion(moment, self.unit(0), self.unit(0)),
            self.summon_count(),
        );
    }

    /// The tags that `action.NAME` finds behind the events which these steps set off.
    pub(super) fn tags_behind(&self, damage_type: Option<TagId>, frame: &Frame<'b>) -> Value<'b> {
        let own = match frame.run().ability {
            AbilityRef::Action(action) => {
                &self.actor_kind(frame).1.actions[action.index()].tags[..]
            }
            _ => &[],
        };
        let bits = self
            .model
            .tags_read
            .iter()
            .enumerate()
            .filter(|&(_, &tag)| own.contains(&tag) || damage_type == Some(tag));
        self.code.value(bits.map(|(bit, _)| 1usize << bit).sum::<usize>())
    }

    /// `action.NAME`.
    pub(super) fn action_has(&self, tag: TagId, frame: &Frame<'b>) -> Value<'b> {
        let bit = self.model.tags_read.iter().position(|&read| read == tag);
        let both = bit.zip(frame.is_in_steps().then(|| frame.run().cause).flatten());
        both.map_or(self.code.value(false), |(bit, (_, tags))| (tags & (1usize << bit)).ne(0))
    }

    pub(super) fn moment_for(&self, unit: UnitRef<'b>, event: Event) {
        let occasion = self.occasion(event, unit, unit);
        self.run_triggers(occasion, self.code.value(0));
        self.count_down(occasion);
        if self.listens(unit, event) || self.listens(unit, Event::Expire) {
            self.settle();
        }
    }

    /// Runs the holder's triggers for an event, and gives `amount` as they leave it.
    pub(super) fn fire(
        &self,
        event: Event,
        holder: UnitRef<'b>,
        other: UnitRef<'b>,
        amount: Value<'b>,
    ) -> Value<'b> {
        if !self.listens(holder, event) || holder.kind.is_some() {
            return self.run_triggers(self.occasion(event, holder, other), amount);
        }
        let parameters = [self.peers(holder), self.peers(other), self.amount_of(event)];
        let callee = self.recursive_function(
            FunctionKind::Fire(event),
            &parameters,
            self.result_of(event),
            move |rules, arguments| {
                rules.run_triggers(
                    rules.occasion(event, rules.unit(arguments[0]), rules.unit(arguments[1])),
                    arguments[2],
                )
            },
        );
        self.code.call(callee, &[holder.id, other.id, amount])
    }

    fn amount_of(&self, event: Event) -> Bounds {
        match event {
            Event::Incoming => ANY_AMOUNT,
            _ if event.has_amount() => self.storage.hp().bounds,
            _ => Bounds::up_to(0),
        }
    }

    /// Only `incoming` can change its amount.
    fn result_of(&self, event: Event) -> Bounds {
        if event == Event::Incoming { ANY_AMOUNT } else { Bounds::up_to(0) }
    }

    /// Whether the holder takes part in the event.
    fn takes_part(&self, TriggerRun { event, holder, .. }: TriggerRun<'b>) -> Value<'b> {
        let (code, schedule) = (self.code, &self.storage.schedule);
        match event {
            Event::Death => code.load(self.storage.dying, holder),
            _ if event.follows_from_steps() => self.is_awake(holder),
            // A unit felled in a simultaneous round takes part only in its own turn's moments.
            _ => {
                let has_turn = code.get(schedule.in_turn) & code.get(schedule.actor).eq(holder);
                (self.is_alive(holder) | (code.load(self.storage.owed_turn, holder) & has_turn))
                    & !self.is_benched(holder)
            }
        }
    }

    /// An `incoming` trigger that leaves nothing of the blow is the last to run.
    fn run_triggers(&self, occasion: TriggerRun<'b>, amount: Value<'b>) -> Value<'b> {
        let (code, event) = (self.code, occasion.event);
        let left = code.variable(self.result_of(event), amount);
        code.block(|end| {
            for &effect in self
                .usage
                .listeners(event)
                .iter()
                .filter(|&&it| self.could_hold(occasion.holder, it))
            {
                self.each_copy(occasion, effect, |copy| {
                    code.jump_unless(self.takes_part(occasion), end);
                    let amount = if event == Event::Incoming { left.get() } else { amount };
                    left.set(self.call_trigger(
                        occasion,
                        effect,
                        &self.arguments(occasion, effect, copy, amount),
                    ));
                    code.jump_unless(left.get().gt(0) | (event != Event::Incoming), end);
                });
            }
        });
        left.get()
    }

    /// Goes through the copies that the holder had when the event began, oldest first, while steps add and remove them.
    fn each_copy(&self, occasion: TriggerRun<'b>, effect: EffectId, body: impl FnOnce(Value<'b>)) {
        let (code, kept, holder) = (self.code, self.effect_storage(effect), occasion.holder);
        let first = self.holder_position(holder, effect) * kept.capacity;
        if !self.model.effects[effect.index()].separate {
            let is_old = code.load(kept.serial, first).le(occasion.last_serial);
            return code.when(self.is_held(holder, effect) & is_old, || body(first));
        }
        let (place, last_seen) =
            (code.variable(Bounds::up_to(kept.capacity), 0), code.variable(ANY_COUNT, 0));
        code.repeat(|end| {
            // Copies that have been removed let the later ones move up.
            let count = self.held_stacks(holder, effect);
            place.set(place.get().min(count));
            code.repeat(|found| {
                code.jump_unless(place.get().gt(0), found);
                code.jump_unless(
                    code.load(kept.serial, first + place.get() - 1).gt(last_seen.get()),
                    found,
                );
                place.set(place.get() - 1);
            });
            code.jump_unless(place.get().lt(count), end);
            let copy = first + place.get();
            last_seen.set(code.load(kept.serial, copy));
            code.jump_unless(last_seen.get().le(occasion.last_serial), end);
            place.set(place.get() + 1);
            body(copy);
        });
    }

    /// What a trigger is given: its two units, `amount`, and the source, serial number and variables of its copy.
    fn arguments(
        &self,
        occasion: TriggerRun<'b>,
        effect: EffectId,
        copy: Value<'b>,
        amount: Value<'b>,
    ) -> Vec<Value<'b>> {
        let (code, kept) = (self.code, self.effect_storage(effect));
        let serial = if self.model.effects[effect.index()].separate {
            code.load(kept.serial, copy)
        } else {
            code.value(0)
        };
        let fixed =
            [occasion.holder.id, occasion.other.id, amount, code.load(kept.source, copy), serial];
        fixed
            .into_iter()
            .chain(kept.variables.iter().map(|&array| code.load(array, copy)))
            .collect()
    }

    fn call_trigger(
        &self,
        TriggerRun { event, holder, other, .. }: TriggerRun<'b>,
        effect: EffectId,
        arguments: &[Value<'b>],
    ) -> Value<'b> {
        let mut parameters = vec![self.peers(holder), self.peers(other), self.amount_of(event)];
        parameters.extend(arguments[3..].iter().map(|argument| argument.bounds));
        self.call_by_kind(holder, self.holders(holder, effect).iter().copied(), arguments, |kind| {
            self.recursive_function(
                FunctionKind::Trigger(kind, effect, event),
                &parameters,
                self.result_of(event),
                move |rules, arguments| rules.trigger(kind, effect, event, arguments),
            )
        })
    }

    fn trigger(
        &self,
        kind: KindId,
        effect: EffectId,
        event: Event,
        arguments: &[Value<'b>],
    ) -> Value<'b> {
        let (code, usage) = (self.code, self.usage.effect(effect));
        let trigger =
            self.holding(kind, effect).trigger(event).expect("every holder has the same triggers");
        let [holder, other, amount, source, serial] = std::array::from_fn(|place| arguments[place]);
        let holder = UnitRef { id: holder, kind: Some(kind) };
        let other = if event.has_two_parties() { self.unit(other) } else { holder };
        let source = if usage.is_applied { self.unit(source) } else { holder };
        let frame = self
            .start_run(holder, AbilityRef::Effect(effect), true)
            .with(Role::Target, other)
            .with(Role::Other, other)
            .with(Role::Source, source);
        let tags = code.get(self.storage.schedule.tags);
        let frame = frame.with_run(StepContext { cause: Some((event, tags)), ..frame.run() });
        frame.bind(trigger.amount, amount);
        trigger
            .variables
            .iter()
            .zip(&arguments[5..])
            .for_each(|(&variable, &value)| frame.bind(variable, value));

        let running = self.storage.running;
        let is_tracked = usage.chaining_triggers.has(event)
            && (event.follows_from_steps() || running.items.len() == DEEPEST_CHAIN);
        // Separate copies count as different triggers.
        let copy = if serial.is_never() {
            holder.id * self.model.effects.len() + effect.0
        } else {
            -serial.min(1e14)
        };
        let (identity, depth) = (copy * Event::NAMES.len() + event as u32, code.get(running.count));
        if is_tracked {
            // A trigger does not set itself off.
            code.for_each(0, depth, |place| {
                code.when(code.load(running.items, place).eq(identity), || code.leave(amount))
            });
        }
        self.check(
            depth.lt(DEEPEST_CHAIN),
            self.model.effects[effect.index()].site,
            Cause::TooDeep,
            &[],
        );
        if is_tracked {
            self.push(running, identity);
        }
        self.note(Message::Triggered, &[holder.id, code.value(event as u32)]);
        self.mark_used(&frame);
        self.run(&trigger.steps, event == Event::Incoming, &frame);
        let mut left = code.value(0);
        if event == Event::Incoming {
            left = self.whole_amount(self.read_variable(trigger.amount, &frame));
            self.note(Message::Adjusted, &[amount, left]);
        }
        self.note(Message::Done, &[]);
        code.set(self.storage.schedule.tags, tags);
        if is_tracked {
            code.set(running.count, depth);
        }
        left
    }

    /// The effects that count down at this moment each lose a turn, and those with none left expire.
    fn count_down(&self, occasion: TriggerRun<'b>) {
        let (code, holder) = (self.code, occasion.holder);
        let effects: Vec<EffectId> =
            self.timed_by(occasion.event).filter(|&it| self.could_hold(holder, it)).collect();
        let expires_with_steps =
            |effect: EffectId| self.usage.effect(effect).triggers.has(Event::Expire);
        let has_steps = effects.iter().any(|&effect| expires_with_steps(effect));
        // Otherwise whoever takes no part has fallen, and has no effects left to count down.
        let may_sleep = has_steps
            || self.usage.has_bench
            || self.model.simultaneous
            || self.model.strict
            || effects.iter().any(|&effect| self.usage.effect(effect).innate_copies > 0);
        code.block(|end| {
            code.jump_unless(self.takes_part(occasion) | !may_sleep, end);
            for &effect in &effects {
                let (kept, is_separate) =
                    (self.effect_storage(effect), self.model.effects[effect.index()].separate);
                if !(is_separate || expires_with_steps(effect) || kept.serial.is_used()) {
                    self.lose_turn(occasion, effect, self.holder_position(holder, effect));
                    continue;
                }
                self.each_copy(occasion, effect, |copy| {
                    self.lose_turn(occasion, effect, copy);
                    code.jump_unless(self.takes_part(occasion) | !expires_with_steps(effect), end);
                });
            }
        });
        // Whatever the holder has gained in this turn, even just now, counts from its next.
        let may_be_left_out = |effect: EffectId| {
            self.usage.effect(effect).innate_copies > 0
                || self.effect_storage(effect).serial.is_used()
                || self.usage.has_swaps
        };
        for &effect in effects
            .iter()
            .filter(|&&it| occasion.event == Event::TurnEnd && (has_steps || may_be_left_out(it)))
        {
            let kept = self.effect_storage(effect);
            let first = self.holder_position(holder, effect) * kept.capacity;
            let copies = if kept.is_held_while_timed {
                code.value(1)
            } else {
                self.held_stacks(holder, effect)
            };
            code.for_each(0, copies, |copy| {
                code.store(kept.timer, first + copy, code.load(kept.timer, first + copy) & -2)
            });
        }
    }

    fn lose_turn(&self, occasion: TriggerRun<'b>, effect: EffectId, copy: Value<'b>) {
        let (code, kept, holder) = (self.code, self.effect_storage(effect), occasion.holder);
        let timer = code.load(kept.timer, copy);
        code.store(kept.timer, copy, tick(timer));
        code.when(timer.eq(2), || {
            let expiry = TriggerRun { event: Event::Expire, ..occasion };
            let arguments = self.arguments(expiry, effect, copy, code.value(0));
            if !kept.is_held_while_timed {
                let place = copy - self.holder_position(holder, effect) * kept.capacity;
                self.remove_copies(holder, effect, place, code.value(1));
            }
            self.note(Message::Expired, &[holder.id, code.value(effect.0)]);
            if self.usage.effect(effect).triggers.has(Event::Expire) {
                self.call_trigger(expiry, effect, &arguments);
            }
        });
    }
}
