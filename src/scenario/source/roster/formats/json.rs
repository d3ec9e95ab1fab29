//! JSON files, as sheets: an object is a row, and a key is a column.

use std::collections::HashSet;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::diagnostic::Diagnostic;
use crate::scenario::source::roster::names::identifier;
use crate::scenario::source::roster::sheet::{Purpose, Sheet, SheetCell, SheetFormat, Stored};

/// Each nested key repeats the keys above it, so long ones could fill the memory.
const LONGEST_KEY: usize = 1000;

/// The library's own value would keep only the last of two equal keys, and hide a repeated unit.
enum Json {
    Null,
    /// Also `true` and `false`.
    Number(Box<str>),
    Text(Box<str>),
    List(Vec<Json>),
    Object(Members),
}

type Members = Vec<(Box<str>, Json)>;

impl Json {
    fn members(&self) -> Option<&Members> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// Whether it is an object with units inside, rather than a unit. It then has no value of its own,
    /// and the objects in it have a key in common, which a unit's groups of stats seldom do.
    fn is_wrapper(&self) -> bool {
        let Some(members) = self.members() else { return false };
        let mut objects = members.iter().filter_map(|(_, value)| value.members());
        let are_alike = match (objects.next(), objects.next()) {
            (Some(one), Some(other)) => {
                let keys: HashSet<_> = one.iter().map(|(key, _)| key).collect();
                other.iter().any(|(key, _)| keys.contains(key))
            }
            (Some(only), None) => only.iter().all(|(_, value)| value.holds_objects()),
            _ => true,
        };
        are_alike && members.iter().all(|(_, value)| value.holds_objects())
    }

    fn holds_objects(&self) -> bool {
        self.members().is_some() || self.is_list_of_objects()
    }

    fn is_list_of_objects(&self) -> bool {
        matches!(self, Self::List(items) if items.iter().any(|item| item.members().is_some()))
    }
}

/// `part` is what follows `#` in the path, and says where the units stand.
pub(super) fn read(
    name: &str,
    text: &str,
    part: Option<&str>,
    purpose: Purpose,
) -> Result<Sheet, Diagnostic> {
    if text.trim().is_empty() {
        return Err(Diagnostic::error(format!("`{name}` is empty")));
    }
    let whole: Json = serde_json::from_str(text).map_err(|cause| {
        Diagnostic::error(format!("`{name}` is not JSON: {cause}"))
            .help("mend it there; JSON has no comments, and no comma after a last item")
    })?;
    let units = match part {
        Some(path) => find(name, &whole, path)?,
        None => units(name, &whole, "")?,
    };
    // With their keys, if they have any. What is no object keeps its number, and is no unit.
    let (entries, is_keyed): (Vec<(&str, &Json)>, _) = match units {
        Json::List(items) => (items.iter().map(|item| ("", item)).collect(), false),
        Json::Object(members) => (members.iter().map(|(key, it)| (&**key, it)).collect(), true),
        _ => (Vec::new(), false),
    };
    let objects = || {
        (1..).zip(&entries).filter_map(|(number, (key, it))| Some((number, *key, it.members()?)))
    };
    // By identifier, since objects may spell one key differently. Column 0 is for the units' keys.
    let mut headers = IndexMap::<String, String>::new();
    for (.., members) in objects() {
        flatten("", members, &mut |key, _| {
            headers.entry(identifier(key)).or_insert_with(|| key.to_owned());
        });
    }
    headers.shift_remove("");
    if headers.is_empty() {
        let (what, example) = match purpose {
            Purpose::Roster => ("units", r#"[{ "name": "Orc", "hp": 7 }]"#),
            Purpose::Table => ("table", r#"[{ "level": 1, "hp": 7 }]"#),
        };
        return Err(Diagnostic::error(format!("`{name}` holds no {what}"))
            .help(format!("write a list of objects, such as {example}")));
    }
    let mut sheet = Sheet::new(name, SheetFormat::Json { is_keyed }, purpose);
    for (column, text) in (1..).zip(headers.values()) {
        sheet.push(SheetCell { column, text, stored: Stored::Text })?;
    }
    sheet.end_row(0, 0);
    for (number, key, members) in objects() {
        let mut values = Vec::new();
        flatten("", members, &mut |key, value| {
            values.extend(headers.get_index_of(&identifier(key)).map(|at| (at + 1, value)));
        });
        values.sort_by_key(|(column, _)| *column);
        SheetCell::text(0, key).map_or(Ok(()), |cell| sheet.push(cell))?;
        for same in values.chunk_by(|one, other| one.0 == other.0) {
            push(&mut sheet, same[0].0, same[0].1, same.len() > 1)?;
        }
        sheet.end_row(number, 0);
    }
    Ok(sheet)
}

/// The value under a key, or under keys with points between them.
fn find<'a>(name: &str, within: &'a Json, path: &str) -> Result<&'a Json, Diagnostic> {
    let members = within.members().map_or(&[][..], |members| members);
    let member = |wanted: &str| members.iter().find(|(key, _)| **key == *wanted).map(|(_, it)| it);
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match (member(path), member(first)) {
        (Some(found), _) => Ok(found),
        (None, Some(inner)) => find(name, inner, rest),
        (None, None) => Err(Diagnostic::error(format!("`{name}` has no key `{first}` there"))
            .suggest(first, members.iter().map(|(key, _)| &**key))),
    }
}

