//! Likely mistakes that only show in battle, each said once however many cases have it.

use indexmap::IndexMap;

use super::Measured;
use super::timeouts::Timeouts;
use crate::analysis::results::words::{counted, list};
use crate::diagnostic::Diagnostic;
use crate::model::{AbilityOrigin, Site};

const NEVER_FIRED: &str = "this rule never fired";
const NEVER_HURT: &str = "this attack was used but never did any damage";

/// An attack that a unit used.
#[derive(Clone, Debug)]
pub(crate) struct UsedAttack {
    site: Site,
    /// Its label, without the number of the copy.
    unit: String,
    is_harmless: bool,
}

pub(crate) fn used_attacks(case: &Measured) -> Vec<UsedAttack> {
    let owned = |(site, unit, is_harmless): (&Site, &str, bool)| UsedAttack {
        site: site.clone(),
        unit: unit.to_owned(),
        is_harmless,
    };
    attacks(case).map(owned).collect()
}

/// Everything that there is to say about one case, but for its timeouts.
pub(crate) fn of_case(case: &Measured) -> Vec<Diagnostic> {
    let Measured { legend, tally, .. } = case;
    let mut warnings = case.remarks.clone();

    let odds =
        legend.odds.iter().zip(&tally.odds).filter(|(_, [sound, above])| sound + above > 0.0);
    let odds = odds.filter_map(|(it, [sound, _])| {
        it.as_ref().map(|it| (&it.site, it.unit.as_deref(), *sound == 0.0))
    });
    for (site, whom) in throughout(odds) {
        let warning = site.warning(format!("this probability was above 1 every time{whom}"));
        warnings.push(warning.help(
            "a probability runs from 0 to 1, so write a percentage as \"80%\" or divide it by 100",
        ));
    }

    let rules = legend.rules.iter().zip(&tally.rules);
    let rules = rules.filter_map(|(it, &fired)| Some((it.site.as_ref()?, None, fired == 0.0)));
    for (site, _) in throughout(rules) {
        let cause =
            "its condition never held, its action was not usable, or an earlier rule came first";
        warnings.push(site.warning(NEVER_FIRED).help(cause));
    }

    warnings.extend(harmless(attacks(case)));

    let rounds = tally.outcomes.iter().flat_map(|outcome| outcome.rounds.bins());
    let rounds: f64 = rounds.map(|bin| bin.low as f64 * bin.weight).sum();
    if let Some(gauge) = legend.gauge.as_ref().filter(|_| tally.idle_rounds > rounds / 2.0) {
        warnings.push(
            gauge
                .warning("most rounds held no turn, so rounds say little about the fight's length")
                .help("raise `round` to about `full` divided by a typical speed"),
        );
    }
    warnings
}

/// The site and the user of each attack that was used, and whether it did no damage.
fn attacks(Measured { legend, tally, .. }: &Measured) -> impl Iterator<Item = (&Site, &str, bool)> {
    let used = legend.abilities.iter().zip(&tally.abilities).filter(|(ability, tally)| {
        ability.deals_damage && ability.origin != AbilityOrigin::Effect && tally.uses > 0.0
    });
    used.map(|(it, tally)| {
        let unit = legend.units[it.unit].label.split('#').next().unwrap_or_default();
        (&it.site, unit, tally.damage + tally.self_harm == 0.0)
    })
}

fn harmless<'a>(attacks: impl Iterator<Item = (&'a Site, &'a str, bool)>) -> Vec<Diagnostic> {
    let sites = throughout(attacks.map(|(site, unit, held)| (site, Some(unit), held)));
    let warning = |(site, whom): (&Site, String)| {
        let warning = site.warning(format!("{NEVER_HURT}{whom}"));
        warning.help("look at its `hit` and `damage`, and at the target's armour")
    };
    sites.into_iter().map(warning).collect()
}

/// The sites at which something held for every copy of a unit, with the words that name the unit.
/// Findings without a unit are judged together.
fn throughout<'a>(
    findings: impl Iterator<Item = (&'a Site, Option<&'a str>, bool)>,
) -> Vec<(&'a Site, String)> {
    let mut sites = IndexMap::new();
    for (site, unit, held) in findings {
        let key = (&site.key, site.place.text());
        let (_, units) = sites.entry(key).or_insert_with(|| (site, IndexMap::new()));
        *units.entry(unit).or_insert(true) &= held;
    }
    let mut found = Vec::new();
    for (site, mut units) in sites.into_values() {
        units.retain(|_, held| *held);
        let names: Vec<String> = units.keys().flatten().map(|unit| format!("`{unit}`")).collect();
        match names.len() {
            0 => found.extend(units.first().map(|_| (site, String::new()))),
            // Apart, each is said once for all the duels of a matrix.
            1 | 2 => found.extend(names.iter().map(|name| (site, format!(" for {name}")))),
            _ => found.push((site, format!(" for {}", list(names)))),
        }
    }
    found
}

