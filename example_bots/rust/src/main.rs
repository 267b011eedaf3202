//! A Zsírozás bot to start from. Try it: `zsir match . random`
//!
//! This file talks to the referee. The strategy is in strategy.rs.

mod kit;
#[cfg(test)]
mod kit_test;
mod search;
mod strategy;
mod proto {
    tonic::include_proto!("zsir.v1");
}

use std::{env, error::Error, process::ExitCode};

use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

use proto::referee_service_client::RefereeServiceClient;
use proto::{Answer, Choice, Hello, PlayRequest, PlayResponse, Ready, Turn};
use proto::{play_request::Kind as Request, play_response::Kind as Response};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if let Err(error) = play().await {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Says hello, then replies to the referee until the run is over.
async fn play() -> Result<(), Box<dyn Error>> {
    let mut referee = RefereeServiceClient::new(endpoint()?.connect_lazy());
    // Those under [params] in bot.toml.
    let params: Value = serde_json::from_str(&env::var("ZSIR_PARAMS").unwrap_or("{}".into()))?;
    let (sender, requests) = mpsc::unbounded_channel();
    // Sending fails only when the stream has ended. Reading from it then says why.
    let send = |kind| _ = sender.send(PlayRequest { kind: Some(kind) });

    // The call returns only once the referee has replied, so the Hello is queued first.
    send(Request::Hello(Hello {
        protocol_version: 1,
        token: env::var("ZSIR_TOKEN").unwrap_or_default(),
        // If act remembers nothing between turns, true here plays many times faster.
        stateless: false,
        ..Hello::default()
    }));
    let mut stream = referee.play(UnboundedReceiverStream::new(requests)).await?;
    while let Some(message) = stream.get_mut().message().await? {
        if let Some(request) = reply(message, &params) {
            send(request);
        }
    }
    Ok(())
}

/// The reply to a message, if it needs one.
fn reply(message: PlayResponse, params: &Value) -> Option<Request> {
    // The kind is None if it is newer than this bot.
    match message.kind? {
        Response::Welcome(_) => Some(Request::Ready(Ready {})),
        Response::Question(question) => Some(Request::Answer(Answer {
            number: question.number,
            choices: question.turns.iter().map(|turn| act(turn, params)).collect(),
        })),
        Response::DealEnd(_) => None,
        Response::MatchEnd(end) => {
            if !end.reason.is_empty() {
                eprintln!("{}", end.reason);
            }
            Some(Request::Ready(Ready {}))
        }
    }
}

fn act(turn: &Turn, params: &Value) -> Choice {
    match params["guesses"].as_u64() {
        Some(guesses) if params["search"] == true => search::search(turn, guesses),
        _ => strategy::act(turn),
    }
}

/// Where the referee listens. tonic needs a scheme before a host, and a socket's path decoded.
fn endpoint() -> Result<Endpoint, Box<dyn Error>> {
    let address = env::var("ZSIR_ADDRESS").unwrap_or_default();
    if address.is_empty() {
        let help = "ZSIR_ADDRESS is not set. Let the arena start this bot: zsir match . random";
        return Err(help.into());
    }
    let uri = if address.starts_with("unix:") {
        percent_decode_str(&address).decode_utf8()?.into_owned()
    } else {
        format!("http://{address}")
    };
    Ok(uri.parse()?)
}
