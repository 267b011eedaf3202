// The browser's end of a person's table. It asks again until it is answered, which the table's
// stamps make safe.

const RETRY_MS = 500;
const ANSWER_MS = 6000;
const POLL_MS = 12000; // the table answers sooner even if nothing has changed

export class Connection {
  #stamp = "";
  #poll = new AbortController();

  /** `onState` is given each state, and `onLost` whether the table is out of reach. */
  constructor(onState, onLost) {
    this.onState = onState;
    this.onLost = onLost;
  }

  async follow() {
    for (;;) {
      const { signal } = (this.#poll = new AbortController());
      const state = await this.#ask(`state?seen=${this.#stamp}`, {}, POLL_MS, signal);
      this.#stamp = state?.stamp ?? ""; // so that a table that is back answers at once
      if (state) this.onState(state);
    }
  }

  /** Resolves once the state that follows it has been seen. */
  async send(action, body) {
    const answer = await this.ask(action, body);
    this.onState(await this.#insist("state", {}));
    this.#poll.abort(); // it may be waiting on a connection that broke
    return answer;
  }

  /** For what changes nothing at the table. */
  ask(action, body) {
    return this.#insist(action, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  }

  async #insist(path, options) {
    for (;;) {
      const answer = await this.#ask(path, options, ANSWER_MS);
      if (answer) return answer;
    }
  }

  async #ask(path, options, patience, abandoned) {
    const signal = AbortSignal.any([AbortSignal.timeout(patience), ...(abandoned ? [abandoned] : [])]);
    try {
      const answer = await (await fetch(`table/${path}`, { ...options, signal, cache: "no-store" })).json();
      this.onLost(false);
      return answer;
    } catch {
      if (abandoned?.aborted) return null;
      this.onLost(true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      return null;
    }
  }
}
