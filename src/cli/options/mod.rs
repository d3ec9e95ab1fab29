//! The options that commands share.

pub(super) mod numbers;

use std::path::Path;

use clap::{ArgMatches, Args, FromArgMatches};

use crate::analysis::{Case, Criterion, DEFAULT_BATTLES, Edit, Grid, MOST_BATTLES, Method};
use crate::diagnostic::{Diagnostic, Error};
use crate::fight::Effort;
use crate::sample::Backend;
use crate::scenario::ScenarioDefinition;
use numbers::{PrecisionArg, Seed};

/// The options that decide which battles are fought.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Scenario", about = None, long_about = None)]
pub(crate) struct ScenarioArgs {
    /// A case of the file, `all` for each, or `base` for none; may repeat
    #[arg(long, value_name = "NAME")]
    pub(crate) case: Vec<String>,
    #[command(flatten)]
    edits: EditArgs,
    /// A number, or `random`
    #[arg(long, value_name = "S", default_value = "1", value_parser = numbers::seed)]
    pub(crate) seed: Seed,
    /// The most memory that exact solving may use [default: 2GB]
    #[arg(long, value_name = "SIZE", value_parser = numbers::bytes, help_heading = "Machine")]
    max_memory: Option<u64>,
    /// Play every battle on the plain engine, without a table
    #[arg(long, hide = true)]
    plain_engine: bool,
    /// Sample in this way, or fail
    #[arg(long, hide = true)]
    backend: Option<Backend>,
}

impl ScenarioArgs {
    /// The cases of a file that the options choose: at least one.
    pub(crate) fn cases(&self, file: &Path) -> Result<Vec<Case>, Error> {
        self.cases_of(&load(file)?)
    }

    pub(crate) fn cases_of(&self, base: &Case) -> Result<Vec<Case>, Error> {
        self.edited(base.named(&self.case)?)
    }

    /// Loads the case for a command that takes only one.
    pub(crate) fn one_case(&self, file: &Path) -> Result<Case, Error> {
        match <[Case; 1]>::try_from(self.cases(file)?) {
            Ok([case]) => Ok(case),
            Err(_) => Err(Diagnostic::error("this command takes one case at a time")
                .help("name just one with --case")
                .into()),
        }
    }

    /// The cases with `--team`, `--policy` and `--set` applied.
    pub(super) fn edited(&self, cases: Vec<Case>) -> Result<Vec<Case>, Error> {
        let edits = self.edits()?;
        cases.iter().map(|case| case.edited(&edits)).collect()
    }

    pub(super) fn edits(&self) -> Result<Vec<Edit>, Diagnostic> {
        let edits = self.edits.0.iter().map(|(flag, text)| match *flag {
            "team" => Edit::team(text),
            "policy" => Edit::policy(text),
            _ => Edit::set(text),
        });
        edits.collect()
    }

    pub(crate) fn effort(&self) -> Effort {
        let usual = Effort::default();
        let max_memory = self.max_memory.unwrap_or(usual.max_memory);
        Effort { max_memory, plain_only: self.plain_engine, backend: self.backend, ..usual }
    }

    /// These options as they are recorded with a result.
    pub(crate) fn words(&self) -> Vec<String> {
        let mut words = repeated("--case", &self.case);
        words.extend(
            self.edits.0.iter().flat_map(|(flag, text)| [format!("--{flag}"), text.clone()]),
        );
        words.extend(repeated("--seed", Some(self.seed.value).filter(|&seed| seed != 1)));
        words.extend(repeated("--max-memory", self.max_memory));
        let avoids_table = self.plain_engine || self.backend.is_some_and(|it| it != Backend::Table);
        words.extend(avoids_table.then(|| "--plain-engine".to_owned()));
        words
    }
}

/// A scenario file as it stands.
pub(crate) fn load(file: &Path) -> Result<Case, Error> {
    Ok(Case::base(file.to_string_lossy(), ScenarioDefinition::load(file)?))
}

/// A flag before each of its values.
pub(crate) fn repeated(flag: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]).collect()
}

