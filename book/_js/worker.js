// Python, NumPy and the book's equations, loaded from the site's own files.
// The first message holds the page's cells. Each later one is a request, and gets one answer.
import { loadPyodide } from "pyodide";
// @ts-expect-error The package declares no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";

// Pyodide needs the host to know WebAssembly's media type, and hangs if that file fails to load.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (response, imports) => {
  try {
    const headers = { "Content-Type": "application/wasm" };
    return await instantiate(new Response((await response).body, { headers }), imports);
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

/**
 * @param {string} sources
 * @returns {Promise<(request: string) => string>}
 */
async function start(sources) {
  const [python, ...archives] = await Promise.all([
    loadPyodide({ indexURL: new URL("runtime/", import.meta.url).href, createPyodideModule }),
    download("runtime/numpy.zip", "default"),
    download("olkcore.zip", "no-cache"),
  ]);
  for (const archive of archives) python.unpackArchive(archive, "zip");
  const open = python.runPython(`
import json
from olkcore.viz._cells import Cells
lambda sources: Cells(json.loads(sources)).answer`);
  return open(sources);
}

onmessage = ({ data: sources }) => {
  const started = start(sources);
  started.then(
    () => postMessage("ready"),
    () => postMessage("failed"),
  );
  onmessage = async ({ data: request }) => {
    const answer = await started;
    try {
      postMessage(answer(request));
    } catch {
      postMessage("crashed"); // Python reports its own errors, so this is the runtime's
    }
  };
};
