//! Weighs the hands that another seat could hold, by what it did and said.
//!
//! A seat's move depends only on its own hand and the table. So each seat can be followed alone,
//! with a weight for every hand: there are at most 330. A draw spreads the weights out, and a move
//! scales each by the chance that it would be made with that hand.

use std::array;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use crate::clues::{Call, honest_call};
use crate::net::Net;
use crate::policy::Turn;
use crate::rules::{CARDS, Cards, Move, RANKS, Table};
use crate::style::{STYLES, Style, chances};
use crate::view::View;

/// The chance that a call is a lie.
const LIES: f64 = 0.03;

/// A number for each style that the opponents may have.
pub type ByStyle = [f64; STYLES.len()];
pub type Weights = BTreeMap<Cards, ByStyle>;

/// The number of players, the first leader, the moves up to one, and whether the partner made it.
type Line = (usize, usize, Vec<(Move, Call)>, bool);
const MOST_LINES: usize = 256;

thread_local! {
    /// The chance of a line's last move, by the hand. Every turn of a deal asks for them again.
    static CHANCES: RefCell<HashMap<Line, BTreeMap<Cards, ByStyle>>> = RefCell::default();
}

/// How much likelier each hand is for this seat than a shuffle alone would make it. `doubt` is the
/// chance of a move that no style explains.
pub fn follow(view: &View, seat: usize, policy: &Net, doubt: f64) -> Weights {
    let is_partner = seat % 2 == view.table.to_move % 2;
    let own_moves = view.past.iter().filter(|(table, ..)| table.to_move == seat);
    // At any time it holds only cards that it plays later, or that are still unseen.
    let mut possible = own_moves.filter_map(|past| past.2).fold(view.unseen(), Cards::with);
    let mut weights = Weights::from([(Cards::default(), [1.0; STYLES.len()])]);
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
    for (number, (table, clues, choice, call)) in view.past.iter().enumerate() {
        if table.to_move != seat {
            continue;
        }
        draw_until(&mut weights, table, possible);
        let moves = view.past[..=number].iter().map(|past| (past.2, past.3)).collect();
        let by_hand = known.entry((table.players, view.past[0].0.leader, moves, is_partner));
        let by_hand = by_hand.or_default();
        let moved = weights.iter().filter_map(|(&hand, weight)| {
            let legal = table.legal(hand);
            let made = legal.iter().position(|option| option == choice)?;
            let chance = by_hand.entry(hand).or_insert_with(|| {
                let turn = Turn { table, clues, hand, rivals: Style::Expert };
                let scores = turn.scores(policy, &legal);
                STYLES.map(|style| match style {
                    _ if is_partner => chances(&scores, Style::Expert.whim())[made] as f64,
                    Style::Plain => style.chances(&turn, &legal, policy)[made] as f64,
                    _ => chances(&scores, style.whim())[made] as f64,
                })
            });
            let claims = call.claim().zip(honest_call(table, hand, *choice).claim());
            let credit = if claims.is_some_and(|(said, so)| said != so) { LIES } else { 1.0 };
            let likelihood =
                |at: usize| credit * ((1.0 - doubt) * chance[at] + doubt / legal.len() as f64);
            let left = choice.map_or(hand, |rank| hand.without(rank));
            Some((left, array::from_fn(|at| weight[at] * likelihood(at))))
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

fn after_a_draw(weights: &Weights, possible: Cards) -> Weights {
    let mut drawn = Weights::new();
    for (hand, weight) in weights {
        for rank in (0..RANKS).filter(|&rank| hand.count(rank) < possible.count(rank)) {
            let sum = drawn.entry(hand.with(rank)).or_default();
            *sum = array::from_fn(|at| sum[at] + weight[at]);
        }
    }
    drawn
}
