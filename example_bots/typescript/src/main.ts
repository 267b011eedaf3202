// Replies to the referee. Your own code goes in strategy.ts.

import { inspect } from "node:util";
import { play } from "./connection";
import type { Choice } from "./generated/zsir/v1/Choice";
import type { PlayRequest } from "./generated/zsir/v1/PlayRequest";
import type { PlayResponse__Output as PlayResponse } from "./generated/zsir/v1/PlayResponse";
import type { Table__Output as Table } from "./generated/zsir/v1/Table";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";
import { search } from "./search";
import { Memory, choose, dealEnded } from "./strategy";

const hello = {
  protocolVersion: 1,
  token: process.env.ZSIR_TOKEN,
  // If all that choose remembers is in its Memory, true here plays many times faster.
  interleaved: false,
  // If it remembers nothing at all, true here is faster still.
  stateless: false,
};

/** Those under [params] in bot.toml. */
const params: { search?: boolean; guesses: number } = JSON.parse(process.env.ZSIR_PARAMS ?? "{}");

/** The memory of each match under way, by the match's id. */
const memories = new Map<string, Memory>();

/** The reply to a message. A DealEnd needs none, and nor does a kind newer than this bot. */
function replyTo({ welcome, question, dealEnd, matchEnd }: PlayResponse): PlayRequest | undefined {
  if (question) {
    return { answer: { number: question.number, choices: question.turns.map(chooseOrReport) } };
  }
  if (dealEnd) {
    dealEnded(dealEnd, memoryOf(dealEnd.table!));
  }
  if (matchEnd) {
    memories.delete(matchEnd.table!.matchId);
    if (matchEnd.reason) console.error(matchEnd.reason);
  }
  return welcome || matchEnd ? { ready: {} } : undefined;
}

/** An exception forfeits that one match, and the arena shows you its stack trace. */
function chooseOrReport(turn: Turn): Choice {
  try {
    return params.search ? search(turn, params.guesses) : choose(turn, memoryOf(turn.table!));
  } catch (error) {
    return { error: inspect(error).slice(0, 4000) }; // the arena shows no more than this
  }
}

function memoryOf({ matchId }: Table): Memory {
  const memory = memories.get(matchId) ?? new Memory();
  if (!hello.stateless) memories.set(matchId, memory); // a stateless bot is sent no MatchEnd
  return memory;
}

play(hello, replyTo);
