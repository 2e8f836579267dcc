// Plays the runner in a browser. `.ci/web` runs this.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { Tab, browser, publish, run, site, start, until, work } from "./rig.mjs";

/** What the manual promises. */
const MOST_GZIPPED_BYTES = 2_500_000;
const [TITLE, SCORE] = [/to run/i, /^\d{5}$/];
const SHIPPED = ["--release", "--no-default-features", "-F", "player"];
const runner = publish("runner", ...SHIPPED);

/** A developer's build, which draws the host's notices. */
const crasher = publish("crasher");

async function check(name, body) {
  if (!name.includes(process.argv[2] ?? "")) return;
  await body();
  console.log(`ok: ${name}`);
}

const lastJson = (text) => JSON.parse(text.match(/^\{.*\}$/gm).at(-1));

await check("the download is small", () => {
  const paths = readdirSync(`${work}/games/runner`, { recursive: true }).map((name) => `${work}/games/runner/${name}`);
  const bytes = paths.filter((path) => statSync(path).isFile()).reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  console.log(`${bytes} bytes gzipped`);
  assert(bytes <= MOST_GZIPPED_BYTES && statSync(`${work}/games/runner.zip`).size > bytes / 2);
});

await check("it draws, answers keys, sounds, and keeps a high score and a save across a reload", async () => {
  const served = start("callboard", "web", ...SHIPPED, "-p", "runner", "--out", `${work}/served`, "--serve", "--port", "0");
  const before = () => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when) {
      window.loudest = this.buffer.getChannelData(0).reduce((most, sample) => Math.max(most, sample), window.loudest ?? 0);
      start.call(this, when);
    };
  };
  const tab = await Tab.open(await served.printed(/Serving at (\S+)\n/), { before });
  await tab.shows(TITLE);
  assert((await tab.colours("title")) > 50);
  await tab.press("Space");
  await tab.shows(SCORE);
  await tab.press("F5");
  await until(() => tab.game.evaluate(() => window.loudest > 0.01), () => "nothing was heard");
  await tab.shows(/game over/i);
  const best = await tab.shows(/^best/i);

  await tab.page.reload();
  await tab.shows(TITLE);
  assert.equal(await tab.shows(/^best/i), best);
  await tab.press("F9");
  assert.equal((await tab.until(({ texts }) => texts.some((text) => SCORE.test(text)))).faults, 0);
  await tab.close();
  served.stop();
});

await check("it answers touch on a phone, and fills its screen", async () => {
  const phone = { viewport: { width: 740, height: 360 }, deviceScaleFactor: 2.5, hasTouch: true, isMobile: true };
  const tab = await Tab.open(runner, phone);
  await tab.shows(/Press Jump to run/);
  assert.deepEqual(await tab.game.evaluate(() => [game.width, game.height]), [1850, 900]);
  await tab.game.tap("#touch >> text=Jump");
  await tab.shows(SCORE);
  await tab.game.tap("#touch >> text=Pause");
  await tab.until(({ is_paused }) => is_paused);
  assert((await tab.colours("phone")) > 50);
  await tab.close();
});

await check("it answers a gamepad, and fills the screen when asked", async () => {
  const before = () => {
    window.pad = { index: 0, connected: true, axes: [0, 0, 0, 0], buttons: [{ pressed: false }] };
    navigator.getGamepads = () => [pad];
  };
  const tab = await Tab.open(runner, { before });
  await tab.shows(TITLE);
  await tab.game.evaluate(() => (pad.buttons[0].pressed = true));
  await tab.shows(SCORE);
  await tab.game.click("#open-tools");
  await tab.game.click("#fullscreen");
  await until(() => tab.game.evaluate(() => document.fullscreenElement !== null), () => "it has not filled the screen");
  await tab.close();
});

await check("in another site's frame, its keys do not scroll the page", async () => {
  const frame = `<iframe src="${runner}" width="480" height="270"></iframe>`;
  writeFileSync(`${work}/index.html`, `<!doctype html><link rel="icon" href="data:,"><body style="height: 5000px">${frame}`);
  const tab = await Tab.open(site.replace("127.0.0.1", "localhost"));
  await tab.shows(TITLE);
  await tab.page.mouse.click(100, 100);
  await tab.press("Space", "ArrowDown", "PageDown");
  await tab.shows(SCORE);
  assert.equal(await tab.page.evaluate(() => scrollY), 0);
  await tab.close();
});

