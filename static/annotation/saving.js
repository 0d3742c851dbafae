// Saving a researcher's changes as they are made, and saying how that went in the element #status.

import { find } from "../crowd/dom.js";

/** @type {(words: string, bad?: boolean) => void} */
export const say = (words, bad) => void Object.assign(find("#status", HTMLElement), { textContent: words, className: bad ? "notice error" : "help" });

/** Returns the reply, or null after showing why there is none. @type {(action: string, fields: Record<string, any>) => Promise<any>} */
export async function post(action, fields) {
  const body = new FormData(find("#panel", HTMLFormElement));
  for (const [name, value] of Object.entries({ action, ...fields })) body.set(name, Array.isArray(value) ? JSON.stringify(value) : (value ?? ""));
  const response = await fetch(location.href, { method: "POST", body, headers: { Accept: "application/json" } }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (reply?.question) return confirm(reply.question) ? post(action, { ...fields, confirm: "true" }) : null;
  say(`Not saved. ${reply?.error ?? (response?.status === 403 ? "You may not change this project." : "The server cannot be reached.")}`, true);
  return null;
}
