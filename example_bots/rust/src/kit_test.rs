use std::process::Command;

use serde_json::{Value, json};

use crate::kit::{self, Deal};
use crate::proto::{Play, Table, Trick, Turn};

#[test]
fn the_arenas_vectors() {
    let printed = Command::new("zsir").arg("vectors").output().expect("zsir is on the PATH");
    assert!(printed.status.success());
    for vector in serde_json::Deserializer::from_slice(&printed.stdout).into_iter() {
        check(&vector.unwrap());
    }
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn check(vector: &Value) {
    let (players, leader) = (number(&vector["players"]), number(&vector["leader"]));
    let deck: Vec<_> = vector["deck"].as_str().unwrap().split(' ').map(kit::parse).collect();
    let mut deal = Deal::new(deck.try_into().unwrap(), players as usize, leader as usize);
    let trick_of = |leader| Some(Trick { leader, holder: leader, ..Trick::default() });
    let mut table = Table { players, trick: trick_of(leader), ..Table::default() };
    for (at, step) in (1..).zip(vector["steps"].as_array().unwrap()) {
        let same = |key: &str, got: Value| {
            assert_eq!(got, step[key], "{key}, at move {at} of {}", vector["name"]);
        };
        same("seat", json!(deal.to_move));
        same("legal", deal.legal().collect());
        assert!(!deal.over());

        table.card_points = deal.card_points.to_vec();
        let hand = deal.hand(deal.to_move).iter().map(|card| card.to_string()).collect();
        let turn =
            Turn { seat: deal.to_move as u32, hand, table: Some(table.clone()), ..Turn::default() };
        same("unseen", json!(kit::unseen(&turn)));
        assert_eq!(seen_of(&Deal::sample(&turn, &mut kit::random(&turn))), seen_of(&deal));

        let choice = kit::parse(step["move"].as_str().unwrap());
        deal.play(choice);
        same("holder", json!(deal.holder));
        same("card_points", json!(deal.card_points));
        same("hands", (0..deal.players).map(|seat| deal.hand(seat)).collect());
        let mut trick = table.trick.take().unwrap();
        trick.plays.push(Play { r#move: choice.into(), ..Play::default() });
        (trick.holder, trick.points) = (number(&step["holder"]), number(&step["trick_points"]));
        table.trick =
            if step["taken"] == true { trick_of(trick.holder) } else { Some(trick.clone()) };
        table.tricks.extend((step["taken"] == true).then_some(trick));
    }
    assert!(deal.over());
    assert_eq!(json!(deal.game_points()), vector["game_points"], "{}", vector["name"]);
}

/// All that the seat to move knows of a deal.
fn seen_of(deal: &Deal) -> Value {
    let others = (0..deal.players).filter(|&seat| seat != deal.to_move).map(|seat| deal.hand(seat));
    let mut hidden: Vec<_> = others.clone().flatten().chain(deal.stock()).collect();
    hidden.sort();
    let sizes: Vec<_> = others.map(<[_]>::len).collect();
    let trick = (deal.leader, deal.holder, deal.to_move, deal.led, deal.trick_points);
    json!([deal.hand(deal.to_move), hidden, sizes, trick, deal.card_points, deal.has_a_trick])
}
