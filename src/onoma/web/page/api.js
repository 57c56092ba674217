// Talking to the server.

export const about = await (await fetch("v1/about")).json();

// Half of a surrogate pair is not valid JSON to the server. Its stand-in has the same length.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

export async function post(path, message, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(message, wellFormed);
  const response = await fetch(`v1/${path}`, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server does not answer. Is onoma serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new Error(problem.detail);
}

export const ask = async (...request) => (await post(...request)).json();
