//! Tries each move on many guesses at the hidden cards, and drops those that fall behind.

use std::time::Instant;

use fastrand::Rng;

use crate::brain::Brain;
use crate::critic::{self, ByOutcome};
use crate::guesser::Guesser;
use crate::playing::Playing;
use crate::rules::Move;
use crate::settings::Settings;
use crate::view::View;

const GUESSES_A_ROUND: usize = 32;
/// A move is dropped when it trails the best by this many standard errors.
const CLEARLY: f32 = 4.0;

struct Candidate {
    choice: Move,
    /// On each guess so far.
    values: Vec<f32>,
}

impl Candidate {
    fn merit(&self) -> f32 {
        self.values.iter().sum::<f32>() / self.values.len() as f32
    }

    fn clearly_trails(&self, best: &Candidate) -> bool {
        let guesses = self.values.len() as f32;
        let gaps = self.values.iter().zip(&best.values).map(|(own, best)| best - own);
        let error = gaps.map(|gap| gap * gap).sum::<f32>().sqrt() / guesses;
        // The next guess could be the rare one on which it wins.
        best.merit() - self.merit() > CLEARLY * error + 1.0 / guesses
    }
}

pub struct Search<'a> {
    pub brain: &'a Brain,
    pub settings: &'a Settings,
    pub view: &'a View,
    /// What each of side 0's outcomes is worth to us.
    pub stakes: ByOutcome,
}

impl Search<'_> {
    pub fn choose(&self, rng: &mut Rng, deadline: Instant) -> Move {
        let (view, settings, policy) = (self.view, self.settings, &self.brain.policy);
        let legal = view.table.legal(view.hand);
        let mut scored: Vec<_> =
            view.turn().scores(policy, &legal).into_iter().zip(legal).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        if scored.len() == 1 || settings.guesses == 0 {
            return scored[0].1;
        }

        // The sorts are stable, so the policy decides between moves that the search cannot part.
        let candidate = |(_, choice): (f32, Move)| Candidate { choice, values: Vec::new() };
        let mut field: Vec<_> = scored.into_iter().map(candidate).collect();
        let mut guesser = Guesser::new(view, policy, settings.doubt, settings.prior(), rng);
        for _ in 0..settings.guesses.div_ceil(GUESSES_A_ROUND) {
            if field.len() == 1 || Instant::now() > deadline {
                break;
            }
            for _ in 0..GUESSES_A_ROUND {
                // All moves meet the same cards and the same luck, so that only they differ.
                let (guess, luck) = (guesser.guess(rng), rng.fork());
                for candidate in &mut field {
                    let value = self.play_out(guess, candidate.choice, luck.clone());
                    candidate.values.push(value);
                }
            }
            field.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
            let best = field.remove(0);
            field.retain(|candidate| !candidate.clearly_trails(&best));
            field.insert(0, best);
        }
        field[0].choice
    }

    /// A few tricks on, the critic judges the rest, which is both quicker and less noisy.
    fn play_out(&self, mut now: Playing, mut choice: Move, mut rng: Rng) -> f32 {
        let mut tricks = 0;
        loop {
            now.play(choice);
            tricks += usize::from(now.deal.table.led.is_none());
            if tricks >= self.settings.tricks || now.deal.table.outcome().is_some() {
                return critic::chances(&self.brain.critic, &now.deal, now.styles)
                    .dot(&self.stakes);
            }
            now.deal.draw();
            choice = now.choose(&self.brain.policy, &mut rng);
        }
    }
}
