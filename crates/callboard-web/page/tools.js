// The page's own menu: full screen, and saves and replays to and from the player's disk.

const element = (id) => document.getElementById(id);
/** The game's own limit on a file. */
const MOST_BYTES = 258 << 20;

export class Tools {
  #files; #opened;
  #dialog = element("tools");

  constructor(files, send) {
    this.#files = files;
    const act = (id, action) => (element(id).onclick = () => (this.refuse(""), action()));
    act("open-tools", () => this.#show());
    act("close-tools", () => this.#dialog.close());
    act("download-save", () => send({ is: "download_save" }));
    act("download-replay", () => send({ is: "download_replay" }) || this.refuse("only a game on this machine is recorded"));
    act("open-file", () => element("file").click());
    act("fullscreen", () => {
      this.#dialog.close();
      send({ is: "fullscreen", on: document.fullscreenElement === null });
    });
    element("fullscreen").hidden = !document.fullscreenEnabled;
    this.#dialog.onclose = () => element("game").focus();
    element("file").onchange = async ({ target }) => {
      const [file] = target.files;
      try {
        if (file.size > MOST_BYTES) throw new Error("it is larger than any save or replay");
        this.#opened = new Uint8Array(await file.arrayBuffer());
        if (send({ is: "open_file" })) this.#dialog.close();
      } catch (error) {
        this.refuse(error.message);
      }
      target.value = "";
    };
  }

  #show() {
    const links = [];
    try {
      for (const [name] of this.#files.list().filter(([name]) => /\.(save|replay)$/.test(name)).sort()) {
        links.push(Object.assign(document.createElement("a"), { textContent: name, href: "#" }));
        links.at(-1).onclick = () => (this.download(name, this.#files.read(name)), false);
      }
    } catch (error) {
      this.refuse(error.message);
    }
    element("stored").replaceChildren(...links);
    this.#dialog.showModal();
  }

  hide() {
    this.#dialog.close();
    element("open-tools").hidden = element("touch").hidden = true;
  }

  refuse(why) {
    element("refusal").textContent = why && `That cannot be done: ${why}.`;
  }

  takeOpened() {
    const opened = this.#opened;
    this.#opened = undefined;
    return opened;
  }

  /** Makes a link download these bytes. */
  offer(link, name, bytes) {
    Object.assign(link, { download: name, href: URL.createObjectURL(new Blob([bytes])) });
  }

  download(name, bytes) {
    const link = document.createElement("a");
    this.offer(link, name, bytes);
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
