//! Who is on the field: teams, waves, units, and the kinds that they come in.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::inherit::{self, WholeUnit};
use super::scope::{Kinds, NamedUnit};
use crate::formula::Role;
use crate::formula::syntax::{GroupWord, SelectorSyntax};
use crate::ids::{AbilityId, ActionId, KindId, RowId, RuleId, TeamId, TemplateId, UnitId};
use crate::model::{Team, Unit};
use crate::scenario::spec::{Name, Spec, TeamSpec};

pub(super) const MOST_UNITS: usize = 10_000;
const MOST_WAVES: usize = 1_000;
/// The limit on `max_units`.
const MOST_ON_FIELD: u32 = 1_000;
/// Summons are in no wave, and are numbered after the last.
pub(super) const SUMMONS: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Field<'s> {
    pub(super) teams: Vec<Team>,
    pub(super) units: Vec<Unit>,
    pub(super) kinds: Vec<FieldedKind<'s>>,
    /// The fielded copies of each template.
    pub(super) copies: Vec<Vec<UnitId>>,
}

pub(super) struct FieldedKind<'s> {
    pub(super) unit: WholeUnit<'s>,
    pub(super) template: TemplateId,
    pub(super) team: TeamId,
    pub(super) wave: usize,
    pub(super) copies: usize,
}

