//! The arena's built-in champion: this library as a WebAssembly module, which Python calls.
//!
//! The caller writes the deal's moves and then its own hand into `buffer`, calls `answer`, and
//! reads the reply from there. A move is a byte: its place in `LETTERS`, or 8 for a pass, plus 16
//! times its call's place in `CALLS`.

use std::sync::{Mutex, OnceLock};

use champion::brain::Brain;
use champion::calls::Call;
use champion::question::Question;
use champion::rules::{Move, RANKS};
use champion::settings::Settings;
use fastrand::Rng;

const CALLS: [Call; 5] = [Call::Silent, Call::Grease, Call::NoGrease, Call::Beat, Call::NoBeat];

static BUFFER: Mutex<[u8; 64]> = Mutex::new([0; 64]);
static BRAINS: [OnceLock<Brain>; 2] = [const { OnceLock::new() }; 2];

fn main() {}

/// Keeps the hash of the sources in the module, by which a stale one is known.
#[unsafe(no_mangle)]
extern "C" fn sources_hash() -> *const u8 {
    option_env!("SOURCES_HASH").unwrap_or_default().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn buffer() -> *mut u8 {
    BUFFER.lock().unwrap().as_mut_ptr()
}

/// The reply is the move, and then each valued move with its chance as a little-endian `f32`.
/// Gives its length.
#[unsafe(no_mangle)]
extern "C" fn answer(
    players: usize,
    leader: usize,
    needed_by_side_0: i32,
    needed_by_side_1: i32,
    moves: usize,
    cards: usize,
    guesses: usize,
    values_wanted: bool,
    seed: u64,
) -> usize {
    let mut buffer = BUFFER.lock().unwrap();
    let read =
        |&byte: &u8| (Some(byte % 16).filter(|&rank| rank < RANKS), CALLS[byte as usize / 16]);
    let question = Question {
        players,
        leader,
        needed: [needed_by_side_0, needed_by_side_1],
        plays: buffer[..moves].iter().map(read).collect(),
        hand: buffer[moves..][..cards].iter().copied().collect(),
        values_wanted,
    };
    let settings = Settings { guesses, judging_guesses: guesses, ..Settings::BUILT_IN };
    let brain = BRAINS[players / 4].get_or_init(|| Brain::trained(players));
    let (decision, call) = question.answer(brain, &settings, &mut Rng::with_seed(seed), || false);

    let write = |choice: Move| choice.unwrap_or(RANKS);
    let call = CALLS.iter().position(|&known| known == call).unwrap() as u8;
    let mut reply = vec![write(decision.choice) + 16 * call];
    for (choice, chance) in decision.values {
        reply.push(write(choice));
        reply.extend(chance.to_le_bytes());
    }
    buffer[..reply.len()].copy_from_slice(&reply);
    reply.len()
}
