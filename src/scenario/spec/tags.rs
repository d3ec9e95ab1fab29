//! Writes out the tags in `remove` and `blocks` as the effects and actions that have them.

use super::{Name, Spec, StepSpec};

/// Each tag, with the name of something that has it.
type TagOwners = Vec<(String, String)>;

fn tag_owners<'a>(all: impl Iterator<Item = (&'a String, &'a Vec<Name>)>) -> TagOwners {
    let pairs =
        all.flat_map(|(name, tags)| tags.iter().map(|tag| (tag.text.clone(), name.clone())));
    pairs.collect()
}

/// Everything that has the tag, or else the name itself.
fn expanded(name: &Name, tag_owners: &TagOwners) -> Vec<Name> {
    let tagged = tag_owners.iter().filter(|(tag, _)| *tag == name.text);
    let tagged: Vec<Name> =
        tagged.map(|(_, text)| Name { text: text.clone(), ..name.clone() }).collect();
    if tagged.is_empty() { vec![name.clone()] } else { tagged }
}

fn expand_removals(steps: &mut [StepSpec], effects: &TagOwners) {
    for step in steps {
        let each = step.remove.iter().flat_map(|(name, stacks)| {
            expanded(name, effects).into_iter().map(|name| (name, stacks.clone()))
        });
        step.remove = each.collect();
        expand_removals(&mut step.miss, effects);
    }
}

impl Spec {
    /// An effect or an action of the same name wins over a tag.
    pub(super) fn expand_tags(&mut self) {
        let mut effects = tag_owners(self.effects.iter().map(|(name, it)| (name, &it.tags)));
        effects.retain(|(tag, _)| !self.effects.contains_key(tag));
        let mut both = tag_owners(self.actions.iter().map(|(name, it)| (name, &it.tags)));
        both.extend(effects.clone());
        both.retain(|(tag, _)| {
            tag != "all" && !self.effects.contains_key(tag) && !self.actions.contains_key(tag)
        });
        for action in self.actions.values_mut() {
            for steps in [&mut action.before, &mut action.steps, &mut action.after] {
                expand_removals(steps, &effects);
            }
        }
        for effect in self.effects.values_mut() {
            effect.blocks = effect.blocks.iter().flat_map(|name| expanded(name, &both)).collect();
            effect.triggers.iter_mut().for_each(|(_, steps)| expand_removals(steps, &effects));
        }
    }
}
