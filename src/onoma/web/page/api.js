// Talking to the server.

import { Panel, Refusal } from "./panel.js";

// Half of a surrogate pair is not valid JSON to the server. Its stand-in has the same length.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

function noAnswer() {
  throw new Error("The server does not answer. Is onoma serve still running?");
}

// Without a message, it is a GET.
export async function send(path, message, signal) {
  const headers = { "Content-Type": "application/json" };
  const post = message && { method: "POST", headers, body: JSON.stringify(message, wellFormed) };
  const response = await fetch(`v1/${path}`, { ...post, signal }).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 413) throw new Refusal("This is too much for one go. Take it in parts.");
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new (response.status === 422 ? Refusal : Error)(detail);
}

export async function ask(path, message, signal) {
  const answer = await (await send(path, message, signal)).json().catch(noAnswer);
  signal.throwIfAborted();
  return answer;
}

export const about = await new Promise((resolve) => {
  new Panel("loading").show("Loading…", async (signal) => resolve(await ask("about", null, signal)));
});
