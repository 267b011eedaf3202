use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use champion::brain::Brain;
use champion::calls::Call;
use champion::features::{spread, spreads};
use champion::guesser::Guesser;
use champion::playing::Playing;
use champion::question::Question;
use champion::rules::{Cards, Deal, Move, Rank, SEVEN, rank_of};
use champion::settings::Settings;
use champion::stakes::stakes;
use champion::style::Style;
use champion::view::View;
use fastrand::Rng;
use serde_json::{Value, json};

fn ranks(text: &str) -> impl Iterator<Item = Rank> {
    text.split(' ').filter_map(rank_of)
}

/// Seat 0 leads. A card with ! calls for grease, and one with ? against it.
fn question(players: usize, moves: &str, hand: &str) -> Question {
    let play = |word: &str| match word.chars().last() {
        Some('!') => (rank_of(word), Call::Grease),
        Some('?') => (rank_of(word), Call::NoGrease),
        _ => (rank_of(word), Call::Silent),
    };
    let (plays, hand) = (moves.split(' ').map(play).collect(), ranks(hand).collect());
    Question { players, leader: 0, needed: [1, 1], plays, hand, values_wanted: false }
}

fn guesses(question: &Question, settings: Settings) -> Vec<Playing> {
    let (brain, mut rng) = (Brain::trained(question.players), Rng::with_seed(1));
    let view = View::new(&question.tables(), &question.plays, question.hand, &settings);
    let mut guesser = Guesser::new(&view, &brain, &settings, &mut rng);
    (0..4000).map(|_| guesser.guess(&mut rng)).collect()
}

fn share(guesses: &[Playing], test: impl Fn(&Playing) -> bool) -> f64 {
    guesses.iter().filter(|guess| test(guess)).count() as f64 / guesses.len() as f64
}

#[test]
fn its_rules_pass_the_arenas_vectors() {
    let printed = Command::new("zsir").arg("vectors").output().expect("zsir is on the PATH");
    assert!(printed.status.success());
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let moves = |cards: &Value| -> Vec<Move> {
        cards.as_array().unwrap().iter().map(|card| rank_of(card.as_str().unwrap())).collect()
    };
    for vector in serde_json::Deserializer::from_slice(&printed.stdout).into_iter::<Value>() {
        let vector = vector.unwrap();
        let deck = ranks(vector["deck"].as_str().unwrap()).collect::<Vec<_>>().try_into().unwrap();
        let mut deal = Deal::new(number(&vector["players"]), number(&vector["leader"]), deck);
        deal.draw();
        for step in vector["steps"].as_array().unwrap() {
            assert_eq!(deal.table.to_move, number(&step["seat"]));
            assert_eq!(
                BTreeSet::from_iter(deal.legal()),
                BTreeSet::from_iter(moves(&step["legal"]))
            );
            deal = deal.after(rank_of(step["move"].as_str().unwrap()));
            deal.draw();
            for (own, hand) in deal.hands.iter().zip(step["hands"].as_array().unwrap()) {
                assert!(*own == moves(hand).into_iter().flatten().collect());
            }
            assert_eq!(json!(deal.table.fat_taken.map(|fat| 10 * fat)), step["card_points"]);
        }
        let outcome = deal.table.outcome().expect("the deal is over");
        assert_eq!(outcome.award, number(&vector["game_points"][outcome.winner]));
    }
}

#[test]
fn every_spread_has_a_number_of_its_own() {
    let counts = (0..5u32.pow(5)).map(|n| [0, 1, 2, 3, 4].map(|at| (n / 5u32.pow(at) % 5) as u8));
    let possible = counts.filter(|counts| counts.iter().sum::<u8>() <= 4);
    let number = |counts: [u8; 5]| spread(counts[..4].iter().copied(), counts.iter().sum());
    assert!(possible.map(number).collect::<BTreeSet<_>>().into_iter().eq(0..spreads(4)));
}

