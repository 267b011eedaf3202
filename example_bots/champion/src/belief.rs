//! Weighs the hands that another seat could hold, by what it did and said.
//!
//! A seat's move depends only on its own hand and the table. So each seat can be followed alone,
//! with a weight for every hand: there are at most 330. A draw spreads the weights out, and a move
//! scales each by the chance that it would be made with that hand.

use std::array;
use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::brain::Brain;
use crate::calls::{Call, MEANINGS, Meaning, honest_call};
use crate::policy::Turn;
use crate::rules::{CARDS, Cards, Move, RANKS, Table};
use crate::style::{STYLES, Style, chances};
use crate::view::{Past, View};

/// The chance that a claim does not mean what the side's others do.
const SLIPS: f64 = 0.03;

/// A kind of player is a style, and a meaning of his calls.
pub const KINDS: usize = STYLES.len() * MEANINGS.len();
pub type ByKind = [f64; KINDS];
pub type Weights = FxHashMap<Cards, ByKind>;

pub fn kind(number: usize) -> (Style, Meaning) {
    (STYLES[number / MEANINGS.len()], MEANINGS[number % MEANINGS.len()])
}

/// The number of players, the first leader, the moves up to one, and whether the partner made it.
type Line = (usize, usize, Vec<(Move, Call)>, bool);
const MOST_LINES: usize = 256;

thread_local! {
    /// The chance of a line's last move, by the hand. Every turn of a deal asks for them again.
    static CHANCES: RefCell<FxHashMap<Line, Weights>> = RefCell::default();
}

/// How much likelier each hand is for this seat than a shuffle alone would make it. `doubt` is the
/// chance of a move that no style explains.
pub fn follow(view: &View, seat: usize, brain: &Brain, doubt: f64) -> Weights {
    let is_partner = seat % 2 == view.table.to_move % 2;
    let own_moves = view.past.iter().filter(|past| past.table.to_move == seat);
    // At any time it holds only cards that it plays later, or that are still unseen.
    let mut possible = own_moves.filter_map(|past| past.choice).fold(view.unseen(), Cards::with);
    let mut weights = Weights::from_iter([(Cards::default(), [1.0; KINDS])]);
    let mut stock_size = CARDS;
    let mut draw_until = |weights: &mut Weights, table: &Table, possible: Cards| {
        while stock_size > table.stock_size {
            stock_size -= table.players as u8;
            *weights = after_a_draw(weights, possible);
        }
    };
    let mut known = CHANCES.take();
    if known.len() > MOST_LINES {
        known.clear();
    }
    for (number, past) in view.past.iter().enumerate() {
        let (table, choice) = (&past.table, past.choice);
        if table.to_move != seat {
            continue;
        }
        draw_until(&mut weights, table, possible);
        let moves = view.past[..=number].iter().map(|past| (past.choice, past.call)).collect();
        let line = (table.players, view.past[0].table.leader, moves, is_partner);
        let by_hand = known.entry(line).or_default();
        let held = weights.iter().filter(|(hand, _)| choice.is_none_or(|rank| hand.has(rank)));
        let moved = held.map(|(&hand, weight)| {
            let chance = by_hand.entry(hand).or_insert_with(|| chance_of(past, hand, brain, doubt));
            let left = choice.map_or(hand, |rank| hand.without(rank));
            (left, array::from_fn(|at| weight[at] * chance[at]))
        });
        weights = moved.collect();
        possible = choice.map_or(possible, |rank| possible.without(rank));
    }
    CHANCES.set(known);
    draw_until(&mut weights, &view.table, possible);
    // A hand of unlike cards was reached by more orders of drawing, which a shuffle knows already.
    for (hand, weight) in &mut weights {
        let alike: u8 = (0..RANKS).flat_map(|rank| 1..=hand.count(rank)).product();
        *weight = weight.map(|weight| weight * alike as f64);
    }
    weights
}

/// The chance of the move and its call, for each kind of player who holds this hand.
fn chance_of(past: &Past, hand: Cards, brain: &Brain, doubt: f64) -> ByKind {
    let legal = past.table.legal(hand);
    let made = legal.iter().position(|&option| option == past.choice).expect("it was legal");
    let by_style = |clues| {
        let turn = Turn::among_experts(&past.table, clues, hand);
        let scores = turn.scores(&brain.policy, &legal);
        STYLES.map(|style| {
            let chances = match style {
                Style::Plain => style.chances(&turn, &legal, brain),
                _ => chances(&scores, style.whim()),
            };
            (1.0 - doubt) * chances[made] as f64 + doubt / legal.len() as f64
        })
    };
    let [as_said, opposite] = &past.clues;
    let if_true = by_style(as_said);
    let if_false = if as_said == opposite { if_true } else { by_style(opposite) };
    let claims = past.call.claim().zip(honest_call(&past.table, hand, past.choice).claim());
    // Each is relative to the even chance that noise has of giving this claim.
    let credit = |true_to_it: bool| match claims {
        None => 1.0,
        Some((said, so)) if (said == so) == true_to_it => 2.0 * (1.0 - SLIPS),
        Some(_) => 2.0 * SLIPS,
    };
    array::from_fn(|number| {
        let (style, meaning) = kind(number);
        let (if_true, if_false) = (if_true[style as usize], if_false[style as usize]);
        match meaning {
            Meaning::True => credit(true) * if_true,
            Meaning::False => credit(false) * if_false,
            // What is noise to us may have told him either.
            Meaning::Noise => (if_true + if_false) / 2.0,
        }
    })
}

fn after_a_draw(weights: &Weights, possible: Cards) -> Weights {
    let mut drawn = Weights::with_capacity_and_hasher(4 * weights.len(), Default::default());
    for (hand, weight) in weights {
        for rank in (0..RANKS).filter(|&rank| hand.count(rank) < possible.count(rank)) {
            let sum = drawn.entry(hand.with(rank)).or_default();
            *sum = array::from_fn(|at| sum[at] + weight[at]);
        }
    }
    drawn
}
