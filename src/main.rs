//! The `oddsmith` program.

fn main() {}
