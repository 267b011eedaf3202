//! Reads turns from the referee as lines of JSON, and writes the answers.

use std::time::{Duration, Instant};
use std::{error::Error, io};

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::calls::Call;
use crate::question::Question;
use crate::rules::rank_of;
use crate::search::Decision;
use crate::settings::Settings;
use crate::wire;

/// Above this, a batch of turns could outlast the one move's time that it has.
const MOST_GUESSES_IN_BATCHES: usize = 256;

/// Plays until stdin ends. `answer` is given each question, and the time at which to stop thinking.
pub fn serve(
    settings: &Settings,
    answer: impl Fn(Question, &mut Rng, Instant) -> (Decision, Call),
) -> Result<(), Box<dyn Error>> {
    let stateless = settings.guesses <= MOST_GUESSES_IN_BATCHES;
    println!("{}", json!({"hello": {"protocolVersion": 1, "stateless": stateless}}));
    for line in io::stdin().lines() {
        let message: wire::Message = serde_json::from_str(&line?)?;
        if let Some(question) = message.question {
            let choose = |turn: &wire::Turn| {
                let time = Duration::from_millis(settings.think_ms.min(turn.move_time_ms / 2));
                let mut rng = Rng::with_seed(turn.random_seed << 32 | turn.table.move_number);
                let asked = read(turn, question.values_wanted);
                let (decision, call) = answer(asked, &mut rng, Instant::now() + time);
                write(turn, decision, call, &mut rng)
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

fn read(turn: &wire::Turn, values_wanted: bool) -> Question {
    let table = &turn.table;
    let plays = table.tricks.iter().chain([&table.trick]).flat_map(|trick| &trick.plays);
    Question {
        players: table.players,
        leader: table.tricks.first().unwrap_or(&table.trick).leader,
        needed: table.game_points.map(|points| table.target - points),
        plays: plays.map(|play| (rank_of(&play.r#move), play.call)).collect(),
        hand: turn.hand.iter().filter_map(|card| rank_of(card)).collect(),
        values_wanted,
    }
}

fn write(turn: &wire::Turn, decision: Decision, call: Call, rng: &mut Rng) -> Value {
    let of_rank = |rank| turn.legal.iter().filter(move |card| rank_of(card) == rank);
    let mut values = Map::new();
    for (rank, chance) in decision.values {
        values.extend(of_rank(rank).map(|card| (card.clone(), chance.into())));
    }
    // Any card of the rank will do. Always the oldest would tell when it was drawn.
    let cards: Vec<_> = of_rank(decision.choice).collect();
    json!({"move": rng.choice(cards), "call": call, "values": values})
}
