use crate::proto::{Call, Choice, DealEnd, Trick, Turn};

/// What you keep during one match. Each match starts with the default.
#[derive(Default)]
pub struct Memory {
    /// Your side's in the earlier deals, which a turn does not hold.
    card_points: u32,
}

/// Called when a deal has been played out.
pub fn deal_ended(end: &DealEnd, memory: &mut Memory) {
    let table = end.table.as_ref().expect("a deal's end has a table");
    memory.card_points += table.card_points[end.seat as usize % 2];
}

/// Called for each of your turns. Return one of `turn.legal`: "pass", or a card, which is its rank
/// (789TUOKA) and then its suit (alhb). "Th" is the ten of hearts.
pub fn act(turn: &Turn, memory: &mut Memory) -> Choice {
    let table = turn.table.as_ref().expect("a turn has a table");
    let trick = table.trick.as_ref().expect("a table has a trick");
    let mut choice = pick(turn, trick);
    // Advise a partner who has yet to play in this circuit.
    if table.players == 4 && choice.r#move != "pass" && trick.plays.len() % 4 < 2 {
        choice.set_call(advise(&turn.hand, trick, &choice.r#move));
    }
    if table.deal_number > 0 && table.tricks.is_empty() {
        choice.note = format!("{} card points in earlier deals", memory.card_points);
    }
    choice
}

fn pick(turn: &Turn, trick: &Trick) -> Choice {
    let advice = trick.plays.iter().nth_back(1).map(|play| play.call()); // your partner's
    let holding = trick.holder % 2 == turn.seat % 2; // also true when you are to lead
    let legal = || turn.legal.iter().map(String::as_str);

    // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    if !holding && (trick.points > 0 || advice != Some(Call::NoBeat)) {
        let led = rank(&trick.plays[0].r#move);
        let captures = legal().filter(|card| rank(card) == "7" || rank(card) == led);
        if let Some(card) = captures.min_by_key(|card| cost(card))
            && (trick.points > 0 || cost(card) == 0 || advice == Some(Call::Beat))
        {
            return Choice { note: format!("for {} points", trick.points), ..choose(card) };
        }
    }

    // You led, and an opponent holds the trick: you may let it go.
    if legal().any(|option| option == "pass") {
        return choose("pass");
    }

    if let Some(fat) = legal().find(|card| is_fat(card))
        && holding
        && advice == Some(Call::Grease)
    {
        return choose(fat);
    }

    // Ideas: lead a rank that you hold twice, count kit::unseen(turn), or search as search.rs does.
    let cheapest = legal().min_by_key(|card| cost(card));
    choose(cheapest.expect("a turn has a legal move"))
}

fn advise(hand: &[String], trick: &Trick, played: &str) -> Call {
    let led = rank(trick.plays.first().map_or(played, |play| &play.r#move));
    let captures = |card: &str| rank(card) == "7" || rank(card) == led;
    if !captures(played) {
        return if trick.points > 0 || is_fat(played) { Call::Beat } else { Call::NoBeat };
    }
    let can_capture_again = hand.iter().any(|card| card != played && captures(card));
    if can_capture_again { Call::Grease } else { Call::NoGrease }
}

/// How much it hurts to give this card away.
pub fn cost(card: &str) -> u32 {
    match rank(card) {
        "7" => 20,
        "A" | "T" => 10,
        _ => 0,
    }
}

fn is_fat(card: &str) -> bool {
    matches!(rank(card), "A" | "T")
}

fn rank(card: &str) -> &str {
    &card[..1]
}

pub fn choose(card_or_pass: &str) -> Choice {
    Choice { r#move: card_or_pass.to_owned(), ..Choice::default() }
}
