//! Using an action: whether it can be used, paying for it, and running it on each target.

use super::arithmetic::Precision;
use super::frame::Deed;
use super::functions::Job;
use super::targets::{List, Target, Targets};
use super::{Frame, Rules, Unit};
use crate::engine::message::Message;
use crate::engine::{Cause, Phase};
use crate::formula::{Life, Role};
use crate::ids::{EffectId, KindId, MoveId};
use crate::model::{Action, Cost, DEEPEST_CHAIN, Event, HP, Kind, MOST_REPEATS};
use crate::program::{Bounds, Label, Value, Variable};

/// Something that must hold for an action to be usable, besides its having a target.
#[derive(Clone, Copy)]
pub(super) enum Requirement<'b> {
    NotBlockedBy(EffectId),
    CooledDown,
    Requires,
    Affordable(&'b Cost),
}

impl<'b> Rules<'b> {
    /// Rules are compiled for one kind, so the actor's is always known.
    pub(super) fn actor_kind(&self, frame: &Frame<'b>) -> (KindId, &'b Kind) {
        let kind =
            frame.actor().kind.expect("whoever runs steps or follows a plan is of a known kind");
        (kind, &self.model.kinds[kind.index()])
    }

    /// In the order in which they are tested.
    pub(super) fn requirements(
        &self,
        action: &'b Action,
        frame: &Frame<'b>,
    ) -> Vec<Requirement<'b>> {
        let blockers =
            self.actor_kind(frame).1.holdings.iter().map(|it| it.effect).filter(|effect| {
                let effect = &self.model.effects[effect.index()];
                action.id.is_some_and(|id| {
                    effect.blocks_all_actions || effect.blocked_actions.contains(&id)
                })
            });
        let (blocks, costs) = (
            blockers.map(Requirement::NotBlockedBy),
            action.costs.iter().map(Requirement::Affordable),
        );
        blocks.chain([Requirement::CooledDown, Requirement::Requires]).chain(costs).collect()
    }

    pub(super) fn meets(
        &self,
        requirement: Requirement<'b>,
        action: &Action,
        frame: &Frame<'b>,
    ) -> Value<'b> {
        let user = frame.actor();
        match requirement {
            Requirement::NotBlockedBy(effect) => !self.stacks(user, effect),
            Requirement::CooledDown => {
                action.cooldown.as_ref().map_or(self.code.value(true), |it| !self.cell(user, it.0))
            }
            Requirement::Requires => self.holds(action.requires.as_ref(), frame),
            Requirement::Affordable(Cost { column, amount }) => {
                let (has, amount) = (
                    self.cell(user, *column),
                    self.not_negative(self.value(amount, frame), amount.site),
                );
                if *column == HP { has.gt(amount) } else { !self.less(has, amount) }
            }
        }
    }

    pub(super) fn meets_all(&self, action: &'b Action, frame: &Frame<'b>) -> Value<'b> {
        let requirements = self.requirements(action, frame).into_iter();
        requirements.fold(self.code.value(true), |so_far, next| {
            self.code.both(so_far, || self.meets(next, action, frame))
        })
    }

    pub(super) fn is_usable(&self, action: &'b Action, frame: &Frame<'b>) -> Value<'b> {
        self.code.both(self.meets_all(action, frame), || self.finds_someone(&action.target, frame))
    }

    /// A `use` step: on `target`, or else on the action's own selector.
    pub(super) fn use_action(&self, action: MoveId, target: Option<Unit<'b>>, frame: &Frame<'b>) {
        let (user, (kind, rules), in_trigger) =
            (frame.actor(), self.actor_kind(frame), frame.run().in_trigger);
        let job = Job::Use { kind, action, is_aimed: target.is_some(), in_trigger };
        let (action, units, is_aimed) =
            (&rules.actions[action.index()], [user, target.unwrap_or(user)], target.is_some());
        let callee = self.recursive_function(
            job,
            &units.map(|it| self.peers(it)),
            Bounds::up_to(0),
            move |rules, units| {
                let (code, uses, user) = (
                    rules.code,
                    rules.storage.course.uses,
                    Unit { id: units[0], kind: Some(kind) },
                );
                let frame = rules.start_run(user, Deed::Action(action.position), in_trigger);
                code.when(
                    code.both(rules.is_awake(user), || rules.is_usable(action, &frame)),
                    || {
                        let depth = code.get(uses);
                        rules.check(depth.lt(DEEPEST_CHAIN), action.site, Cause::TooDeep, &[]);
                        let targets = if is_aimed {
                            rules.just(rules.unit(units[1]))
                        } else {
                            rules.select(&action.target, &frame)
                        };
                        code.set(uses, depth + 1);
                        rules.keep(&targets);
                        rules.perform(action, &targets, None, &frame);
                        rules.release(&targets);
                        code.set(uses, depth);
                        rules.note(Message::Done, &[]);
                    },
                );
                code.value(0)
            },
        );
        self.code.call(callee, &units.map(|unit| unit.id));
    }

    /// Carries out a usable action on targets that have been found. With `resume`, it pauses between them.
    pub(super) fn perform(
        &self,
        action: &'b Action,
        targets: &Targets<'b>,
        resume: Option<Label>,
        frame: &Frame<'b>,
    ) {
        let code = self.code;
        self.mark_used(frame);
        self.pay(&action.costs, frame);
        self.start_cooldown(action, frame);
        code.block(|fizzled| {
            if let Some(chance) = &action.success {
                code.either(
                    self.test(chance, frame),
                    || {},
                    || {
                        self.mark_fizzled(frame);
                        code.jump(fizzled);
                    },
                );
            }
            self.run(&action.before, true, frame);
            let repeats = action.repeat.as_ref().map_or(code.value(1), |repeat| {
                let repeats = self.count(repeat, frame);
                self.check(repeats.le(MOST_REPEATS), repeat.site, Cause::TooManyRepeats, &[]);
                repeats.assume(0.0, MOST_REPEATS.into())
            });
            match targets {
                Targets::One { target, .. } if action.repeat.is_none() => {
                    self.strike(action, *target, frame)
                }
                _ => self.strike_each(action, targets, repeats, resume, frame),
            }
            code.when(self.is_awake(frame.actor()), || {
                frame.run().dealt.set(frame.run().total.get());
                self.run(&action.after, false, frame);
            });
        });
    }

    /// Every amount is worked out before any is paid.
    fn pay(&self, costs: &[Cost], frame: &Frame<'b>) {
        let (code, user) = (self.code, frame.actor());
        let amounts: Vec<_> = costs
            .iter()
            .map(|cost| self.value(&cost.amount, frame).assume(0.0, f64::INFINITY))
            .collect();
        for (&Cost { column, .. }, amount) in costs.iter().zip(amounts) {
            let was = self.cell(user, column);
            let left = self.difference(was, amount, Precision::Exact);
            // The user could afford it, to within dust.
            let least = if left.bounds.is_integer { 0.0 } else { -1.0 };
            self.set_stat(user, column, left.assume(least, was.bounds.high));
            self.note(Message::Stored, &[user.id, code.value(column.0), was, code.value(true)]);
        }
    }

    /// A cooldown's timer is twice the user's turns to sit out, plus 1 until the turn changes.
    fn start_cooldown(&self, action: &Action, frame: &Frame<'b>) {
        let Some((column, turns)) = &action.cooldown else { return };
        self.code.store(
            self.storage.columns[column.index()],
            frame.actor(),
            self.count(turns, frame) * 2 + 1,
        );
        if frame.run().in_trigger || self.model.has_rest {
            self.needed.borrow_mut().cools_out_of_turn = true;
            self.push(self.storage.cooling, frame.actor());
        }
    }

    /// Each repeat goes through all the targets. It all stops if the user falls.
    fn strike_each(
        &self,
        action: &'b Action,
        targets: &Targets<'b>,
        repeats: Value<'b>,
        resume: Option<Label>,
        frame: &Frame<'b>,
    ) {
        let code = self.code;
        // A pause forgets every value, so all that the loop needs is in variables.
        let keep = |value: Value<'b>| code.variable(value.bounds, value);
        let lasting: Vec<_> = action
            .lasting
            .iter()
            .map(|&variable| keep(self.read_variable(variable, frame)))
            .collect();
        let (list, entry) = match targets {
            Targets::Many(list) => (list.clone(), None),
            Targets::One { target, .. } => {
                let life =
                    if target.stood.constant() == Some(1.0) { Life::Living } else { Life::Any };
                let (array, span) = (self.storage.targets.items, target.unit.span());
                (
                    List { array, start: code.value(0), count: code.value(1), span, life },
                    Some(keep(self.encode(*target, life))),
                )
            }
        };
        let progress = Progress {
            count: keep(list.count),
            next: code
                .variable(Bounds::up_to((list.count.bounds.high as usize).saturating_sub(1)), 0),
            repeats_left: code.variable(Bounds::integers(0.0, repeats.bounds.high), repeats),
            entry,
            lasting,
        };
        let bind_lasting = || {
            action
                .lasting
                .iter()
                .zip(&progress.lasting)
                .for_each(|(&it, kept)| frame.bind(it, kept.get()))
        };
        code.when(repeats.gt(0), || {
            code.repeat(|done| {
                code.jump_unless(self.is_awake(frame.actor()), done);
                bind_lasting();
                let mut target = match progress.entry {
                    Some(entry) => self.decode(entry.get(), &list.span, list.life),
                    None => self.target_at(&list, progress.next.get()),
                };
                if let Targets::One { target: only, .. } = targets {
                    target.unit.kind = only.unit.kind;
                }
                self.strike(action, target, frame);
                let is_last = (progress.next.get() + 1).eq(progress.count.get());
                progress.next.set(is_last.select(0, progress.next.get() + 1));
                progress.repeats_left.set(progress.repeats_left.get() - is_last);
                code.jump_unless(progress.repeats_left.get().gt(0), done);
                resume.into_iter().for_each(|resume| self.pause(action, &progress, resume, frame));
            });
        });
        bind_lasting();
    }

    /// Stops between two targets, so that equal states can be merged, and goes on again from `resume`.
    fn pause(&self, action: &Action, progress: &Progress<'b>, resume: Label, frame: &Frame<'b>) {
        let (code, pause, stack, total) =
            (self.code, &self.storage.pause, self.storage.targets, frame.run().total);
        let cells = [
            (pause.target, progress.next),
            (pause.repeats_left, progress.repeats_left),
            (stack.count, progress.count),
        ];
        let cells = cells
            .into_iter()
            .chain(progress.entry.map(|entry| (stack.items, entry)))
            .map(|(cell, it)| (cell, 0, it));
        let variables =
            progress.lasting.iter().copied().chain(action.after_reads_dealt.then_some(total));
        let saved: Vec<_> = cells
            .chain(variables.enumerate().map(|(place, it)| (pause.variables, place, it)))
            .collect();
        code.set(pause.action, action.position.0);
        (0..pause.variables.len()).for_each(|place| code.store(pause.variables, place, 0));
        saved.iter().for_each(|&(array, place, variable)| code.store(array, place, variable.get()));
        code.leave(Phase::Strike as u32);

        code.place_ahead_of_use(resume);
        total.set(0);
        saved.iter().for_each(|&(array, place, variable)| variable.set(code.load(array, place)));
        if progress.entry.is_some() {
            code.set(stack.count, 0);
        }
    }

    /// Runs the action's steps on one target, unless the user has fallen, or the target has since it was chosen.
    fn strike(
        &self,
        action: &'b Action,
        Target { unit: target, stood }: Target<'b>,
        frame: &Frame<'b>,
    ) {
        let (code, user, nothing) = (self.code, frame.actor(), self.code.value(0));
        let provokes = self.team_of(user).ne(self.team_of(target)) & !frame.run().in_trigger;
        code.block(|end| {
            let can_strike = || self.is_awake(user) & (self.is_alive(target) | !stood);
            code.jump_unless(can_strike(), end);
            self.note(Message::Aimed, &[target.id]);
            code.when(provokes & self.listens(target, Event::Targeted), || {
                self.fire(Event::Targeted, target, user, nothing);
                code.jump_unless(can_strike(), end);
            });
            frame.run().dealt.set(0);
            self.run(&action.steps, false, &frame.with(Role::Target, target));
            let both_live = self.is_alive(user) & self.is_alive(target);
            code.when(provokes & both_live, || {
                _ = self.fire(Event::Attacked, target, user, nothing)
            });
        });
    }
}

/// How far an action has got with its targets.
struct Progress<'b> {
    count: Variable<'b>,
    next: Variable<'b>,
    repeats_left: Variable<'b>,
    /// The target, where there is only one.
    entry: Option<Variable<'b>>,
    /// The variables of `before`.
    lasting: Vec<Variable<'b>>,
}
