//! The options that a message may recommend. Only `cli` knows how each is spelt, so `Display` is implemented there.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    As,
    Backend,
    Battle,
    Battles,
    Case,
    Exact,
    MaxMemory,
    MaxPoints,
    Out,
    PlainEngine,
    Policy,
    Precision,
    Seed,
    Set,
    Shard,
    Step,
    Table,
    Target,
    Team,
    Threads,
    Vary,
}
