//! `oddsmith tune`.

use std::path::{Component, Path, PathBuf};

use crate::analysis::questions::Tuning;
use crate::analysis::{Case, Command, Report, Study};
use crate::cli::analyse::{Analysis, SharedArgs};
use crate::cli::options::{numbers, repeated};
use crate::cli::{messages, output, watch};
use crate::diagnostic::{Diagnostic, Error};

/// Which stats give me the fight I want?
///
/// Lists the settings that meet every target, nearest to the file's own values first. If none does,
/// it shows the nearest on each side, and the exit status is 1. `-o FILE.toml` writes the best
/// setting as a scenario that includes the original.
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = "Examples:
  oddsmith tune dragon.toml --vary dragon.hp=1500..3000:50 --target win_rate=50%+-3%
  oddsmith tune dragon.toml --vary dragon.str=120..200:5 --target \"mean_rounds < 10\" -o tuned.toml
  oddsmith tune dragon.toml --vary hero.str=90..150 --vary hero.potions=0..3 --target \"win_rate > 70%\"
  oddsmith tune dragon.toml --vary hero.hp=800..1500:10 --case easy --case hard")]
pub(crate) struct TuneArgs {
    /// The scenario
    file: PathBuf,
    /// What may change: dragon.hp=1500..3000:250, hero.potions=0,1,2; may repeat
    #[arg(long, required = true, value_name = "PATH=VALUES")]
    vary: Vec<String>,
    /// What is wanted of every case: win_rate=70%+-3%, "mean_rounds < 12"; may repeat
    /// [default: each case's own `expect`]
    #[arg(long, value_name = "EXPECT")]
    target: Vec<String>,
    /// The most settings to try; a larger grid is searched [default: 2000]
    #[arg(long, value_name = "N", value_parser = numbers::battles)]
    max_points: Option<u64>,
    #[command(flatten)]
    shared: SharedArgs,
    /// Those of `--out` that are scenarios, and not results.
    #[arg(skip)]
    scenarios: Vec<PathBuf>,
}

impl TuneArgs {
    pub(crate) fn execute(&self) -> Result<bool, Error> {
        let mut args = self.clone();
        let is_scenario = |path: &mut PathBuf| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        };
        args.scenarios = args.shared.output.out.extract_if(.., is_scenario).collect();
        watch::execute(&args)
    }
}

impl Analysis for TuneArgs {
    const COMMAND: Command = Command::Tune;

    fn shared(&self) -> &SharedArgs {
        &self.shared
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn words(&self) -> Vec<String> {
        let (vary, targets) = (repeated("--vary", &self.vary), repeated("--target", &self.target));
        [vary, targets, repeated("--max-points", self.max_points)].concat()
    }

    fn analyse(&self, files: &[Case], study: &Study) -> Result<Report, Error> {
        let (original, most) = (&files[0], self.max_points.unwrap_or(Tuning::USUAL_POINTS));
        let cases = self.shared.scenario.cases_of(original)?;
        let most = usize::try_from(most).unwrap_or(usize::MAX);
        let tuning = Tuning::new(cases, &self.vary, &self.target, most)?;
        tuning.validate(study)?;
        for path in &self.scenarios {
            output::check_destination(path, &original.definition.files)?;
            // A rehearsal, so that no long search ends in a setting that cannot be written.
            tuning.file(original, 0, study)?;
        }
        let (mut report, best) = tuning.answer(study)?;
        for path in &self.scenarios {
            let Some(best) = best else {
                let warning = format!("`{}` was not written", path.display());
                report.warnings.push(Diagnostic::warning(warning).help("no setting will do"));
                continue;
            };
            let tuned = tuning.file(original, best, study)?;
            output::write_whole(path, tuned.text(&way(path, &self.file)?).as_bytes())?;
            let case = tuned.case.map(|case| format!("; run it with --case {case}"));
            let notice = format!("wrote `{}`{}", path.display(), case.unwrap_or_default());
            messages::warn(&[Diagnostic::notice(notice)]);
        }
        Ok(report)
    }
}

/// The path of one file as seen from the folder of another, with `/` on every platform.
fn way(from: &Path, to: &Path) -> Result<String, Diagnostic> {
    let folder = |file: &Path| {
        let folder = Path::new(".").join(file.parent().unwrap_or(Path::new(""))).canonicalize();
        folder.map_err(|it| Diagnostic::error(format!("cannot find `{}`: {it}", file.display())))
    };
    let (from, to) = (folder(from)?, folder(to)?.join(to.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // Another drive, to which there is no relative path.
        return Ok(to.to_string_lossy().into_owned());
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    Ok(parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}
