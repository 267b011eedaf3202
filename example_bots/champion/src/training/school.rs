//! Plays deals, and teaches both networks from them.
//!
//! The critic sees every hand, so it can judge all the legal moves of a turn and not only the one
//! that was made. The policy learns the mean of those judgements over the hands that it cannot see.

use arrayvec::ArrayVec;
use fastrand::Rng;

use crate::brain::Brain;
use crate::critic::{self, ByOutcome};
use crate::net::{Features, Layers};
use crate::playing::Playing;
use crate::policy::{self, ByMove, pick};
use crate::rules::Moves;
use crate::style::{Style, chances};
use crate::training::student::Student;

pub const DEALS_A_STEP: usize = 128;
/// In tenths of a win. The awards only keep it playing sensibly once a deal is decided.
const REWARDS: ByOutcome = ByOutcome([-6.0, -5.5, -5.0, 5.0, 5.5, 6.0]);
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
    pub brain: Brain,
    policy: Student,
    critic: Student,
    /// An expert's, which is high at first so that it explores.
    whim: f32,
    rng: Rng,
}

impl School {
    pub fn new(brain: Brain, rng: Rng) -> School {
        let (policy, critic) = (Student::new(policy::SHAPE), Student::new(critic::SHAPE));
        School { brain, policy, critic, whim: Style::Expert.whim(), rng }
    }

    /// Learns from a few deals. `seat` shuffles each and says who plays it; only experts learn.
    pub fn step(&mut self, rate: f32, whim: f32, seat: impl Fn(&mut Rng) -> Playing) {
        self.whim = whim;
        for _ in 0..DEALS_A_STEP {
            let undealt = seat(&mut self.rng);
            self.study_a_deal(undealt);
        }
        self.policy.step(&mut self.brain.policy, rate);
        self.critic.step(&mut self.brain.critic, rate);
    }

    fn study_a_deal(&mut self, undealt: Playing) {
        let (steps, mut followed) = self.play(undealt);
        for step in steps.iter().rev() {
            let surprise = followed.plus(&step.prospects[step.made], -1.0);
            self.teach_critic(&step.before.after(step.legal[step.made]), followed);
            self.teach_policy(step, surprise);
            let weighted = step.prospects.iter().zip(&step.chances);
            followed = weighted.fold(ByOutcome::default(), |sum, (p, &chance)| sum.plus(p, chance));
            followed = followed.plus(&surprise, CRITICS_TRUST);
        }
        self.teach_critic(&undealt, followed);
    }

    fn play(&mut self, mut now: Playing) -> (Vec<Step>, ByOutcome) {
        let (brain, mut steps) = (&self.brain, Vec::with_capacity(48));
        loop {
            now.deal.draw();
            if let Some(outcome) = now.deal.table.outcome() {
                return (steps, ByOutcome::certain(outcome));
            }
            let (turn, legal) = (now.turn(), now.deal.legal());
            let thought = (now.style() == Style::Expert && legal.len() > 1).then(|| {
                let features = turn.features();
                let layers = brain.policy.forward(&features);
                let scores = turn.read_scores(&brain.policy, &layers, &legal);
                (features, layers, scores)
            });
            let chances = match &thought {
                Some((.., scores)) => chances(scores, self.whim),
                None => now.style().chances(&turn, &legal, brain),
            };
            let judge = |&choice| critic::chances(&brain.critic, &now.after(choice));
            let prospects = legal.iter().map(judge).collect();
            let made = pick(&chances, &mut self.rng);
            let next = now.after(legal[made]);
            steps.push(Step { before: now, legal, thought, chances, prospects, made });
            now = next;
        }
    }

    fn teach_critic(&mut self, now: &Playing, followed: ByOutcome) {
        if now.deal.table.outcome().is_none() {
            let (net, features) = (&self.brain.critic, critic::features(now));
            let layers = net.forward(&features);
            let said = critic::read_chances(net, &layers);
            let miss = followed.flipped_for(now.deal.table.to_move).plus(&said, -1.0);
            let rises: ArrayVec<_, { critic::OUTCOMES }> = (0..).zip(miss.0).collect();
            self.critic.teach(net, &features, &layers, &rises);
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
        self.policy.teach(&self.brain.policy, features, layers, &rises);
    }
}
