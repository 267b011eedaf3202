//! Teaches the networks. `bin/train.rs` runs it.

pub mod school;
pub mod student;
