import { drawCard } from "./cards.js";

for (const example of document.querySelectorAll("[data-cards]")) {
  example.append(...example.dataset.cards.split(" ").map((card) => drawCard(card)));
}
