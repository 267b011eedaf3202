//! Writes records of the policy playing itself with no search, for as long as they are read.

use std::io::{self, Write};
use std::{env, error::Error};

use champion::brain::Brain;
use champion::playing::Playing;
use champion::rules::{CARDS, Deal, LETTERS};
use fastrand::Rng;
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let players = match env::args().nth(1).as_deref() {
        Some("2") => 2,
        Some("4") => 4,
        _ => return Err("usage: self-play 2, or self-play 4".into()),
    };
    let (brain, mut rng) = (Brain::trained(players), Rng::with_seed(1));
    for id in 0u64.. {
        let mut record = play(&brain, players, &mut rng);
        record["id"] = id.to_string().into();
        if io::stdout().write_all(format!("{record}\n").as_bytes()).is_err() {
            break;
        }
    }
    Ok(())
}

fn play(brain: &Brain, players: usize, rng: &mut Rng) -> Value {
    let name = |card: u8| {
        format!("{}{}", &LETTERS[card as usize / 4..][..1], b"alhb"[card as usize % 4] as char)
    };
    let mut deck: [u8; CARDS as usize] = std::array::from_fn(|card| card as u8);
    rng.shuffle(&mut deck);
    let mut now = Playing::among_experts(Deal::new(players, 0, deck.map(|card| card / 4)));
    let (mut stock, mut hands, mut moves) = (deck.iter(), vec![Vec::new(); players], Vec::new());
    let outcome = loop {
        now.deal.draw();
        let table = &now.deal.table;
        for place in 0..stock.len() - table.stock_size as usize {
            hands[table.after(table.leader, place)].extend(stock.next());
        }
        if let Some(outcome) = table.outcome() {
            break outcome;
        }
        let choice = now.choose(brain, rng);
        let hand: &mut Vec<u8> = &mut hands[table.to_move];
        let held = hand.iter().position(|card| Some(card / 4) == choice);
        moves.push(held.map_or("pass".into(), |held| name(hand.remove(held))));
        now = now.after(choice);
    };
    let mut game_points = [0, 0];
    game_points[outcome.winner] = outcome.award;
    let seats = ["champion", "champion-2"].repeat(players / 2);
    json!({
        "format": 1, "players": players, "target": 1, "seats": seats,
        "deals": [{
            "leader": 0, "deck": deck.map(name).join(" "), "moves": moves.join(" "),
            "card_points": now.deal.table.fat_taken.map(|fat| 10 * fat), "game_points": game_points,
        }],
        "winner": outcome.winner, "ending": "played",
    })
}
