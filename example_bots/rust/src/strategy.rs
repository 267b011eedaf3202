use crate::proto::{Choice, Turn};

/// Called for each of your turns. Return one of `turn.legal`: "pass", or a card, which is its rank
/// (789TUOKA) and then its suit (alhb). "Th" is the ten of hearts.
pub fn act(turn: &Turn) -> Choice {
    let table = turn.table.as_ref().expect("a turn has a table");
    let trick = table.trick.as_ref().expect("a table has a trick");
    let holding = trick.holder % 2 == turn.seat % 2; // also true when you are to lead
    let legal = || turn.legal.iter().map(String::as_str);

    // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    if !holding {
        let led = rank(&trick.plays[0].r#move);
        let captures = legal().filter(|card| rank(card) == "7" || rank(card) == led);
        if let Some(card) = captures.min_by_key(|card| cost(card))
            && (trick.points > 0 || cost(card) == 0)
        {
            return Choice { note: format!("for {} points", trick.points), ..choose(card) };
        }
    }

    // You led, and an opponent holds the trick: you may let it go.
    if legal().any(|option| option == "pass") {
        return choose("pass");
    }

    // Ideas: lead a rank that you hold twice, count kit::unseen(turn), or search as search.rs does.
    let cheapest = legal().min_by_key(|card| cost(card));
    choose(cheapest.expect("a turn has a legal move"))
}

/// How much it hurts to give this card away.
pub fn cost(card: &str) -> u32 {
    match rank(card) {
        "7" => 20,
        "A" | "T" => 10,
        _ => 0,
    }
}

fn rank(card: &str) -> &str {
    &card[..1]
}

pub fn choose(card_or_pass: &str) -> Choice {
    Choice { r#move: card_or_pass.to_owned(), ..Choice::default() }
}
