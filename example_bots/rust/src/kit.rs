//! The rules, and what a search needs of a turn. kit_test.rs holds them to the arena's.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::proto::Turn;

/// A card such as "Th", or "pass".
pub type Move = &'static str;
pub const PASS: Move = "pass";
#[rustfmt::skip]
pub const DECK: [Move; 32] = [
    "7a", "7l", "7h", "7b", "8a", "8l", "8h", "8b", "9a", "9l", "9h", "9b", "Ta", "Tl", "Th", "Tb",
    "Ua", "Ul", "Uh", "Ub", "Oa", "Ol", "Oh", "Ob", "Ka", "Kl", "Kh", "Kb", "Aa", "Al", "Ah", "Ab",
];

/// A move as the referee sends it.
pub fn parse(text: &str) -> Move {
    DECK.into_iter().find(|&card| card == text).unwrap_or(PASS)
}

fn rank(card: &str) -> u8 {
    card.as_bytes()[0]
}

pub fn points(card: &str) -> u32 {
    10 * u32::from(matches!(rank(card), b'A' | b'T'))
}

/// A deal with every card known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deal {
    pub players: usize,
    pub leader: usize,
    pub holder: usize,
    pub to_move: usize,
    /// The rank of the trick's first card.
    pub led: Option<u8>,
    pub trick_points: u32,
    /// By side, which is seat % 2.
    pub card_points: [u32; 2],
    pub has_a_trick: [bool; 2],
    hands: [[Move; 4]; 4],
    held: [usize; 4],
    /// The stock is its last `stock_size` cards.
    deck: [Move; 32],
    stock_size: usize,
}

impl Deal {
    /// Deals from a deck, top first.
    #[allow(dead_code)]
    pub fn new(deck: [Move; 32], players: usize, leader: usize) -> Deal {
        let mut deal = Deal { players, holder: leader, deck, stock_size: 32, ..Deal::default() };
        deal.start_trick();
        deal
    }

    /// A deal that fits the turn, with the unseen cards shuffled into the hidden places.
    pub fn sample(turn: &Turn, rng: &mut Rng) -> Deal {
        let table = turn.table.as_ref().expect("a turn has a table");
        let trick = table.trick.as_ref().expect("a table has a trick");
        let (players, mut hidden) = (table.players as usize, unseen(turn));
        rng.shuffle(&mut hidden);
        let mut deal = Deal {
            players,
            leader: trick.leader as usize,
            holder: trick.holder as usize,
            to_move: turn.seat as usize,
            led: trick.plays.first().map(|play| rank(&play.r#move)),
            trick_points: trick.points,
            card_points: [table.card_points[0], table.card_points[1]],
            has_a_trick: [0, 1].map(|side| table.tricks.iter().any(|it| it.holder % 2 == side)),
            ..Deal::default()
        };
        for place in 0..players {
            let seat = (deal.leader + place) % players;
            let size = turn.hand.len() - usize::from(place < trick.plays.len() % players);
            let hand = match seat == deal.to_move {
                true => turn.hand.iter().map(|card| parse(card)).collect(),
                false => hidden.split_off(hidden.len() - size),
            };
            deal.hands[seat][..size].copy_from_slice(&hand);
            deal.held[seat] = size;
        }
        deal.stock_size = hidden.len();
        deal.deck[32 - hidden.len()..].copy_from_slice(&hidden);
        deal
    }

    pub fn hand(&self, seat: usize) -> &[Move] {
        &self.hands[seat][..self.held[seat]]
    }

    pub fn stock(&self) -> &[Move] {
        &self.deck[32 - self.stock_size..]
    }

    /// Whether this move would hold the trick. A lead does.
    pub fn captures(&self, choice: Move) -> bool {
        self.led.is_none_or(|led| rank(choice) == led || rank(choice) == b'7')
    }

    /// Whether the side to move holds the trick.
    pub fn holding(&self) -> bool {
        self.holder % 2 == self.to_move % 2
    }

    pub fn over(&self) -> bool {
        self.led.is_none() && self.held[self.to_move] == 0
    }

    pub fn legal(&self) -> impl Iterator<Item = Move> {
        let may_pass = self.led.is_some() && self.to_move == self.leader;
        let cards = self.hand(self.to_move).iter().copied();
        cards.filter(move |card| !may_pass || self.captures(card)).chain(may_pass.then_some(PASS))
    }

    /// Makes a move, which must be legal.
    pub fn play(&mut self, choice: Move) {
        if choice == PASS {
            return self.take();
        }
        let seat = self.to_move;
        let at = self.hand(seat).iter().position(|&card| card == choice).expect("it is held");
        self.hands[seat][at..].rotate_left(1);
        self.held[seat] -= 1;
        if self.captures(choice) {
            self.holder = seat;
        }
        self.led.get_or_insert(rank(choice));
        self.trick_points += points(choice);
        self.to_move = (seat + 1) % self.players;
        if self.to_move == self.leader && (self.holding() || self.held[seat] == 0) {
            self.take();
        }
    }

    fn take(&mut self) {
        self.card_points[self.holder % 2] += self.trick_points;
        self.has_a_trick[self.holder % 2] = true;
        self.start_trick();
    }

    fn start_trick(&mut self) {
        (self.leader, self.to_move, self.led, self.trick_points) =
            (self.holder, self.holder, None, 0);
        let mut seat = self.leader;
        while self.stock_size > 0 && self.held[seat] < 4 {
            self.hands[seat][self.held[seat]] = self.stock()[0];
            self.held[seat] += 1;
            self.stock_size -= 1;
            seat = (seat + 1) % self.players;
        }
    }

    /// What each side scores for a deal that is over.
    pub fn game_points(&self) -> [u32; 2] {
        let last = self.holder % 2; // at 40 each, the last trick decides
        let winner = if self.card_points[last] < 40 { 1 - last } else { last };
        let award = match (self.card_points[winner], self.has_a_trick[1 - winner]) {
            (_, false) => 3,
            (80, true) => 2,
            _ => 1,
        };
        [0, 1].map(|side| if side == winner { award } else { 0 })
    }
}

/// The cards in other hands and in the stock.
pub fn unseen(turn: &Turn) -> Vec<Move> {
    let tricks = turn.table.iter().flat_map(|table| table.tricks.iter().chain(&table.trick));
    let played = tricks.flat_map(|trick| &trick.plays).map(|play| &play.r#move);
    let seen: Vec<&str> = played.chain(&turn.hand).map(String::as_str).collect();
    DECK.into_iter().filter(|card| !seen.contains(card)).collect()
}

/// Numbers that are the same whenever this turn is repeated.
pub fn random(turn: &Turn) -> Rng {
    let number = turn.table.as_ref().map_or(0, |table| table.move_number);
    Rng::with_seed(u64::from(turn.random_seed) << 32 | u64::from(number))
}

/// When to stop thinking, so as not to touch the reserve. Call it as the turn begins.
pub fn deadline(turn: &Turn) -> Instant {
    Instant::now() + Duration::from_millis(turn.move_time_ms.into()) * 3 / 4
}
