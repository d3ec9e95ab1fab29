//! One case, ready to be sampled, solved or replayed.

use std::sync::{Arc, OnceLock};

pub(crate) use crate::exact::{Exact, Unsolved};

use crate::chance::Chance;
use crate::controllers::{Controllers, DecisionBuffers, OptimalPolicy};
use crate::diagnostic::{Diagnostic, Error, ErrorKind};
use crate::engine::{BattleRunner, Compiled, Mode, Observer};
use crate::exact::{self, Limits, Perfect};
use crate::expert::Expert;
use crate::flag::Flag;
use crate::model::{Controller, Model};
use crate::policy::Policy;
use crate::progress::ProgressListener;
use crate::sample::{Backend, Sampler};

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// In counted bytes, for exact solving.
    pub(crate) max_memory: u64,
    /// Give up solving after well under a second of counted work.
    pub(crate) only_if_cheap: bool,
    /// Sample on the engine even where a table would fit.
    pub(crate) plain_only: bool,
    /// Sample in this way, or fail. It is for tests and benchmarks.
    pub(crate) backend: Option<Backend>,
}

impl Default for Effort {
    fn default() -> Self {
        Self { max_memory: 2 << 30, only_if_cheap: false, plain_only: false, backend: None }
    }
}

impl Effort {
    pub(crate) fn limits(self) -> Limits {
        Limits { max_memory: self.max_memory, only_if_cheap: self.only_if_cheap }
    }
}

pub(crate) struct Fight {
    model: Model,
    custom: Vec<Arc<dyn Policy>>,
    perfect: Option<Perfect>,
    expert: Expert,
    effort: Effort,
    narrating: OnceLock<Arc<Compiled>>,
}

impl Fight {
    /// Finds perfect play, cheap or not, if any unit needs it. `custom` is in the order that the model was built with.
    pub(crate) fn new(
        model: Model,
        custom: &[Arc<dyn Policy>],
        effort: Effort,
        progress: &dyn ProgressListener,
    ) -> Result<Self, Error> {
        Ok(Self::try_new(model, custom, effort, progress)?)
    }

    /// The same, for a caller that has another way if the fight is too large.
    pub(crate) fn try_new(
        model: Model,
        custom: &[Arc<dyn Policy>],
        effort: Effort,
        progress: &dyn ProgressListener,
    ) -> Result<Self, Unsolved> {
        let limits = Limits { only_if_cheap: false, ..effort.limits() };
        let is_needed = model.controllers().any(|controller| controller == Controller::Optimal);
        let perfect =
            is_needed.then(|| Perfect::find(&model, limits, false, progress)).transpose()?;
        let expert = Expert::new(effort.backend != Some(Backend::Interpreter));
        Ok(Self {
            model,
            custom: custom.to_vec(),
            perfect,
            expert,
            effort,
            narrating: OnceLock::new(),
        })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn expert(&self) -> &Expert {
        &self.expert
    }

    pub(crate) fn perfect(&self) -> Option<&Perfect> {
        self.perfect.as_ref()
    }

    fn controllers(&self) -> Controllers<'_> {
        Controllers {
            custom: &self.custom,
            expert: Some(&self.expert),
            optimal_policy: self.perfect.as_ref().map(|perfect| perfect as &dyn OptimalPolicy),
        }
    }

    /// A battle that tells its observer everything, a phase at a time.
    pub(crate) fn narrated<C: Chance, O: Observer>(
        &self,
        chance: C,
        observer: O,
    ) -> BattleRunner<'_, C, O> {
        let compiled = self.narrating.get_or_init(|| Compiled::new(&self.model, Mode::Narrate));
        BattleRunner::new(&self.model, compiled.clone(), chance, observer)
    }

    /// Making one takes a few milliseconds, so keep it.
    pub(crate) fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.model, self.controllers(), self.effort.plain_only, self.effort.backend)
    }

    /// The histograms of damage in a battle cost more than all the rest, so they are made only if asked for.
    pub(crate) fn solve(
        &self,
        histograms: bool,
        progress: &dyn ProgressListener,
    ) -> Result<Exact, Unsolved> {
        let (model, limits) = (&self.model, self.effort.limits());
        match &self.perfect {
            Some(perfect) => perfect.figures(model, limits, histograms, progress),
            None if model.controllers().next().is_none() => {
                exact::solve(model, limits, histograms, progress)
            }
            None if model.has_experts() => {
                let error = Diagnostic::error(
                    "`expert` chooses by sampling, so its fight cannot be solved exactly",
                );
                Err(Unsolved::TooLarge(
                    error
                        .help(format!("leave out `{}`, or use `optimal`", Flag::Exact))
                        .of_kind(ErrorKind::Unsupported),
                ))
            }
            None => {
                let error = Diagnostic::error(
                    "a policy written in Rust is opaque, so its fight cannot be solved exactly",
                );
                Err(Unsolved::TooLarge(
                    error
                        .help("sample it, or write the policy as rules in the scenario")
                        .of_kind(ErrorKind::Unsupported),
                ))
            }
        }
    }

    /// Decides for an `optimal` unit, an expert, or one with a policy written in Rust, and plays its action.
    pub(crate) fn answer<C: Chance, O: Observer>(
        &self,
        battle: &mut BattleRunner<'_, C, O>,
    ) -> Result<(), Diagnostic> {
        self.controllers().answer(battle, &mut DecisionBuffers::default())
    }

    /// For each of the actor's options, its team's chance to win if play is perfect from then on.
    /// It is `None` where there is only one option, or no unit is `optimal`.
    pub(crate) fn chances<C: Chance, O: Observer>(
        &self,
        battle: &mut BattleRunner<'_, C, O>,
    ) -> Option<Vec<f64>> {
        let mut key = Vec::new();
        battle.save(&mut key);
        self.perfect.as_ref()?.chances(
            &self.model,
            &key,
            battle.state().round(),
            self.model.unit(battle.state().actor()).team,
        )
    }
}
