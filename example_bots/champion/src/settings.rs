//! The bot's parameters. bot.toml explains them.

use std::array;

use serde::Deserialize;

use crate::belief::{ByKind, kind};
use crate::calls::Meaning;
use crate::style::Style;

/// The chances that the calls of a stranger beside us are true, false and noise.
const STRANGERS_CALLS: [f64; 3] = [0.8, 0.1, 0.1];

#[derive(Deserialize)]
pub struct Settings {
    pub guesses: usize,
    pub judging_guesses: usize,
    pub think_ms: u64,
    pub tricks: usize,
    pub policy_guesses: f32,
    pub doubt: f64,
    pub loose: f64,
    pub plain: f64,
    pub believe_calls: bool,
    pub noisy_calls: f64,
    pub stranger: f64,
    pub for_the_match: bool,
    pub calls: bool,
    /// What the opponents make of our calls.
    #[serde(skip)]
    pub overheard: Meaning,
}

impl Settings {
    /// As in bot.toml. The built-in chooses its own numbers of guesses, and has no deadline.
    pub const BUILT_IN: Settings = Settings {
        guesses: 0,
        judging_guesses: 0,
        think_ms: 0,
        tricks: 2,
        policy_guesses: 64.0,
        doubt: 0.1,
        loose: 0.3,
        plain: 0.3,
        noisy_calls: 0.4,
        believe_calls: false,
        stranger: 0.2,
        for_the_match: true,
        calls: true,
        overheard: Meaning::True,
    };

    pub fn from_json(text: &str) -> Result<Settings, String> {
        let settings: Settings = serde_json::from_str(text)
            .map_err(|error| format!("cannot use the parameters {text}: {error}"))?;
        let chances = [
            ("doubt", settings.doubt),
            ("loose", settings.loose),
            ("plain", settings.plain),
            ("loose + plain", settings.loose + settings.plain),
            ("noisy_calls", settings.noisy_calls),
            ("stranger", settings.stranger),
        ];
        match chances.iter().find(|(_, chance)| !(0.0..=1.0 + 1e-9).contains(chance)) {
            Some((name, chance)) => Err(format!("{name} must be from 0 to 1, not {chance}")),
            None => Ok(settings),
        }
    }

    /// How likely each kind of opponent is before a deal.
    pub fn rivals(&self) -> ByKind {
        let styles = [1.0 - self.loose - self.plain, self.loose, self.plain];
        // True and false are equally likely, so that no lie is better than the truth.
        let either = (1.0 - self.noisy_calls) / 2.0;
        let meanings = match self.believe_calls {
            true => [1.0, 0.0, 0.0],
            false => [either, either, self.noisy_calls],
        };
        array::from_fn(|number| {
            let (style, meaning) = kind(number);
            styles[style as usize] * meanings[meaning as usize]
        })
    }

    /// How likely each kind of partner is. Unless he is a stranger, he is a truthful expert.
    pub fn partner(&self) -> ByKind {
        array::from_fn(|number| match kind(number) {
            (Style::Expert, Meaning::True) => 1.0 - self.stranger,
            (Style::Expert, _) => 0.0,
            (_, meaning) => self.stranger / 2.0 * STRANGERS_CALLS[meaning as usize],
        })
    }

    /// What we make of the opponents' calls as we play a guess on. Only the belief weighs them.
    pub fn overhears(&self) -> Meaning {
        if self.believe_calls { Meaning::True } else { Meaning::Noise }
    }
}
