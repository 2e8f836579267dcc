// Fetches the game's program, and unpacks it if it is a release.

/** Compiles the program, and meanwhile shows how much of it has come. */
export async function loadProgram(progress) {
  const { program, bytes } = document.body.dataset;
  // The length is the build's own, since a server that compresses says nothing of it.
  progress.max = Number(bytes);
  const fetched = download(program, (length) => (progress.value += length));
  if (program.endsWith(".wasm")) return WebAssembly.compile(await fetched);
  return WebAssembly.compile(await unpack(...(await Promise.all([download("unpack.wasm"), fetched]))));
}

async function download(name, onProgress) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`Its program could not be fetched: the server answered ${response.status}.`);
  const [reader, parts] = [response.body.getReader(), []];
  for (let part; !(part = await reader.read()).done; ) {
    parts.push(part.value);
    onProgress?.(part.value.length);
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

/** The unpacker is the crate callboard-unpack. Its memory moves as it grows, so each view of it is made anew. */
async function unpack(unpacker, packed) {
  const { reserve, unpack, unpacked, memory } = (await WebAssembly.instantiate(unpacker)).instance.exports;
  const at = reserve(packed.length);
  new Uint8Array(memory.buffer).set(packed, at);
  const length = unpack();
  if (length === 0) throw new Error("Its program is damaged, or was cut short on the way.");
  return new Uint8Array(memory.buffer, unpacked(), length);
}
