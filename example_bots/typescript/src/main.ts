// The connection to the referee. Your own code goes in strategy.ts.

import { join } from "node:path";
import { inspect } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/referee";
import type { Choice } from "./generated/zsir/v1/Choice";
import type { PlayRequest } from "./generated/zsir/v1/PlayRequest";
import type { PlayResponse__Output as PlayResponse } from "./generated/zsir/v1/PlayResponse";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";
import { search } from "./search";
import { choose } from "./strategy";

/** Those under [params] in bot.toml. */
const params: { search?: boolean; guesses: number } = JSON.parse(process.env.ZSIR_PARAMS ?? "{}");

function main(): void {
  const address = process.env.ZSIR_ADDRESS;
  if (!address) {
    fail("ZSIR_ADDRESS is not set. The arena starts this bot: run `zsir match . random`.");
  }
  const stream = dial(address).play();

  // If choose remembers nothing between turns, true here plays many times faster.
  const hello = { protocolVersion: 1, token: process.env.ZSIR_TOKEN, stateless: false };
  stream.write({ hello });

  stream.on("data", (message: PlayResponse) => {
    const reply = replyTo(message);
    if (reply) stream.write(reply);
  });
  stream.on("error", (error) => fail(error.message));
  stream.on("status", ({ code }) => {
    if (code === grpc.status.OK) process.exit(0);
  });
}

function dial(address: string) {
  // These options match the ones that package.json generates the types with.
  const options = { defaults: true, oneofs: true, enums: String };
  const definition = loadSync(join(__dirname, "referee.proto"), options);
  const { zsir } = grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType;

  // A socket's path comes percent-encoded, and grpc-js does not decode it.
  const target = decodeURIComponent(address);
  return new zsir.v1.RefereeService(target, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
}

function replyTo({ welcome, question, matchEnd }: PlayResponse): PlayRequest | undefined {
  if (question) {
    return { answer: { number: question.number, choices: question.turns.map(chooseOrReport) } };
  }
  if (matchEnd?.reason) {
    console.error(matchEnd.reason);
  }
  // Anything else, a DealEnd or a kind newer than this bot, needs no reply.
  return welcome || matchEnd ? { ready: {} } : undefined;
}

/** An exception forfeits that one match, and the arena shows you its stack trace. */
function chooseOrReport(turn: Turn): Choice {
  try {
    return params.search ? search(turn, params.guesses) : choose(turn);
  } catch (error) {
    return { error: inspect(error).slice(0, 4000) }; // the arena shows no more than this
  }
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

main();
