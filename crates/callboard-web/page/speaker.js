// Plays the game's mix. A browser allows sound only after the first press, and until then the mix is let run unheard.

/** How far the mix is kept ahead of the speaker, in seconds. Slow frames make it longer, so that they leave no gaps. */
const [LEAST_LEAD, MOST_LEAD] = [0.06, 0.3];
const UNHEARD_RATE = 8000;

export class Speaker {
  #context;
  #isClosed = false;
  /** The number of the sample that comes next, on the context's clock. */
  #next = 0;
  #lead = LEAST_LEAD;

  constructor() {
    const open = () => {
      if (this.#isClosed || !window.AudioContext || navigator.userActivation?.isActive === false) return;
      this.#context ??= new AudioContext();
      if (this.#context.state !== "running") this.#context.resume();
    };
    for (const kind of ["keydown", "pointerdown", "pointerup"]) addEventListener(kind, open, true);
  }

  #isHeard() {
    return this.#context?.state === "running" && !document.hidden;
  }

  /** How many samples a frame of this length should bring. */
  wanted(seconds) {
    if (!this.#isHeard()) return { samples: Math.round(Math.min(seconds, 1) * UNHEARD_RATE), rate: UNHEARD_RATE };
    const { currentTime, sampleRate: rate } = this.#context;
    this.#lead = Math.min(Math.max(LEAST_LEAD, 2 * seconds, this.#lead - seconds / 50), MOST_LEAD);
    if (this.#next < currentTime * rate) this.#next = Math.ceil((currentTime + LEAST_LEAD / 3) * rate);
    return { samples: Math.max(0, Math.floor((currentTime + this.#lead) * rate) - this.#next), rate };
  }

  queue(bytes) {
    if (!this.#isHeard()) return;
    const [context, pairs] = [this.#context, new Float32Array(bytes.slice().buffer)];
    const buffer = context.createBuffer(2, pairs.length / 2, context.sampleRate);
    for (const side of [0, 1]) buffer.copyToChannel(pairs.filter((_, at) => at % 2 === side), side);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next / context.sampleRate);
    this.#next += buffer.length;
  }

  close() {
    if (!this.#isClosed) this.#context?.close();
    this.#isClosed = true;
  }
}