/// The warnings of many cases.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    cases: u64,
    seen: IndexMap<String, Seen<Diagnostic>>,
    /// The timeouts of the case that has the most.
    timeouts: Option<Seen<Timeouts>>,
    /// The attacks of all the cases together, by the site's key and the unit.
    pooled_attacks: IndexMap<(String, String), UsedAttack>,
}

#[derive(Debug)]
struct Seen<T> {
    what: T,
    case: String,
    times: u64,
}

impl<T> Seen<T> {
    fn cases(&self) -> String {
        match self.times - 1 {
            0 => format!("`{}`", self.case),
            others => format!("`{}` and {}", self.case, counted(others, "other case")),
        }
    }
}

impl Warnings {
    pub(crate) fn add(
        &mut self,
        case: &str,
        warnings: Vec<Diagnostic>,
        timeouts: Option<Timeouts>,
    ) {
        self.cases += 1;
        let distinct: IndexMap<_, _> =
            warnings.into_iter().map(|it| (it.to_string(), it)).collect();
        for (text, what) in distinct {
            let first = || Seen { what, case: case.to_owned(), times: 0 };
            self.seen.entry(text).or_insert_with(first).times += 1;
        }
        if let Some(what) = timeouts {
            let first = || Seen { what: what.clone(), case: case.to_owned(), times: 0 };
            let worst = self.timeouts.get_or_insert_with(first);
            worst.times += 1;
            if what.share > worst.what.share {
                (worst.what, worst.case) = (what, case.to_owned());
            }
        }
    }

    pub(crate) fn pool_attacks(&mut self, attacks: &[UsedAttack]) {
        for attack in attacks {
            let key = (attack.site.key.clone(), attack.unit.clone());
            let pooled = self.pooled_attacks.entry(key).or_insert_with(|| attack.clone());
            pooled.is_harmless &= attack.is_harmless;
        }
    }

    /// For cases that each play so few battles that an attack may miss in all of them. It is then called
    /// harmless only if it did no damage in any case that was pooled.
    pub(crate) fn judge_attacks_together(&mut self) {
        self.seen.retain(|_, seen| !seen.what.message.contains(NEVER_HURT));
        let attacks = self.pooled_attacks.values().map(|it| (&it.site, &*it.unit, it.is_harmless));
        for what in harmless(attacks) {
            self.seen
                .insert(what.to_string(), Seen { what, case: String::new(), times: self.cases });
        }
    }

    /// Drops the warnings of rules that never fired, since the policies were not written for these cases.
    pub(crate) fn excuse_idle_rules(&mut self) {
        self.seen.retain(|_, seen| !seen.what.message.ends_with(NEVER_FIRED));
    }

    /// For cases that field different units, where a change need reach only some.
    pub(crate) fn excuse_absent_units(&mut self) {
        let cases = self.cases;
        self.seen.retain(|_, seen| {
            seen.times == cases || !seen.what.message.contains("changes nothing")
        });
    }

    /// What there is to say of timeouts, and their likely cause.
    pub(crate) fn timeouts(&self) -> Option<(String, &str)> {
        let Seen { what, case, times } = self.timeouts.as_ref()?;
        let place = if self.cases > 1 { format!(" of `{case}`") } else { String::new() };
        let mut statement = what.statement(&place);
        if *times > 1 {
            statement += &format!("; over 1% do in {} too", counted(times - 1, "other case"));
        }
        Some((statement, &what.cause))
    }

    pub(crate) fn finish(self) -> Vec<Diagnostic> {
        let timeouts = self.timeouts().map(|(statement, cause)| {
            Diagnostic::warning(statement).help(format!("likely cause: {cause}"))
        });
        let each = self.seen.into_values().map(|seen| match seen.times == self.cases {
            true => seen.what,
            false => {
                let message = format!("{} (in {})", seen.what.message, seen.cases());
                Diagnostic { message, ..seen.what }
            }
        });
        each.chain(timeouts).collect()
    }
}
