// Signing in, by a link's code or by the token.

import { SignedOut, call } from "./api.js";

const form = document.getElementById("sign-in");
const problem = document.getElementById("sign-in-problem");

async function signIn(secret, refusal) {
  const headers = { "Content-Type": "application/json" };
  try {
    await call("session", { method: "POST", headers, body: JSON.stringify({ secret }) });
    problem.textContent = "";
    return true;
  } catch (error) {
    problem.textContent = error instanceof SignedOut ? refusal : "The service cannot be reached.";
    return false;
  }
}

export async function useLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname);
  await signIn(code, "That link has expired.");
}

export function showSignIn(shown) {
  form.hidden = !shown;
  document.querySelector("main").hidden = shown;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await signIn(form.elements.token.value, "That is not the token.")) form.reset();
});
