// Python, NumPy and the book's equations, loaded from the site's own files.
// The first message holds the page's cells. Each later one is a request, and gets one answer.
import { loadPyodide } from "pyodide";
// @ts-expect-error The package declares no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";

const WASM = "application/wasm";

// Pyodide needs the host to know WebAssembly's media type, and hangs if that file fails to load.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (source, imports) => {
  try {
    let response = await source;
    if (response.headers.get("Content-Type") !== WASM) {
      response = new Response(response.body, { headers: { "Content-Type": WASM } });
    }
    return await instantiate(response, imports);
  } catch (error) {
    postMessage("failed");
    throw error;
  }
};

/**
 * @param {string} name
 * @param {RequestCache} cache
 */
async function download(name, cache) {
  const response = await fetch(new URL(name, import.meta.url), { cache });
  if (!response.ok) throw new Error(`${name} could not be loaded.`);
  return response.arrayBuffer();
}

/** @returns {Promise<(sources: string) => (request: string) => string>} */
async function start() {
  const [python, ...archives] = await Promise.all([
    loadPyodide({ indexURL: new URL("runtime/", import.meta.url).href, createPyodideModule }),
    download("runtime/numpy.zip", "default"),
    download("olkcore.zip", "no-cache"),
  ]);
  for (const archive of archives) python.unpackArchive(archive, "zip");
  return python.runPython(`
import json
from olkcore.viz._cells import Cells
lambda sources: Cells(json.loads(sources)).answer`);
}

const started = start();
started.then(
  () => postMessage("ready"),
  () => postMessage("failed"),
);

onmessage = ({ data: sources }) => {
  const opened = started.then((open) => open(sources));
  onmessage = async ({ data: request }) => {
    const answer = await opened;
    try {
      postMessage(answer(request));
    } catch {
      postMessage("crashed"); // Python reports its own errors, so this is the runtime's
    }
  };
};
