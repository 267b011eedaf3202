//! All that a seat knows of a deal when it is to move.

use crate::calls::{Call, Meaning, Translator, wants_a_claim};
use crate::clues::Clues;
use crate::policy::Turn;
use crate::rules::{Cards, Move, Table};
use crate::settings::Settings;

/// The two ways in which partners may understand each other's claims.
pub const READINGS: [Meaning; 2] = [Meaning::True, Meaning::False];

pub struct Past {
    /// Before the move.
    pub table: Table,
    /// What the mover's side knew, under each reading.
    pub clues: [Clues; READINGS.len()],
    pub choice: Move,
    /// In our words.
    pub call: Call,
}

pub struct View {
    pub table: Table,
    pub hand: Cards,
    pub past: Vec<Past>,
    /// What each side knows, under each reading of its own calls.
    pub clues: [[Clues; READINGS.len()]; 2],
    /// What each side makes of the other's calls.
    pub overhears: [Meaning; 2],
}

impl View {
    /// `tables` has the table before each play, and then the table now.
    pub fn new(tables: &[Table], plays: &[(Move, Call)], hand: Cards, settings: &Settings) -> View {
        let table = tables[plays.len()];
        let mut overhears = [settings.overheard; 2];
        overhears[table.to_move % 2] = settings.overhears();
        let (mut past, mut clues) = (Vec::new(), [[Clues::default(); READINGS.len()]; 2]);
        let mut translators = [Translator::LITERAL; 2];
        if !settings.believe_calls {
            translators[1 - table.to_move % 2] = Translator::OPEN;
        }
        for (&table, &(choice, call)) in tables.iter().zip(plays) {
            let (ours, theirs) = (table.to_move % 2, 1 - table.to_move % 2);
            let call = translators[ours].translate(&table, choice, call);
            past.push(Past { table, clues: clues[ours], choice, call });
            for (at, reading) in READINGS.into_iter().enumerate() {
                clues[ours][at].note(&table, choice, reading.read(call));
                clues[theirs][at].note(&table, choice, overhears[theirs].read(call));
            }
        }
        View { table, hand, past, clues, overhears }
    }

    pub fn turn(&self) -> Turn<'_> {
        Turn::among_experts(&self.table, &self.clues[self.table.to_move % 2][0], self.hand)
    }

    pub fn unseen(&self) -> Cards {
        Cards::DECK.minus(self.table.played).minus(self.hand)
    }

    /// Whether these seats are taken to make calls: they have made one, or had no need to.
    pub fn makes_calls(&self, seats: &[usize]) -> bool {
        let own = || self.past.iter().filter(|past| seats.contains(&past.table.to_move));
        own().any(|past| past.call != Call::Silent)
            || !own().any(|past| wants_a_claim(&past.table, past.choice))
    }
}
