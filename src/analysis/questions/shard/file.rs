//! A shard as a file: one JSON object, which ends in a checksum of all that goes before it.
//!
//! Every later release must open it. So a field of any type that is stored here may be added with a
//! default, but not renamed or given another meaning; `tests/fixtures/format-1` holds us to that.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Shard, ShardEntry, ShardHeader};
use crate::diagnostic::Diagnostic;
use crate::flag::Flag;

const FORMAT: u32 = 1;
const OPENING: &str = r#"{"oddsmith_shard":"#;
const CHECKSUM: &str = r#","crc32":"#;

#[derive(Serialize)]
struct ShardContents<'a> {
    oddsmith_shard: u32,
    heading: &'a ShardHeader,
    pieces: &'a [ShardEntry],
}

impl Shard {
    pub(crate) fn to_text(&self) -> String {
        let contents =
            ShardContents { oddsmith_shard: FORMAT, heading: &self.heading, pieces: &self.pieces };
        let mut text = serde_json::to_string(&contents).expect("a shard has no maps with odd keys");
        text.pop();
        let sum = crc32fast::hash(text.as_bytes());
        text + &format!("{CHECKSUM}{sum}}}\n")
    }
}

pub(super) fn heading(name: &str, text: &str) -> Result<ShardHeader, Diagnostic> {
    #[derive(Deserialize)]
    struct HeaderOnly {
        heading: ShardHeader,
    }
    read(name, text).map(|only: HeaderOnly| only.heading)
}

pub(super) fn whole(name: &str, text: &str) -> Result<Shard, Diagnostic> {
    #[derive(Deserialize)]
    struct WholeShard {
        heading: ShardHeader,
        pieces: Vec<ShardEntry>,
    }
    read(name, text).map(|WholeShard { heading, pieces }| Shard { heading, pieces })
}

fn read<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, Diagnostic> {
    let damaged =
        |how: &str| Diagnostic::error(format!("`{name}` is {how}")).help("run that part again");
    let Some(rest) = text.strip_prefix(OPENING) else {
        return Err(match OPENING.starts_with(text) {
            true => damaged("cut short"),
            false => Diagnostic::error(format!("`{name}` is not a shard")).help(format!(
                "merge takes the files that `{} I/N {} FILE.json` writes, as they are",
                Flag::Shard,
                Flag::Out
            )),
        });
    };
    let format = rest.split(',').next().and_then(|format| format.parse::<u32>().ok());
    if format.is_some_and(|format| format > FORMAT) {
        let error = Diagnostic::error(format!("`{name}` was written by a newer oddsmith"));
        return Err(error.help("merge it with that release, or a later one"));
    }
    let is_intact = text.rsplit_once(CHECKSUM).is_some_and(|(body, end)| {
        end.trim_end() == format!("{}}}", crc32fast::hash(body.as_bytes()))
    });
    if !is_intact {
        return Err(damaged("cut short, or was changed after it was written"));
    }
    serde_json::from_str(text).map_err(|cause| damaged(&format!("not a sound shard: {cause}")))
}
