//! An EXPECT: one figure compared with constants, such as `75% <= win_rate <= 90%`.

mod judge;
mod parse;

use std::cmp::Ordering;

pub(crate) use judge::{Finding, SamplingPlan, Verdict, checks_table};

use crate::analysis::figures::figure::{Figure, FigureScale};
use crate::analysis::figures::legend::Legend;
use crate::diagnostic::{Diagnostic, Error, Place};
use crate::flag::Flag;
use crate::model::Model;
use crate::scenario::Node;
use parse::{Constant, ExpectedRange, Limit};

/// How near `=` asks for, unless `+-` says: this share of an amount, or so many points of a rate.
const USUAL_TOLERANCE: f64 = 0.01;

/// An EXPECT as it was written. What its figure's name means depends on the fight.
#[derive(Clone, Debug)]
pub(crate) struct Expect {
    pub(crate) text: String,
    name: String,
    name_place: Place,
    place: Place,
    comparison: ExpectedRange,
}

impl Expect {
    /// Reads the entries of a case's `expect`.
    pub(crate) fn written(nodes: &[Node]) -> Result<Vec<Self>, Error> {
        all(nodes.iter().map(|node| parse::expect(node.text().unwrap_or_default(), &node.place)))
    }

    /// Reads the values of an option.
    pub(crate) fn typed(flag: Flag, texts: &[String]) -> Result<Vec<Self>, Error> {
        all(texts.iter().map(|text| parse::expect(text, &Place::detached(flag.to_string(), text))))
    }
}

fn all<T>(results: impl Iterator<Item = Result<T, Diagnostic>>) -> Result<Vec<T>, Error> {
    let mut errors = Vec::new();
    let sound = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok());
    let sound = sound.collect();
    if errors.is_empty() { Ok(sound) } else { Err(errors.into()) }
}

/// An EXPECT that makes sense for a fight.
#[derive(Clone, Debug)]
pub(crate) struct BalanceTarget {
    text: String,
    name: String,
    figure: Figure,
    /// Whether the figure is spoken of in percent.
    is_rate: bool,
    least: Option<End>,
    most: Option<End>,
}

/// One end of the range that is wanted.
#[derive(Clone, Copy, Debug)]
struct End {
    value: f64,
    is_included: bool,
}

impl End {
    /// Whether a value lies on the wanted side, which is `inwards` of this end.
    fn admits(self, value: f64, inwards: Ordering) -> bool {
        if self.is_at(value) { self.is_included } else { value.total_cmp(&self.value) == inwards }
    }

    /// Binary rounding decides nothing: 70% + 1% is 71%.
    fn is_at(self, value: f64) -> bool {
        (value - self.value).abs() <= 1e-12 * self.value.abs()
    }
}

impl BalanceTarget {
    pub(crate) fn all(expects: &[Expect], model: &Model) -> Result<Vec<Self>, Error> {
        let legend = Legend::of(model);
        all(expects.iter().map(|expect| Self::new(expect, &legend)))
    }

    fn new(expect: &Expect, legend: &Legend) -> Result<Self, Diagnostic> {
        let name = &expect.name;
        let figure = Figure::named(name, legend).map_err(|error| error.at(&expect.name_place))?;
        let scale = figure.scale(legend);
        let end = |limit: &Limit| {
            fits(&limit.constant, name, scale)?;
            Ok::<_, Diagnostic>(End { value: limit.constant.value, is_included: limit.is_included })
        };
        let mut is_rate = scale == FigureScale::Rate;
        let (least, most) = match &expect.comparison {
            ExpectedRange::Within { least, most } => {
                is_rate |= least.iter().chain(most).any(|limit| limit.constant.is_percent);
                (least.as_ref().map(end).transpose()?, most.as_ref().map(end).transpose()?)
            }
            ExpectedRange::Near { centre, tolerance } => {
                fits(centre, name, scale)?;
                is_rate |= centre.is_percent;
                let whole = if is_rate { 1.0 } else { centre.value.abs() };
                let reach = match tolerance {
                    None => USUAL_TOLERANCE * whole,
                    Some(tolerance) if tolerance.is_percent => tolerance.value * whole,
                    Some(tolerance) if is_rate && tolerance.value >= 0.5 => {
                        return Err(lacks_percent(tolerance, "a rate is never off by this much"));
                    }
                    Some(tolerance) => tolerance.value,
                };
                let end = |value| Some(End { value, is_included: true });
                (end(centre.value - reach), end(centre.value + reach))
            }
        };
        let (text, name) = (expect.text.clone(), name.clone());
        let target = Self { text, name, figure, is_rate, least, most };
        let is_empty = least.zip(most).is_some_and(|(least, most)| {
            !least.admits(most.value, Ordering::Greater)
                || !most.admits(least.value, Ordering::Less)
        });
        if is_empty {
            let error = Diagnostic::error("no value lies between these bounds").at(&expect.place);
            return Err(error.help("put the smaller first, as in `75% <= win_rate <= 90%`"));
        } else if scale == FigureScale::Rate && (target.is_over(0.0) || target.is_under(1.0)) {
            let error = Diagnostic::error("this can never hold").at(&expect.place);
            return Err(error.help("a rate runs from 0% to 100%; `<=` and `>=` include the bound"));
        }
        Ok(target)
    }

    fn is_under(&self, value: f64) -> bool {
        self.least.is_some_and(|least| !least.admits(value, Ordering::Greater))
    }

    fn is_over(&self, value: f64) -> bool {
        self.most.is_some_and(|most| !most.admits(value, Ordering::Less))
    }

    /// What a miss is measured against, so that misses of different figures can be added up.
    fn size(&self) -> f64 {
        if self.is_rate {
            1.0
        } else {
            self.ends().fold(1.0, |size, end| end.value.abs().max(size))
        }
    }

    fn ends(&self) -> impl Iterator<Item = End> {
        self.least.into_iter().chain(self.most)
    }
}

/// Refuses a constant that can only be a typo for a figure of this scale.
fn fits(constant: &Constant, name: &str, scale: FigureScale) -> Result<(), Diagnostic> {
    let Constant { value, is_percent, ref place, .. } = *constant;
    let range = format!("`{name}` is a rate, which runs from 0 to 1");
    match scale {
        FigureScale::Rate if value > 1.0 && value <= 100.0 && !is_percent => {
            Err(lacks_percent(constant, &range))
        }
        FigureScale::Rate if !(0.0..=1.0).contains(&value) => {
            Err(Diagnostic::error(range).at(place).help("give a value from 0% to 100%"))
        }
        FigureScale::Amount if is_percent => {
            let error = Diagnostic::error(format!("`{name}` is not a rate")).at(place);
            Err(error.help("give a plain number; a share needs a metric of its own"))
        }
        _ => Ok(()),
    }
}

fn lacks_percent(constant: &Constant, message: &str) -> Diagnostic {
    let remedy = format!("did you mean `{}%`?", constant.text);
    Diagnostic::error(message).at(&constant.place).help(remedy)
}
