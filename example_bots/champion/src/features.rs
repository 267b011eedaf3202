//! What both networks are told of the table. Everything is as seen from the seat to move, and a
//! rank is known only by its kind, so whatever is learnt about kings holds for nines.

use crate::net::{Family, Features};
use crate::rules::{Rank, SEVEN, Table, is_fat};

const MOST_FAT_IN_TRICK: u8 = 4;

/// The mover's place in the circuit (0 to lead), the holder's place, and the fat in the trick.
const TRICK: Family<3> = Family::new(0, [5, 4, MOST_FAT_IN_TRICK as usize + 1]);
const SCORE: Family<2> = Family::new(TRICK.end(), [9, 9]);
const HAVE_TRICKS: Family<2> = Family::new(SCORE.end(), [2, 2]);
/// The cards that each seat has yet to draw, and holds.
const STAGE: Family<2> = Family::new(HAVE_TRICKS.end(), [17, 5]);
pub const TABLE_FEATURES: usize = STAGE.end();

pub fn of_table(table: &Table) -> Features {
    let (mover, ours, theirs) = (table.to_move, table.to_move % 2, 1 - table.to_move % 2);
    let place = table.led.map_or(0, |_| 1 + table.place(mover, table.leader));
    let fat = table.fat_in_trick.min(MOST_FAT_IN_TRICK);
    let to_draw = table.stock_size as usize >> (table.players / 2);
    Features::from_iter([
        TRICK.at([place, table.place(table.holder, mover), fat as usize]),
        SCORE.at([ours, theirs].map(|side| table.fat_taken[side] as usize)),
        HAVE_TRICKS.at([ours, theirs].map(|side| table.has_a_trick[side] as usize)),
        STAGE.at([to_draw, table.hand_size as usize]),
    ])
}

pub const ROLES: usize = 6;

/// Seven, fat or plain; and led or not.
pub fn role(table: &Table, rank: Rank) -> usize {
    let kind = if rank == SEVEN { 0 } else { 2 - is_fat(rank) as usize };
    2 * kind + (table.led == Some(rank)) as usize
}

/// In how many ways up to four cards can be spread over this many hands, and the stock.
pub const fn spreads(hands: usize) -> usize {
    (hands + 2) * (hands + 3) * (hands + 4) * (hands + 5) / 24
}

/// Numbers those ways: `counts` are the cards in each hand, and `left` all that are unplayed.
#[inline]
pub fn spread(counts: impl Iterator<Item = u8>, left: u8) -> usize {
    // The combinatorial number system. CHOOSE[k][n] is C(n + k, k + 1).
    const CHOOSE: [[u8; 5]; 5] = [
        [0, 1, 2, 3, 4],
        [0, 1, 3, 6, 10],
        [0, 1, 4, 10, 20],
        [0, 1, 5, 15, 35],
        [0, 1, 6, 21, 56],
    ];
    let (mut number, mut cards, mut hands) = (0, 0, 0);
    for count in counts {
        cards += count as usize;
        number += CHOOSE[hands][cards];
        hands += 1;
    }
    (number + CHOOSE[hands][left as usize]) as usize
}
