// Runs the program that CUTLINE names, and opens its pages in the browser that CHROMIUM names.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export class Stage {
  /** @param {"debug" | "release"} profile  The build to use if CUTLINE is not set. */
  static async start(profile) {
    const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const program = resolve(process.env.CUTLINE ?? join(ROOT, "target", profile, "cutline"));
    return new Stage(program, await chromium.launch({ executablePath }));
  }

  /**
   * @param {string} program
   * @param {import("playwright-core").Browser} browser
   */
  constructor(program, browser) {
    this.program = program;
    this.browser = browser;
    this.folder = mkdtempSync(join(tmpdir(), "cutline-"));
  }

  /**
   * Runs in the stage's folder. A verdict of either kind is a success.
   * @param {string[]} words
   */
  run(...words) {
    const { status, stderr, error } = spawnSync(this.program, words, { cwd: this.folder, encoding: "utf8" });
    if (status !== 0 && status !== 1) throw error ?? new Error(stderr);
  }

  /**
   * `problems` collects every error on the console, and every request for another file.
   * @param {string} name
   */
  async open(name) {
    const url = pathToFileURL(join(this.folder, name)).href;
    const page = await this.browser.newPage({ viewport: { width: 1400, height: 800 } });
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(String(error)));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => request.url() !== url && problems.push(request.url()));
    await page.goto(url);
    return { page, problems };
  }

  async stop() {
    await this.browser.close();
    rmSync(this.folder, { recursive: true });
  }
}
