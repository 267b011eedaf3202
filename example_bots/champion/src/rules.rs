//! The rules over ranks alone, since suits never matter. A test holds them to the arena's.

use arrayvec::ArrayVec;
use fastrand::Rng;

pub const HAND: u8 = 4;
pub const CARDS: u8 = 32;
/// Aces and tens are "fat". Card points are counted in them.
pub const ALL_FAT: u8 = 8;

/// A place in `LETTERS`.
pub type Rank = u8;
pub const LETTERS: &str = "7TA89UOK";
pub const RANKS: Rank = 8;
pub const SEVEN: Rank = 0;

pub fn rank_of(card: &str) -> Option<Rank> {
    Some(LETTERS.find(card.chars().next()?)? as Rank)
}

pub fn is_fat(rank: Rank) -> bool {
    rank == 1 || rank == 2
}

pub type Move = Option<Rank>;
pub const PASS: Move = None;
pub type Moves = ArrayVec<Move, { HAND as usize }>;

/// Some cards: four bits count each rank.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Cards(u32);

impl Cards {
    pub const DECK: Cards = Cards(0x4444_4444);

    pub fn count(self, rank: Rank) -> u8 {
        (self.0 >> (4 * rank) & 15) as u8
    }

    pub fn has(self, rank: Rank) -> bool {
        self.count(rank) > 0
    }

    pub fn with(self, rank: Rank) -> Cards {
        Cards(self.0 + (1 << (4 * rank)))
    }

    pub fn without(self, rank: Rank) -> Cards {
        Cards(self.0 - (1 << (4 * rank)))
    }

    pub fn minus(self, some_of_them: Cards) -> Cards {
        Cards(self.0 - some_of_them.0)
    }

    /// Each card, so a rank may come several times.
    pub fn each(self) -> impl Iterator<Item = Rank> {
        (0..RANKS).flat_map(move |rank| (0..self.count(rank)).map(move |_| rank))
    }
}

impl FromIterator<Rank> for Cards {
    fn from_iter<I: IntoIterator<Item = Rank>>(ranks: I) -> Cards {
        ranks.into_iter().fold(Cards::default(), Cards::with)
    }
}

/// How a deal ended.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub winner: usize,
    /// 1, 2 or 3 game points.
    pub award: usize,
}

/// What every seat can see.
#[derive(Clone, Copy, Default)]
pub struct Table {
    pub players: usize,
    pub leader: usize,
    pub holder: usize,
    pub to_move: usize,
    pub led: Option<Rank>,
    pub fat_in_trick: u8,
    pub fat_taken: [u8; 2],
    pub has_a_trick: [bool; 2],
    /// Of a seat that has not yet played in this circuit.
    pub hand_size: u8,
    pub stock_size: u8,
    pub played: Cards,
}

impl Table {
    /// Before the first cards are drawn.
    pub fn new(players: usize, leader: usize) -> Table {
        Table {
            players,
            leader,
            holder: leader,
            to_move: leader,
            stock_size: CARDS,
            ..Table::default()
        }
    }

    /// The seat this many places after another.
    pub fn after(&self, seat: usize, places: usize) -> usize {
        (seat + places) & (self.players - 1)
    }

    /// How many places a seat is after another.
    pub fn place(&self, seat: usize, from: usize) -> usize {
        self.after(seat, self.players - from)
    }

    pub fn captures(&self, rank: Rank) -> bool {
        rank == SEVEN || self.led.is_none_or(|led| led == rank)
    }

    /// Whether the side to move holds the trick.
    pub fn holding(&self) -> bool {
        self.holder % 2 == self.to_move % 2
    }

    /// Whether the mover has a partner who is yet to play in this circuit.
    pub fn partner_follows(&self) -> bool {
        self.players == 4 && self.place(self.to_move, self.leader) < 2
    }

    pub fn legal(&self, hand: Cards) -> Moves {
        let may_pass = self.led.is_some() && self.to_move == self.leader;
        let playable = |&rank: &Rank| hand.has(rank) && (!may_pass || self.captures(rank));
        let cards = (0..RANKS).filter(playable).map(Some);
        cards.chain(may_pass.then_some(PASS)).collect()
    }

    /// Makes a legal move. If it ends the trick, `led` is cleared, and nobody has drawn yet.
    pub fn play(&mut self, choice: Move) {
        let Some(rank) = choice else {
            return self.take();
        };
        if self.captures(rank) {
            self.holder = self.to_move;
        }
        self.led.get_or_insert(rank);
        self.played = self.played.with(rank);
        self.fat_in_trick += is_fat(rank) as u8;
        self.to_move = self.after(self.to_move, 1);
        if self.to_move == self.leader {
            self.hand_size -= 1;
            if self.holding() || self.hand_size == 0 {
                self.take();
            }
        }
    }

    fn take(&mut self) {
        self.fat_taken[self.holder % 2] += self.fat_in_trick;
        self.has_a_trick[self.holder % 2] = true;
        (self.leader, self.to_move) = (self.holder, self.holder);
        (self.led, self.fat_in_trick) = (None, 0);
    }

    /// Between tricks, fills the hands. Gives how many cards each seat gets.
    pub fn draw(&mut self) -> u8 {
        if self.led.is_some() {
            return 0;
        }
        let each = (HAND - self.hand_size).min(self.stock_size / self.players as u8);
        self.hand_size += each;
        self.stock_size -= each * self.players as u8;
        each
    }

    pub fn outcome(&self) -> Option<Outcome> {
        if self.hand_size > 0 || self.stock_size > 0 {
            return None;
        }
        let [first, second] = self.fat_taken;
        let winner = if first == second { self.holder % 2 } else { (second > first) as usize };
        let award = match (self.fat_taken[winner], self.has_a_trick[1 - winner]) {
            (ALL_FAT, false) => 3,
            (ALL_FAT, true) => 2,
            _ => 1,
        };
        Some(Outcome { winner, award })
    }
}

/// A deal with every card known.
#[derive(Clone, Copy)]
pub struct Deal {
    pub table: Table,
    pub hands: [Cards; 4],
    /// Top first. The stock is the end of it.
    pub deck: [Rank; CARDS as usize],
}

impl Deal {
    /// Before the first cards are drawn.
    pub fn new(players: usize, leader: usize, deck: [Rank; CARDS as usize]) -> Deal {
        Deal { table: Table::new(players, leader), hands: Default::default(), deck }
    }

    /// Seat 0 leads.
    pub fn shuffled(players: usize, rng: &mut Rng) -> Deal {
        let mut deck = std::array::from_fn(|card| card as u8 / 4);
        rng.shuffle(&mut deck);
        Deal::new(players, 0, deck)
    }

    pub fn legal(&self) -> Moves {
        self.table.legal(self.hands[self.table.to_move])
    }

    /// The deal after a legal move, and before any drawing.
    pub fn after(mut self, choice: Move) -> Deal {
        if let Some(rank) = choice {
            let hand = &mut self.hands[self.table.to_move];
            *hand = hand.without(rank);
        }
        self.table.play(choice);
        self
    }

    pub fn draw(&mut self) {
        let top = (CARDS - self.table.stock_size) as usize;
        for place in 0..self.table.draw() as usize * self.table.players {
            let hand = &mut self.hands[self.table.after(self.table.leader, place)];
            *hand = hand.with(self.deck[top + place]);
        }
    }
}
