//! Trains both networks from nothing, on one core, against a population of styles.

use std::{env, error::Error, fs, time::Instant};

use champion::brain::Brain;
use champion::calls::Meaning;
use champion::playing::{Manner, Playing};
use champion::rules::Deal;
use champion::style::Style::{self, Expert, Loose, Plain};
use champion::training::school::{DEALS_A_STEP, School};
use champion::training::student::untaught;
use champion::{critic, policy};
use fastrand::Rng;

const FIRST_RATE: f32 = 0.003;
const FIRST_WHIM: f32 = 0.25;
const RIVALS: [Style; 4] = [Expert, Expert, Loose, Plain];
const STRANGERS: [Style; 3] = [Loose, Plain, Plain];
/// The share of four-player deals in which one expert has a stranger for a partner.
const WITH_A_STRANGER: f32 = 0.2;
/// The share of sides, and of strangers, that make no calls.
const SILENT: f32 = 0.15;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (players, deals, file): (usize, usize, _) = match &arguments[..] {
        [players, deals, file] if players == "2" || players == "4" => {
            (players.parse()?, deals.parse()?, file)
        }
        _ => return Err("usage: train 2|4 DEALS FILE".into()),
    };
    let mut rng = Rng::with_seed(1);
    let (policy, critic) = (untaught(policy::SHAPE, &mut rng), untaught(critic::SHAPE, &mut rng));
    let mut school = School::new(Brain { policy, critic, imitation: None }, rng);
    let (started, steps) = (Instant::now(), deals / DEALS_A_STEP);
    for done in 1..=steps {
        let left = 1.0 - done as f32 / steps as f32;
        let whim = left * FIRST_WHIM + (1.0 - left) * Expert.whim();
        school.step(left * FIRST_RATE, whim, |rng| seat(players, rng));
        if done % 4000 == 0 {
            eprintln!("{} deals in {:.0?}", done * DEALS_A_STEP, started.elapsed());
        }
    }
    Ok(fs::write(file, school.brain.to_bytes())?)
}

fn seat(players: usize, rng: &mut Rng) -> Playing {
    let manner = |styles: &[Style], rng: &mut Rng| Manner {
        style: styles[rng.usize(..styles.len())],
        calls: players == 2 || rng.f32() >= SILENT,
    };
    let (own, rival) = (manner(&[Expert], rng), manner(&RIVALS, rng));
    let with_a_stranger = players == 4 && rng.f32() < WITH_A_STRANGER;
    let partner = if with_a_stranger { manner(&STRANGERS, rng) } else { own };
    let mut manners = [own, rival, partner, rival];
    manners.rotate_left(rng.usize(..players));
    // A side may know that the other's calls are true, or be unable to use them.
    let overhears = [(); 2].map(|_| if rng.bool() { Meaning::True } else { Meaning::Noise });
    Playing { manners, overhears, ..Playing::among_experts(Deal::shuffled(players, rng)) }
}
