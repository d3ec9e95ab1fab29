//! What happens across this range, or this grid?

use super::run;
use crate::analysis::cases::{Case, Grid, label_apart};
use crate::analysis::figures::measured::is_same;
use crate::analysis::figures::rows::varied_columns;
use crate::analysis::results::{Command, Report};
use crate::analysis::study::Study;
use crate::analysis::study::case_list::CaseList;
use crate::analysis::study::gather::{Gatherer, Outline};

/// Each of the cases, of which there must be at least one, at every point of the grid.
pub(super) fn cases(mut cases: Vec<Case>, grid: Grid, study: &Study) -> CaseList {
    label_apart(&mut cases);
    let points = grid.points();
    CaseList {
        outline: Outline {
            varied: varied_columns(&grid, !study.criterion.is_usual()),
            ..Outline::new(Command::Sweep, &cases, study)
        },
        cases: cases.len() * points,
        make: Box::new(move |index| {
            let base = &cases[index / points];
            let mut case = grid.case(base, index % points)?;
            if cases.len() > 1 {
                case.label = format!("{} {}", base.label, case.label);
            }
            Ok(case)
        }),
    }
}

/// `sides` counts the values of each varied PATH. One that does nothing is usually a mistake, so it is named.
pub(super) fn conclude(sides: &[usize], mut gathered: Gatherer) -> Report {
    let (cases, mut stride) = (&gathered.summaries, sides.iter().product::<usize>());
    for (path, &side) in gathered.report.varied.iter().zip(sides) {
        stride /= side;
        let is_idle = cases.iter().enumerate().all(|(index, case)| {
            let at_first_value = &cases[index - index / stride % side * stride];
            is_same(case.win.value, at_first_value.win.value)
                && is_same(case.mean_rounds, at_first_value.mean_rounds)
                && is_same_or_missing([case, at_first_value].map(|it| it.score.estimate.value))
        });
        if is_idle && side > 1 {
            gathered.report.notes.push(format!(
                "Varying {path} changed neither the win rate nor the length of battles."
            ));
        }
    }
    run::suggest_figure(&mut gathered);
    run::conclude(gathered)
}

fn is_same_or_missing([this, that]: [f64; 2]) -> bool {
    is_same(this, that) || this.is_nan() && that.is_nan()
}
