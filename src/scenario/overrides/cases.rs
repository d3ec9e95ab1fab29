//! The `[cases]` table: named sets of changes, with what is expected of each.

use super::change::Change;
use crate::diagnostic::{Diagnostic, Error};
use crate::flag::Flag;
use crate::scenario::keys::{CASE, names};
use crate::scenario::tree::{Map, Node};

#[derive(Clone, Debug)]
pub(crate) struct CaseSpec {
    pub(crate) name: String,
    /// Teams first, since they decide who the default unit is; the rest as written.
    pub(crate) changes: Vec<Change>,
    /// Each of these nodes holds text.
    pub(crate) expect: Vec<Node>,
}

/// The file's cases, in the order written. Their paths and names are checked when applied.
pub(crate) fn cases(tree: &Node) -> Result<Vec<CaseSpec>, Error> {
    let mut reader = CaseReader::default();
    let table = tree.get("cases").and_then(|node| reader.table(node, "`cases`", "[cases.hard]"));
    let cases = table.into_iter().flatten().map(|(name, case)| reader.case(name, case)).collect();
    if reader.errors.is_empty() { Ok(cases) } else { Err(reader.errors.into()) }
}

#[derive(Default)]
struct CaseReader {
    errors: Vec<Diagnostic>,
}

impl CaseReader {
    fn case(&mut self, name: &str, node: &Node) -> CaseSpec {
        self.check_name(name, node);
        let mut case = CaseSpec { name: name.to_owned(), changes: Vec::new(), expect: Vec::new() };
        for (key, node) in self.table(node, "a case", "[cases.hard]").into_iter().flatten() {
            match key.as_str() {
                "set" => {
                    let table = self.table(node, "`set`", "set = { \"dragon.hp\" = 2250 }");
                    table.into_iter().for_each(|table| flatten("", table, &mut case.changes));
                }
                "policy" => case.changes.extend(self.policies(node)),
                "team" => {
                    let teams = self.table(node, "`team`", "team = { horde = [\"goblin * 4\"] }");
                    case.changes.extend(teams.into_iter().flatten().map(|(team, members)| {
                        Change::Team { team: team.clone(), members: members.clone() }
                    }));
                }
                "expect" => {
                    let example = "expect = [\"75% <= win_rate <= 90%\"]";
                    let texts = node.items().iter();
                    let texts = texts.filter(|item| self.is_text(item, "an expectation", example));
                    case.expect.extend(texts.cloned());
                }
                _ => self.errors.push(
                    Diagnostic::error(format!("a case has no key `{key}`"))
                        .at(&node.key_place)
                        .suggest(key, names(CASE)),
                ),
            }
        }
        case.changes.sort_by_key(|change| !matches!(change, Change::Team { .. }));
        case
    }

    fn check_name(&mut self, name: &str, node: &Node) {
        // Accents and vowel signs belong to names, though they are not letters.
        let fits = |letter: char| match letter.is_ascii() {
            true => letter.is_alphanumeric() || "_-".contains(letter),
            false => !letter.is_whitespace() && !letter.is_control(),
        };
        let remedy = if name == "all" {
            &format!("`{} all` means every case, so choose another name", Flag::Case)
        } else if name.is_empty() || name.starts_with('-') || !name.chars().all(fits) {
            "use letters, digits, `_` and `-`, as in `hard-mode`"
        } else {
            return;
        };
        let error = Diagnostic::error(format!("`{name}` cannot be the name of a case"));
        self.errors.push(error.at(&node.key_place).help(remedy));
    }

    fn policies(&mut self, node: &Node) -> Vec<Change> {
        let given: Vec<(Option<&String>, &Node)> = match node.table() {
            Some(table) => table.iter().map(|(who, policy)| (Some(who), policy)).collect(),
            None => vec![(None, node)],
        };
        let example = "policy = { hero = \"potion-threshold:300\" }";
        given
            .into_iter()
            .filter(|(_, policy)| self.is_text(policy, "a policy's name", example))
            .map(|(who, policy)| Change::Policy { who: who.cloned(), policy: policy.clone() })
            .collect()
    }

    fn table<'a>(&mut self, node: &'a Node, what: &str, example: &str) -> Option<&'a Map> {
        if node.table().is_none() {
            self.refuse(node, format!("{what} must be a table"), example);
        }
        node.table()
    }

    fn is_text(&mut self, node: &Node, what: &str, example: &str) -> bool {
        if node.text().is_none() {
            self.refuse(node, format!("{what} must be text in quotes"), example);
        }
        node.text().is_some()
    }

    fn refuse(&mut self, node: &Node, message: String, example: &str) {
        let error = Diagnostic::error(message).at(&node.place);
        self.errors.push(error.help(format!("for example: {example}")));
    }
}

/// TOML reads an unquoted `dragon.hp` as a table in a table. A table under a quoted path, such as
/// `"rules.initiative"`, is a value, as it is on the command line.
fn flatten(prefix: &str, table: &Map, changes: &mut Vec<Change>) {
    for (key, node) in table {
        let path = format!("{prefix}{key}");
        match node.table() {
            Some(inner) if !inner.is_empty() && !key.contains('.') => {
                flatten(&format!("{path}."), inner, changes);
            }
            _ => changes.push(Change::Set { path, value: node.clone() }),
        }
    }
}
