//! The command line's questions, asked from Rust.

use super::{Options, Scenario};
use crate::analysis::questions::{self, Drafting, Subject, Survey, Tuning, Weighing};
use crate::analysis::{Case, Grid, Report, Study};
use crate::diagnostic::{Diagnostic, Error, Severity};

/// Which parties [`Scenario::draft`] tries.
#[derive(Clone, Debug)]
#[must_use]
pub struct Draft {
    pick: usize,
    units: Vec<String>,
    keep: Vec<String>,
    repeats: bool,
}

impl Draft {
    /// Parties of this many units, from all that are on no other team.
    pub fn pick(units: usize) -> Self {
        Self { pick: units, units: Vec::new(), keep: Vec::new(), repeats: false }
    }

    /// Drafts from these units only, which stand in this order.
    pub fn among(self, units: &[&str]) -> Self {
        Self { units: owned(units), ..self }
    }

    /// Puts these units in every party. They count towards its size.
    pub fn keep(self, units: &[&str]) -> Self {
        Self { keep: owned(units), ..self }
    }

    /// Allows copies of a unit.
    pub fn repeats(self) -> Self {
        Self { repeats: true, ..self }
    }
}

impl Scenario {
    /// Who wins, how fast, and how hard do they hit?
    pub fn run(&self, options: &Options) -> Result<Report, Error> {
        self.study(options, |study| Survey::run(vec![self.case.clone()], study).answer(study))
    }

    /// Compares policies, each `POLICY` or `UNIT=POLICY`, against the first of them. One alone is compared
    /// with the unit's own. With none, it takes every policy that fits the first unit.
    pub fn compare(&self, policies: &[&str], options: &Options) -> Result<Report, Error> {
        self.judge(options, |cases, study| {
            Survey::compare(cases, &owned(policies), study)?.answer(study)
        })
    }

    /// Measures every point of a grid. Each of `vary` is `PATH=VALUES`, such as `dragon.hp=1500..3000:250`.
    pub fn sweep(&self, vary: &[&str], options: &Options) -> Result<Report, Error> {
        refuse_no_grid(vary)?;
        self.judge(options, |cases, study| {
            let grid = Grid::read(&owned(vary), &cases)?;
            Survey::sweep(cases, grid, study).answer(study)
        })
    }

    /// Finds the points of a grid that meet every target, such as `win_rate=70%+-3%`. With no targets, it takes
    /// the `expect` of the scenario's case. If [`Report::passed`], the first row of the summary is the best setting.
    pub fn tune(
        &self,
        vary: &[&str],
        targets: &[&str],
        options: &Options,
    ) -> Result<Report, Error> {
        refuse_no_grid(vary)?;
        let most = usize::try_from(options.max_points).unwrap_or(usize::MAX);
        self.study(options, |study| {
            let tuning = Tuning::new(vec![self.case.clone()], &owned(vary), &owned(targets), most)?;
            tuning.validate(study)?;
            Ok(tuning.answer(study)?.0)
        })
    }

    /// Turns each stat and param down and up by a `step`, which is a share of its value: the command line's is 0.1.
    /// `only` has patterns such as `boss.*`. With none, everything is weighed.
    pub fn weigh(&self, step: f64, only: &[&str], options: &Options) -> Result<Report, Error> {
        if !(0.0 < step && step < 1.0) {
            let error = Diagnostic::error(format!("a step of {step} is not above 0 and below 1"));
            return Err(error.help("for steps of 10%, give 0.1").into());
        }
        let weighing = Weighing { step, only: &owned(only), actions: false };
        self.judge(options, |cases, study| weighing.answer(cases, study))
    }

    /// Takes each action away from each unit of the first team. `only` is as for [`Self::weigh`].
    pub fn weigh_actions(&self, only: &[&str], options: &Options) -> Result<Report, Error> {
        let weighing = Weighing { step: 0.0, only: &owned(only), actions: true };
        self.judge(options, |cases, study| weighing.answer(cases, study))
    }

    /// Fills the first team with each party, ranks them, and says what each unit and each pair adds.
    pub fn draft(&self, draft: &Draft, options: &Options) -> Result<Report, Error> {
        let Draft { pick, ref units, ref keep, repeats } = *draft;
        self.judge(options, |cases, study| {
            Drafting { pick, units, keep, repeats }.answer(cases, study)
        })
    }

    /// Judges the `expect` of each of the file's cases, with this scenario's changes on top of each.
    /// After [`Self::case`], it judges that case alone. [`Report::passed`] says whether they all hold.
    pub fn check(&self, options: &Options) -> Result<Report, Error> {
        let report = self.study(options, |study| {
            let cases = match &self.whole {
                Some((file, edits)) => {
                    let cases = file.beside(file.all_named()?);
                    cases.iter().map(|case| case.edited(edits)).collect::<Result<_, _>>()?
                }
                None => vec![self.case.clone()],
            };
            questions::check(
                vec![Subject { file: self.case.file.clone(), cases: Ok(cases) }],
                study,
            )
        })?;
        // The question is made for many files, so it keeps one file's errors among the warnings.
        let errors = report.warnings.iter().filter(|message| message.severity == Severity::Error);
        let errors: Vec<Diagnostic> = errors.cloned().collect();
        if errors.is_empty() { Ok(report) } else { Err(errors.into()) }
    }

    /// Answers a question that sets cases against each other by a figure.
    fn judge(
        &self,
        options: &Options,
        answer: impl FnOnce(Vec<Case>, &Study) -> Result<Report, Error> + Send,
    ) -> Result<Report, Error> {
        self.study(options, |study| {
            let study = Study { criterion: options.criterion.clone(), ..study.clone() };
            answer(vec![self.case.clone()], &study)
        })
    }
}

fn refuse_no_grid(vary: &[&str]) -> Result<(), Diagnostic> {
    let error = Diagnostic::error("there is nothing to vary");
    if vary.is_empty() { Err(error.help("for example: dragon.hp=1500..3000:250")) } else { Ok(()) }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
