//! How a good player moves, given only what a seat may know.

use arrayvec::ArrayVec;
use fastrand::Rng;

use crate::clues::{AGES, Clues, HINTS};
use crate::features::{self, ROLES, TABLE_FEATURES, role, spread, spreads};
use crate::net::{Family, Features, Layers, Net, Shape};
use crate::rules::{Cards, Move, Moves, RANKS, Rank, Table};
use crate::style::{STYLES, Style};

/// A rank's role, and how many of it are held and unseen.
const HOLDING: Family<2> = Family::new(TABLE_FEATURES, [ROLES, spreads(1)]);
/// Another seat's place, and what it claims.
const CALL: Family<2> = Family::new(HOLDING.end(), [3, 3]);
/// Another seat's place, a rank's role, whether we hold one, and the hint with its age.
const HINT: Family<5> = Family::new(CALL.end(), [3, ROLES, 2, HINTS, AGES]);
/// The styles of the opponents and of the partner.
const OTHERS: Family<2> = Family::new(HINT.end(), [STYLES.len(); 2]);

// A card's score is the sum of the outputs for its holding and its hints.
const PASSING: u16 = 0;
const PLAYING: Family<2> = Family::new(1, [ROLES, spreads(1)]);
const PLAYING_HINTED: Family<4> = Family::new(PLAYING.end(), [3, ROLES, HINTS, AGES]);

pub const SHAPE: Shape = Shape { features: OTHERS.end(), outputs: PLAYING_HINTED.end() };

/// A move that surely wins scores this much more than one that surely loses.
pub const WIN: f32 = 10.0;

/// A number for each legal move, in order.
pub type ByMove = ArrayVec<f32, 4>;

/// What the seat to move knows.
pub struct Turn<'a> {
    pub table: &'a Table,
    pub clues: &'a Clues,
    pub hand: Cards,
    /// What it takes its opponents for.
    pub rivals: Style,
    pub partner: Style,
}

impl<'a> Turn<'a> {
    pub fn among_experts(table: &'a Table, clues: &'a Clues, hand: Cards) -> Turn<'a> {
        Turn { table, clues, hand, rivals: Style::Expert, partner: Style::Expert }
    }

    fn holding(&self, rank: Rank) -> [usize; 2] {
        let (held, left) = (self.hand.count(rank), 4 - self.table.played.count(rank));
        [role(self.table, rank), spread([held].into_iter(), left)]
    }

    /// Each other seat's place, hint and its age, while a card of this rank is unseen.
    fn hints(&self, rank: Rank) -> impl Iterator<Item = [usize; 3]> {
        let table = self.table;
        let unseen = table.played.count(rank) + self.hand.count(rank) < 4;
        (1..if unseen { table.players } else { 1 }).filter_map(move |place| {
            let (hint, age) = self.clues.hint(table, table.after(table.to_move, place), rank)?;
            Some([place - 1, hint as usize, age])
        })
    }

    pub fn features(&self) -> Features {
        let table = self.table;
        let mut features = features::of_table(table);
        features.push(OTHERS.at([self.rivals as usize, self.partner as usize]));
        for rank in 0..RANKS {
            features.push(HOLDING.at(self.holding(rank)));
            let (role, held) = (role(table, rank), self.hand.has(rank) as usize);
            for [place, hint, age] in self.hints(rank) {
                features.push(HINT.at([place, role, held, hint, age]));
            }
        }
        if table.players == 4 && table.led.is_some() {
            for place in 1..4 {
                let call = self.clues.calls[table.after(table.to_move, place)];
                features.push(CALL.at([place - 1, call.claim().map_or(2, usize::from)]));
            }
        }
        features
    }

    pub fn outputs(&self, choice: Move) -> ArrayVec<u16, 4> {
        let Some(rank) = choice else {
            return ArrayVec::from_iter([PASSING]);
        };
        let role = role(self.table, rank);
        let hinted = |[place, hint, age]: [usize; 3]| PLAYING_HINTED.at([place, role, hint, age]);
        let holding = PLAYING.at(self.holding(rank));
        self.hints(rank).map(hinted).chain([holding]).collect()
    }

    pub fn read_scores(&self, policy: &Net, layers: &Layers, legal: &Moves) -> ByMove {
        let score = |&choice: &Move| -> f32 {
            let outputs = self.outputs(choice);
            outputs.iter().map(|&output| policy.output(layers, output)).sum()
        };
        legal.iter().map(score).collect()
    }

    /// How good each move looks. Only their differences mean anything.
    pub fn scores(&self, policy: &Net, legal: &Moves) -> ByMove {
        if legal.len() == 1 {
            return ByMove::from_iter([0.0]);
        }
        self.read_scores(policy, &policy.forward(&self.features()), legal)
    }
}

/// A place in `chances`, drawn by them.
pub fn pick(chances: &[f32], rng: &mut Rng) -> usize {
    let mut left = rng.f32();
    let found = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    found.unwrap_or(chances.len() - 1)
}