impl Field<'_> {
    pub(super) fn kind_ids(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.kinds.len()).map(KindId::new)
    }

    pub(super) fn has_stat(&self, kind: KindId, name: &str) -> bool {
        self.kinds[kind.index()].unit.stats.contains_key(name)
    }

    pub(super) fn is_summoned(&self, kind: KindId) -> bool {
        self.kinds[kind.index()].wave == SUMMONS
    }

    pub(super) fn is_slot(&self, unit: UnitId) -> bool {
        self.is_summoned(self.units[unit.index()].kind)
    }

    pub(super) fn nobody(&self) -> Kinds {
        Kinds::with_capacity(self.kinds.len())
    }

    pub(super) fn just(&self, kind: KindId) -> Kinds {
        let mut kinds = self.nobody();
        kinds.insert(kind.index());
        kinds
    }

    /// Numbers the copies of a unit, and adds the key to a name that different units have.
    fn tell_apart(&mut self) {
        let mut tag_owners: FxHashMap<String, usize> = FxHashMap::default();
        for first in self.copies.iter().filter_map(|copies| copies.first()) {
            *tag_owners.entry(self.units[first.index()].name.clone()).or_default() += 1;
        }
        for copies in &self.copies {
            let (slots, copies): (Vec<UnitId>, Vec<UnitId>) =
                copies.iter().partition(|&&unit| self.is_slot(unit));
            let team = |slot: Option<&UnitId>| slot.map(|slot| self.units[slot.index()].team);
            let has_several_teams = team(slots.first()) != team(slots.last());
            let mut numbers: FxHashMap<TeamId, u32> = FxHashMap::default();
            for slot in slots {
                let Unit { label, name, team, .. } = &mut self.units[slot.index()];
                let number = *numbers.entry(*team).and_modify(|number| *number += 1).or_insert(1);
                let team = if has_several_teams {
                    format!("{}:", self.teams[team.index()].name)
                } else {
                    String::new()
                };
                *name = format!(
                    "{team}{}+{number}",
                    if tag_owners[name.as_str()] > 1 { &*label } else { &*name }
                );
                *label = format!("{team}{label}+{number}");
            }
            for (number, unit) in (1..).zip(&copies) {
                let Unit { label, name, .. } = &mut self.units[unit.index()];
                let number = if copies.len() > 1 { format!("#{number}") } else { String::new() };
                *name += &match tag_owners[name.as_str()] > 1 && name != label {
                    true => format!(" ({label}{number})"),
                    false => number.clone(),
                };
                *label += &number;
            }
        }
    }

    /// A kind as `self`, or nobody for rules that are only being checked.
    pub(super) fn party(&self, kind: Option<KindId>) -> NamedUnit {
        NamedUnit::new(Role::Actor, kind.map_or(self.nobody(), |kind| self.just(kind)))
    }

    /// The kinds that a selector could find for a unit of one of the kinds in `of`, or with none, for a metric.
    pub(super) fn could_find(
        &self,
        spec: &Spec,
        selector: &SelectorSyntax,
        of: Option<&Kinds>,
    ) -> Kinds {
        let Some(of) = of else { return self.found_from(spec, selector, None) };
        let (mut found, mut rest) = (self.nobody(), of.clone());
        // Two viewers from one wave find all that any more would.
        while let Some(first) = rest.minimum() {
            let wave = self.wave_around(first);
            for viewer in rest.ones().take(2).filter(|viewer| wave.contains(viewer)) {
                found.union_with(&self.found_from(spec, selector, Some(viewer)));
            }
            rest.remove_range(wave);
        }
        found
    }

    fn found_from(&self, spec: &Spec, selector: &SelectorSyntax, viewer: Option<usize>) -> Kinds {
        let mut found = self.nobody();
        let own_team = viewer.map_or(0..0, |me| self.kinds_of_team(self.kinds[me].team));
        match &selector.group {
            GroupWord::Allies => found.insert_range(own_team.clone()),
            GroupWord::Named(name) => {
                let team = spec.teams.get_index_of(name).map(TeamId::new);
                found.insert_range(team.map_or(0..0, |team| self.kinds_of_team(team)));
                let copies = spec.units.get_index_of(name).map_or(&[][..], |it| &self.copies[it]);
                found.extend(copies.iter().map(|unit| self.units[unit.index()].kind.index()));
            }
            _ => found.insert_range(..),
        }
        let Some(me) = viewer else { return found };
        // Of the viewer's own team, only its own wave and the summons are ever there with it.
        if selector.group == GroupWord::Enemies {
            found.remove_range(own_team);
        } else if self.kinds[me].wave != SUMMONS {
            let (wave, last) = (self.wave_around(me), own_team.end - 1);
            let summons = if self.kinds[last].wave == SUMMONS {
                self.wave_around(last).start
            } else {
                own_team.end
            };
            found.remove_range(own_team.start..wave.start);
            found.remove_range(wave.end..summons);
        }
        if selector.other && self.kinds[me].copies == 1 {
            found.remove(me);
        }
        found
    }

    /// Kinds are numbered team by team, and within a team wave by wave.
    pub(super) fn kinds_of_team(&self, team: TeamId) -> Range<usize> {
        self.kinds.partition_point(|kind| kind.team.0 < team.0)
            ..self.kinds.partition_point(|kind| kind.team.0 <= team.0)
    }

    pub(super) fn wave_around(&self, kind: usize) -> Range<usize> {
        let place = |kind: &FieldedKind<'_>| -> (u32, usize) { (kind.team.0, kind.wave) };
        let own = place(&self.kinds[kind]);
        self.kinds.partition_point(|kind| place(kind) < own)
            ..self.kinds.partition_point(|kind| place(kind) <= own)
    }
}

/// A kind by its team, wave and template, which stay the same when kinds are numbered afresh.
type KindKey = (TeamId, usize, TemplateId);

/// The units and the cards that steps can add.
#[derive(Default)]
pub(super) struct Additions<'s> {
    pub(super) summons: IndexSet<(TeamId, TemplateId)>,
    pub(super) cards: IndexMap<KindKey, IndexMap<ActionId, &'s Name>>,
}

impl<'s> Additions<'s> {
    pub(super) fn count(&self) -> usize {
        self.summons.len() + self.cards.values().map(IndexMap::len).sum::<usize>()
    }

