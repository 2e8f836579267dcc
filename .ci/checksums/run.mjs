// Runs the wasm32 build. It has no standard output, so it leaves its text in memory between two marks.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
const memory = Buffer.from(instance.exports.memory.buffer);
const start = memory.indexOf("<".repeat(64)) + 64;
process.stdout.write(memory.subarray(start, memory.indexOf(">".repeat(64), start)));
