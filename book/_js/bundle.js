// node bundle.js FOLDER: write the page's scripts and its style sheet, with their imports inside.
import { build } from "esbuild";

/** @type {import("esbuild").BuildOptions} */
const options = {
  absWorkingDir: import.meta.dirname,
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  logLevel: "warning",
};
await build({ ...options, entryPoints: ["page.js", "editor.js"], format: "iife" });
await build({ ...options, entryPoints: ["worker.js"], format: "esm", external: ["node:*", "ws"] });
