//! The bot: reads turns from the referee as lines of JSON, and answers each with a search.

mod wire;

use std::time::{Duration, Instant};
use std::{env, error::Error, io};

use champion::brain::Brain;
use champion::clues::{Call, honest_call};
use champion::rules::rank_of;
use champion::search::Search;
use champion::settings::Settings;
use champion::stakes::stakes;
use champion::view::View;
use fastrand::Rng;
use serde_json::{Value, json};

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
                act(turn, if turn.table.players == 2 { &for_two } else { &for_four }, &settings)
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

fn act(turn: &wire::Turn, brain: &Brain, settings: &Settings) -> Value {
    let time = Duration::from_millis(settings.think_ms.min(turn.move_time_ms / 2));
    let (deadline, table, side) = (Instant::now() + time, &turn.table, turn.seat % 2);
    let tricks = || table.tricks.iter().chain([&table.trick]);
    let plays = tricks().flat_map(|trick| &trick.plays);
    let spoken = |call| if settings.calls { call } else { Call::Silent };
    let plays: Vec<_> = plays.map(|play| (rank_of(&play.r#move), spoken(play.call))).collect();
    let leader = table.tricks.first().unwrap_or(&table.trick).leader;
    let hand = turn.hand.iter().filter_map(|card| rank_of(card)).collect();
    let view = View::new(table.players, leader, &plays, hand);

    let needed = match settings.for_the_match {
        true => [side, 1 - side].map(|side| table.target - table.game_points[side]),
        false => [1, 1],
    };
    let we_lead_next = leader % 2 != side;
    let stakes = stakes(&brain.critic, table.players, needed, we_lead_next).flipped_for(side);
    let mut rng = Rng::with_seed(turn.random_seed << 32 | table.move_number);
    let choice = Search { brain, settings, view: &view, stakes }.choose(&mut rng, deadline);

    // Any card of the rank will do. Always the oldest would tell when it was drawn.
    let cards: Vec<_> = turn.legal.iter().filter(|card| rank_of(card) == choice).collect();
    let call = spoken(honest_call(&view.table, hand, choice));
    json!({"move": rng.choice(cards), "call": call})
}
