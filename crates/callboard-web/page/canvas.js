// Paints the game's triangles with WebGL, at the display's own density.

const VERTEX_BYTES = 20;
const VERTEX_SHADER = `
  attribute vec2 position, uv; attribute vec4 color; uniform vec2 size; varying vec2 at; varying vec4 tint;
  void main() {
    at = uv;
    tint = vec4(color.rgb * color.a, color.a);
    gl_Position = vec4(position / size * vec2(2, -2) + vec2(-1, 1), 0, 1);
  }`;
const FRAGMENT_SHADER = `
  precision highp float; uniform sampler2D image; varying vec2 at; varying vec4 tint;
  void main() { gl_FragColor = texture2D(image, at) * tint; }`;

export class Canvas {
  #canvas; #send; #gl; #sizeUniform; #textures;
  #lastNumber = 0;
  #size = [1, 1];

  constructor(canvas, send) {
    [this.#canvas, this.#send] = [canvas, send];
    this.#gl = canvas.getContext("webgl", { alpha: false, antialias: false, depth: false });
    if (!this.#gl) throw new Error("This browser has no WebGL, or has it switched off. Turning on hardware acceleration may help.");
    this.#prepare();
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#prepare();
      send({ is: "context_restored" });
    });
  }

  isUsable() {
    return !this.#gl.isContextLost();
  }

  #prepare() {
    const gl = this.#gl;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL has failed: ${gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (const [name, count, type, offset] of [["position", 2, gl.FLOAT, 0], ["uv", 2, gl.FLOAT, 8], ["color", 4, gl.UNSIGNED_BYTE, 16]]) {
      const attribute = gl.getAttribLocation(program, name);
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, count, type, true, VERTEX_BYTES, offset);
    }
    this.#sizeUniform = gl.getUniformLocation(program, "size");
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.#textures = new Map();
    this.#add(0, 1, 1, false, new Uint8Array([255, 255, 255, 255]));
  }

  /** Follows the frame's size, and its density, which changes with the zoom and from one display to another. */
  watchSize() {
    const measure = () => {
      this.#size = [Math.max(this.#canvas.clientWidth, 1), Math.max(this.#canvas.clientHeight, 1)];
      [this.#canvas.width, this.#canvas.height] = this.#size.map((side) => Math.round(side * devicePixelRatio));
      this.#send({ is: "resized", size: this.#size, density: devicePixelRatio });
    };
    const watchDensity = () => {
      measure();
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
    };
    watchDensity();
    addEventListener("resize", measure);
  }

  texture({ width, height, is_smooth }, rgba) {
    return this.#add(++this.#lastNumber, width, height, is_smooth, rgba);
  }

  #add(number, width, height, isSmooth, source) {
    const gl = this.#gl;
    const most = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    if (Math.max(width, height) > most) throw new Error(`it is ${width}x${height}, and this display takes at most ${most} pixels a side`);
    this.#textures.set(number, gl.createTexture());
    gl.bindTexture(gl.TEXTURE_2D, this.#textures.get(number));
    const size = source instanceof Uint8Array ? [width, height, 0] : [];
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, ...size, gl.RGBA, gl.UNSIGNED_BYTE, source);
    // Pixel art stays sharp when it is magnified, and does not sparkle when it is shrunk.
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, isSmooth ? gl.LINEAR : gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
    return number;
  }

  textTexture({ text, height, align }) {
    const [sheet, lines] = [document.createElement("canvas"), text.split("\n")];
    // A line is higher than its letters.
    const [pen, font] = [sheet.getContext("2d"), `${height * 0.87}px sans-serif`];
    pen.font = font;
    const widths = lines.map((line) => pen.measureText(line).width);
    [sheet.width, sheet.height] = [Math.ceil(Math.max(1, ...widths)), height * lines.length];
    Object.assign(pen, { font, fillStyle: "#fff" });
    lines.forEach((line, at) => pen.fillText(line, (sheet.width - widths[at]) * align, (at + 0.8) * height));
    return [this.#add(++this.#lastNumber, sheet.width, sheet.height, true, sheet), [sheet.width, sheet.height]];
  }

  dropTexture(number) {
    this.#gl.deleteTexture(this.#textures.get(number) ?? null);
    this.#textures.delete(number);
  }

  paint({ area, batches }, vertices) {
    const gl = this.#gl;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const [left, top, right, bottom] = area.map((edge, at) => Math.round((edge * [width, height][at % 2]) / this.#size[at % 2]));
    gl.viewport(0, 0, width, height);
    gl.uniform2fv(this.#sizeUniform, this.#size);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(left, height - bottom, right - left, bottom - top);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STREAM_DRAW);
    let first = 0;
    for (const [texture, count] of batches) {
      gl.bindTexture(gl.TEXTURE_2D, this.#textures.get(texture));
      gl.drawArrays(gl.TRIANGLES, first, count);
      first += count;
    }
  }
}
