//! A turn as the search needs it, whichever way it arrived, and the answer to it.

use fastrand::Rng;

use crate::brain::Brain;
use crate::calls::{Call, honest_call};
use crate::rules::{Cards, Move, Table};
use crate::search::{Decision, Search};
use crate::settings::Settings;
use crate::stakes::stakes;
use crate::view::View;

pub struct Question {
    pub players: usize,
    /// Of the deal's first trick.
    pub leader: usize,
    /// The game points that each side still needs.
    pub needed: [i32; 2],
    pub plays: Vec<(Move, Call)>,
    pub hand: Cards,
    pub values_wanted: bool,
}

impl Question {
    /// The table before each play, and then the table now.
    pub fn tables(&self) -> Vec<Table> {
        let mut table = Table::new(self.players, self.leader);
        table.draw();
        let mut tables = vec![table];
        for &(choice, _) in &self.plays {
            table.play(choice);
            table.draw();
            tables.push(table);
        }
        tables
    }

    pub fn answer(
        &self,
        brain: &Brain,
        settings: &Settings,
        rng: &mut Rng,
        time_is_up: impl Fn() -> bool,
    ) -> (Decision, Call) {
        let spoken = |call| if settings.calls { call } else { Call::Silent };
        let plays: Vec<_> = self.plays.iter().map(|&(made, call)| (made, spoken(call))).collect();
        let view = View::new(&self.tables(), &plays, self.hand, settings);
        let side = view.table.to_move % 2;
        let needed = match settings.for_the_match {
            true => [self.needed[side], self.needed[1 - side]],
            false => [1, 1],
        };
        let we_lead_next = self.leader % 2 != side;
        let stakes = stakes(&brain.critic, self.players, needed, we_lead_next).flipped_for(side);
        let values_wanted = self.values_wanted;
        let decision =
            Search { brain, settings, view: &view, stakes, values_wanted }.decide(rng, time_is_up);
        let call = spoken(honest_call(&view.table, self.hand, decision.choice));
        (decision, call)
    }
}
