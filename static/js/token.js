// The dashboard's token. It arrives in the link's fragment, which no request
// carries, and lives in sessionStorage, because cookies cross ports.

const storageKey = "token";

/**
 * Moves a token from the address bar into this tab's storage.
 * @returns {boolean} whether the address had one
 */
export function takeTokenFromAddress() {
  const found = new URLSearchParams(location.hash.slice(1)).get("token");
  if (found === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  // A badly copied link could hold characters that no header may.
  sessionStorage.setItem(storageKey, found.replace(/\W/g, ""));
  return true;
}

/** @returns {string} the token, or "" when this tab has none */
export function token() {
  return sessionStorage.getItem(storageKey) ?? "";
}
