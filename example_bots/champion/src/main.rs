//! The bot: reads turns from the referee as lines of JSON, and answers each with a search.

mod wire;

use std::time::{Duration, Instant};
use std::{env, error::Error, io};

use champion::brain::Brain;
use champion::question::Question;
use champion::rules::rank_of;
use champion::settings::Settings;
use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Above this, a batch of turns could outlast the one move's time that it has.
const MOST_GUESSES_IN_BATCHES: usize = 256;

fn main() -> Result<(), Box<dyn Error>> {
    let params = env::var("ZSIR_PARAMS").or(Err("let the arena start it: zsir match . greedy"))?;
    let settings = Settings::from_json(&params)?;
    let [for_two, for_four] = [2, 4].map(Brain::trained);

    let stateless = settings.guesses <= MOST_GUESSES_IN_BATCHES;
    println!("{}", json!({"hello": {"protocolVersion": 1, "stateless": stateless}}));
    for line in io::stdin().lines() {
        let message: wire::Message = serde_json::from_str(&line?)?;
        if let Some(question) = message.question {
            let choose = |turn: &wire::Turn| {
                let brain = if turn.table.players == 2 { &for_two } else { &for_four };
                act(turn, question.values_wanted, brain, &settings)
            };
            let choices: Vec<Value> = question.turns.iter().map(choose).collect();
            println!("{}", json!({"answer": {"number": question.number, "choices": choices}}));
        } else if message.welcome.is_some() || message.match_end.is_some() {
            if let Some(end) = message.match_end.filter(|end| !end.reason.is_empty()) {
                eprintln!("{}", end.reason);
            }
            println!("{}", json!({"ready": {}}));
        }
    }
    Ok(())
}

fn act(turn: &wire::Turn, values_wanted: bool, brain: &Brain, settings: &Settings) -> Value {
    let time = Duration::from_millis(settings.think_ms.min(turn.move_time_ms / 2));
    let (deadline, table) = (Instant::now() + time, &turn.table);
    let plays = table.tricks.iter().chain([&table.trick]).flat_map(|trick| &trick.plays);
    let question = Question {
        players: table.players,
        leader: table.tricks.first().unwrap_or(&table.trick).leader,
        needed: table.game_points.map(|points| table.target - points),
        plays: plays.map(|play| (rank_of(&play.r#move), play.call)).collect(),
        hand: turn.hand.iter().filter_map(|card| rank_of(card)).collect(),
        values_wanted,
    };
    let mut rng = Rng::with_seed(turn.random_seed << 32 | table.move_number);
    let (decision, call) = question.answer(brain, settings, &mut rng, || Instant::now() > deadline);

    let of_rank = |rank| turn.legal.iter().filter(move |card| rank_of(card) == rank);
    let mut values = Map::new();
    for (rank, chance) in decision.values {
        values.extend(of_rank(rank).map(|card| (card.clone(), chance.into())));
    }
    // Any card of the rank will do. Always the oldest would tell when it was drawn.
    let cards: Vec<_> = of_rank(decision.choice).collect();
    json!({"move": rng.choice(cards), "call": call, "values": values})
}
