//! A strong Zsírozás player. README.md says how its parts fit together.

pub mod belief;
pub mod brain;
pub mod calls;
pub mod clues;
pub mod critic;
pub mod features;
pub mod guesser;
pub mod net;
pub mod playing;
pub mod policy;
pub mod question;
pub mod rules;
pub mod search;
pub mod settings;
pub mod stakes;
pub mod stdio;
pub mod style;
pub mod training;
pub mod view;
mod wire;
