//! Puts the parts of a survey together, once they are known to be all of one.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{CaseSums, ShardHeader, file};
use crate::analysis::questions::survey::Question;
use crate::analysis::results::words::{command_line, list};
use crate::analysis::results::{Report, RunRecord, TableName};
use crate::analysis::study::gather::{Gatherer, Wanted};
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;

/// Gives the text of a file. Each is read twice, so that only one is ever in memory.
type ReadFile<'a> = &'a dyn Fn(&str) -> Result<String, Diagnostic>;

/// Every part of one survey, once each.
pub(crate) struct Shards<'a> {
    first: ShardHeader,
    /// In the order of their parts.
    names: Vec<&'a str>,
    read: ReadFile<'a>,
}

impl<'a> Shards<'a> {
    /// Says all that is wrong with a set of files, of which there must be at least one.
    pub(crate) fn check(names: &'a [String], read: ReadFile<'a>) -> Result<Self, Error> {
        let (mut headings, mut errors) = (Vec::new(), Vec::new());
        for name in names {
            match read(name).and_then(|text| file::heading(name, &text)) {
                Ok(heading) => headings.push((name.as_str(), heading)),
                Err(error) => errors.push(error),
            }
        }
        // The stray is the one to be named, even if it comes first.
        let Some(typical) = majority(&headings) else { return Err(errors.into()) };
        let (model_name, model) = &headings[typical];
        let mut parts = BTreeMap::new();
        for (name, heading) in &headings {
            if let Some(difference) = difference(heading, model) {
                let error = format!("`{name}` does not belong with `{model_name}`: {difference}");
                errors.push(Diagnostic::error(error).help("leave it out, or run that part again"));
            } else if let Some(other) = parts.insert(heading.part.number, *name) {
                let error = format!(
                    "`{other}` and `{name}` are both part {}/{}",
                    heading.part.number, model.part.of
                );
                errors.push(Diagnostic::error(error).help("give each part once"));
            }
        }
        errors.extend(missing(model, &parts));
        if !errors.is_empty() {
            return Err(errors.into());
        }
        Ok(Self {
            first: headings.swap_remove(typical).1,
            names: parts.into_values().collect(),
            read,
        })
    }

    pub(crate) fn run(&self) -> &RunRecord {
        &self.first.outline.run
    }

    pub(crate) fn merge(self, tables: &[TableName]) -> Result<Report, Error> {
        let question = &self.first.question;
        let wanted = Wanted::among(&question.tables_of_cases(tables))
            .judged_by(&self.first.outline.criterion);
        let mut gatherer = Gatherer::new(self.first.outline.clone(), &wanted);
        let mut gather = |sums| {
            gatherer.add(wanted.output_of(match sums {
                CaseSums::Sampled(case) => case.floats(),
                CaseSums::Exact(case) => case,
            }))
        };
        let mut unfinished = BTreeMap::new();
        for (number, name) in (1..).zip(self.names) {
            let shard = file::whole(name, &(self.read)(name)?)?;
            if shard.heading.part.number != number
                || difference(&shard.heading, &self.first).is_some()
            {
                let error =
                    Diagnostic::error(format!("`{name}` changed while it was being merged"));
                return Err(error.help("merge again when every part is done").into());
            }
            for (case, sums) in shard.pieces {
                match (unfinished.entry(case), sums) {
                    (Entry::Vacant(entry), sums) => _ = entry.insert(sums),
                    (Entry::Occupied(mut entry), more) => {
                        if let (CaseSums::Sampled(sums), CaseSums::Sampled(more)) =
                            (entry.get_mut(), more)
                        {
                            sums.merge(&more);
                        }
                    }
                }
            }
            // Each part of a comparison has some of every case. Otherwise only the last runs on.
            while *question != Question::Compare && unfinished.len() > 1 {
                unfinished.pop_first().into_iter().for_each(|(_, sums)| gather(sums));
            }
        }
        unfinished.into_values().for_each(gather);
        Ok(question.conclude(gatherer))
    }
}

/// One of the headings that agree with more than half of them, if any do (Boyer and Moore's vote).
fn majority(headings: &[(&str, ShardHeader)]) -> Option<usize> {
    let (mut leader, mut lead) = (None, 0);
    for (index, (_, heading)) in headings.iter().enumerate() {
        match leader.filter(|_| lead > 0).map(|leader: usize| &headings[leader].1) {
            None => (leader, lead) = (Some(index), 1),
            Some(model) if difference(heading, model).is_none() => lead += 1,
            Some(_) => lead -= 1,
        }
    }
    leader
}

fn difference(this: &ShardHeader, model: &ShardHeader) -> Option<String> {
    let (mine, theirs) = (&this.outline.run, &model.outline.run);
    if mine.version != theirs.version {
        Some(format!("it was made by oddsmith {}, not {}", mine.version, theirs.version))
    } else if this.dice != model.dice {
        let age = if this.dice < model.dice { "an older" } else { "a newer" };
        Some(format!("it was made by {age} oddsmith, whose seeds give other battles"))
    } else if mine.arguments != theirs.arguments {
        let [mine, theirs] = [mine, theirs].map(|run| command_line(&run.arguments));
        Some(format!("it is a part of `{mine}`, not of `{theirs}`"))
    } else if mine != theirs || this.question != model.question {
        Some("the scenario was changed between them".to_owned())
    } else if this.part.of != model.part.of {
        Some(format!("it is one of {} parts, not of {}", this.part.of, model.part.of))
    } else {
        None
    }
}

fn missing(model: &ShardHeader, found: &BTreeMap<u32, &str>) -> Option<Diagnostic> {
    let parts = model.part.of;
    let missing: Vec<u32> = (1..=parts).filter(|part| !found.contains_key(part)).collect();
    let (first, names) = (missing.first()?, list(missing.iter().map(u32::to_string)));
    let error = match missing.len() {
        1 => format!("part {names} of {parts} is missing"),
        _ => format!("parts {names} of {parts} are missing"),
    };
    let command = command_line(&model.outline.run.arguments);
    Some(Diagnostic::error(error).help(format!(
        "to make part {first}: {command} {} {first}/{parts} {} part-{first}.json",
        Flag::Shard,
        Flag::ShortOut
    )))
}
