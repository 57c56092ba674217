// Talking to the server.

import { Panel, Refusal } from "./panel.js";

const PROGRESS_MS = 500;

// Half of a surrogate pair is not valid JSON to the server. Its stand-in has the same length.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

function noAnswer() {
  throw new Error("The server does not answer. Is onoma serve still running?");
}

// Until the request is over, its signal gets events of its progress.
async function watch(job, request, signal) {
  const pause = () => new Promise((resolve) => setTimeout(resolve, PROGRESS_MS, true));
  while (await Promise.race([request.then(() => false, () => false), pause()])) {
    const detail = await fetch(`v1/progress/${job}`).then((response) => response.json()).catch(() => ({}));
    if (detail.stage) signal.dispatchEvent(new CustomEvent("progress", { detail }));
  }
}

// Without a message, it is a GET.
export async function send(path, message, signal) {
  const job = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { "Content-Type": "application/json", "Onoma-Job": job };
  const post = message && { method: "POST", headers, body: JSON.stringify(message, wellFormed) };
  const request = fetch(`v1/${path}`, { ...post, signal });
  watch(job, request, signal);
  const response = await request.catch(noAnswer);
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
