//! Deals that fit a view, each as often as it is likely, by Metropolis swaps of hidden cards.

use std::array;

use fastrand::Rng;

use crate::belief::{ByStyle, Weights, follow};
use crate::net::Net;
use crate::playing::Playing;
use crate::policy::pick;
use crate::rules::{CARDS, Cards, Deal, Rank};
use crate::style::{STYLES, Style};
use crate::view::View;

const SWAPS_AT_FIRST: usize = 400;
const SWAPS_BETWEEN_GUESSES: usize = 16;

pub struct Guesser {
    guess: Playing,
    prior: ByStyle,
    /// For each other seat.
    weights: Vec<(usize, Weights)>,
    /// The unseen cards: those in hands, and then the stock.
    hidden: Vec<Rank>,
    /// The seat that holds each of those in hands.
    holders: Vec<usize>,
}

impl Guesser {
    /// `prior` is how likely each style of opponent was before the deal.
    pub fn new(view: &View, policy: &Net, doubt: f64, prior: ByStyle, rng: &mut Rng) -> Guesser {
        let table = view.table;
        let mut hidden: Vec<Rank> = view.unseen().each().collect();
        rng.shuffle(&mut hidden);
        let (mut hands, mut weights, mut holders) = ([Cards::default(); 4], Vec::new(), Vec::new());
        hands[table.to_move] = view.hand;
        for seat in (0..table.players).filter(|&seat| seat != table.to_move) {
            let place = |seat| table.place(seat, table.leader);
            let size = table.hand_size as usize - usize::from(place(seat) < place(table.to_move));
            hands[seat] = hidden[holders.len()..][..size].iter().copied().collect();
            holders.extend([seat].repeat(size));
            weights.push((seat, follow(view, seat, policy, doubt)));
        }
        let deal = Deal { table, hands, deck: [0; CARDS as usize] };
        let guess = Playing { deal, clues: view.clues, styles: [Style::Expert; 2] };
        let mut guesser = Guesser { guess, prior, weights, hidden, holders };
        guesser.stir(SWAPS_AT_FIRST, rng);
        guesser
    }

    pub fn guess(&mut self, rng: &mut Rng) -> Playing {
        self.stir(SWAPS_BETWEEN_GUESSES, rng);
        let weight = self.weigh(&self.guess.deal.hands);
        let chances = weight.map(|own| (own / weight.iter().sum::<f64>()) as f32);
        self.guess.styles[1 - self.guess.deal.table.to_move % 2] = STYLES[pick(&chances, rng)];
        let stock = &mut self.hidden[self.holders.len()..];
        rng.shuffle(stock);
        self.guess.deal.deck[CARDS as usize - stock.len()..].copy_from_slice(stock);
        self.guess
    }

    fn weigh(&self, hands: &[Cards; 4]) -> ByStyle {
        self.weights.iter().fold(self.prior, |product, (seat, weights)| {
            let own = weights[&hands[*seat]];
            array::from_fn(|style| product[style] * own[style])
        })
    }

    fn stir(&mut self, swaps: usize, rng: &mut Rng) {
        if self.holders.is_empty() {
            return;
        }
        let mut weight: f64 = self.weigh(&self.guess.deal.hands).iter().sum();
        for _ in 0..swaps {
            let (one, other) = (rng.usize(..self.holders.len()), rng.usize(..self.hidden.len()));
            let same_hand = self.holders.get(one) == self.holders.get(other);
            if same_hand || self.hidden[one] == self.hidden[other] {
                continue;
            }
            let mut hands = self.guess.deal.hands;
            for (place, from) in [(one, other), (other, one)] {
                if let Some(&seat) = self.holders.get(place) {
                    hands[seat] = hands[seat].without(self.hidden[place]).with(self.hidden[from]);
                }
            }
            let swapped: f64 = self.weigh(&hands).iter().sum();
            if rng.f64() * weight <= swapped {
                (self.guess.deal.hands, weight) = (hands, swapped);
                self.hidden.swap(one, other);
            }
        }
    }
}
