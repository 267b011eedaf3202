use std::time::Instant;

use crate::kit::{self, Deal, Move, PASS};
use crate::proto::{Choice, Turn};
use crate::strategy::{choose, cost};

/// Tries each move on many guesses at the hidden cards, and plays each guess out.
pub fn search(turn: &Turn, guesses: u64) -> Choice {
    let (deadline, mut rng, side) =
        (kit::deadline(turn), kit::random(turn), turn.seat as usize % 2);
    let mut totals: Vec<_> = turn.legal.iter().map(|text| (0, kit::parse(text))).collect();
    for _ in (0..guesses).take_while(|_| Instant::now() < deadline) {
        let guess = Deal::sample(turn, &mut rng);
        for (total, choice) in &mut totals {
            let mut deal = guess;
            deal.play(choice);
            while !deal.over() {
                deal.play(deal.legal().max_by_key(|next| merit(&deal, next)).unwrap());
            }
            *total += deal.card_points[side] + 40 * deal.game_points()[side].min(1);
        }
    }
    choose(totals.into_iter().max().expect("a turn has a legal move").1)
}

/// The rule of thumb by which every seat plays a guess out.
fn merit(deal: &Deal, choice: Move) -> i32 {
    match choice {
        PASS => 0,
        _ if deal.led.is_none() => 2 * kit::points(choice) as i32 - cost(choice) as i32,
        _ if !deal.holding() && deal.captures(choice) => {
            15 + deal.trick_points as i32 - cost(choice) as i32
        }
        _ => -(cost(choice) as i32),
    }
}
