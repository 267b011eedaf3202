//! Replays the arena's records, from stdin, by the champion's own rules.

use std::{io, process::ExitCode};

use champion::rules::{Deal, rank_of};
use serde::Deserialize;

#[derive(Deserialize)]
struct Record {
    players: usize,
    deals: Vec<RecordedDeal>,
}

#[derive(Deserialize)]
struct RecordedDeal {
    leader: usize,
    deck: String,
    moves: String,
    card_points: [u8; 2],
    game_points: [usize; 2],
}

fn main() -> ExitCode {
    let mut deals = 0;
    for (number, line) in (1..).zip(io::stdin().lines()) {
        match line.map_err(|error| error.to_string()).and_then(|line| check(&line)) {
            Ok(checked) => deals += checked,
            Err(wrong) => {
                eprintln!("line {number}: {wrong}");
                return ExitCode::FAILURE;
            }
        }
    }
    println!("{deals} deals agree");
    ExitCode::SUCCESS
}

/// Gives the number of deals.
fn check(line: &str) -> Result<usize, String> {
    if line.trim().is_empty() {
        return Ok(0);
    }
    let record: Record = serde_json::from_str(line).map_err(|error| error.to_string())?;
    for recorded in &record.deals {
        let deck: Vec<_> = recorded.deck.split_whitespace().filter_map(rank_of).collect();
        let deck = deck.try_into().or(Err("a deck has 32 cards"))?;
        let mut deal = Deal::new(record.players, recorded.leader, deck);
        for word in recorded.moves.split_whitespace() {
            deal.draw();
            if !deal.legal().contains(&rank_of(word)) {
                return Err(format!("{word} is not legal"));
            }
            deal = deal.after(rank_of(word));
        }
        let mut game_points = [0, 0];
        if let Some(outcome) = deal.table.outcome() {
            game_points[outcome.winner] = outcome.award;
        }
        let card_points = deal.table.fat_taken.map(|fat| 10 * fat);
        if (card_points, game_points) != (recorded.card_points, recorded.game_points) {
            return Err(format!("the moves give {card_points:?} and {game_points:?}"));
        }
    }
    Ok(record.deals.len())
}
