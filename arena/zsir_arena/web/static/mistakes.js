// A replay's review: fetches the judge's values, marks the mistakes, and says what each move cost.

import { moveName } from "./cards.js";
import { byId, element, percent, tell } from "./table.js";

export class Mistakes {
  #decisions = null;

  constructor(match) {
    this.match = match;
  }

  async load() {
    const gone = { error: "The review did not arrive. Is zsir still running?" };
    const ask = () => fetch("review", { cache: "no-store" }).then((response) => response.json()).catch(() => gone);
    let review = await ask();
    while (review.working) {
      tell("mistakes", "Still judging…");
      review = await ask();
    }
    this.#decisions = review.decisions;
    tell("mistakes", review.error);
  }

  decisionAt(scene) {
    const decision = this.#decisions?.[scene.move];
    return decision && { ...decision, seat: scene.seat };
  }

  /** The places of the followed player's mistakes among the scenes, in the hands that are shown. */
  places() {
    const { seats, scenes } = this.match;
    const followed = (seat) => seats[seat] === seats[byId("followed").value] && ["", `${seat}`].includes(byId("seat").value);
    return scenes.flatMap((scene, at) => (followed(scene.seat) && this.decisionAt(scene)?.mistake ? [at] : []));
  }

  /** After the last comes the first. */
  after(at) {
    const places = this.places();
    return places.find((place) => place > at) ?? places[0] ?? at;
  }

  draw(decision, goTo) {
    if (!this.#decisions) return;
    const { scenes } = this.match;
    const places = this.places();
    const marks = places.map((place) => {
      const mark = element("span", "mark");
      mark.style.left = `${(100 * place) / (scenes.length - 1)}%`;
      mark.onclick = () => goTo(place);
      return mark;
    });
    byId("marks").replaceChildren(...marks);
    byId("next-mistake").disabled = !places.length;
    tell("mistakes", places.length ? `${places.length} ${places.length > 1 ? "mistakes" : "mistake"}` : "No mistakes");
    tell("verdict", decision && verdict(decision));
    byId("verdict").classList.toggle("bad", Boolean(decision?.mistake));
  }
}

function verdict({ played, better, values, mistake, situation }) {
  if (played === better) return `The judge agrees: ${percent(values[played])} to win.`;
  if (percent(values[played]) === percent(values[better])) return `As good as any move: ${percent(values[played])} to win.`;
  const chances = `${moveName(better)}, at ${percent(values[better])} to win against ${percent(values[played])}`;
  return mistake ? `A mistake: ${situation}. Better was ${chances}.` : `The judge slightly prefers ${chances}.`;
}