/// `--team`, then `--policy` and `--set` in the order typed, since the later one wins.
#[derive(Clone, Debug)]
struct EditArgs(Vec<(&'static str, String)>);

const EDITS: [(&str, &str, &str); 3] = [
    ("team", "TEAM=LIST", "Field other units: horde=goblin:4,ogre; may repeat"),
    (
        "policy",
        "[UNIT=]POLICY",
        "Give a policy to a unit or a team (by default the first unit); may repeat",
    ),
    ("set", "PATH=VALUE", "Change a value: dragon.hp=2500, actions.attack.hit=80%; may repeat"),
];

impl Args for EditArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(EDITS.map(|(flag, value, help)| {
            clap::Arg::new(flag)
                .long(flag)
                .value_name(value)
                .help(help)
                .action(clap::ArgAction::Append)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for EditArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut edits = Vec::new();
        for (flag, ..) in EDITS {
            let texts = matches.get_many::<String>(flag).into_iter().flatten();
            let places = matches.indices_of(flag).into_iter().flatten();
            edits.extend(places.zip(texts).map(|(place, text)| (place, flag, text.clone())));
        }
        edits.sort_by_key(|&(place, flag, _)| (flag != "team", place));
        Ok(Self(edits.into_iter().map(|(_, flag, text)| (flag, text)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|edits| *self = edits)
    }
}

/// The options that decide how a case is measured.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Method", about = None, long_about = None)]
pub(crate) struct MethodArgs {
    /// Battles per case: 5000, 250k, 10M, 1e7 [default: 1M]
    #[arg(short = 'n', long, value_name = "N", value_parser = numbers::battles)]
    battles: Option<u64>,
    /// Play until the win rate is known this closely, such as 0.1%; -n is then a ceiling
    #[arg(long, value_name = "SHARE", value_parser = numbers::precision)]
    precision: Option<PrecisionArg>,
    /// Solve instead of sampling
    #[arg(long, conflicts_with = "precision")]
    exact: bool,
}

impl MethodArgs {
    pub(crate) fn method(&self) -> Method {
        match self.precision {
            _ if self.exact => Method::Exact,
            Some(PrecisionArg { margin, .. }) => {
                Method::Precision { margin, ceiling: self.battles.unwrap_or(MOST_BATTLES) }
            }
            None => Method::Sample { battles: self.battles.unwrap_or(DEFAULT_BATTLES) },
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.words().is_empty()
    }

    pub(crate) fn words(&self) -> Vec<String> {
        if self.exact {
            return vec!["--exact".to_owned()];
        }
        let precision = self.precision.map(|precision| percentage(precision.margin));
        [repeated("-n", self.battles), repeated("--precision", precision)].concat()
    }

    /// Says how a precision without `%` was read.
    pub(super) fn notice(&self) -> Option<Diagnostic> {
        let margin = self.precision.filter(|precision| precision.is_bare)?.margin;
        let notice = format!("--precision {margin} is read as {}", percentage(margin));
        Some(Diagnostic::notice(notice).help(format!("for {margin}%, write --precision {margin}%")))
    }
}

fn percentage(share: f64) -> String {
    format!("{}%", (share * 1e14).round() / 1e12)
}

/// The options that say what makes one case better than another.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub(crate) struct CriterionArgs {
    /// Judge by this figure: mean_rounds, boss.mean_taken, a metric [default: win_rate]
    #[arg(long, value_name = "FIGURE")]
    by: Option<String>,
    /// A lower figure is better
    #[arg(long)]
    lowest: bool,
}

impl CriterionArgs {
    pub(crate) fn criterion(&self) -> Criterion {
        Criterion::new(self.by.as_deref(), self.lowest)
    }

    pub(crate) fn words(&self) -> Vec<String> {
        let mut words = repeated("--by", &self.by);
        words.extend(self.lowest.then(|| "--lowest".to_owned()));
        words
    }
}

/// The option that spans a grid.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub(crate) struct VaryArgs {
    /// Values to try: dragon.hp=1500..3000:250, hero.potions=0,1,3, hero.policy=a,b; may repeat
    #[arg(long, value_name = "PATH=VALUES", required = true)]
    vary: Vec<String>,
}

impl VaryArgs {
    pub(crate) fn grid(&self, cases: &[Case]) -> Result<Grid, Error> {
        Grid::read(&self.vary, cases)
    }

    pub(crate) fn words(&self) -> Vec<String> {
        repeated("--vary", &self.vary)
    }
}
