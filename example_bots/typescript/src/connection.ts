// Carries messages to and from the referee. You need not read or change this file.

import { connect } from "node:net";
import { join } from "node:path";
import { loadSync } from "protobufjs";
import type { Hello } from "./generated/zsir/v1/Hello";
import type { PlayRequest } from "./generated/zsir/v1/PlayRequest";
import type { PlayResponse__Output as PlayResponse } from "./generated/zsir/v1/PlayResponse";

type Reply = (message: PlayResponse) => PlayRequest | undefined;

const protocol = loadSync(join(__dirname, "referee.proto"));
const requests = protocol.lookupType("zsir.v1.PlayRequest");
const responses = protocol.lookupType("zsir.v1.PlayResponse");
// These match the options that package.json generates the types with.
const options = { defaults: true, arrays: true, oneofs: true, enums: String };

function encode(request: PlayRequest): Buffer {
  return requests.encode(requests.fromObject(request)).finish() as Buffer;
}

function decode(bytes: Buffer): PlayResponse {
  return responses.toObject(responses.decode(bytes), options) as PlayResponse;
}

/** Says hello, and then sends each reply that there is, until the run is over. */
export function play(hello: Hello, reply: Reply): void {
  // The local socket is many times quicker than gRPC.
  const path = process.env.ZSIR_SOCKET;
  if (path) playLocally(path, hello, reply);
  else playOverGrpc(hello, reply);
}

/** Each message follows its length in four bytes. */
function playLocally(path: string, hello: Hello, reply: Reply): void {
  const buffer = Buffer.alloc(64 * 1024);
  const socket = connect({ path, onread: { buffer, callback: received } });
  let connected = false;
  let unread = Buffer.alloc(0);

  function received(size: number): boolean {
    unread = Buffer.concat([unread, buffer.subarray(0, size)]);
    const replies = [];
    while (unread.length >= 4) {
      const end = 4 + unread.readUInt32BE();
      if (unread.length < end) break;
      const request = reply(decode(unread.subarray(4, end)));
      if (request) replies.push(framed(request));
      unread = unread.subarray(end);
    }
    if (replies.length > 0) socket.write(Buffer.concat(replies));
    return true;
  }

  socket.on("connect", () => {
    connected = true;
    socket.write(framed({ hello }));
  });
  socket.on("error", () => {}); // it then closes
  socket.on("close", () => (connected ? process.exit(0) : playOverGrpc(hello, reply)));
}

function framed(request: PlayRequest): Buffer {
  const bytes = encode(request);
  const frame = Buffer.allocUnsafe(4 + bytes.length);
  frame.set(bytes, frame.writeUInt32BE(bytes.length));
  return frame;
}

async function playOverGrpc(hello: Hello, reply: Reply): Promise<void> {
  const address = process.env.ZSIR_ADDRESS;
  if (!address) {
    fail("ZSIR_ADDRESS is not set. The arena starts this bot: run `zsir match . random`.");
  }
  const grpc = await import("@grpc/grpc-js"); // slow to load
  // A socket's path comes percent-encoded, and grpc-js does not decode it.
  const client = new grpc.Client(decodeURIComponent(address), grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  const stream = client.makeBidiStreamRequest("/zsir.v1.RefereeService/Play", encode, decode);
  stream.write({ hello });
  stream.on("data", (message: PlayResponse) => {
    const request = reply(message);
    if (request) stream.write(request);
  });
  stream.on("error", (error) => fail(error.message));
  stream.on("status", ({ code }) => {
    if (code === grpc.status.OK) process.exit(0);
  });
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
