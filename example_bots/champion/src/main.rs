//! The bot: answers each of the referee's turns with a search.

use std::{env, error::Error, time::Instant};

use champion::{brain::Brain, settings::Settings, stdio};

fn main() -> Result<(), Box<dyn Error>> {
    let params = env::var("ZSIR_PARAMS").or(Err("let the arena start it: zsir match . greedy"))?;
    let settings = Settings::from_json(&params)?;
    let [for_two, for_four] = [2, 4].map(Brain::trained);
    stdio::serve(&settings, |question, rng, deadline| {
        let brain = if question.players == 2 { &for_two } else { &for_four };
        question.answer(brain, &settings, rng, || Instant::now() > deadline)
    })
}
