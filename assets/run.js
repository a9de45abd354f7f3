// Enhances the run page, which is complete without it.
/* global one, all, query, remember */

/** @param {HTMLElement} matrix */
function keepMetricInAddress(matrix) {
  for (const radio of /** @type {HTMLInputElement[]} */ (all("input[type=radio]", matrix))) {
    if (query().get(radio.name) === radio.value) radio.checked = true;
    radio.addEventListener("change", () => remember(radio.name, radio.defaultChecked ? "" : radio.value));
  }
}

/** @param {HTMLElement} details @param {HTMLElement} cell */
function placeBeside(details, cell) {
  // On a phone, the stylesheet puts the details along the bottom of the screen.
  if (matchMedia("(max-width: 640px)").matches) return;
  const margin = 8;
  const box = cell.getBoundingClientRect();
  details.classList.add("placed");
  const [width, height] = [details.offsetWidth, details.offsetHeight];
  const left = Math.min(box.left + (box.width - width) / 2, document.documentElement.clientWidth - width - margin);
  const fitsBelow = box.bottom + height + margin < innerHeight;
  const fitsAbove = box.top - height > margin;
  // Where it fits neither below nor above, it stands at the side, so that it never hides its own cell.
  const aside = box.left > width + 2 * margin ? box.left - width - 4 : box.right + 4;
  const top = fitsBelow ? box.bottom + 4 : fitsAbove ? box.top - height - 4 : innerHeight - height - margin;
  details.style.left = `${Math.max(margin, fitsBelow || fitsAbove ? left : Math.min(aside, innerWidth - width - margin))}px`;
  details.style.top = `${Math.max(margin, top)}px`;
}

/**
 * Pointing at a cell shows its details in passing; a click, a tap or Enter keeps them open.
 * @param {HTMLElement} cell
 */
function enhanceDetails(cell) {
  const details = /** @type {HTMLElement} */ (cell.nextElementSibling);
  const isPassing = () => details.matches(".passing:popover-open");
  /** @param {boolean} passing */
  const show = (passing) => {
    details.classList.toggle("passing", passing);
    details.togglePopover(true);
    placeBeside(details, cell);
  };
  cell.addEventListener("pointerenter", (event) => {
    if (event.pointerType === "mouse" && !document.querySelector(":popover-open:not(.passing)")) show(true);
  });
  cell.addEventListener("pointerleave", () => isPassing() && details.hidePopover());
  cell.parentElement?.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && !cell.parentElement?.contains(relatedTarget)) details.togglePopover(false);
  });
  cell.addEventListener("click", (event) => {
    event.preventDefault();
    if (details.matches(":popover-open") && !isPassing()) details.hidePopover();
    else {
      cell.scrollIntoView({ block: "nearest" });
      show(false);
    }
  });
}

function followScrolling() {
  const details = one(":popover-open");
  if (details) placeBeside(details, /** @type {HTMLElement} */ (details.previousElementSibling));
}

all(".matrix").forEach(keepMetricInAddress);
all("button[popovertarget]").forEach(enhanceDetails);
addEventListener("scroll", followScrolling, { capture: true, passive: true });
