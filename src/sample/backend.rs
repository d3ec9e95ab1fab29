//! Which back end plays the battles. Both play the same ones, so this is only a matter of speed.
//!
//! The first battles are interpreted. They show how much work a battle is, and which of its branches are hard to
//! predict. If the battles still to come would take longer than compiling, the program is compiled.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::Diagnostic;
use crate::engine::{Compiled, Mode};
use crate::flag::Flag;
use crate::model::Model;
use crate::program::{Native, Profile, Safety, Unavailable};

/// The interpreter runs about this many instructions in the time that it takes to compile one.
const COST_OF_COMPILING: u64 = 3_000;

/// A profile is trusted once it has this many instructions run for each in the program.
const PROFILE_LENGTH: u64 = 100;

/// How many battles are interpreted before native code that was asked for by name.
const FORCED_PROFILE: u64 = 20;

/// A way to sample that can be asked for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Backend {
    Table,
    Interpreter,
    Native,
    /// Native code with every index checked.
    Checked,
}

/// One fight's sampling program, shared between threads.
pub(super) struct SamplingProgram {
    pub(super) compiled: Arc<Compiled>,
    /// One thread compiles, while the others go on interpreting.
    is_claimed: AtomicBool,
    native: OnceLock<Result<Native, Unavailable>>,
}

impl SamplingProgram {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            compiled: Compiled::new(model, Mode::Sample),
            is_claimed: false.into(),
            native: OnceLock::new(),
        }
    }

    /// The machine code, if it is ready or now worth making. `profile` is that of `played` battles out of `planned`.
    pub(super) fn native(
        &self,
        backend: Option<Backend>,
        profile: &Profile,
        [played, planned]: [u64; 2],
    ) -> Result<Option<&Native>, Diagnostic> {
        let size = self.compiled.program.instruction_count() as u64;
        let compile =
            |safety: Safety| self.native.get_or_init(|| self.compiled.to_native(profile, safety));
        let refusal = |why: &str| {
            Diagnostic::error(format!("this back end cannot be used: {why}"))
                .help(format!("leave out {}", Flag::Backend))
        };
        let forced = match backend {
            Some(Backend::Table) => return Err(refusal("the fight does not fit in a table")),
            Some(Backend::Interpreter) => return Ok(None),
            // A short profile lets the compiler do all that it would in a long run.
            Some(_) if played < FORCED_PROFILE.min(planned / 2) => return Ok(None),
            Some(Backend::Native) => compile(Safety::Masked),
            Some(Backend::Checked) => compile(Safety::Checked),
            None => {
                let to_come = profile.instructions_run as f64 / played.max(1) as f64
                    * planned.saturating_sub(played) as f64;
                let is_worth_it = profile.instructions_run >= PROFILE_LENGTH * size
                    && to_come > (COST_OF_COMPILING * size) as f64;
                if is_worth_it && !self.is_claimed.swap(true, Relaxed) {
                    compile(Safety::Masked);
                }
                return Ok(self.native.get().and_then(|native| native.as_ref().ok()));
            }
        };
        forced.as_ref().map(Some).map_err(|Unavailable(why)| refusal(why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::controllers::Controllers;
    use crate::sample::{Sampler, play};
    use crate::scenario::ScenarioDefinition;

    #[test]
    fn the_interpreter_plays_where_native_code_cannot_run() {
        let model =
            ScenarioDefinition::load("scenarios/party.toml".as_ref()).unwrap().build(&[]).unwrap();
        let sample = |is_forbidden: bool, backend: Option<Backend>| {
            let sampler = Sampler::new(&model, Controllers::default(), true, backend);
            let runner = sampler.runner.get_or_init(|| SamplingProgram::new(&model));
            if is_forbidden {
                runner.native.get_or_init(|| Err(Unavailable("it is forbidden".into())));
            }
            let sampled = play(&[&sampler], 1, 1..5_001, &()).map(|mut it| it.remove(0).tally);
            (sampled.ok(), matches!(runner.native.get(), Some(Ok(_))))
        };
        let (tally, was_compiled) = sample(false, None);
        assert!(tally.is_some() && was_compiled);
        assert_eq!(sample(true, None), (tally, false));
        assert_eq!(sample(true, Some(Backend::Native)), (None, false));
    }
}
