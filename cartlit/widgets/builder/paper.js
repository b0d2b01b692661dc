// The drawing's window: zoom, pan, the handles that fold, and the selection kept in view.
const LEGIBLE_SCALE = 0.75;
const NEARLY_LEGIBLE = 0.6; // worth it, to show the whole tree
const ZOOM_STEP = 1.3;
const CLEARANCE = 24; // pixels between the selection and the window's edge

// Scrolls just `box`, where `scrollIntoView` would move the whole notebook too.
function bringIn(element, box, clearance) {
  const [inner, outer] = [element, box].map((each) => each.getBoundingClientRect());
  const shift = (low, high, size) =>
    Math.max(0, inner[high] - outer[low] - size + clearance) + Math.min(0, inner[low] - outer[low] - clearance);
  box.scrollBy(shift("left", "right", box.clientWidth), shift("top", "bottom", box.clientHeight));
}

class Paper {
  // `scale` is a number, "fit", or null for as near a fit as is legible.
  constructor(box) {
    this.box = box;
    this.scale = null;
    new ResizeObserver(() => this.selected && this.resize()).observe(box.parentElement);
    box.addEventListener("pointerdown", (event) => {
      if (event.button || event.pointerType !== "mouse") return;
      if (event.target.closest("svg") && !event.target.closest(".cartlit-node")) box.setPointerCapture(event.pointerId);
    });
    box.addEventListener("pointermove", (event) => {
      if (box.hasPointerCapture(event.pointerId)) box.scrollBy(-event.movementX, -event.movementY);
    });
  }

  get selected() {
    return this.box.querySelector(".cartlit-node[aria-current]");
  }
  card(number) {
    return this.box.querySelector(`[data-node="${number}"] .cartlit-box`);
  }

  // Notes where the cards are, so that the one that was clicked stays under the mouse.
  remember() {
    const cards = [...this.box.querySelectorAll(".cartlit-box")];
    this.places = new Map(cards.map((card) => [card.parentNode.dataset.node, card.getBoundingClientRect()]));
  }

  show(number) {
    for (const node of this.box.querySelectorAll(".cartlit-node:not([role])")) this.equip(node);
    this.selected?.removeAttribute("tabindex");
    this.selected?.removeAttribute("aria-current");
    const node = this.card(number).parentNode;
    node.setAttribute("tabindex", 0);
    node.setAttribute("aria-current", true);
    this.resize(this.places.get(number));
  }

  equip(node) {
    node.setAttribute("role", "button");
    if (node.dataset.state === "leaf") return;
    const isOpen = node.dataset.state === "open";
    node.setAttribute("aria-expanded", isOpen);
    const y = Number(node.querySelector(".cartlit-box").getAttribute("height")) + 6;
    node.insertAdjacentHTML("beforeend", `<g class="handle" transform="translate(0 ${y})">
      <title>${isOpen ? "Fold" : "Unfold"}</title><circle r="8"/><path d="M-4 0h8${isOpen ? "" : "M0 -4v8"}"/></g>`);
  }

  zoom(how) {
    const before = this.card(this.selected.dataset.node).getBoundingClientRect();
    const wanted = this.inUse * (how === "in" ? ZOOM_STEP : 1 / ZOOM_STEP);
    this.scale = how === "fit" ? "fit" : Math.min(3, Math.max(wanted, Math.min(this.inUse, 0.1)));
    this.resize(before);
  }

  resize(before) {
    const { box } = this;
    const svg = box.querySelector("svg");
    const { width, height } = svg.viewBox.baseVal;
    const fit = Math.min(1, (box.offsetWidth - 4) / width, (box.offsetHeight - 4) / height);
    this.inUse = this.scale === "fit" ? fit : (this.scale ?? (fit < NEARLY_LEGIBLE ? LEGIBLE_SCALE : fit));
    svg.style.cssText = `width:${width * this.inUse}px;height:${height * this.inUse}px;max-width:none`;
    const number = Number(this.selected.dataset.node);
    const now = this.card(number).getBoundingClientRect();
    if (before) box.scrollBy(now.left - before.left, now.top - before.top);
    else box.scrollBy(now.left + now.width / 2 - box.getBoundingClientRect().left - box.clientWidth / 2, 0);
    // The selection comes last, as it matters more than its children.
    if (this.selected.dataset.state === "open") bringIn(this.card(number + 1), box, CLEARANCE);
    bringIn(this.card(number), box, CLEARANCE);
  }
}
