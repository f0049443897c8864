// Requests to the workbench.

import { h } from "./dom.js";
import { language, t } from "./text.js";

export class Refusal extends Error {
  /** A status of 0 means that no answer came. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let credentials = {};

/** Takes the owner's secret from the link, or from an earlier visit, and tells whether it is refused. */
export async function isShutOut() {
  const secret = new URLSearchParams(location.search).get("key") ?? localStorage.secret ?? "";
  const use = (key) => (credentials = { Authorization: `Bearer ${encodeURIComponent(key)}` });
  use(secret);
  // After a restart it takes the secret of the new link, opened in another tab, but never another project's.
  addEventListener("storage", ({ key, newValue }) => {
    if (key === "secret" && newValue?.split(".")[0] === secret.split(".")[0]) use(newValue);
  });
  const { status } = await send("GET", "/api/state").catch((error) => error);
  if (status === 200) {
    localStorage.secret = secret;
    history.replaceState(null, "", `/${location.hash}`);
  }
  return status === 403;
}

async function send(method, address, body, signal) {
  const json = body !== undefined && !(body instanceof Blob);
  const headers = { ...credentials, "Accept-Language": language, ...(json && { "Content-Type": "application/json" }) };
  const response = await fetch(address, { method, headers, signal, body: json ? JSON.stringify(body) : body }).catch(
    () => {
      throw new Refusal(0, t("error.offline"));
    },
  );
  for (const detail of JSON.parse(response.headers.get("Kolokat-Warnings") ?? "[]")) {
    dispatchEvent(new CustomEvent("warning", { detail }));
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const own = { 403: t("error.link"), 410: t("error.stale") }[response.status];
  throw new Refusal(response.status, own ?? error ?? t("error.server", { status: response.status }));
}

export async function request(method, address, body, signal) {
  const response = await send(method, address, body, signal);
  return response.json().catch(() => {
    throw new Refusal(0, t("error.offline"));
  });
}

export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;
export const get = (path, query = {}) => request("GET", address(path, query));
export const post = (path, body) => request("POST", path, body);

/** Fetched first, so that a refusal is shown as a message, and not saved as the file. */
export async function download(path, query = {}) {
  const response = await send("GET", address(path, query));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const token = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
