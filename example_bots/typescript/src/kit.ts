// The rules, and what a search needs of a turn. kit.test.ts holds them to the arena's.

import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";

export const PASS = "pass";
export const DECK = [..."789TUOKA"].flatMap((rank) => [..."alhb"].map((suit) => rank + suit));

export const points = (move: string) => (move[0] === "A" || move[0] === "T" ? 10 : 0);

/** A deal with every card known. Its arrays are replaced and never changed, so a copy is cheap. */
export class Deal {
  hands: readonly (readonly string[])[] = [];
  stock: readonly string[] = [];
  leader = 0;
  holder = 0;
  toMove = 0;
  /** The rank of the trick's first card, or "" before the lead. */
  led = "";
  trickPoints = 0;
  /** By side, which is seat % 2. */
  cardPoints: readonly number[] = [0, 0];
  hasATrick: readonly boolean[] = [false, false];

  /** Deals from a deck, top first. */
  static of(deck: readonly string[], players: number, leader: number): Deal {
    const deal = Object.assign(new Deal(), {
      hands: Array(players).fill([]),
      stock: deck,
      holder: leader,
    });
    deal.startTrick();
    return deal;
  }

  /** A deal that fits the turn, with the unseen cards shuffled into the hidden places. */
  static sample(turn: Turn, random: () => number): Deal {
    const { players, tricks, trick, cardPoints } = turn.table!;
    const { leader, holder, plays, points: trickPoints } = trick!;
    const hidden = unseen(turn);
    const draw = (size: number) =>
      Array.from({ length: size }, () => hidden.splice(Math.floor(random() * hidden.length), 1)[0]);
    const hands = Array.from({ length: players }, (_, seat) => {
      const hasPlayed = (seat - leader + players) % players < plays.length % players;
      return seat === turn.seat ? turn.hand : draw(turn.hand.length - Number(hasPlayed));
    });
    const hasATrick = [0, 1].map((side) => tricks.some((taken) => taken.holder % 2 === side));
    const state = { leader, holder, toMove: turn.seat, led: plays[0]?.move[0] ?? "", trickPoints };
    return Object.assign(new Deal(), state, {
      hands,
      stock: draw(hidden.length),
      cardPoints,
      hasATrick,
    });
  }

  copy(): Deal {
    return Object.assign(new Deal(), this);
  }

  /** Whether this move would hold the trick. A lead does. */
  captures(move: string): boolean {
    return !this.led || move[0] === "7" || move[0] === this.led;
  }

  /** Whether the side to move holds the trick. */
  get holding(): boolean {
    return this.holder % 2 === this.toMove % 2;
  }

  get over(): boolean {
    return !this.led && this.hands[this.toMove].length === 0;
  }

  get legal(): readonly string[] {
    const hand = this.hands[this.toMove];
    const mayPass = this.led && this.toMove === this.leader;
    return mayPass ? [...hand.filter((card) => this.captures(card)), PASS] : hand;
  }

  /** Makes a move, which must be legal. */
  play(move: string): void {
    if (move === PASS) return this.take();
    const seat = this.toMove;
    this.hands = this.hands.with(
      seat,
      this.hands[seat].filter((card) => card !== move),
    );
    if (this.captures(move)) this.holder = seat;
    this.led ||= move[0];
    this.trickPoints += points(move);
    this.toMove = (seat + 1) % this.hands.length;
    if (this.toMove === this.leader && (this.holding || !this.hands[seat].length)) this.take();
  }

  private take(): void {
    const side = this.holder % 2;
    this.cardPoints = this.cardPoints.with(side, this.cardPoints[side] + this.trickPoints);
    this.hasATrick = this.hasATrick.with(side, true);
    this.startTrick();
  }

  private startTrick(): void {
    this.leader = this.toMove = this.holder;
    this.led = "";
    this.trickPoints = 0;
    const hands = this.hands.map((hand) => [...hand]);
    let drawn = 0;
    for (
      let seat = this.leader;
      drawn < this.stock.length && hands[seat].length < 4;
      seat = (seat + 1) % hands.length
    ) {
      hands[seat].push(this.stock[drawn++]);
    }
    this.hands = hands;
    this.stock = this.stock.slice(drawn);
  }

  /** What each side scores for a deal that is over. */
  get gamePoints(): number[] {
    const last = this.holder % 2; // at 40 each, the last trick decides
    const winner = this.cardPoints[last] < 40 ? 1 - last : last;
    const award = !this.hasATrick[1 - winner] ? 3 : this.cardPoints[winner] === 80 ? 2 : 1;
    return [0, 0].with(winner, award);
  }
}

/** The cards in other hands and in the stock. */
export function unseen({ hand, table }: Turn): string[] {
  const plays = [...table!.tricks, table!.trick!].flatMap((trick) => trick.plays);
  const seen = new Set([...hand, ...plays.map((play) => play.move)]);
  return DECK.filter((card) => !seen.has(card));
}

/** Numbers from 0 to 1, like Math.random's, but the same whenever this turn is repeated. */
export function randomFor(turn: Turn): () => number {
  const prime = 2 ** 31 - 1; // Park and Miller's generator
  let state = 1 + ((turn.randomSeed + 1_000_003 * turn.table!.moveNumber) % (prime - 1));
  return () => (state = (state * 48271) % prime) / prime;
}

/** When to stop thinking, by performance.now(), so as not to touch the reserve. Call it first. */
export function deadlineFor(turn: Turn): number {
  return performance.now() + 0.75 * turn.moveTimeMs;
}
