//! The calls that we make, and the ways of reading those of others.

use serde::{Deserialize, Serialize};

use crate::rules::{Cards, Move, SEVEN, Table, is_fat};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Call {
    #[serde(rename = "CALL_GREASE")]
    Grease,
    #[serde(rename = "CALL_NO_GREASE")]
    NoGrease,
    #[serde(rename = "CALL_BEAT")]
    Beat,
    #[serde(rename = "CALL_NO_BEAT")]
    NoBeat,
    #[default]
    #[serde(other, rename = "CALL_UNSPECIFIED")]
    Silent,
}

impl Call {
    pub fn claiming(can_capture_again: bool) -> Call {
        if can_capture_again { Call::Grease } else { Call::NoGrease }
    }

    /// Whether the caller says that he can capture again, if he says either.
    pub fn claim(self) -> Option<bool> {
        match self {
            Call::Grease => Some(true),
            Call::NoGrease => Some(false),
            _ => None,
        }
    }
}

/// What a side's claims are worth.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Meaning {
    #[default]
    True,
    False,
    /// They are random, or in a code that keeps changing.
    Noise,
}

pub const MEANINGS: [Meaning; 3] = [Meaning::True, Meaning::False, Meaning::Noise];

impl Meaning {
    /// The true call that this one stands for.
    pub fn read(self, call: Call) -> Call {
        match (self, call.claim()) {
            (Meaning::False, Some(can)) => Call::claiming(!can),
            (Meaning::Noise, Some(_)) => Call::Silent,
            _ => call,
        }
    }
}

/// Whether the move captures before the partner has played, so that he needs to be told more.
pub fn wants_a_claim(table: &Table, choice: Move) -> bool {
    choice.is_some_and(|rank| table.partner_follows() && table.captures(rank))
}

/// Whoever captures before the partner has played says whether he could capture again.
pub fn honest_call(table: &Table, hand: Cards, choice: Move) -> Call {
    match choice {
        Some(rank) if wants_a_claim(table, choice) => {
            let left = hand.without(rank);
            Call::claiming(left.has(SEVEN) || left.has(table.led.unwrap_or(rank)))
        }
        _ => Call::Silent,
    }
}

/// A plain player who does not capture tells his partner whether the trick is worth taking.
pub fn plain_advice(table: &Table, choice: Move) -> Call {
    match choice {
        Some(rank) if table.partner_follows() && !table.captures(rank) => {
            let worth_taking = table.fat_in_trick > 0 || is_fat(rank);
            if worth_taking { Call::Beat } else { Call::NoBeat }
        }
        _ => Call::Silent,
    }
}

/// Puts a side's calls into our words, since its own may be any.
pub struct Translator {
    /// Its word for "I can capture again". Every other word is taken for the opposite.
    grease: Option<Call>,
}

impl Translator {
    pub const LITERAL: Translator = Translator { grease: Some(Call::Grease) };
    /// Takes the side's first claim for `grease`. The play must show whether that is true or false.
    pub const OPEN: Translator = Translator { grease: None };

    pub fn translate(&mut self, table: &Table, choice: Move, call: Call) -> Call {
        match call {
            Call::Silent => call,
            _ if wants_a_claim(table, choice) => {
                Call::claiming(call == *self.grease.get_or_insert(call))
            }
            _ => plain_advice(table, choice),
        }
    }
}
