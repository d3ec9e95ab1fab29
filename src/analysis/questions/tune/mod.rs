//! Which stats give me the fight I want?

mod file;
mod judge;
mod own;
mod search;
mod space;
mod trial;
mod words;

use rayon::prelude::*;

use crate::analysis::cases::{Case, Grid, blame, label_apart, sides};
use crate::analysis::figures::rows::varied_columns;
use crate::analysis::results::ColumnKind::Text;
use crate::analysis::results::{Column, Command, Report, TableName};
use crate::analysis::study::Study;
use crate::analysis::study::expect::{BalanceTarget, Expect, Verdict, checks_table};
use crate::analysis::study::gather::{Gatherer, Outline, Wanted};
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use judge::{JudgedSetting, SettingJudge};
use search::Tried;
use space::Space;

/// The cases, what to vary in them, and what is wanted of each.
pub(crate) struct Tuning {
    cases: Vec<(Case, Vec<Expect>)>,
    grid: Grid,
    /// The most settings to try.
    most_points: usize,
}

impl Tuning {
    pub(crate) const USUAL_POINTS: u64 = 2_000;

    /// Without `targets`, each case's own `expect` is its target.
    pub(crate) fn new(
        mut cases: Vec<Case>,
        vary: &[String],
        targets: &[String],
        most_points: usize,
    ) -> Result<Self, Error> {
        let targets = Expect::typed(Flag::Target, targets)?;
        cases.retain(|case| !targets.is_empty() || !case.expect.is_empty());
        if cases.is_empty() {
            let remedy = format!(
                "add one, as in {} win_rate=70%, or name a {} that has `expect`",
                Flag::Target,
                Flag::Case
            );
            return Err(Diagnostic::error("there is no target to tune for").help(remedy).into());
        }
        label_apart(&mut cases);
        let grid = Grid::read(vary, &cases)?;
        let cases = cases.into_iter().map(|case| match targets.is_empty() {
            true => Expect::written(&case.expect).map(|own| (case, own)),
            false => Ok((case, targets.clone())),
        });
        Ok(Self { cases: cases.collect::<Result<_, _>>()?, grid, most_points })
    }

    fn case(&self, base: &Case, point: usize) -> Result<Case, Error> {
        let case = self.grid.case(base, point)?;
        let label = format!("{} {}", base.label, case.label);
        Ok(if self.cases.len() > 1 { Case { label, ..case } } else { case })
    }

    /// Refuses what is unsound before any battle is played. Of a grid that is to be searched, that
    /// is the points tried first, which include both ends of every range.
    pub(crate) fn validate(&self, study: &Study) -> Result<(), Error> {
        let check = |point| {
            self.cases.iter().try_for_each(|(base, expects)| {
                let case = self.case(base, point)?;
                let model = study.build(&case).map_err(|error| blame(&case, error))?;
                sides::same_side(&self.cases[0].0, base)?;
                BalanceTarget::all(expects, &model).map(drop)
            })
        };
        let points = search::next(&self.space(study), &Tried::new(), self.most_points);
        points.into_par_iter().find_map_first(|point| check(point).err()).map_or(Ok(()), Err)
    }

    fn space(&self, study: &Study) -> Space<'_> {
        let first = &self.cases[0].0;
        Space::new(&self.grid, first, study.build(first).ok().as_ref())
    }

    /// The report, and the best point of the grid if any meets the targets.
    pub(crate) fn answer(&self, study: &Study) -> Result<(Report, Option<usize>), Error> {
        let judge = SettingJudge { tuning: self, space: self.space(study), study };
        let mut tried = judge.screen()?;
        let (mut listed, passed_over) = judge.confirm(&mut tried)?;
        if listed.is_empty() {
            listed = judge.nearest(&mut tried)?;
        }
        let meets = |judged: &JudgedSetting| judged.trial.verdict == Verdict::Pass;
        let passed = listed.iter().any(meets);
        listed.retain(|judged| meets(judged) == passed);
        let (space, tried) = (&judge.space, &tried);
        let outcome = words::Outcome { tuning: self, space, tried, listed: &listed, passed_over };
        let (headline, notes) = (outcome.headline(), outcome.notes());
        let best = listed.first().filter(|_| passed).map(|judged| judged.trial.point);
        let mut report = self.gather(listed, study)?.finish(headline);
        (report.notes, report.passed) = (notes, passed);
        Ok((report, best))
    }

    fn gather(&self, listed: Vec<JudgedSetting>, study: &Study) -> Result<Gatherer, Error> {
        let sources: Vec<Case> = self.cases.iter().map(|(case, _)| case.clone()).collect();
        let varied = varied_columns(&self.grid, false);
        let (mut checks, mut verdicts) = (checks_table(&varied), Vec::new());
        let outline = Outline { varied, ..Outline::new(Command::Tune, &sources, study) };
        let mut gatherer = Gatherer::new(outline, &Wanted::among(&study.tables));
        for (case, output, findings) in listed.into_iter().flat_map(|judged| judged.cases) {
            let is_first = gatherer.summaries.is_empty();
            gatherer.add(output);
            if is_first && study.tells_story {
                gatherer.report.story = study.story(&study.fight(&case)?)?;
            }
            checks.rows.extend(findings.iter().map(|finding| finding.row(&case)));
            verdicts.push(Verdict::of_all(&findings).as_str());
        }
        let tables = &mut gatherer.report.tables;
        if let Some(summary) = tables.iter_mut().find(|table| table.name == TableName::Summary) {
            summary.columns.push(Column { name: "verdict".to_owned(), kind: Text });
            summary.rows.iter_mut().zip(verdicts).for_each(|(row, it)| row.push(it.into()));
        }
        tables.push(checks);
        Ok(gatherer)
    }
}