/// The list or the object that holds the units. `path` has the keys above `whole`, each with a point.
fn units<'a>(name: &str, whole: &'a Json, path: &str) -> Result<&'a Json, Diagnostic> {
    let members = whole.members().map_or(&[][..], |members| members);
    let objects: Vec<_> = members.iter().filter(|(_, value)| value.members().is_some()).collect();
    let lists: Vec<_> = members.iter().filter(|(_, value)| value.is_list_of_objects()).collect();
    match lists[..] {
        [] => match objects[..] {
            [(key, only)] if only.is_wrapper() => units(name, only, &format!("{path}{key}.")),
            _ => Ok(whole),
        },
        [(_, only)] => Ok(only),
        [(first, _), ..] => {
            let keys: Vec<&str> = lists.iter().map(|(key, _)| &**key).collect();
            Err(Diagnostic::error(format!("`{name}` has several lists ({})", keys.join(", ")))
                .help(format!("name the list by adding `#{path}{first}` to its path")))
        }
    }
}

/// Visits each value that is no object, with its keys joined by `_`.
fn flatten<'a>(prefix: &str, members: &'a Members, visit: &mut impl FnMut(&str, &'a Json)) {
    for (key, value) in members {
        let key = format!("{prefix}{key}");
        match value.members() {
            Some(inner) if key.len() < LONGEST_KEY => flatten(&(key + "_"), inner, visit),
            _ => visit(&key, value),
        }
    }
}

fn push(sheet: &mut Sheet, column: usize, value: &Json, is_twice: bool) -> Result<(), Diagnostic> {
    let joined;
    let cell = match value {
        _ if is_twice => Some(SheetCell { column, text: "…", stored: Stored::Repeated }),
        Json::Number(text) => Some(SheetCell { column, text, stored: Stored::Number }),
        Json::Text(text) => SheetCell::text(column, text),
        Json::List(items) if !items.is_empty() => {
            let texts = items
                .iter()
                .filter_map(|it| if let Json::Text(it) = it { Some(&**it) } else { None });
            joined = texts.collect::<Vec<_>>().join(", ");
            Some(match joined.is_empty() {
                true => SheetCell { column, text: "[…]", stored: Stored::List },
                false => SheetCell { column, text: &joined, stored: Stored::Texts },
            })
        }
        _ => None,
    };
    cell.map_or(Ok(()), |cell| sheet.push(cell))
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

fn number<E>(value: impl ToString) -> Result<Json, E> {
    Ok(Json::Number(value.to_string().into()))
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        number(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        number(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        number(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        number(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Json, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Json::Object)
    }
}
