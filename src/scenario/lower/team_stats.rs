//! Stats that a team shares. Each is a column, of which only the cell of the team's first unit is used.

use super::Lowerer;
use super::resolve::Subformula;
use super::scope::{NamedUnit, Scope};
use super::stats::ColumnKey;
use crate::formula::{Expr, Leaf, Who};
use crate::ids::{ColumnId, TeamId, UnitId};
use crate::model::Site;
use crate::scenario::spec::Name;

impl<'s> Lowerer<'s> {
    pub(super) fn work_out_team_stats(&mut self) {
        for (index, team) in self.spec.teams.values().enumerate() {
            let stats =
                team.stats.iter().map(|stat| (&*stat.name.text, self.constant(&stat.value)));
            let stats = stats.collect();
            self.team_stats.push(stats);
            for stat in &team.stats {
                let column = self.column(ColumnKey::TeamStat(&stat.name.text));
                self.field.teams[index].stats.push((stat.name.text.clone(), column));
            }
        }
    }

    /// The unit in whose cells a team's stats are kept, unless the team is empty.
    pub(super) fn team_cell(&self, team: TeamId) -> Option<UnitId> {
        let first = &self.field.teams[team.index()].waves[0];
        (!first.is_empty()).then_some(UnitId(first.start))
    }

    /// `team.name` or `red.name`. Nothing, if the owner is not a team.
    pub(super) fn team_field(
        &mut self,
        owner: &str,
        name: &str,
        part: Subformula<'_>,
        scope: &Scope,
    ) -> Option<Expr> {
        let named = self.spec.teams.get_full(owner);
        let has_stat =
            named.is_some_and(|(.., team)| team.stats.iter().any(|it| it.name.text == name));
        let is_units =
            self.spec.units.contains_key(owner) && (!has_stat || self.stats.known.contains(name));
        if is_units || (named.is_none() && owner != "team") {
            return None;
        }
        if let Some(stand_in) = self.confined(&format!("{owner}.{name}"), part, scope) {
            return Some(stand_in);
        }
        let site = &part.site();
        Some(match (named, &scope.me) {
            (Some((team, ..)), _) => {
                self.mention_team(site);
                self.team_stat(TeamId::new(team), name, site)
            }
            (None, Some(me)) => self.own_team_stat(me, name, site),
            (None, None) => {
                let error = site.error("there is no `self` here to have a team");
                self.refuse(error.help(format!("name the team, as in `heroes.{name}`")))
            }
        })
    }

    pub(super) fn own_team_stat(&mut self, me: &NamedUnit, name: &str, site: &Site) -> Expr {
        let teams: Vec<TeamId> =
            me.each_kind().map(|kind| self.field.kinds[kind.index()].team).collect();
        match teams[..] {
            [] => {
                let owner = self.team_stats.iter().position(|stats| stats.contains_key(name));
                self.team_stat(TeamId::new(owner.unwrap_or(0)), name, site)
            }
            [first, ..] if teams.iter().all(|&team| team == first) => {
                self.team_stat(first, name, site)
            }
            _ => {
                let mut by_kind = vec![Expr::Constant(0.0); self.field.kinds.len()];
                for (kind, team) in me.each_kind().zip(teams) {
                    by_kind[kind.index()] = self.team_stat(team, name, site);
                }
                Expr::choose(Expr::Leaf(Leaf::Kind(me.who)), by_kind)
            }
        }
    }

    fn team_stat(&mut self, team: TeamId, name: &str, site: &Site) -> Expr {
        let Some(stats) = self.team_stats.get(team.index()) else { return Expr::Constant(1.0) };
        let Some((&name, &start)) = stats.get_key_value(name) else {
            let (known, team) = (stats.clone(), &self.field.teams[team.index()].name);
            let error = site.error(format!("the team `{team}` has no stat `{name}`")).help(format!(
                "write the team as a table, with `stats = {{ {name} = 0 }}`; for its units, write `total({team}, it.{name})`"
            ));
            self.say_unknown(error, name, known.into_keys());
            return Expr::Constant(1.0);
        };
        let column = self.column(ColumnKey::TeamStat(name));
        self.team_cell(team)
            .map_or(Expr::Constant(start), |unit| Expr::Leaf(Leaf::Stat(Who::Unit(unit), column)))
    }

    /// Where a cost, `change` or `set` finds a stat of the party, or of the team of `self`.
    pub(super) fn cell_to_alter(
        &mut self,
        party: &NamedUnit,
        stat: &'s Name,
        scope: &Scope,
    ) -> (Option<UnitId>, ColumnId) {
        let Some(name) = stat.text.strip_prefix("team.") else {
            return (None, self.stat_to_alter(party, stat));
        };
        let me = scope.me.clone().unwrap_or_else(|| self.field.party(None));
        match self.own_team_stat(&me, name, &stat.site) {
            Expr::Leaf(Leaf::Stat(Who::Unit(team_cell), column)) => (Some(team_cell), column),
            _ => (None, self.column(ColumnKey::TeamStat(name))),
        }
    }

    /// The team's `max_X`, if it has one.
    pub(super) fn team_cap(&mut self, stat: &str, site: &Site, scope: &Scope) -> Option<Expr> {
        let (team, name) =
            (self.field.kinds[scope.only_kind()?.index()].team, format!("max_{stat}"));
        self.team_stats[team.index()]
            .contains_key(&*name)
            .then(|| self.team_stat(team, &name, site))
    }
}
