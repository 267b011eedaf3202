//! Tries each move on many guesses at the hidden cards, and drops those that fall behind.

use fastrand::Rng;

use crate::brain::Brain;
use crate::critic::{self, ByOutcome};
use crate::guesser::Guesser;
use crate::playing::Playing;
use crate::policy::WIN;
use crate::rules::Move;
use crate::settings::Settings;
use crate::stakes::Stakes;
use crate::view::View;

const GUESSES_A_ROUND: usize = 32;
/// A move is dropped when it trails the best by this many standard errors.
const CLEARLY: f32 = 4.0;

struct Candidate {
    choice: Move,
    /// The policy's score, as a sum of values on the guesses that it counts for.
    head_start: f32,
    /// On each guess so far.
    values: Vec<f32>,
    /// The chance of winning the match, on each.
    chances: Vec<f32>,
}

fn mean(numbers: &[f32]) -> f32 {
    numbers.iter().sum::<f32>() / numbers.len() as f32
}

impl Candidate {
    fn merit(&self) -> f32 {
        mean(&self.values) + self.head_start / self.values.len() as f32
    }

    /// One that was dropped early is compared with the best on the guesses that both met.
    fn chance_beside(&self, best: &Candidate) -> f32 {
        let gap = mean(&best.chances[..self.chances.len()]) - mean(&self.chances);
        (mean(&best.chances) - gap).clamp(0.0, 1.0)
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
    /// From side 0's view.
    pub stakes: Stakes,
    /// Whether every move is to be valued on all the guesses, even one that is forced or poor.
    pub values_wanted: bool,
}

pub struct Decision {
    pub choice: Move,
    /// The chance of winning the match after each move. Empty if there was no search.
    pub values: Vec<(Move, f32)>,
}

impl Search<'_> {
    pub fn decide(&self, rng: &mut Rng, time_is_up: impl Fn() -> bool) -> Decision {
        let (view, settings, policy) = (self.view, self.settings, &self.brain.policy);
        let legal = view.table.legal(view.hand);
        let mut scored: Vec<_> =
            view.turn().scores(policy, &legal).into_iter().zip(legal).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let guesses = match self.values_wanted {
            true => settings.judging_guesses.max(1),
            false if scored.len() == 1 => 0,
            false => settings.guesses,
        };
        if guesses == 0 {
            return Decision { choice: scored[0].1, values: Vec::new() };
        }

        // The policy decides between moves that the search cannot yet tell apart.
        let candidate = |(score, choice): (f32, Move)| Candidate {
            choice,
            head_start: score / WIN * settings.policy_guesses,
            values: Vec::new(),
            chances: Vec::new(),
        };
        let (mut field, mut dropped): (Vec<_>, Vec<_>) =
            (scored.into_iter().map(candidate).collect(), Vec::new());
        let mut guesser = Guesser::new(view, self.brain, settings, rng);
        for done in (0..guesses).step_by(GUESSES_A_ROUND) {
            for _ in 0..GUESSES_A_ROUND.min(guesses - done) {
                // All moves meet the same cards and the same luck, so that only they differ.
                let (guess, luck) = (guesser.guess(rng), rng.fork());
                for candidate in &mut field {
                    let ending = self.play_out(guess, candidate.choice, luck.clone());
                    candidate.values.push(ending.dot(&self.stakes.worth));
                    candidate.chances.push(ending.dot(&self.stakes.winning));
                }
            }
            field.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
            if !self.values_wanted {
                let best = field.remove(0);
                dropped.extend(field.extract_if(.., |other| other.clearly_trails(&best)));
                field.insert(0, best);
                if field.len() == 1 || time_is_up() {
                    break;
                }
            }
        }
        let valued = |other: &Candidate| (other.choice, other.chance_beside(&field[0]));
        let values = field.iter().chain(&dropped).map(valued).collect();
        Decision { choice: field[0].choice, values }
    }

    /// A few tricks on, the critic judges the rest, which is both quicker and less noisy.
    fn play_out(&self, mut now: Playing, mut choice: Move, mut rng: Rng) -> ByOutcome {
        // On a judge's few guesses, the noise of more tricks outweighs what they show.
        let judging_early = self.values_wanted && now.deal.table.stock_size > 0;
        let (mut tricks, enough) = (0, if judging_early { 1 } else { self.settings.tricks });
        loop {
            now = now.after(choice);
            tricks += usize::from(now.deal.table.led.is_none());
            if tricks >= enough || now.deal.table.outcome().is_some() {
                return critic::chances(&self.brain.critic, &now);
            }
            now.deal.draw();
            choice = now.choose(self.brain, &mut rng);
        }
    }
}
