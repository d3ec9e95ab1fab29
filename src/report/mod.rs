//! Formats reports. It computes nothing.
