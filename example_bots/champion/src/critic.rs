//! How a deal is likely to end, given every hand but not the order of the stock.
//!
//! It judges a deal just after a move and before any drawing, so the luck of the next cards is
//! averaged out. The players in its mind still cannot see one another's hands.

use crate::features::{self, ROLES, TABLE_FEATURES, role, spread, spreads};
use crate::net::{Family, Features, Layers, Net, Shape, softmax};
use crate::rules::{Deal, Outcome, RANKS};
use crate::style::{STYLES, Style};

/// A rank's role, and where its cards are.
const WHEREABOUTS: Family<2> = Family::new(TABLE_FEATURES, [ROLES, spreads(4)]);
/// The style of the side to move, and of the other.
const SIDES: Family<2> = Family::new(WHEREABOUTS.end(), [STYLES.len(); 2]);

pub const SHAPE: Shape = Shape { features: SIDES.end(), outputs: OUTCOMES };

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

pub fn features(deal: &Deal, styles: [Style; 2]) -> Features {
    let table = &deal.table;
    let mut features = features::of_table(table);
    features.push(SIDES.at([0, 1].map(|place| styles[(table.to_move + place) % 2] as usize)));
    for rank in 0..RANKS {
        let held = (0..table.players).map(|place| deal.hands[table.after(table.to_move, place)]);
        let spread = spread(held.map(|hand| hand.count(rank)), 4 - table.played.count(rank));
        features.push(WHEREABOUTS.at([role(table, rank), spread]));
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
pub fn chances(critic: &Net, deal: &Deal, styles: [Style; 2]) -> ByOutcome {
    if let Some(outcome) = deal.table.outcome() {
        return ByOutcome::certain(outcome);
    }
    read_chances(critic, &critic.forward(&features(deal, styles))).flipped_for(deal.table.to_move)
}
