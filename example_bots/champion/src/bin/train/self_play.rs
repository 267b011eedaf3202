//! Plays a deal against itself or a weaker style, and learns from it.
//!
//! The critic sees every hand, so it can judge all the legal moves of a turn and not only the one
//! that was made. The policy learns the mean of those judgements, over the hands that it cannot see.

use arrayvec::ArrayVec;
use champion::clues::Call;
use champion::critic::{self, ByOutcome};
use champion::net::{Features, Layers};
use champion::playing::Playing;
use champion::policy::{ByMove, pick};
use champion::rules::{Deal, Moves};
use champion::style::{Style, chances};
use fastrand::Rng;

use crate::student::Student;

/// In tenths of a win. The awards only keep it playing sensibly once a deal is decided.
const REWARDS: ByOutcome = ByOutcome([-6.0, -5.5, -5.0, 5.0, 5.5, 6.0]);
const RIVALS: [Style; 4] = [Style::Expert, Style::Expert, Style::Loose, Style::Plain];
/// Not every opponent makes calls.
const SILENT_SIDES: f32 = 0.1;
/// How far the critic trusts what really followed over itself, for each move that it lies ahead.
const CRITICS_TRUST: f32 = 0.6;
/// How far the policy trusts what really followed over the critic.
const POLICYS_TRUST: f32 = 0.3;
/// The score of a move that is never made matters this much, beside one that always is.
const LEAST_CARE: f32 = 0.1;

struct Step {
    before: Playing,
    legal: Moves,
    /// The policy's, if an expert had a choice.
    thought: Option<(Features, Layers, ByMove)>,
    chances: ByMove,
    /// The critic's view after each legal move, for side 0.
    prospects: ArrayVec<ByOutcome, 4>,
    made: usize,
}

pub struct School {
    pub policy: Student,
    pub critic: Student,
    /// An expert's, which starts high so that it explores.
    pub whim: f32,
    pub rng: Rng,
}

impl School {
    pub fn study_a_deal(&mut self, players: usize) {
        let mut deck = std::array::from_fn(|card| card as u8 / 4);
        self.rng.shuffle(&mut deck);
        let mut styles = [Style::Expert, RIVALS[self.rng.usize(..RIVALS.len())]];
        self.rng.shuffle(&mut styles);
        let undealt = Deal::new(players, 0, deck);
        let (steps, mut followed) = self.play(Playing::new(undealt, styles));

        for step in steps.iter().rev() {
            let surprise = followed.plus(&step.prospects[step.made], -1.0);
            self.teach_critic(&step.before.deal.after(step.legal[step.made]), styles, followed);
            self.teach_policy(step, surprise);
            let weighted = step.prospects.iter().zip(&step.chances);
            followed = weighted.fold(ByOutcome::default(), |sum, (p, &chance)| sum.plus(p, chance));
            followed = followed.plus(&surprise, CRITICS_TRUST);
        }
        self.teach_critic(&undealt, styles, followed);
    }

    fn play(&mut self, mut now: Playing) -> (Vec<Step>, ByOutcome) {
        let silent = [(); 2].map(|_| self.rng.f32() < SILENT_SIDES);
        let (policy, critic, mut steps) =
            (&self.policy.net, &self.critic.net, Vec::with_capacity(48));
        loop {
            now.deal.draw();
            if let Some(outcome) = now.deal.table.outcome() {
                return (steps, ByOutcome::certain(outcome));
            }
            let (turn, legal) = (now.turn(), now.deal.legal());
            let thought = (now.style() == Style::Expert && legal.len() > 1).then(|| {
                let features = turn.features();
                let layers = policy.forward(&features);
                let scores = turn.read_scores(policy, &layers, &legal);
                (features, layers, scores)
            });
            let chances = match &thought {
                Some((.., scores)) => chances(scores, self.whim),
                None => now.style().chances(&turn, &legal, policy),
            };
            let judge = |&choice| critic::chances(critic, &now.deal.after(choice), now.styles);
            let prospects = legal.iter().map(judge).collect();
            let made = pick(&chances, &mut self.rng);
            let choice = legal[made];
            steps.push(Step { before: now, legal, thought, chances, prospects, made });
            match silent[now.deal.table.to_move % 2] {
                true => now.play_and_call(choice, Call::Silent),
                false => now.play(choice),
            }
        }
    }

    fn teach_critic(&mut self, deal: &Deal, styles: [Style; 2], followed: ByOutcome) {
        if deal.table.outcome().is_none() {
            let features = critic::features(deal, styles);
            let layers = self.critic.net.forward(&features);
            let said = critic::read_chances(&self.critic.net, &layers);
            let miss = followed.flipped_for(deal.table.to_move).plus(&said, -1.0);
            let rises: ArrayVec<_, { critic::OUTCOMES }> = (0..).zip(miss.0).collect();
            self.critic.teach(&features, &layers, &rises);
        }
    }

    fn teach_policy(&mut self, step: &Step, surprise: ByOutcome) {
        let Some((features, layers, scores)) = &step.thought else {
            return;
        };
        let (turn, chances) = (step.before.turn(), &step.chances);
        let rewards = REWARDS.flipped_for(turn.table.to_move);
        let miss = |at: usize| step.prospects[at].dot(&rewards) - scores[at];
        let care = |at: usize| chances[at] + LEAST_CARE;
        let moves = || 0..chances.len();
        let shared_miss =
            moves().map(|at| care(at) * miss(at)).sum::<f32>() / moves().map(care).sum::<f32>();
        let mut rises = ArrayVec::<_, 16>::new();
        for (at, &choice) in step.legal.iter().enumerate() {
            let credit = (f32::from(at == step.made) - chances[at]) * surprise.dot(&rewards);
            let rise = care(at) * (miss(at) - shared_miss) + POLICYS_TRUST * credit;
            rises.extend(turn.outputs(choice).into_iter().map(|output| (output, rise)));
        }
        self.policy.teach(features, layers, &rises);
    }
}
