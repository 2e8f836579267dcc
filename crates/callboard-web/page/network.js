// WebSockets to the servers that the build lists, and the links that lead to a match.

/** Past this much that waits, either way, datagrams are lost as on any network. */
const [MOST_UNSENT_BYTES, MOST_UNREAD] = [256 << 10, 8192];

/** Reads a link's fragment, and erases it from the address bar and the history. */
export function takeLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!["room", "token", "server"].some((key) => link.has(key))) return null;
  history.replaceState(null, "", location.pathname + location.search);
  return link;
}

export class Network {
  #listed = JSON.parse(document.body.dataset.servers);
  /** The server that the last link has named, which is where its token goes. */
  #linked = null;
  #sockets = new Map();
  #lastNumber = 0;
  #onMessage;

  constructor(onMessage) {
    this.#onMessage = onMessage;
  }

  joinEvent(link) {
    this.#linked = link.get("server");
    // In a fragment, a plus reads as a space.
    const token = link.get("token")?.replaceAll(" ", "+") ?? null;
    return { is: "join", token, room: link.get("room"), name: link.get("name"), spectates: link.has("spectate") };
  }

  /** A server is named by its URL or its host. With no name it is the link's, or else the first. */
  connect(name) {
    [name, this.#linked] = [name ?? this.#linked, null];
    const isNamed = (url) => [url, new URL(url).href, new URL(url).host, new URL(url).hostname].includes(name);
    const url = name === null ? this.#listed[0] : this.#listed.find(isNamed);
    if (url === undefined) throw new Error(this.#listed.length ? `this page can join only ${this.#listed.join(" or ")}` : "this page lists no server");
    const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer", unread: [] });
    socket.onmessage = ({ data }) => {
      if (data.byteLength > 0 && socket.unread.length < MOST_UNREAD) socket.unread.push(new Uint8Array(data));
      this.#onMessage();
    };
    this.#sockets.set(++this.#lastNumber, socket);
    return this.#lastNumber;
  }

  send(number, datagram) {
    const socket = this.#sockets.get(number);
    if (socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MOST_UNSENT_BYTES) socket.send(datagram);
  }

  receive(number) {
    return this.#sockets.get(number)?.unread.shift();
  }

  disconnect(number) {
    this.#sockets.get(number)?.close();
    this.#sockets.delete(number);
  }

  close() {
    for (const number of this.#sockets.keys()) this.disconnect(number);
  }
}
