//! The styles of play that it reckons with. It works out each seat's from its moves.

use crate::brain::Brain;
use crate::calls::{Call, honest_call, plain_advice, wants_a_claim};
use crate::net::softmax;
use crate::policy::{ByMove, Turn};
use crate::rules::{Cards, Move, Moves, RANKS, SEVEN, Table, is_fat};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    /// Plays as the policy does against its equal.
    Expert,
    /// The same, but often content with a move that is nearly as good.
    Loose,
    /// Plays by rules of thumb, or by the brain's imitation if it has one.
    Plain,
}

pub const STYLES: [Style; 3] = [Style::Expert, Style::Loose, Style::Plain];

impl Style {
    pub fn whim(self) -> f32 {
        match self {
            Style::Expert => 0.06,
            Style::Loose => 0.6,
            Style::Plain => 0.25,
        }
    }

    pub fn chances(self, turn: &Turn, legal: &Moves, brain: &Brain) -> ByMove {
        let scores = match (self, &brain.imitation) {
            (Style::Plain, None) => legal.iter().map(|&made| rule_of_thumb(turn, made)).collect(),
            (Style::Plain, Some(imitation)) => turn.scores(imitation, legal),
            _ => turn.scores(&brain.policy, legal),
        };
        chances(&scores, self.whim())
    }

    pub fn call(self, table: &Table, hand: Cards, choice: Move) -> Call {
        match self {
            Style::Plain if !wants_a_claim(table, choice) => plain_advice(table, choice),
            _ => honest_call(table, hand, choice),
        }
    }
}

/// A move that scores `whim` less than another is made about a third as often.
pub fn chances(scores: &[f32], whim: f32) -> ByMove {
    let mut chances: ByMove = scores.iter().map(|score| score / whim).collect();
    softmax(&mut chances);
    chances
}

/// Capture when you can, keep sevens for fat, lead what you can fight for, and heed your partner.
fn rule_of_thumb(turn: &Turn, choice: Move) -> f32 {
    let (table, hand) = (turn.table, turn.hand);
    let Some(rank) = choice else {
        return 0.0;
    };
    let held = hand.count(rank) as f32;
    let Some(led) = table.led else {
        return match rank {
            SEVEN => -2.0,
            _ if !is_fat(rank) => held,
            _ if held > 1.0 || hand.has(SEVEN) => 10.0 + held,
            _ => -1.0,
        };
    };
    let advice = turn.clues.calls[(table.to_move + 2) % 4];
    let (goes_on, fat) = (table.to_move == table.leader, table.fat_in_trick > 0);
    let has_a_plain_card = (1..RANKS).any(|rank| !is_fat(rank) && hand.has(rank));
    let wanted = if table.holding() {
        is_fat(rank) && advice == Call::Grease
    } else if rank == SEVEN {
        fat || !goes_on && (!has_a_plain_card || advice == Call::Beat)
    } else {
        rank == led && (fat || goes_on || advice != Call::NoBeat)
    };
    match (wanted, rank) {
        (true, SEVEN) => 2.0,
        (true, _) => 4.0,
        (false, SEVEN) => -20.0,
        (false, _) => -held - if is_fat(rank) { 10.0 } else { 0.0 },
    }
}
