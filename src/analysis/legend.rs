//! The names that go with a tally's sums. With them, tables can be made without the scenario.

use serde::{Deserialize, Serialize};

use crate::model::{DeedOrigin, Model, Site};

/// Each list follows the tally's list of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Legend {
    pub(super) title: String,
    pub(super) max_rounds: u32,
    /// How many of the outcomes are teams. `draw` and `timeout` follow them.
    pub(super) teams: usize,
    pub(super) outcomes: Vec<String>,
    pub(super) units: Vec<UnitLegend>,
    pub(super) deeds: Vec<DeedLegend>,
    pub(super) rules: Vec<RuleLegend>,
    pub(super) odds: Vec<Option<OddsLegend>>,
    pub(super) metrics: Vec<MetricLegend>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct UnitLegend {
    pub(super) label: String,
    pub(super) name: String,
    pub(super) team: String,
    pub(super) policy: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DeedLegend {
    pub(super) unit: usize,
    pub(super) name: String,
    pub(super) site: Site,
    pub(super) origin: DeedOrigin,
    pub(super) deals_damage: bool,
    pub(super) can_miss: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RuleLegend {
    pub(super) unit: usize,
    pub(super) text: String,
    pub(super) site: Option<Site>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OddsLegend {
    #[serde(flatten)]
    pub(super) site: Site,
    /// The key of the unit that rolls it. A shard need not have it.
    pub(super) unit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct MetricLegend {
    pub(super) name: String,
    pub(super) is_condition: bool,
    #[serde(default)]
    pub(super) when: Option<String>,
}

impl Legend {
    pub(crate) fn of(model: &Model) -> Self {
        let site = |site: crate::ids::SiteId| model.sites[site.index()].clone();
        let units = model.unit_ids().map(|id| {
            let unit = model.unit(id);
            UnitLegend {
                label: unit.label.clone(),
                name: unit.name.clone(),
                team: model.teams[unit.team.index()].name.clone(),
                policy: model.kind_of(id).policy.clone(),
            }
        });
        let deeds = model.deeds.iter().map(|deed| DeedLegend {
            unit: deed.unit.index(),
            name: deed.name.clone(),
            site: site(deed.site),
            origin: deed.origin,
            deals_damage: deed.deals_damage,
            can_miss: deed.can_miss,
        });
        let rules = model.rules.iter().map(|rule| RuleLegend {
            unit: rule.unit.index(),
            text: rule.text.clone(),
            site: rule.site.map(site),
        });
        let odds = model.odds.iter().map(|odds| {
            odds.as_ref().map(|it| OddsLegend { site: site(it.site), unit: it.unit.clone() })
        });
        let metrics = (model.metrics.iter()).map(|it| MetricLegend {
            name: it.name.clone(),
            is_condition: it.is_condition,
            when: it.when_text.clone(),
        });
        Self {
            title: model.title.clone(),
            max_rounds: model.max_rounds,
            teams: model.teams.len(),
            outcomes: model.outcomes.clone(),
            units: units.collect(),
            deeds: deeds.collect(),
            rules: rules.collect(),
            odds: odds.collect(),
            metrics: metrics.collect(),
        }
    }

    pub(super) fn timeout(&self) -> usize {
        self.teams + 1
    }

    pub(super) fn ending(&self, outcome: usize) -> Ending {
        match outcome {
            0 => Ending::Win,
            _ if outcome < self.teams => Ending::Loss,
            _ if outcome == self.teams => Ending::Draw,
            _ if outcome == self.timeout() => Ending::Timeout,
            _ => Ending::Other,
        }
    }
}

/// An outcome from the first team's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Win,
    Loss,
    Draw,
    Timeout,
    Other,
}
