//! One change, and how an option's text spells it.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Place};
use crate::scenario::source::toml_value;
use crate::scenario::tree::{Node, NodeValue};

/// The `key_place` of each node is where its path, unit or team was named.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Set {
        path: String,
        value: Node,
    },
    /// `who` is a unit or a team; without it, the first unit of the first team is meant.
    Policy {
        who: Option<String>,
        policy: Node,
    },
    /// `members` is written as in `[teams]`.
    Team {
        team: String,
        members: Node,
    },
}

impl Change {
    /// Reads `PATH=VALUE`. `origin` names the option in messages.
    pub(crate) fn set(origin: &str, text: &str) -> Result<Self, Diagnostic> {
        let (path, value) = halves(&Place::detached(origin, text), "PATH=VALUE", "dragon.hp=2500")?;
        let node =
            if value.text().starts_with(['[', '{']) { structure(&value)? } else { read(&value) };
        Ok(Self::Set { path: path.text().to_owned(), value: Node { key_place: path, ..node } })
    }

    /// Reads `[UNIT=]POLICY`.
    pub(crate) fn policy(origin: &str, text: &str) -> Result<Self, Diagnostic> {
        let whole = part(&Place::detached(origin, text), 0..text.len());
        // An `=` after a colon belongs to one of the policy's params.
        let has_unit = text.split(':').next().is_some_and(|head| head.contains('='));
        if !has_unit && !whole.text().is_empty() {
            return Ok(Self::Policy { who: None, policy: as_text(&whole) });
        }
        let (who, policy) = halves(&whole, "POLICY or UNIT=POLICY", "hero=potion-threshold:300")?;
        let policy = Node { key_place: who.clone(), ..as_text(&policy) };
        Ok(Self::Policy { who: Some(who.text().to_owned()), policy })
    }

    /// Reads `TEAM=LIST`, where LIST is `goblin:4,ogre`, `goblin*4,ogre` or a TOML list.
    pub(crate) fn team(origin: &str, text: &str) -> Result<Self, Diagnostic> {
        let (team, list) = halves(&Place::detached(origin, text), "TEAM=LIST", TEAM_EXAMPLE)?;
        let members =
            if list.text().starts_with('[') { structure(&list)? } else { members(&list)? };
        Ok(Self::Team {
            team: team.text().to_owned(),
            members: Node { key_place: team, ..members },
        })
    }
}

const TEAM_EXAMPLE: &str = "horde=goblin:4,ogre";

/// Reads an option's value as TOML, or else as text.
pub(crate) fn value(origin: &str, text: &str) -> Node {
    read(&part(&Place::detached(origin, text), 0..text.len()))
}

fn read(place: &Place) -> Node {
    toml_value(place).unwrap_or_else(|| as_text(place))
}

fn as_text(place: &Place) -> Node {
    Node::new(NodeValue::Text(place.text().to_owned()), place)
}

/// No formula starts with a bracket, so here a failure to read TOML is worth its own message.
fn structure(place: &Place) -> Result<Node, Diagnostic> {
    toml_value(place).ok_or_else(|| {
        Diagnostic::error(format!("`{}` is not a TOML list or table", place.text()))
            .at(place)
            .help(
                "names in it need quotes, which the shell drops unless the whole is in quotes too",
            )
            .help("for example: 'units.hero.actions=[\"attack\", \"defend\"]'")
    })
}

/// A part of the text at `place`, without the spaces round it.
fn part(place: &Place, range: Range<usize>) -> Place {
    let text = &place.text()[range.clone()];
    let start = place.span.start + range.end - text.trim_start().len();
    Place { source: place.source.clone(), span: start..start + text.trim().len() }
}

fn halves(whole: &Place, form: &str, example: &str) -> Result<(Place, Place), Diagnostic> {
    let text = whole.text();
    text.find('=')
        .map(|sign| (part(whole, 0..sign), part(whole, sign + 1..text.len())))
        .filter(|(left, right)| !left.span.is_empty() && !right.span.is_empty())
        .ok_or_else(|| {
            Diagnostic::error(format!("`{}` takes {form}", whole.source.name))
                .at(whole)
                .help(format!("for example: {example}"))
        })
}

fn members(list: &Place) -> Result<Node, Diagnostic> {
    // A count is a formula, whose own commas stand in brackets.
    let mut depth = 0;
    let ends_member = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    let mut members = Vec::new();
    let mut start = 0;
    for text in list.text().split(ends_member) {
        let place = part(list, start..start + text.len());
        if place.span.is_empty() {
            return Err(Diagnostic::error("a unit's name is missing beside a comma")
                .at(list)
                .help(format!("for example: {TEAM_EXAMPLE}")));
        }
        members.push(Node::new(NodeValue::Text(place.text().replacen(':', "*", 1)), &place));
        start += text.len() + 1;
    }
    Ok(Node::new(NodeValue::List(members), list))
}
