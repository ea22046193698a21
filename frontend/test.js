// Node's own TypeScript takes no parameter properties or CSS imports, so the tests are bundled first.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

const outdir = mkdtempSync(join(tmpdir(), "earmark-tests-"));
buildSync({
  entryPoints: ["src/**/*.test.ts"],
  entryNames: "[name]-[hash]",
  outdir,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  platform: "node",
  format: "esm",
  sourcemap: "inline",
});
const files = readdirSync(outdir).map((name) => join(outdir, name));
const run = spawnSync(process.execPath, ["--enable-source-maps", "--test", ...files], {
  stdio: "inherit",
});
rmSync(outdir, { recursive: true });
process.exit(run.status ?? 1);
