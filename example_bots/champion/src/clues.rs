//! What each seat's moves and calls have hinted about its hand.

use crate::calls::Call;
use crate::rules::{Move, RANKS, Rank, SEVEN, Table, is_fat};

/// The last thing that a seat did about a rank.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Led,
    Shed,
    /// It did not capture with it, but there was nothing to win.
    Declined,
    /// It did not capture with it when that mattered, or said that it could not.
    Lacked,
    Promised,
}

pub const HINTS: usize = 5;
/// A hint is forgotten when the seat has drawn this many cards since.
pub const AGES: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Clues {
    /// By seat and rank, each with the size of the stock at the time.
    hints: [[Option<(Hint, u8)>; RANKS as usize]; 4],
    /// By seat, with its last move in this trick.
    pub calls: [Call; 4],
}

impl Clues {
    /// With the number of cards drawn since.
    pub fn hint(&self, table: &Table, seat: usize, rank: Rank) -> Option<(Hint, usize)> {
        let (hint, stock_size) = self.hints[seat][rank as usize]?;
        let age = ((stock_size - table.stock_size) >> (table.players / 2)) as usize;
        (age < AGES).then_some((hint, age))
    }

    /// Takes note of a move that is about to be made.
    pub fn note(&mut self, table: &Table, choice: Move, call: Call) {
        let hints = &mut self.hints[table.to_move];
        let mut set = |rank: Rank, hint: Option<Hint>| {
            hints[rank as usize] = hint.map(|hint| (hint, table.stock_size));
        };
        if let Some(rank) = choice {
            let shed = (!table.captures(rank)).then_some(Hint::Shed);
            set(rank, table.led.map_or(Some(Hint::Led), |_| shed));
        }
        if let Some(led) = table.led.filter(|&led| !table.holding() && choice != Some(led)) {
            let at_stake = table.fat_in_trick > 0 || choice.is_some_and(is_fat);
            if at_stake && choice != Some(SEVEN) {
                set(SEVEN, Some(Hint::Lacked));
            }
            let mattered = at_stake || choice == Some(SEVEN);
            set(led, Some(if mattered { Hint::Lacked } else { Hint::Declined }));
        }
        if let (Some(led), Some(can)) = (table.led.or(choice), call.claim()) {
            let hint = if can { Hint::Promised } else { Hint::Lacked };
            set(led, Some(hint));
            set(SEVEN, Some(hint));
        }
        if table.led.is_none() {
            self.calls = Default::default();
        }
        self.calls[table.to_move] = call;
    }
}
