//! Changes that the command line or a case makes to a scenario.
