//! `expert`: at each choice it plays copies of the battle to their end, and takes the option that does best.
//!
//! Its dice are seeded from the state alone. So it cannot know a roll of the real battle, and the same state always gets
//! the same choice, on any thread and in any replay.

mod rollout;
mod search;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::engine::{Choice, Compiled, Mode, State};
use crate::model::Model;
use crate::program::{Native, Safety};
use rollout::Rollouts;

/// The battles that are interpreted, to tell the compiler which branches are rare.
const PROFILED_BATTLES: u64 = 30;

/// The choices that are remembered take about this many bytes at most.
const MOST_REMEMBERED: usize = 32 << 20;

/// A state's key, and its round.
type CacheKey = (Box<[u8]>, u32);

pub(crate) struct Expert {
    may_compile: bool,
    compiled: OnceLock<Arc<Compiled>>,
    native: OnceLock<Option<Native>>,
    /// Small fights meet the same states again and again.
    choices: Mutex<FxHashMap<CacheKey, Option<Choice>>>,
}

impl Expert {
    /// It does no work until it is first asked.
    pub(crate) fn new(may_compile: bool) -> Self {
        let (compiled, native, choices) = Default::default();
        Self { may_compile, compiled, native, choices }
    }

    /// The option that is clearly better than what the actor's own plan would do, if any is.
    pub(crate) fn improve(
        &self,
        model: &Model,
        state: State<'_>,
        key: &[u8],
        options: &[Choice],
        effort: u32,
    ) -> Option<Choice> {
        // A further action in a strict round would be chosen knowing what the earlier turns did.
        if state.has_changes_waiting() {
            return None;
        }
        let choices = || self.choices.lock().unwrap_or_else(PoisonError::into_inner);
        let situation = (key.into(), state.round());
        if let Some(&known) = choices().get(&situation) {
            return known;
        }
        let compiled = self.compiled.get_or_init(|| Compiled::new(model, Mode::LookAhead));
        let mut rollouts = Rollouts::new(model, compiled.clone(), key, state.round());
        let native = self.native.get_or_init(|| {
            let profile = rollouts.profile(options, PROFILED_BATTLES);
            self.may_compile.then(|| compiled.to_native(&profile, Safety::Masked).ok()).flatten()
        });
        rollouts.run_on(native.as_ref());
        let choice = search::best(options, effort, |choice, number| rollouts.score(choice, number));
        let mut choices = choices();
        if choices.len() * (key.len() + 100) < MOST_REMEMBERED {
            choices.insert(situation, choice);
        }
        choice
    }
}