    fn add_cards(&self, field: &mut Field<'s>) {
        for kind in &mut field.kinds {
            let cards = self.cards.get(&(kind.team, kind.wave, kind.template));
            cards.into_iter().flat_map(IndexMap::values).for_each(|card| kind.unit.add_card(card));
        }
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn muster(&mut self, additions: &Additions<'s>) {
        let spec = self.spec;
        self.field = Field { copies: vec![Vec::new(); spec.units.len()], ..Field::default() };
        for (name, team) in &spec.teams {
            self.muster_team(name, team, additions);
        }
        additions.add_cards(&mut self.field);
        self.field.tell_apart();
        if let Some(team) =
            spec.teams.values().next().filter(|_| self.field.units.is_empty() && !self.has_failed())
        {
            self.say(team.site.error("no team has any units").help("field at least one"));
        }
    }

    fn muster_team(&mut self, name: &str, spec: &TeamSpec, additions: &Additions<'s>) {
        let team = TeamId::new(self.field.teams.len());
        let mut waves = Vec::new();
        for members in &spec.waves {
            let start = self.field.units.len() as u32;
            let mut kinds: IndexMap<usize, KindId> = IndexMap::new();
            for (member, count) in members {
                let count = count
                    .as_ref()
                    .map_or(1, |count| self.constant_count(count, 0, MOST_UNITS as u32));
                let Some(template) = self.unit_named(member).filter(|_| count > 0) else {
                    continue;
                };
                if self.field.units.len() + count as usize > MOST_UNITS {
                    self.say(
                        spec.site
                            .error("this takes the fight past the limit of 10,000 units")
                            .help("field fewer"),
                    );
                    break;
                }
                let kind = *kinds
                    .entry(template)
                    .or_insert_with(|| self.new_kind(template, team, waves.len()));
                (0..count).for_each(|_| self.new_unit(kind));
            }
            waves
                .extend(Some(start..self.field.units.len() as u32).filter(|wave| !wave.is_empty()));
        }
        if waves.len() > MOST_WAVES {
            self.say(spec.site.error("this is past the limit of 1,000 waves").help("use fewer"));
        }
        if waves.is_empty() {
            waves.push(0..0);
        }
        let max_units =
            spec.max_units.as_ref().map_or(20, |most| self.constant_count(most, 1, MOST_ON_FIELD));
        let slots = self.muster_slots(team, max_units, additions);
        let is_full =
            spec.active.is_none() && waves.iter().any(|wave| wave.len() >= max_units as usize);
        if is_full && spec.max_units.is_none() && !slots.is_empty() {
            let warning = spec.site.warning("this team's summons are lost while it has 20 living units, the default of `max_units`");
            self.say(warning.help("write the team as a table, with `units` and `max_units`"));
        }
        let active =
            spec.active.as_ref().map(|active| self.constant_count(active, 1, MOST_UNITS as u32));
        let active = active.filter(|&active| waves.iter().any(|wave| wave.len() > active as usize));
        self.field.teams.push(Team {
            name: name.to_owned(),
            waves,
            slots,
            active,
            max_units,
            stats: Vec::new(),
        });
    }

    pub(super) fn new_kind(&mut self, template: usize, team: TeamId, wave: usize) -> KindId {
        let (key, unit) = self.spec.units.get_index(template).expect("the template was looked up");
        let unit = WholeUnit::new(self.spec, key, unit);
        if !unit.stats.contains_key("hp") && !unit.has_bad_row() {
            let line = inherit::line(self.spec, &self.spec.units[template]);
            let parents = line.filter_map(|unit| Some(&*unit.extends.as_ref()?.text));
            let found = (std::iter::once(&**key).chain(parents))
                .find_map(|name| self.spec.rows.as_ref()?.how_to_find_hp(name));
            let remedy = found.unwrap_or_else(|| unit.how_to_add("hp"));
            self.say(unit.blame(unit.site.error("this unit has no `hp`").help(remedy)));
        }
        self.field.kinds.push(FieldedKind {
            unit,
            template: TemplateId::new(template),
            team,
            wave,
            copies: 0,
        });
        KindId::new(self.field.kinds.len() - 1)
    }

    pub(super) fn new_unit(&mut self, kind: KindId) {
        let Field { units, kinds, copies, .. } = &mut self.field;
        let FieldedKind { unit, template, team, copies: count, .. } = &mut kinds[kind.index()];
        *count += 1;
        copies[template.index()].push(UnitId::new(units.len()));
        units.push(Unit {
            label: unit.key.to_owned(),
            name: unit.name.unwrap_or(unit.key).to_owned(),
            team: *team,
            kind,
            template: *template,
            row: RowId(0),
            controller: None,
            first_ability: AbilityId(0),
            first_rule: RuleId(0),
        });
    }
}
