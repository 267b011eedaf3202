//! As much of the referee's messages as the champion reads. referee.proto describes them.

use serde::Deserialize;

use crate::calls::Call;

/// One field is set, or none if the message is newer than this bot.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub welcome: Option<serde::de::IgnoredAny>,
    pub question: Option<Question>,
    pub match_end: Option<MatchEnd>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub number: u32,
    pub turns: Vec<Turn>,
    #[serde(default)]
    pub values_wanted: bool,
}

#[derive(Deserialize)]
pub struct MatchEnd {
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub hand: Vec<String>,
    pub legal: Vec<String>,
    pub table: Table,
    pub move_time_ms: u64,
    pub random_seed: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    pub players: usize,
    pub target: i32,
    pub move_number: u64,
    pub tricks: Vec<Trick>,
    pub trick: Trick,
    pub game_points: [i32; 2],
}

#[derive(Deserialize)]
pub struct Trick {
    pub leader: usize,
    pub plays: Vec<Play>,
}

#[derive(Deserialize)]
pub struct Play {
    pub r#move: String,
    pub call: Call,
}
