// Bundles every file in src/entries/ into the folder that the server offers at /static/.
// Each is one script and one style sheet: a shared chunk would cost every page another round trip.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "../platform/earmark/server/bundle");

const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: ["src/entries/*"],
  entryNames: "[name]",
  outdir,
  bundle: true,
  format: "esm",
  minify: true,
  target: ["chrome102", "firefox112", "safari15.5"],
  legalComments: "eof",
  write: false,
  logLevel: "warning",
});

// A running server may be reading the folder, so each file is swapped in whole.
async function swapIn(path, contents) {
  const partial = `${path}.${process.pid}.part`;
  await writeFile(partial, contents);
  await rename(partial, path);
}

await mkdir(outdir, { recursive: true });
for (const { path, contents } of outputFiles) {
  // The server sends a compressed copy to browsers that take one.
  await swapIn(`${path}.br`, brotliCompressSync(contents));
  await swapIn(`${path}.gz`, gzipSync(contents));
  await swapIn(path, contents);
}
