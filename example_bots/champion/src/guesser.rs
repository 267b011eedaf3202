//! Deals that fit a view, each as often as it is likely, by Metropolis swaps of hidden cards.

use std::array;

use fastrand::Rng;

use crate::belief::{ByKind, Weights, follow, kind};
use crate::brain::Brain;
use crate::calls::Meaning;
use crate::playing::{Manner, Playing};
use crate::policy::pick;
use crate::rules::{CARDS, Cards, Deal, Rank, SEVEN};
use crate::settings::Settings;
use crate::view::View;

const SWAPS_AT_FIRST: usize = 400;
const SWAPS_BETWEEN_GUESSES: usize = 16;

/// Seats that are taken to be one kind of player: the opponents, or the partner.
struct Group {
    side: usize,
    /// Each seat, with the weights of its hands.
    seats: Vec<(usize, Weights)>,
    /// How likely each kind was before the deal.
    prior: ByKind,
}

impl Group {
    fn weigh(&self, hands: &[Cards; 4]) -> ByKind {
        self.seats.iter().fold(self.prior, |product, (seat, weights)| {
            let own = &weights[&hands[*seat]];
            array::from_fn(|kind| product[kind] * own[kind])
        })
    }
}

pub struct Guesser<'a> {
    view: &'a View,
    guess: Playing,
    groups: Vec<Group>,
    /// The unseen cards: those in hands, and then the stock.
    hidden: Vec<Rank>,
    /// The seat that holds each of those in hands.
    holders: Vec<usize>,
}

impl<'a> Guesser<'a> {
    pub fn new(view: &'a View, brain: &Brain, settings: &Settings, rng: &mut Rng) -> Guesser<'a> {
        let (table, mover) = (view.table, view.table.to_move);
        let mut hidden: Vec<Rank> = view.unseen().each().collect();
        rng.shuffle(&mut hidden);
        let (mut hands, mut holders) = ([Cards::default(); 4], Vec::new());
        hands[mover] = view.hand;
        let others = || (0..table.players).filter(|&seat| seat != mover);
        for seat in others() {
            let place = |seat| table.place(seat, table.leader);
            let size = table.hand_size as usize - usize::from(place(seat) < place(mover));
            hands[seat] = hidden[holders.len()..][..size].iter().copied().collect();
            holders.extend([seat].repeat(size));
        }
        let deal = Deal { table, hands, deck: [0; CARDS as usize] };
        let clues = view.clues.map(|[as_said, _]| as_said);
        let mut guess =
            Playing { clues, overhears: view.overhears, ..Playing::among_experts(deal) };
        guess.manners[mover].calls = settings.calls;

        let mut groups = Vec::new();
        for (side, prior) in [(1 - mover % 2, settings.rivals()), (mover % 2, settings.partner())] {
            let seats: Vec<_> = others().filter(|seat| seat % 2 == side).collect();
            for &seat in &seats {
                guess.manners[seat].calls = view.makes_calls(&seats);
            }
            let followed = |seat| (seat, follow(view, seat, brain, settings.doubt));
            if !seats.is_empty() {
                groups.push(Group {
                    side,
                    seats: seats.into_iter().map(followed).collect(),
                    prior,
                });
            }
        }
        let mut guesser = Guesser { view, guess, groups, hidden, holders };
        guesser.stir(SWAPS_AT_FIRST, rng);
        guesser
    }

    pub fn guess(&mut self, rng: &mut Rng) -> Playing {
        self.stir(SWAPS_BETWEEN_GUESSES, rng);
        let mut guess = self.guess;
        for group in &self.groups {
            let weights = group.weigh(&guess.deal.hands);
            let total: f64 = weights.iter().sum();
            let (style, meaning) = kind(pick(&weights.map(|own| (own / total) as f32), rng));
            for (seat, _) in &group.seats {
                guess.manners[*seat] = Manner { style, ..guess.manners[*seat] };
            }
            let reading = match meaning {
                Meaning::Noise => self.reading_that_fits(group.side),
                _ => meaning,
            };
            guess.clues[group.side] = self.view.clues[group.side][reading as usize];
        }
        let stock = &mut self.hidden[self.holders.len()..];
        rng.shuffle(stock);
        guess.deal.deck[CARDS as usize - stock.len()..].copy_from_slice(stock);
        guess
    }

    /// Noise may be a code, so a claim in this trick is taken to have told the partner the truth.
    fn reading_that_fits(&self, side: usize) -> Meaning {
        let (Deal { table, hands, .. }, calls) = (&self.guess.deal, self.guess.clues[side].calls);
        let is_untrue = |seat: usize| {
            let can_capture =
                hands[seat].has(SEVEN) || table.led.is_some_and(|led| hands[seat].has(led));
            calls[seat].claim() == Some(!can_capture)
        };
        if is_untrue(side) || is_untrue(side + 2) { Meaning::False } else { Meaning::True }
    }

    fn weigh(&self, hands: &[Cards; 4]) -> f64 {
        self.groups.iter().map(|group| group.weigh(hands).iter().sum::<f64>()).product()
    }

    fn stir(&mut self, swaps: usize, rng: &mut Rng) {
        if self.holders.is_empty() {
            return;
        }
        let mut weight = self.weigh(&self.guess.deal.hands);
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
            let swapped = self.weigh(&hands);
            if rng.f64() * weight <= swapped {
                (self.guess.deal.hands, weight) = (hands, swapped);
                self.hidden.swap(one, other);
            }
        }
    }
}
