//! What each way of ending this deal is worth: the chance that it leaves of winning the match.

use crate::critic::{self, ByOutcome};
use crate::net::Net;
use crate::playing::Playing;
use crate::rules::{CARDS, Deal};

const AWARDS: [i32; critic::OUTCOMES] = [-3, -2, -1, 1, 2, 3];
/// A game point that decides nothing is still worth this, so that a won deal is played out well.
const PRIDE: f32 = 0.002;

#[derive(Clone, Copy)]
pub struct Stakes {
    /// The chance of winning the match.
    pub winning: ByOutcome,
    /// The same with some pride, scaled so that a plain win is worth 1 more than a plain loss.
    pub worth: ByOutcome,
}

impl Stakes {
    /// Turns our side's view into side 0's.
    pub fn flipped_for(self, seat: usize) -> Stakes {
        Stakes { winning: self.winning.flipped_for(seat), worth: self.worth.flipped_for(seat) }
    }
}

/// `needed` are the game points that our side and theirs still need. From our side's view.
pub fn stakes(critic: &Net, players: usize, needed: [i32; 2], we_lead_next: bool) -> Stakes {
    let undealt = Playing::among_experts(Deal::new(players, 0, [0; CARDS as usize]));
    let leading = critic::chances(critic, &undealt);
    // By the points that we and they need, and whether we lead.
    let mut winning = vec![vec![[0.0; 2]; needed[1] as usize + 1]; needed[0] as usize + 1];
    let after_a_deal = |winning: &[Vec<[f32; 2]>], ours: i32, theirs: i32, lead_next: bool| {
        ByOutcome(AWARDS.map(|award| match (ours - award.max(0), theirs + award.min(0)) {
            (..=0, _) => 1.0,
            (_, ..=0) => 0.0,
            (ours, theirs) => winning[ours as usize][theirs as usize][lead_next as usize],
        }))
    };
    for ours in 1..=needed[0] {
        for theirs in 1..=needed[1] {
            winning[ours as usize][theirs as usize] = [false, true].map(|lead| {
                let chances = leading.flipped_for(!lead as usize);
                chances.dot(&after_a_deal(&winning, ours, theirs, !lead))
            });
        }
    }
    let winning = after_a_deal(&winning, needed[0], needed[1], we_lead_next);
    let pride = ByOutcome(AWARDS.map(|award| PRIDE * award as f32));
    Stakes { winning, worth: pride.plus(&winning, 1.0 / (winning.0[3] - winning.0[2])) }
}
