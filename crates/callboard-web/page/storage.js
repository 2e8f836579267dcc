// The game's files in local storage. Each is one item, "callboard/GAME/FILE", which holds its time, a space and base64.

export class Files {
  game = "";

  #key(name) {
    return `callboard/${encodeURIComponent(this.game)}/${name}`;
  }

  /** Says in the player's words why the storage has refused. A refused write leaves the item as it was. */
  #use(work) {
    try {
      return work(localStorage);
    } catch (error) {
      throw new Error(error.name === "QuotaExceededError" ? "the browser's storage is full" : "the browser does not let this page store anything");
    }
  }

  #item(name) {
    const item = this.#use((storage) => storage.getItem(this.#key(name)));
    if (item === null) throw new Error("NotFound");
    return item;
  }

  read(name) {
    const item = this.#item(name);
    return Uint8Array.from(atob(item.slice(item.indexOf(" ") + 1)), (letter) => letter.charCodeAt(0));
  }

  write(name, bytes) {
    const letters = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    this.#use((storage) => storage.setItem(this.#key(name), `${Date.now()} ${btoa(letters)}`));
  }

  copy(from, to) {
    const item = this.#item(from);
    this.#use((storage) => storage.setItem(this.#key(to), item));
  }

  remove(name) {
    this.#item(name);
    this.#use((storage) => storage.removeItem(this.#key(name)));
  }

  /** Each name, with its time. */
  list() {
    const prefix = this.#key("");
    const keys = this.#use((storage) => Object.keys(storage)).filter((key) => key.startsWith(prefix));
    return keys.map((key) => key.slice(prefix.length)).map((name) => [name, Math.max(parseInt(this.#item(name)) || 0, 0)]);
  }
}