await check("saves and replays pass to a native game and back", async () => {
  const tab = await Tab.open(runner);
  await tab.shows(TITLE);
  await tab.press("Space");
  await tab.shows(SCORE);
  await tab.game.click("#open-tools");
  const [save, replay] = [await tab.download("#download-save"), await tab.download("#download-replay")];
  assert.match(run("runner", "check", save), /^ok: .*: changes 0/);
  assert.equal(lastJson(run("runner", "replay", replay, "--json")).faults, 0);

  writeFileSync(`${work}/cut.save`, readFileSync(save).subarray(0, 99));
  await tab.game.setInputFiles("#file", `${work}/cut.save`);
  await tab.game.waitForSelector("#refusal >> text=cut short");
  const files = ["--save", `${work}/native.save`, "--record", `${work}/native.replay`];
  run("runner", "run", "--autopilot", "--seed", "1", "--ticks", "200", ...files);
  const { checksum } = lastJson(run("runner", "replay", `${work}/native.replay`, "--json"));
  await tab.game.setInputFiles("#file", `${work}/native.replay`);
  await tab.until((status) => status.tick === 200 && status.checksum === checksum);
  await tab.game.setInputFiles("#file", `${work}/native.save`);
  await tab.until(({ tick }) => tick > 200);
  await tab.close();
});

await check("full or forbidden storage is told, and loses nothing", async () => {
  let tab = await Tab.open(crasher);
  await tab.until(({ tick }) => tick > 0);
  await tab.press("F5");
  const key = await until(async () => Object.keys(await tab.stored()).find((key) => key.endsWith("/quick.save")), () => "no save");
  await tab.game.evaluate(() => {
    for (let size = 1 << 23, count = 0; size >= 1; ) {
      try {
        localStorage.setItem(count++, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  const saved = (await tab.stored())[key];
  await tab.press("F5");
  await tab.shows(/storage is full/);
  assert.equal((await tab.stored())[key], saved);
  await tab.close();

  const before = () => Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("", "SecurityError"); } });
  tab = await Tab.open(crasher, { before });
  await tab.until(({ tick }) => tick > 0);
  await tab.press("F5");
  await tab.shows(/save.*does not let this page store/is);
  await tab.close();
});

await check("with no WebGL the page says so", async () => {
  const tab = await Tab.open(runner, { before: () => (HTMLCanvasElement.prototype.getContext = () => null) });
  await tab.game.waitForSelector("#details >> text=no WebGL");
  assert.equal(tab.errors.splice(0).length, 1);
  await tab.close();
});

await check("after a panic the page offers the replay that leads to it", async () => {
  const tab = await Tab.open(crasher);
  await tab.until(({ tick }) => tick > 10);
  await tab.press("KeyC");
  const replay = await tab.download("#replay");
  assert.match(await tab.game.textContent("#details"), /<b>the key was pressed<\/b>/);
  await tab.colours("panic");
  await start("crasher", "replay", replay).printed(/(Crasher.input panicked)/);
  assert.equal(tab.errors.splice(0).length, 1);
  await tab.close();
});

await check("a race with a native client ends on one checksum, though the tab is hidden for a while", async () => {
  const key = `${work}/server.key`;
  run("runner", "token", "--new-key", key);
  const server = start("runner", "serve", "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0", "--key", key, "--ticks", "1500", "--json");
  const [web, udp] = [await server.printed(/taking browsers at (\S+)\n/), await server.printed(/listening on (\S+)\n/)];
  const token = (name) => run("runner", "token", "--key", key, "--server", udp, "--name", name).trim();
  // As in a hidden tab, frames wait until it is seen again.
  const before = () => {
    const request = requestAnimationFrame;
    Object.defineProperty(document, "hidden", { get: () => window.isHidden === true });
    window.requestAnimationFrame = (callback) => request(() => (document.hidden ? requestAnimationFrame(callback) : callback()));
  };
  const [page, secret] = [publish("runner", ...SHIPPED, "--server", web), token("Web")];
  const tab = await Tab.open(`${page}#token=${secret}&server=ws://127.0.0.1:9`, { before });
  await tab.logs("this page can join only");
  await tab.page.goto(`${page}#token=${secret}`);
  await tab.until(({ online }) => online === "Playing");
  assert.equal(tab.page.url(), page);
  writeFileSync(`${work}/native.token`, token("Native"));
  const native = start("runner", "join", "--token", `${work}/native.token`, "--headless", "--autopilot", "--json");
  await server.printed(/(Native).* has entered/);
  await tab.press("Space");
  const { tick } = await tab.until(({ texts }) => texts.some((text) => /^P2/.test(text)));
  await tab.colours("race");

  // That is longer than the server waits for a silent client.
  await tab.game.evaluate(() => (window.isHidden = true));
  await tab.until((status) => status.tick > tick + 720);
  await tab.game.evaluate(() => (window.isHidden = false));
  const ends = [await server.printed(/^(\{.*\})$/m), await native.printed(/^(\{.*\})$/m)].map((line) => JSON.parse(line));
  await tab.logs(`left the match at tick 1500, checksum ${ends[0].checksum}`);
  assert.equal(ends[1].checksum, ends[0].checksum);
  assert.doesNotMatch(server.output() + tab.log.join("\n"), /dropped|diverge|desync/);
  assert(!JSON.stringify([await tab.stored(), tab.log]).includes(secret.slice(-40)));
  await tab.close();
});

await browser.close();
