import { execFileSync, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../../..");
export const password = "Tëst pass 1!";

const program = process.env.KONTOR ?? join(root, "build/kontor");

/** A scratch warehouse, and the real program that serves it. */
export class Warehouse {
  readonly folder = mkdtempSync(join(tmpdir(), "kontor-console-"));
  url = "";
  private server?: ChildProcess;
  private readonly options = {
    cwd: this.folder,
    env: {
      ...process.env,
      KONTOR_WAREHOUSE: join(this.folder, "warehouse"),
      KONTOR_ADMIN_PASSWORD: password,
      // Uploads lie there, and a killed server leaves them behind.
      TMPDIR: this.folder,
      TZ: "UTC",
    },
  };

  /** Runs the command line, and gives its standard output. Throws if it fails. */
  call(...words: string[]) {
    return execFileSync(program, words, { ...this.options, encoding: "utf8", stdio: "pipe" });
  }

  /** For a command that must fail. Gives its standard error. */
  fail(...words: string[]) {
    const { status, stderr } = spawnSync(program, words, { ...this.options, encoding: "utf8" });
    if (status !== 1)
      throw new Error(`kontor ${words.join(" ")} ended with ${String(status)}: ${stderr}`);
    return stderr;
  }

  run(script: string, ...words: string[]) {
    return this.call("run", this.write("script.sql", script), ...words);
  }

  rows(query: string, ...words: string[]) {
    const lines = this.run(query, "--format", "jsonl", ...words)
      .split("\n")
      .filter(Boolean);
    return lines.map((line) => Object.values(JSON.parse(line) as Record<string, unknown>));
  }

  write(name: string, text: string) {
    const path = join(this.folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** On any free port at first, and after stop() on the same one again. */
  async serve() {
    const port = this.url ? new URL(this.url).port : "0";
    const words = ["serve", "--tds-port", "0", "--pg-port", "0", "--http-port", port];
    const server = spawn(program, words, { ...this.options, stdio: ["ignore", "ignore", "pipe"] });
    this.server = server;
    this.url = await new Promise((ready, failed) => {
      let log = "";
      server.stderr.on("data", (text: Buffer) => {
        log += text.toString();
        const address = /the console at (http:\/\/[\d.:]+)\//.exec(log)?.[1];
        if (address) ready(address);
      });
      server.on("error", failed).on("exit", () => failed(new Error(`The server ended: ${log}`)));
    });
    return this;
  }

  /** While it is frozen, requests wait. */
  freeze(isFrozen: boolean) {
    this.server?.kill(isFrozen ? "SIGSTOP" : "SIGCONT");
  }

  /** SIGKILL spares the wait for the engine to write out what no test will read. */
  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM") {
    const { server } = this;
    if (server?.exitCode !== null || server.signalCode) return;
    this.freeze(false);
    server.kill(signal);
    await once(server, "exit");
  }

  async remove() {
    await this.stop("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true });
  }
}
