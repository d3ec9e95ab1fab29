//! Which stats and actions matter, and where are their breakpoints?

mod abilities;
mod baseline;
mod choice;
mod probe;
mod stats;
mod weight;

use super::run;
use crate::analysis::cases::{Case, blame, label_apart};
use crate::analysis::results::{Command, Report, Row};
use crate::analysis::study::Study;
use crate::analysis::study::gather::{Gatherer, Outline, Wanted};
use crate::diagnostic::Error;
use choice::Patterns;

pub(crate) struct Weighing<'a> {
    /// The size of a step, as a share of each value.
    pub(crate) step: f64,
    /// Patterns of the paths to keep. With none, all are kept.
    pub(crate) only: &'a [String],
    /// Whether to weigh actions in the place of stats.
    pub(crate) actions: bool,
}

/// What was found in one case.
struct WeighFindings {
    rows: Vec<Row>,
    headline: String,
    notes: Vec<String>,
    /// The win rates of the case and of every change to it.
    win_rates: Vec<f64>,
}

impl Weighing<'_> {
    /// There must be at least one case.
    pub(crate) fn answer(&self, mut cases: Vec<Case>, study: &Study) -> Result<Report, Error> {
        label_apart(&mut cases);
        let in_case = |case, error| if cases.len() > 1 { blame(case, error) } else { error };
        let (patterns, mut paths) = (Patterns::read(self.only)?, Vec::new());
        let mut out_of_reach = Vec::new();
        for case in &cases {
            let model = study.build(case).map_err(|error| in_case(case, error))?;
            if self.actions {
                out_of_reach.extend(abilities::out_of_reach(&model));
            }
            paths.extend(match self.actions {
                true => abilities::paths(&model),
                false => patterns.stats(case, &model, study).paths(),
            });
        }
        patterns.check(
            &paths,
            &out_of_reach,
            if self.actions { "action of the first team" } else { "stat or param" },
        )?;

        let mut outline = Outline::new(Command::Weigh, &cases, study);
        outline.run.battles = outline.run.battles.filter(|_| !study.is_method_open);
        let mut gatherer = Gatherer::new(outline, &Wanted::of(study));
        let (mut rows, mut headlines, mut win_rates) = (Vec::new(), Vec::new(), Vec::new());
        for case in &cases {
            let found = study.fight(case).and_then(|fight| match self.actions {
                true => abilities::weigh((case, &fight), &patterns, study, &mut gatherer),
                false => stats::weigh((case, &fight), &patterns, self.step, study, &mut gatherer),
            });
            let found = found.map_err(|error| in_case(case, error))?;
            let start =
                if cases.len() > 1 { format!("In {}: ", case.label) } else { String::new() };
            rows.extend(found.rows);
            win_rates.extend(found.win_rates);
            headlines.push(start.clone() + &found.headline);
            gatherer.report.notes.extend(found.notes.into_iter().map(|note| start.clone() + &note));
        }
        let kind = gatherer.report.quantity.column();
        let mut table = if self.actions { abilities::table(kind) } else { weight::table(kind) };
        table.rows = rows;
        gatherer.report.tables.insert(0, table);
        run::suggest_figure_for(
            &win_rates,
            "With any of these changes the fight is",
            &mut gatherer,
        );
        run::explain_timeouts(&mut gatherer);
        Ok(gatherer.finish(headlines.join(" ")))
    }
}
