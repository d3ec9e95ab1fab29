//! What happened in that battle?

use crate::analysis::cases::Case;
use crate::analysis::results::number::Quantity;
use crate::analysis::results::{Command, Report};
use crate::analysis::story::{heading, tell};
use crate::analysis::study::Study;
use crate::analysis::study::gather::Outline;
use crate::diagnostic::{Diagnostic, Error};

/// The report, and the fault that cut the battle short, if one did.
pub(crate) fn replay(
    case: &Case,
    number: u64,
    study: &Study,
) -> Result<(Report, Option<Diagnostic>), Error> {
    let fight = study.fight(case)?;
    let (model, story) = (fight.model(), tell(&fight, study.seed, number));
    let Outline { mut run, varied, notices, criterion } =
        Outline::new(Command::Replay, std::slice::from_ref(case), study);
    run.battles = Some(1);
    let title = if model.title.is_empty() { &case.file } else { &model.title };

    let report = Report {
        run,
        title: title.clone(),
        team: model.teams[0].name.clone(),
        criterion,
        quantity: Quantity::Rate,
        notes: Vec::new(),
        warnings: notices
            .into_iter()
            .chain(model.warnings.clone())
            .chain(story.warning())
            .collect(),
        varied,
        tables: vec![story.events(&case.label)],
        story: story.lines,
        headline: heading(number, study.seed),
        passed: true,
    };
    Ok((report, story.failure))
}
