// What the checks in a browser share: programs, a web server on loopback, and pages whose every error counts.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";

const { TARGET, CHROMIUM, SCREENSHOTS } = process.env;
const { chromium } = createRequire(`${TARGET}/browser/`)("playwright-core");
/** It only keeps a broken check from hanging. */
const PATIENCE = Number(process.env.PATIENCE ?? 120_000);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".bin": "application/octet-stream" };

export const work = mkdtempSync(join(tmpdir(), "callboard-web-"));
const children = new Set();
process.on("exit", () => {
  children.forEach((child) => child.kill("SIGKILL"));
  rmSync(work, { recursive: true, force: true });
});

const environment = { ...process.env, XDG_DATA_HOME: work };

/** Runs a program of the workspace to its end, and returns what it has printed. */
export function run(program, ...words) {
  return execFileSync(`${TARGET}/debug/${program}`, words, { encoding: "utf8", env: environment });
}

/** Starts one. `printed` waits for a pattern in its output, and returns the pattern's first group. */
export function start(program, ...words) {
  const child = spawn(`${TARGET}/debug/${program}`, words, { env: environment });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  children.add(child);
  child.on("exit", () => children.delete(child));
  const printed = (pattern) => until(() => output.match(pattern)?.[1], () => `${program} has not printed ${pattern}:\n${output}`);
  return { printed, output: () => output, stop: () => child.kill() };
}

export async function until(attempt, complaint) {
  for (const began = Date.now(); Date.now() - began < PATIENCE; await new Promise((go) => setTimeout(go, 30))) {
    const outcome = await attempt();
    if (outcome) return outcome;
  }
  assert.fail(await complaint());
}

const server = createServer((request, response) => {
  try {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body = readFileSync(join(work, path));
    response.writeHead(200, { "content-type": TYPES[extname(path)] }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});
await new Promise((listening) => server.unref().listen(0, "127.0.0.1", listening));
/** Where the folder `work` is served. */
export const site = `http://127.0.0.1:${server.address().port}`;

/** Builds a game into a subfolder of the site, and returns its address. */
export function publish(game, ...flags) {
  run("callboard", "web", "-p", game, "--out", `${work}/games/${game}`, ...flags);
  return `${site}/games/${game}/`;
}

export const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking"],
});

/** A browser's tab with a profile of its own. */
export class Tab {
  errors = [];
  log = [];

  /** `before` runs in the page before its own scripts. The other options are Playwright's for a context. */
  static async open(url, { before, ...options } = {}) {
    const tab = new Tab();
    tab.context = await browser.newContext({ viewport: { width: 640, height: 360 }, locale: "en-GB", ...options });
    tab.page = await tab.context.newPage();
    tab.page.setDefaultTimeout(PATIENCE);
    tab.page.on("console", (line) => (line.type() === "error" ? tab.errors : tab.log).push(line.text()));
    tab.page.on("pageerror", (error) => tab.errors.push(String(error)));
    tab.page.on("request", (request) => {
      if (!/^(blob:)?http:\/\/(127\.0\.0\.1|localhost):/.test(request.url())) tab.errors.push(`it has asked for ${request.url()}`);
    });
    if (before) await tab.page.addInitScript(before);
    await tab.page.goto(url);
    return tab;
  }

  /** The frame that has the game. */
  get game() {
    return this.page.frames().at(-1);
  }

  status() {
    return this.game.evaluate(() => window.callboard?.status());
  }

  /** Waits for a status that passes the test, and returns it. */
  until(test) {
    const attempt = async () => {
      const status = await this.status();
      assert.deepEqual(this.errors, []);
      return status && test(status) && status;
    };
    return until(attempt, async () => `never ${test}: ${JSON.stringify(await this.status())}\n${this.log.join("\n")}`);
  }

  /** Waits until the game draws a text that matches, and returns that text. */
  async shows(pattern) {
    const test = Object.assign(({ texts }) => texts.some((text) => pattern.test(text)), { toString: () => pattern.source });
    return (await this.until(test)).texts.find((text) => pattern.test(text));
  }

  /** Waits for a line in the console with this text. */
  logs(text) {
    return until(() => this.log.some((line) => line.includes(text)), () => `never ${text}:\n${[...this.log, ...this.errors].join("\n")}`);
  }

  /** A menu opens in the frame after its press, so each key gets frames of its own. */
  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      for (let frame = 0; frame < 3; frame++) await this.game.evaluate(() => new Promise(requestAnimationFrame));
    }
  }

  stored() {
    return this.game.evaluate(() => ({ ...localStorage }));
  }

  /** Clicks something, and returns the path of the file that this downloads. */
  async download(selector) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.game.click(selector)]);
    const path = join(work, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  /** Takes a screenshot, and returns how many colours it has. */
  async colours(name) {
    const picture = await this.page.screenshot(SCREENSHOTS && { path: `${SCREENSHOTS}/${name}.png` });
    return this.page.evaluate(async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      return new Set(new Uint32Array(pen.getImageData(0, 0, image.width, image.height).data.buffer)).size;
    }, [...picture]);
  }

  async close() {
    await this.context.close();
    assert.deepEqual(this.errors, []);
  }
}
