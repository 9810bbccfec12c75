// Lets xterm.js draw under a CSP that forbids inline styles.
//
// It makes style elements, which need the page's nonce, and sets its cells'
// style attribute, which the policy allows only through the CSSOM. Its
// documentOverride option misses some of these, so importing this module
// changes document.createElement itself. Markup that is parsed gains nothing.

const nonce = document.querySelector("script")?.nonce ?? "";
const createElement = document.createElement.bind(document);

/** @param {string} tag */
document.createElement = (tag) => {
  const element = createElement(tag);
  if (tag === "style") element.nonce = nonce;
  if (tag === "span") element.setAttribute = setCellAttribute;
  return element;
};

/**
 * @this {HTMLElement}
 * @param {string} name
 * @param {string} value
 */
function setCellAttribute(name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
