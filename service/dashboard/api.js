// The service's API, as the page uses it.

const TIMEOUT_MS = 4000;

export class SignedOut extends Error {}

export async function call(path, options = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`api/v1/${path}`, { ...options, signal });
  if (response.status === 401) throw new SignedOut();
  if (!response.ok) throw new Error(`The service answered ${response.status}.`);
  return response.status === 204 ? null : response.json();
}

export function openEvents() {
  const address = new URL("api/v1/events", location);
  address.protocol = address.protocol.replace("http", "ws");
  return new WebSocket(address);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
