// Bundles every file in src/entries/ into the folder that the server offers at /static/.
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "../platform/earmark/server/bundle");
const KEEP_OLD_CHUNKS_MS = 60 * 60 * 1000;

const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: ["src/entries/*"],
  entryNames: "[name]",
  chunkNames: "chunk-[hash]",
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  target: ["chrome102", "firefox112", "safari15.5"],
  legalComments: "eof",
  write: false,
  logLevel: "warning",
});

// A running server may be reading the folder, so each file is swapped in whole, chunks first.
await mkdir(outdir, { recursive: true });
const isChunk = (path) => basename(path).startsWith("chunk-");
for (const file of outputFiles.sort((a, b) => isChunk(b.path) - isChunk(a.path))) {
  const partial = `${file.path}.${process.pid}.part`;
  await writeFile(partial, file.contents);
  await rename(partial, file.path);
}

// Open pages may still ask for the chunks of a recent build.
for (const path of (await readdir(outdir)).filter(isChunk).map((name) => join(outdir, name))) {
  const found = await stat(path).catch(() => null);
  if (found && Date.now() - found.mtimeMs > KEEP_OLD_CHUNKS_MS) await rm(path, { force: true });
}
