//! All that a seat knows of a deal when it is to move.

use crate::clues::{Call, Clues};
use crate::policy::Turn;
use crate::rules::{Cards, Move, Table};
use crate::style::Style;

pub struct View {
    pub table: Table,
    pub clues: Clues,
    pub hand: Cards,
    /// Each move so far, with the table and the clues before it.
    pub past: Vec<(Table, Clues, Move, Call)>,
}

impl View {
    pub fn new(players: usize, leader: usize, plays: &[(Move, Call)], hand: Cards) -> View {
        let (mut table, mut clues) = (Table::new(players, leader), Clues::default());
        let mut past = Vec::new();
        table.draw();
        for &(choice, call) in plays {
            past.push((table, clues, choice, call));
            clues.note(&table, choice, call);
            table.play(choice);
            table.draw();
        }
        View { table, clues, hand, past }
    }

    pub fn turn(&self) -> Turn<'_> {
        Turn { table: &self.table, clues: &self.clues, hand: self.hand, rivals: Style::Expert }
    }

    pub fn unseen(&self) -> Cards {
        Cards::DECK.minus(self.table.played).minus(self.hand)
    }
}
