//! A Zsírozás bot to start from. Try it: `zsir match . random`
//!
//! This file replies to the referee. The strategy is in strategy.rs.

mod connection;
mod kit;
#[cfg(test)]
mod kit_test;
mod search;
mod strategy;
mod proto {
    tonic::include_proto!("zsir.v1");
}

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{collections::HashMap, env, error::Error, process::ExitCode};

use serde_json::Value;

use proto::{Answer, Choice, Hello, PlayResponse, Ready, Table, Turn};
use proto::{play_request::Kind as Request, play_response::Kind as Response};
use strategy::Memory;

fn main() -> ExitCode {
    if let Err(error) = play() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn play() -> Result<(), Box<dyn Error>> {
    let hello = Hello {
        protocol_version: 1,
        token: env::var("ZSIR_TOKEN").unwrap_or_default(),
        // If all that act remembers is in its Memory, true here plays many times faster.
        interleaved: false,
        // If it remembers nothing at all, true here is faster still.
        stateless: false,
        ..Hello::default()
    };
    let params = serde_json::from_str(&env::var("ZSIR_PARAMS").unwrap_or("{}".into()))?;
    let mut bot = Bot { params, memories: HashMap::new(), stateless: hello.stateless };
    connection::play(hello, |message| bot.reply(message))
}

struct Bot {
    /// Those under [params] in bot.toml.
    params: Value,
    /// The memory of each match under way, by the match's id.
    memories: HashMap<String, Memory>,
    stateless: bool,
}

impl Bot {
    /// The reply to a message, if it needs one.
    fn reply(&mut self, message: PlayResponse) -> Option<Request> {
        // The kind is None if it is newer than this bot.
        match message.kind? {
            Response::Welcome(_) => Some(Request::Ready(Ready {})),
            Response::Question(question) => Some(Request::Answer(Answer {
                number: question.number,
                choices: question.turns.iter().map(|turn| self.choose_or_report(turn)).collect(),
            })),
            Response::DealEnd(end) => {
                strategy::deal_ended(&end, self.memory_of(end.table.as_ref()?));
                None
            }
            Response::MatchEnd(end) => {
                self.memories.remove(&end.table?.match_id);
                if !end.reason.is_empty() {
                    eprintln!("{}", end.reason);
                }
                Some(Request::Ready(Ready {}))
            }
        }
    }

    /// A panic forfeits that one match. The bot's log says where it happened.
    fn choose_or_report(&mut self, turn: &Turn) -> Choice {
        catch_unwind(AssertUnwindSafe(|| self.choose(turn))).unwrap_or_else(|cause| {
            let text = cause.downcast_ref::<String>().map(String::as_str);
            let text = text.or(cause.downcast_ref().copied()).unwrap_or_default();
            Choice { error: format!("panic: {text:.4000}"), ..Choice::default() }
        })
    }

    fn choose(&mut self, turn: &Turn) -> Choice {
        let table = turn.table.as_ref().expect("a turn has a table");
        match self.params["guesses"].as_u64() {
            Some(guesses) if self.params["search"] == true => search::search(turn, guesses),
            _ => strategy::act(turn, self.memory_of(table)),
        }
    }

    fn memory_of(&mut self, table: &Table) -> &mut Memory {
        if self.stateless {
            self.memories.clear(); // a stateless bot is not told when a match ends
        }
        self.memories.entry(table.match_id.clone()).or_default()
    }
}
