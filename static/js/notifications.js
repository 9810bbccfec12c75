// The browser's notifications, for those who have asked for them.

const storageKey = "notify";

export function notifies() {
  return localStorage.getItem(storageKey) === "on" && globalThis.Notification?.permission === "granted";
}

/** @returns {Promise<boolean>} false if the browser does not allow them */
export async function toggleNotifications() {
  const wanted = !notifies();
  if (wanted) await globalThis.Notification?.requestPermission();
  localStorage.setItem(storageKey, wanted ? "on" : "off");
  return notifies() === wanted;
}

/**
 * @param {string} tag makes one notification of those from several tabs
 * @param {string} title
 * @param {string} body
 * @param {() => void} [open] what a click does, besides showing this tab
 */
export function notify(tag, title, body, open) {
  if (!notifies()) return;
  const notification = new Notification(title, { body, tag });
  notification.onclick = () => {
    focus();
    open?.();
    notification.close();
  };
}
