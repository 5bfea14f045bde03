// Requests to the server. Their addresses are relative, and so carry the token.

/** The server is gone, or is another one with another token. */
export class Disconnected extends Error {}

/** @param {string} path @param {object} [body] makes it a POST @returns {Promise<any>} */
export async function request(path, body) {
  const options = body && {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)};
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!response || response.status === 403) throw new Disconnected();
  if (response.ok) return response.json();
  throw new Error(response.status === 400 ? (await response.json()).error.trim() : response.statusText);
}
