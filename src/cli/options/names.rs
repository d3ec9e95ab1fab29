//! How each flag that a message may recommend is spelt.

use std::fmt;

use crate::flag::Flag;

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
