//! How a deal is likely to end, given every hand and what each side has given away, but not the
//! order of the stock.
//!
//! It judges a deal just after a move and before any drawing, so the luck of the next cards is
//! averaged out. The players in its mind still cannot see one another's hands.

use crate::clues::{AGES, HINTS};
use crate::features::{self, ROLES, TABLE_FEATURES, role, spread, spreads};
use crate::net::{Family, Features, Layers, Net, Shape, softmax};
use crate::playing::{Manner, Playing};
use crate::rules::{Outcome, RANKS};
use crate::style::STYLES;

/// A rank's role, and where its cards are.
const WHEREABOUTS: Family<2> = Family::new(TABLE_FEATURES, [ROLES, spreads(4)]);
/// A seat's place, its style, and whether it makes calls.
const MANNER: Family<3> = Family::new(WHEREABOUTS.end(), [4, STYLES.len(), 2]);
/// A seat's place, a rank's role, whether it holds one, and its opponents' hint with its age.
const HINT: Family<5> = Family::new(MANNER.end(), [4, ROLES, 2, HINTS, AGES]);

pub const SHAPE: Shape = Shape { features: HINT.end(), outputs: OUTCOMES };

pub const OUTCOMES: usize = 6;

/// A number for each way that a deal can end: a side loses by 3, 2 or 1, or wins by 1, 2 or 3.
#[derive(Clone, Copy, Default)]
pub struct ByOutcome(pub [f32; OUTCOMES]);

impl ByOutcome {
    /// From side 0's view.
    pub fn certain(outcome: Outcome) -> ByOutcome {
        let mut chances = ByOutcome::default();
        chances.0[2 + outcome.award] = 1.0;
        chances.flipped_for(outcome.winner)
    }

    /// Turns side 0's view into this seat's, or back.
    pub fn flipped_for(mut self, seat: usize) -> ByOutcome {
        if seat % 2 == 1 {
            self.0.reverse();
        }
        self
    }

    pub fn dot(&self, other: &ByOutcome) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }

    pub fn plus(self, other: &ByOutcome, times: f32) -> ByOutcome {
        ByOutcome(std::array::from_fn(|i| self.0[i] + times * other.0[i]))
    }
}

pub fn features(now: &Playing) -> Features {
    let (table, hands) = (&now.deal.table, &now.deal.hands);
    let seats = || (0..table.players).map(|place| table.after(table.to_move, place));
    let mut features = features::of_table(table);
    for (place, seat) in seats().enumerate() {
        let Manner { style, calls } = now.manners[seat];
        features.push(MANNER.at([place, style as usize, calls as usize]));
    }
    for rank in 0..RANKS {
        let (role, left) = (role(table, rank), 4 - table.played.count(rank));
        let spread = spread(seats().map(|seat| hands[seat].count(rank)), left);
        features.push(WHEREABOUTS.at([role, spread]));
        for (place, seat) in seats().enumerate().filter(|_| left > 0) {
            if let Some((hint, age)) = now.clues[1 - seat % 2].hint(table, seat, rank) {
                let held = hands[seat].has(rank) as usize;
                features.push(HINT.at([place, role, held, hint as usize, age]));
            }
        }
    }
    features
}

/// From the view of the seat to move.
pub fn read_chances(critic: &Net, layers: &Layers) -> ByOutcome {
    let mut chances = std::array::from_fn(|output| critic.output(layers, output as u16));
    softmax(&mut chances);
    ByOutcome(chances)
}

/// From side 0's view.
pub fn chances(critic: &Net, now: &Playing) -> ByOutcome {
    let table = &now.deal.table;
    if let Some(outcome) = table.outcome() {
        return ByOutcome::certain(outcome);
    }
    read_chances(critic, &critic.forward(&features(now))).flipped_for(table.to_move)
}
