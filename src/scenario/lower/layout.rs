//! Lays out the columns in which a battle keeps its units' numbers.

use super::Lowerer;
use super::stats::ColumnKey;
use crate::formula::number::LARGEST;
use crate::formula::{Expr, Formula};
use crate::ids::{ColumnId, KindId};
use crate::model::{HP, Layout, Site};

/// 400 MB for each battle under way.
const MOST_CELLS: usize = 50_000_000;

impl<'s> Lowerer<'s> {
    /// Lays out the cells, and gives each kind's rolls as it enters. Nothing may add a column after this.
    pub(super) fn lay_out(&mut self, anywhere: &Site) -> (Layout, Vec<Vec<(ColumnId, Formula)>>) {
        let (mut layout, mut setups) =
            (Layout::default(), vec![Vec::new(); self.field.kinds.len()]);
        let mut columns: Vec<ColumnKey<'s>> = self.stats.columns.iter().copied().collect();
        if columns.len() * self.field.units.len() > MOST_CELLS {
            let error =
                anywhere.error("the units' stats pass the limit of 50,000,000 values in all");
            self.say(error.help("field fewer units, or share stats between them"));
            return (layout, setups);
        }
        layout.columns = vec![Vec::new(); columns.len()];
        // Stats are made of `once` rolls, and those of earlier ones.
        columns.sort_by_key(
            |kept| if let ColumnKey::Once(number) = kept { *number } else { usize::MAX },
        );
        for kept in columns {
            let column = self.column(kept);
            let is_cap = matches!(kept, ColumnKey::Stat(name) if name.starts_with("max_"));
            let mut values = vec![if is_cap { LARGEST } else { 0.0 }; setups.len()];
            let mut changes = self.is_changed_by_rules(kept);
            for (kind, setup) in self.field.kind_ids().zip(&mut setups) {
                let Some((start, site)) = self.start_in(kept, kind) else { continue };
                // A summon has no `hp` until it is summoned.
                let is_empty_slot = column == HP && self.field.is_summoned(kind);
                let constant = start.constant().filter(|_| !is_empty_slot);
                values[kind.index()] = constant.unwrap_or(0.0);
                if constant.is_none() {
                    setup.push((column, self.aside(|lowerer| lowerer.compile(&start, &site))));
                    changes = true;
                }
            }
            layout.columns[column.index()] =
                self.field.units.iter().map(|unit| values[unit.kind.index()]).collect();
            let is_read = column == HP
                || self.columns_read.contains(&column)
                || !matches!(
                    kept,
                    ColumnKey::Stat(_) | ColumnKey::Once(_) | ColumnKey::TeamStat(_)
                );
            layout.changing.extend(changes.then_some(column));
            layout.key_columns.extend((changes && is_read).then_some(column));
            layout
                .personal
                .extend((changes && !matches!(kept, ColumnKey::TeamStat(_))).then_some(column));
        }
        (layout, setups)
    }

    fn is_changed_by_rules(&self, kept: ColumnKey<'s>) -> bool {
        match kept {
            ColumnKey::Stat(name) => self.stats.is_altered(name),
            ColumnKey::TeamStat(name) => self.stats.is_altered(&format!("team.{name}")),
            ColumnKey::Tag(_) => false,
            _ => true,
        }
    }

    /// What a kind keeps in a column as it enters, if that is not 0.
    fn start_in(&self, kept: ColumnKey<'s>, kind: KindId) -> Option<(Expr, Site)> {
        let fielded = &self.field.kinds[kind.index()];
        let (unit, constant) =
            (&fielded.unit, |value: f64| (Expr::Constant(value), fielded.unit.site.clone()));
        match kept {
            ColumnKey::Stat(name) => {
                let start = self.stats.starts.get(&(kind, name)).filter(|start| !start.rolls())?;
                Some((
                    start.clone(),
                    unit.stats.get(name)?.map_or(unit.site, |entry| &entry.value.site).clone(),
                ))
            }
            ColumnKey::Once(number) => self.stats.onces.get(&kind)?.get(number).cloned(),
            ColumnKey::TeamStat(name) => {
                self.team_stats[fielded.team.index()].get(name).copied().map(constant)
            }
            ColumnKey::Tag(tag) => unit.has_tag(tag).then(|| constant(1.0)),
            _ => None,
        }
    }
}
