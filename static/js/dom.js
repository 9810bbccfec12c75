// Finding elements, and updating them in place.

/**
 * Returns an element that the page is known to have.
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function one(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function all(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * Returns the element at or above an event's target that fits the selector.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function targetOf(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Makes the children of `shown` like those of `fresh`, and keeps each node that
 * it can. Focus, selection, scrolling and open folds so survive a live update.
 * What is inside an element with data-keep or data-source is left to a script.
 * @param {Element} shown
 * @param {ParentNode} fresh
 */
export function morph(shown, fresh) {
  const wanted = [...fresh.childNodes];
  const wantedIDs = new Set(wanted.map(idOf));
  /** @type {Map<string, Element>} */
  const byID = new Map();
  for (const child of [...shown.children].filter(idOf)) {
    // What has gone goes first: moving its neighbours past it would cost them their focus.
    if (wantedIDs.has(child.id)) byID.set(child.id, child);
    else child.remove();
  }

  let next = shown.firstChild;
  for (const node of wanted) {
    const twin = idOf(node) ? byID.get(idOf(node)) : next && !idOf(next) ? next : undefined;
    const kept = twin?.nodeName === node.nodeName ? twin : undefined;
    if (kept) update(kept, node);
    if (kept && kept === next) next = next.nextSibling;
    else shown.insertBefore(kept ?? node, next);
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue; // folds are the reader's
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  if (!shown.matches("[data-keep], [data-source]")) morph(shown, fresh);
}
