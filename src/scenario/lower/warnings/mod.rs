//! Warnings that need the whole fight: rules that are legal, but seldom do what their writer meant.
//!
//! They are found in the spec and in [`Reach`](super::reach::Reach), once it is known to have no errors.
//! Each looks at what could happen, and not at how likely that is.

mod blocks;
mod consequences;
mod fallen;
mod floors;
mod misspelt;
mod overview;
mod policies;
mod reads;
mod revival;
mod simultaneous;
mod stuns;

use super::Lowerer;
use super::policy_names::Behaviour;
use crate::model::Site;
use crate::scenario::spec::Name;
use overview::FightIndex;

impl Lowerer<'_> {
    /// `policies` has an entry for each kind.
    pub(super) fn check_whole_fight(&mut self, policies: &[Name]) {
        let behaviours = policies.iter().map(|name| {
            (name, self.policy_named(name).map_or(Behaviour::Random, |chosen| chosen.behaviour))
        });
        let policies: Vec<_> = behaviours.collect();
        let overview = FightIndex::new(self, &policies);
        let warnings = [
            overview.misspelt_stats(&self.names_read),
            overview.unread_floors(&self.names_read),
            overview.idle_units(),
            overview.rules_that_test_one_unit(),
            overview.blocks_of_starting_effects(),
            overview.accidental_revivals(),
            overview.reads_of_earlier_turns(),
        ];
        warnings.into_iter().flatten().for_each(|warning| self.say(warning));
    }
}

/// A second place that a message points to.
fn mention(site: &Site) -> String {
    format!("`{}` ({})", site.key, site.place)
}
