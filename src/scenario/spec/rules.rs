//! `[rules]`.

use super::reader::plain_number;
use super::{At, GaugeSpec, RulesSpec, SpecReader};
use crate::formula::number::Rounding;
use crate::model::{Initiative, InitiativePeriod, Ties};
use crate::scenario::keys;

impl SpecReader {
    pub(super) fn rules(&mut self, at: &At<'_>) -> RulesSpec {
        self.only(at, &[keys::RULES]);
        let roundings =
            [("down", Rounding::Down), ("nearest", Rounding::Nearest), ("up", Rounding::Up)];
        let (initiative, simultaneous) = (at.get("initiative"), at.get("simultaneous"));
        let (simultaneous, strict) = match simultaneous {
            Some(at) if at.node.text() == Some("strict") => (false, true),
            Some(at) if at.node.text().is_some() => {
                self.mismatch(&at, r#"`true` or `false` without quotes, or "strict""#);
                (false, false)
            }
            other => (self.flag(other), false),
        };
        let chooses_first =
            self.choice(at.get("choose"), &[("turn", false), ("round_start", true)]);
        if let Some(choose) = at.get("choose").filter(|_| strict && chooses_first == Some(false)) {
            let error = choose
                .site()
                .error("under strict simultaneity every unit chooses as the round starts");
            self.refuse(error.help("remove `choose`, or write `simultaneous = true`"));
        }
        let rules = RulesSpec {
            max_rounds: self.optional(at.get("max_rounds")),
            initiative: initiative.as_ref().map(|at| self.initiative(at)),
            initiative_by: self.optional(initiative.and_then(|at| at.get("by"))),
            gauge: at.get("gauge").map(|at| self.gauge(&at)),
            chooses_first: strict || chooses_first == Some(true),
            choose_site: at.get("choose").or(at.get("simultaneous")).map(|at| at.site()),
            simultaneous,
            strict,
            rounding: self.choice(at.get("rounding"), &roundings).unwrap_or_default(),
        };
        let others = [
            ("initiative", rules.initiative.is_some()),
            ("choose", chooses_first == Some(true)),
            ("simultaneous", simultaneous || strict),
        ];
        for (key, is_set) in others {
            if let Some(other) = at.get(key).filter(|_| is_set && rules.gauge.is_some()) {
                let error = other.key_site().error(format!(
                    "a `gauge` decides the order of turns itself, so it excludes `{key}`"
                ));
                self.refuse(error.help("keep one of the two"));
            }
        }
        rules
    }

    fn initiative(&mut self, at: &At<'_>) -> Initiative {
        self.only(at, &[keys::INITIATIVE]);
        if at.get("every").is_none() {
            let error = at.site().error("initiative must say how often it is rolled");
            self.refuse(error.help(
                r#"write `{ by = "d20 + dex", every = "battle" }`, or `every = "round"` or `"turn"`"#,
            ));
        }
        let random_ties = self.choice(at.get("ties"), &[("random", true), ("listed", false)]);
        let periods = [
            ("round", InitiativePeriod::Round),
            ("battle", InitiativePeriod::Battle),
            ("turn", InitiativePeriod::Turn),
        ];
        Initiative {
            every: self.choice(at.get("every"), &periods).unwrap_or(InitiativePeriod::Battle),
            random_ties: random_ties.unwrap_or(true) || at.get("by").is_none(),
        }
    }

    fn gauge(&mut self, at: &At<'_>) -> GaugeSpec {
        self.only(at, &[keys::GAUGE]);
        let speed = self.optional(at.get("speed")).unwrap_or_else(|| {
            let error = at.site().error("a gauge must say how fast it fills");
            self.refuse(error.help(r#"write `gauge = { speed = "spd" }`"#));
            plain_number(1.0, at.site())
        });
        let ties =
            [("random", Ties::Random), ("listed", Ties::Listed), ("advanced", Ties::Advanced)];
        GaugeSpec {
            site: at.key_site(),
            speed,
            full: self.optional(at.get("full")),
            round: self.optional(at.get("round")),
            start: self.optional(at.get("start")),
            ties: self.choice(at.get("ties"), &ties).unwrap_or(Ties::Random),
        }
    }
}
