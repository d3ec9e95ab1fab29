//! Reads a scenario file and everything that it includes into one tree.
