// The dashboard's token. It arrives in the link's fragment, which no request
// carries, and lives in sessionStorage, because cookies cross ports.

const storageKey = "token";

/** Moves the token from the address bar, if it has one, into this tab's storage. */
export function takeTokenFromAddress() {
  const found = new URLSearchParams(location.hash.slice(1)).get("token");
  if (found === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  // A badly copied link could hold characters that no header may.
  sessionStorage.setItem(storageKey, found.replace(/\W/g, ""));
}

/** @returns {string} the token, or "" when this tab has none */
export function token() {
  return sessionStorage.getItem(storageKey) ?? "";
}