/// The reference deals at random, and weighs each deal by the chance of the opponent's moves in it.
#[test]
fn guesses_are_as_likely_as_bayes_says() {
    let (brain, mut rng) = (Brain::trained(2), Rng::with_seed(2));
    // Seat 1 is to move. It took both tricks, and drew an over after each.
    let (moves, own) = ("9 9 pass K 8", "9 K T 8 O O");
    let seen = question(2, moves, "T 8 O O");
    let (mut total, mut holding) = (0.0, BTreeMap::<Rank, f64>::new());
    let mut others: Vec<Rank> = Cards::DECK.minus(ranks(own).collect()).each().collect();
    for _ in 0..400_000 {
        rng.shuffle(&mut others);
        let (mut mine, mut theirs) = (ranks(own), others.iter().copied());
        let to_seat_1 = [1, 3, 5, 7, 8, 10];
        let next = |at| if to_seat_1.contains(&at) { mine.next() } else { theirs.next() };
        let deck: Vec<_> = (0..32).filter_map(next).collect();
        let mut now = Playing::among_experts(Deal::new(2, 0, deck.try_into().unwrap()));
        now.manners[0].style = Style::Loose;
        let mut weight = 1.0;
        let fits = moves.split(' ').map(rank_of).all(|choice| {
            now.deal.draw();
            let legal = now.deal.legal();
            let Some(made) = legal.iter().position(|&option| option == choice) else {
                return false;
            };
            if now.deal.table.to_move == 0 {
                weight *= Style::Loose.chances(&now.turn(), &legal, &brain)[made] as f64;
            }
            now = now.after(choice);
            true
        });
        if fits {
            now.deal.draw();
            total += weight;
            for rank in now.deal.hands[0].each() {
                *holding.entry(rank).or_default() += weight;
            }
        }
    }
    let guessed =
        guesses(&seen, Settings { doubt: 0.0, loose: 1.0, plain: 0.0, ..Settings::BUILT_IN });
    for (rank, held) in holding {
        let cards: f64 = guessed.iter().map(|guess| guess.deal.hands[0].count(rank) as f64).sum();
        let (ours, exact) = (cards / guessed.len() as f64, held / total);
        assert!((ours - exact).abs() < 0.04, "rank {rank}: {ours} but {exact}");
    }
}

/// The chance that this seat holds a seven or a card of the rank that was led.
fn can_capture(seat: usize, question: &Question, settings: Settings) -> f64 {
    share(&guesses(question, settings), |guess| {
        guess.deal.hands[seat].each().any(|rank| guess.deal.table.captures(rank))
    })
}

#[test]
fn a_partners_call_is_believed() {
    let believed = |moves| can_capture(0, &question(4, moves, "8 K K A"), Settings::BUILT_IN);
    assert!(believed("9! O") > 0.9);
    assert!(believed("9? O") < 0.2);
}

#[test]
fn an_opponents_first_call_tells_nothing_unless_it_is_told_to_believe() {
    let believed = |moves, believe_calls| {
        can_capture(
            0,
            &question(4, moves, "8 K K A"),
            Settings { believe_calls, ..Settings::BUILT_IN },
        )
    };
    assert_eq!(believed("9!", false), believed("9?", false));
    assert!(believed("9!", true) > 0.95);
    assert!(believed("9?", true) < 0.2);
}

#[test]
fn the_play_shows_what_an_opponents_call_means() {
    // Seat 0 went on after its first call, so that word meant that it could.
    let believed = |last: &str| {
        let moves = format!("9? 9 8 8 9! K K U {last}");
        can_capture(0, &question(4, &moves, "8 U A A"), Settings::BUILT_IN)
    };
    assert!(believed("O?") > believed("O!") + 0.2);
}

#[test]
fn a_partner_who_blunders_is_taken_for_a_stranger() {
    let stranger = |moves| {
        let guessed = guesses(&question(4, moves, "8 U U A"), Settings::BUILT_IN);
        share(&guessed, |guess| guess.manners[0].style != Style::Expert)
    };
    assert!(stranger("7? O") > stranger("9! O") + 0.1);
}

#[test]
fn a_plain_player_who_lets_an_ace_go_is_unlikely_to_hold_a_seven() {
    let settings = Settings { doubt: 0.05, loose: 0.0, plain: 1.0, ..Settings::BUILT_IN };
    let guessed = guesses(&question(2, "A 8", "9 K O U"), settings);
    assert!(share(&guessed, |guess| guess.deal.hands[1].has(SEVEN)) < 0.25); // 0.51 by chance
}

#[test]
fn awards_matter_only_while_they_can_change_the_match() {
    let critic = Brain::trained(2).critic;
    let gain = |needed| {
        let worth = stakes(&critic, 2, needed, true).worth.0;
        (worth[5] - worth[3], worth[2] - worth[0])
    };
    let ((more, less), (last_more, still_less)) = (gain([5, 5]), gain([1, 3]));
    assert!(more > 0.5 && less > 0.5);
    assert!(last_more < 0.01 && still_less > 0.5);
}
