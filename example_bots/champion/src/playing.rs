//! A deal being played forward with every card known, though each player sees only his own.

use fastrand::Rng;

use crate::clues::{Call, Clues};
use crate::net::Net;
use crate::policy::{Turn, pick};
use crate::rules::{Deal, Move};
use crate::style::Style;

#[derive(Clone, Copy)]
pub struct Playing {
    pub deal: Deal,
    pub clues: Clues,
    /// By side.
    pub styles: [Style; 2],
}

impl Playing {
    pub fn new(deal: Deal, styles: [Style; 2]) -> Playing {
        Playing { deal, clues: Clues::default(), styles }
    }

    /// That of the seat to move.
    pub fn style(&self) -> Style {
        self.styles[self.deal.table.to_move % 2]
    }

    pub fn turn(&self) -> Turn<'_> {
        let (table, clues) = (&self.deal.table, &self.clues);
        let (hand, rivals) = (self.deal.hands[table.to_move], self.styles[1 - table.to_move % 2]);
        Turn { table, clues, hand, rivals }
    }

    pub fn choose(&self, policy: &Net, rng: &mut Rng) -> Move {
        let legal = self.deal.legal();
        legal[pick(&self.style().chances(&self.turn(), &legal, policy), rng)]
    }

    /// Makes the move with the call that goes with it. Nobody draws yet.
    pub fn play(&mut self, choice: Move) {
        self.play_and_call(choice, self.style().call(&self.turn(), choice));
    }

    pub fn play_and_call(&mut self, choice: Move, call: Call) {
        self.clues.note(&self.deal.table, choice, call);
        self.deal = self.deal.after(choice);
    }
}
