//! A deal being played forward with every card known, though each player sees only his own.

use fastrand::Rng;

use crate::brain::Brain;
use crate::calls::{Call, Meaning};
use crate::clues::Clues;
use crate::policy::{Turn, pick};
use crate::rules::{Deal, Move};
use crate::style::Style;

/// How one seat plays.
#[derive(Clone, Copy)]
pub struct Manner {
    pub style: Style,
    /// Whether it makes calls. Its partner always understands them.
    pub calls: bool,
}

#[derive(Clone, Copy)]
pub struct Playing {
    pub deal: Deal,
    /// By seat.
    pub manners: [Manner; 4],
    /// What each side knows.
    pub clues: [Clues; 2],
    /// What each side makes of the other's calls.
    pub overhears: [Meaning; 2],
}

impl Playing {
    pub fn among_experts(deal: Deal) -> Playing {
        let manners = [Manner { style: Style::Expert, calls: true }; 4];
        Playing { deal, manners, clues: Default::default(), overhears: [Meaning::True; 2] }
    }

    /// That of the seat to move.
    pub fn style(&self) -> Style {
        self.manners[self.deal.table.to_move].style
    }

    pub fn turn(&self) -> Turn<'_> {
        let (table, mover) = (&self.deal.table, self.deal.table.to_move);
        let turn = Turn::among_experts(table, &self.clues[mover % 2], self.deal.hands[mover]);
        let style_at = |place| self.manners[table.after(mover, place)].style;
        match self.style() {
            // Only an expert suits his play to the others, and he minds the better opponent.
            Style::Expert => {
                Turn { rivals: style_at(1).min(style_at(3)), partner: style_at(2), ..turn }
            }
            _ => turn,
        }
    }

    pub fn choose(&self, brain: &Brain, rng: &mut Rng) -> Move {
        let legal = self.deal.legal();
        legal[pick(&self.style().chances(&self.turn(), &legal, brain), rng)]
    }

    /// After the move and the call that goes with it. Nobody has drawn yet.
    pub fn after(mut self, choice: Move) -> Playing {
        let (table, mover) = (&self.deal.table, self.deal.table.to_move);
        let Manner { style, calls } = self.manners[mover];
        let call =
            if calls { style.call(table, self.deal.hands[mover], choice) } else { Call::Silent };
        let (ours, theirs) = (mover % 2, 1 - mover % 2);
        self.clues[ours].note(table, choice, call);
        self.clues[theirs].note(table, choice, self.overhears[theirs].read(call));
        self.deal = self.deal.after(choice);
        self
    }
}
