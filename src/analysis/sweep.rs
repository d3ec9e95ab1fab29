//! What happens across this range, or this grid?

use super::gather::Outline;
use super::survey::Question;
use super::{Case, Command, Grid, Study, Survey};

/// Each of the cases, of which there must be at least one, at every point of the grid.
pub(crate) fn sweep(mut cases: Vec<Case>, grid: Grid, study: &Study) -> Survey {
    super::case::label_apart(&mut cases);
    let points = grid.points();
    Survey {
        question: Question::Run,
        outline: Outline { varied: grid.columns(), ..Outline::new(Command::Sweep, &cases, study) },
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
