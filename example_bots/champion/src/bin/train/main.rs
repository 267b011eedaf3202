//! Trains both networks from nothing, on one core.

mod self_play;
mod student;

use std::{env, error::Error, fs, time::Instant};

use champion::{brain::Brain, critic, policy, style::Style};
use fastrand::Rng;

use self_play::School;
use student::{Student, untaught};

const DEALS_A_STEP: usize = 128;
const FIRST_RATE: f32 = 0.004;
const FIRST_WHIM: f32 = 0.25;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (players, deals, file): (usize, usize, _) = match &arguments[..] {
        [players, deals, file] if players == "2" || players == "4" => {
            (players.parse()?, deals.parse()?, file)
        }
        _ => return Err("usage: train 2|4 DEALS FILE".into()),
    };
    let mut rng = Rng::with_seed(1);
    let mut school = School {
        policy: Student::new(untaught(policy::SHAPE, &mut rng)),
        critic: Student::new(untaught(critic::SHAPE, &mut rng)),
        whim: FIRST_WHIM,
        rng,
    };
    let started = Instant::now();
    for done in 1..=deals {
        school.study_a_deal(players);
        if done % DEALS_A_STEP == 0 {
            let left = 1.0 - done as f32 / deals as f32;
            school.whim = left * FIRST_WHIM + (1.0 - left) * Style::Expert.whim();
            school.policy.step(left * FIRST_RATE);
            school.critic.step(left * FIRST_RATE);
        }
        if done % 500_000 == 0 {
            eprintln!("{done} deals in {:.0?}", started.elapsed());
        }
    }
    let (policy, critic) = (school.policy.net, school.critic.net);
    Ok(fs::write(file, Brain { policy, critic }.to_bytes())?)
}
