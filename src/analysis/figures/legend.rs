//! The names that go with a tally's sums. With them, tables can be made without the scenario.

use serde::{Deserialize, Serialize};

use crate::model::{AbilityOrigin, Model, Site};

/// Each list follows the tally's list of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Legend {
    pub(crate) title: String,
    pub(crate) max_rounds: u32,
    /// How many of the outcomes are teams. `draw` and `timeout` follow them.
    pub(crate) teams: usize,
    pub(crate) outcomes: Vec<String>,
    pub(crate) units: Vec<UnitLegend>,
    #[serde(rename = "deeds")]
    pub(crate) abilities: Vec<AbilityLegend>,
    pub(crate) rules: Vec<RuleLegend>,
    pub(crate) odds: Vec<Option<OddsLegend>>,
    pub(crate) metrics: Vec<MetricLegend>,
    /// Where `rules.gauge` is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) gauge: Option<Site>,
    #[serde(default)]
    pub(crate) effects: Vec<String>,
    /// The shards of the first release do not.
    #[serde(default)]
    pub(crate) counts_overheal: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UnitLegend {
    pub(crate) label: String,
    pub(crate) name: String,
    pub(crate) team: String,
    pub(crate) policy: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AbilityLegend {
    pub(crate) unit: usize,
    pub(crate) name: String,
    pub(crate) site: Site,
    pub(crate) origin: AbilityOrigin,
    pub(crate) deals_damage: bool,
    pub(crate) can_miss: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RuleLegend {
    pub(crate) unit: usize,
    pub(crate) text: String,
    pub(crate) site: Option<Site>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OddsLegend {
    #[serde(flatten)]
    pub(crate) site: Site,
    /// The key of the unit that rolls it. A shard need not have it.
    pub(crate) unit: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MetricLegend {
    pub(crate) name: String,
    pub(crate) is_condition: bool,
    #[serde(default)]
    pub(crate) when: Option<String>,
}

impl Legend {
    pub(crate) fn of(model: &Model) -> Self {
        let site = |site: crate::ids::SiteId| model.sites[site.index()].clone();
        let units = model.rows.iter().map(|&id| {
            let (unit, [label, name]) = (model.unit(id), model.row_names(id).map(str::to_owned));
            UnitLegend {
                label,
                name,
                team: model.teams[unit.team.index()].name.clone(),
                policy: model.kind_of(id).policy.clone(),
            }
        });
        let abilities = model.abilities.iter().map(|ability| AbilityLegend {
            unit: model.unit(ability.unit).row.index(),
            name: ability.name.clone(),
            site: site(ability.site),
            origin: ability.origin,
            deals_damage: ability.deals_damage,
            can_miss: ability.can_miss,
        });
        let rules = model.rules.iter().map(|rule| RuleLegend {
            unit: model.unit(rule.unit).row.index(),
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
            abilities: abilities.collect(),
            rules: rules.collect(),
            odds: odds.collect(),
            metrics: metrics.collect(),
            gauge: model.gauge.map(|gauge| site(gauge.site)),
            effects: model.effects.iter().map(|effect| effect.name.clone()).collect(),
            counts_overheal: true,
        }
    }

    pub(crate) fn timeout(&self) -> usize {
        self.teams + 1
    }

    pub(crate) fn ending(&self, outcome: usize) -> Ending {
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
pub(crate) enum Ending {
    Win,
    Loss,
    Draw,
    Timeout,
    Other,
}
