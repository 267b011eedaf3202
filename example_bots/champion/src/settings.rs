//! The bot's parameters. bot.toml explains them.

use serde::Deserialize;

use crate::belief::ByStyle;

#[derive(Deserialize)]
pub struct Settings {
    pub guesses: usize,
    pub judging_guesses: usize,
    pub think_ms: u64,
    pub tricks: usize,
    pub doubt: f64,
    pub loose: f64,
    pub plain: f64,
    pub for_the_match: bool,
    pub calls: bool,
}

impl Settings {
    pub fn from_json(text: &str) -> Result<Settings, String> {
        let settings: Settings = serde_json::from_str(text)
            .map_err(|error| format!("cannot use the parameters {text}: {error}"))?;
        let mut chances = [settings.doubt].into_iter().chain(settings.prior());
        if !chances.all(|chance| (-1e-9..=1.0).contains(&chance)) {
            return Err("doubt, loose, plain and loose + plain must each be from 0 to 1".into());
        }
        Ok(settings)
    }

    /// How likely each style of opponent is before a deal.
    pub fn prior(&self) -> ByStyle {
        [1.0 - self.loose - self.plain, self.loose, self.plain]
    }
}
