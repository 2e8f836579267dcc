// Loads the game, answers its requests, and runs its frames. `src/bridge.rs` lists the requests.

import { Canvas } from "./canvas.js";
import { Input } from "./input.js";
import { Network, takeLink } from "./network.js";
import { loadProgram } from "./program.js";
import { Speaker } from "./speaker.js";
import { Files } from "./storage.js";
import { Tools } from "./tools.js";

const element = (id) => document.getElementById(id);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const NOTHING = new Uint8Array();

// A link's token is taken out of the address bar before anything else can go wrong.
const firstLink = takeLink();
let program, event, answer, status, failure;
let isRunning = false;
let lastFrame = performance.now();

/** Passes an event on, and returns whether the game has taken it. */
function send(next) {
  if (!isRunning) return false;
  event = next;
  try {
    return program.callboard_event() !== 0;
  } catch (error) {
    crash(error);
    return false;
  }
}

const [files, speaker, input] = [new Files(), new Speaker(), new Input(element("game"), send)];
const tools = new Tools(files, send);
// A hidden page gets no frames and hardly any timers, but it does get messages. Those keep its seat in a match.
const network = new Network(() => performance.now() - lastFrame > (document.hidden ? 20 : 250) && frame(false));
let canvas;

const requests = {
  begin: ({ name }) => void (files.game = name),
  event: () => event,
  opened_file: () => tools.takeOpened(),
  download: ({ name }, bytes) => (isRunning ? tools.download(name, bytes) : tools.offer(element("replay"), name, bytes)),
  random: ({ length }) => crypto.getRandomValues(new Uint8Array(length)),
  log: ({ is_error, text }) => console[is_error ? "error" : "log"]("%s", text),
  refuse: ({ text }) => tools.refuse(text),
  fail: ({ text }) => void (failure ??= text),
  wishes: (wishes) => {
    document.title = wishes.title;
    input.follow(wishes);
  },
  status: ({ ask, ...rest }) => void (status = rest),
  finish: () => stop("The game has ended", ""),
  texture: (request, bytes) => canvas.texture(request, bytes),
  text_texture: (request) => canvas.textTexture(request),
  drop_texture: ({ texture }) => canvas.dropTexture(texture),
  paint: (request, bytes) => canvas.paint(request, bytes),
  samples: (_, bytes) => speaker.queue(bytes),
  read_file: ({ name }) => files.read(name),
  write_file: ({ name }, bytes) => files.write(name, bytes),
  copy_file: ({ from, to }) => files.copy(from, to),
  remove_file: ({ name }) => files.remove(name),
  list_files: () => files.list(),
  now: () => Date.now(),
  connect: ({ server }) => network.connect(server),
  send: ({ socket }, bytes) => network.send(socket, bytes),
  receive: ({ socket }) => network.receive(socket),
  disconnect: ({ socket }) => network.disconnect(socket),
};

const bridge = {
  ask(requestAt, requestLength, at, length) {
    const view = (at, length) => new Uint8Array(program.memory.buffer, at >>> 0, length);
    try {
      const request = JSON.parse(decoder.decode(view(requestAt, requestLength)));
      const value = requests[request.ask](request, view(at, length)) ?? NOTHING;
      // Half of a surrogate pair, which typed text may have, is no Unicode.
      const mend = (_, it) => (typeof it === "string" ? it.toWellFormed?.() ?? it : it);
      answer = value instanceof Uint8Array ? value : encoder.encode(JSON.stringify(value, mend));
      return answer.length;
    } catch (error) {
      answer = encoder.encode(error.message);
      return ~answer.length;
    }
  },
  take_answer: (at) => new Uint8Array(program.memory.buffer).set(answer, at >>> 0),
};

function frame(paints) {
  const now = performance.now();
  const seconds = (now - lastFrame) / 1000;
  lastFrame = now;
  input.poll();
  send({ is: "frame", seconds, paints: paints && canvas.isUsable(), ...speaker.wanted(seconds) });
}

function stop(heading, details) {
  isRunning = false;
  speaker.close();
  tools.hide();
  network.close();
  element("heading").textContent = heading;
  element("details").textContent = details;
  element("progress").hidden = true;
  element("again").hidden = element("cover").hidden = false;
}

function crash(error) {
  const why = failure ?? String(error);
  console.error("%s", why);
  stop("The game has crashed", why);
  try {
    element("replay").hidden = program.callboard_last_replay() === 0;
  } catch (error) {
    console.error("There is no replay: %s", error);
  }
}

/** A crate of the game's may import more than this page has. That does no harm until it is called. */
function importsOf(module) {
  const imports = { callboard: bridge };
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] ??= () => {
      throw new Error(`The game has called ${from}.${name}, which this page does not have.`);
    };
  }
  return imports;
}

async function start() {
  element("details").textContent = "";
  element("again").onclick = () => location.reload();
  canvas = new Canvas(element("game"), send);
  const module = await loadProgram(element("progress"));
  program = (await WebAssembly.instantiate(module, importsOf(module))).exports;
  program.main(0, 0);
  if (failure !== undefined) throw new Error(failure);

  isRunning = true;
  element("cover").hidden = true;
  element("open-tools").hidden = false;
  canvas.watchSize();
  input.begin();
  const follow = (link) => link && send(network.joinEvent(link));
  follow(firstLink);
  addEventListener("hashchange", () => follow(takeLink()));
  addEventListener("pagehide", () => {
    send({ is: "close" });
    stop("The game has ended", "");
  });
  window.callboard = { status: () => (send({ is: "status" }), status) };
  lastFrame = performance.now();
  const loop = () => {
    frame(true);
    if (isRunning) requestAnimationFrame(loop);
  };
  requestAnimationFrame(loop);
}

start().catch((error) => {
  console.error("%s", failure ?? error.message);
  stop("The game cannot start", failure ?? error.message);
});
