//! The options that a message may recommend, and how each is spelt.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    As,
    Backend,
    Battle,
    Battles,
    By,
    Case,
    Exact,
    Keep,
    Lowest,
    MaxMemory,
    MaxPoints,
    Only,
    Out,
    Pick,
    PlainEngine,
    Policy,
    Precision,
    Repeats,
    Seed,
    Set,
    Shard,
    ShortOut,
    Step,
    Table,
    Target,
    Team,
    Threads,
    Vary,
}

impl fmt::Display for Flag {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::As => "--as",
            Self::Backend => "--backend",
            Self::Battle => "--battle",
            Self::Battles => "-n",
            Self::By => "--by",
            Self::Case => "--case",
            Self::Exact => "--exact",
            Self::Keep => "--keep",
            Self::Lowest => "--lowest",
            Self::MaxMemory => "--max-memory",
            Self::MaxPoints => "--max-points",
            Self::Only => "--only",
            Self::Pick => "--pick",
            Self::Out => "--out",
            Self::PlainEngine => "--plain-engine",
            Self::Policy => "--policy",
            Self::Precision => "--precision",
            Self::Repeats => "--repeats",
            Self::Seed => "--seed",
            Self::Set => "--set",
            Self::Shard => "--shard",
            Self::ShortOut => "-o",
            Self::Step => "--step",
            Self::Table => "--table",
            Self::Target => "--target",
            Self::Team => "--team",
            Self::Threads => "--threads",
            Self::Vary => "--vary",
        })
    }
}
