// Shows each <local-time> in the reader's own zone. Its own text stays, so a fresh page is equal.

const FORMAT = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };

customElements.define("local-time", class extends HTMLElement {
  connectedCallback() {
    const shown = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    shown.textContent = new Date(this.getAttribute("datetime")).toLocaleString(undefined, FORMAT);
  }
});
