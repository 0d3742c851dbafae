// Requests that outlast a dropped connection. The server counts a repeated answer once, so repeating is safe.

/** @param {number} seconds */
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/**
 * Posts until the server gives a verdict.
 * @param {string} url
 * @param {string} csrfToken
 * @param {unknown} body
 * @param {() => void} onTrouble
 * @returns {Promise<{status: number, body: any}>}
 */
export async function post(url, csrfToken, body, onTrouble) {
  for (let delay = 0.5; ; delay = Math.min(delay * 2, 8)) {
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(30_000),
      });
      if (response.headers.get("Content-Type") === "application/json") {
        return { status: response.status, body: await response.json() };
      }
      if (response.status === 403 || response.status === 404) return { status: response.status, body: {} };
    } catch {
      // No answer came. Try again below.
    }
    onTrouble();
    await pause(delay * (0.5 + Math.random())); // spread out, so that a crowd does not return all at once
  }
}
