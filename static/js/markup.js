// The one place where a string becomes markup. Only playhead's own fragments may be given to it.

// The CSP allows this one policy. Browsers without Trusted Types take the plain string.
const asIs = { createHTML: (/** @type {string} */ html) => html };
/** @type {typeof asIs} */
const fragmentPolicy = Reflect.get(window, "trustedTypes")?.createPolicy("fragment", asIs) ?? asIs;

/** @param {string} html */
export function parseFragment(html) {
  const template = document.createElement("template");
  template.innerHTML = fragmentPolicy.createHTML(html);
  return template.content;
}
