// The keyboard, the pointer, fingers and gamepads, and what the game asks of its window.

import { showControls } from "./touch.js";

const MOUSE_BUTTONS = ["MouseLeft", "MouseRight", "MouseMiddle", "MouseBack", "MouseForward"];
/** Menus use these, so they never scroll the page or take the keyboard from the game. */
const MENU_KEYS = /^(Arrow.*|Space|Page(Up|Down)|Home|End|Backspace|Enter|Tab)$/;
/** A touchpad scrolls by pixels, of which this many count as one line. */
const PIXELS_PER_LINE = 40;

export class Input {
  #canvas; #send;
  #field = document.getElementById("typing");
  #wishes = {};
  #mouseButtons = 0;
  /** By index, what each gamepad was last seen doing. */
  #gamepads = new Map();

  constructor(canvas, send) {
    [this.#canvas, this.#send] = [canvas, send];
  }

  async begin() {
    const [canvas, send] = [this.#canvas, this.#send];
    send({ is: "locale", locale: navigator.language });
    for (const target of [canvas, this.#field]) {
      target.addEventListener("keydown", (event) => this.#key(event, true));
      target.addEventListener("keyup", (event) => this.#key(event, false));
    }
    for (const kind of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
      canvas.addEventListener(kind, (event) => this.#pointer(event));
    }
    // A finger that lifts leaves the pointer where it was, so that a tap within one frame is a click there.
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && send({ is: "pointer", at: null }));
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      send({ is: "scroll", lines: -event.deltaY / (event.deltaMode === 0 ? PIXELS_PER_LINE : 1) });
    }, { passive: false });
    for (const kind of ["contextmenu", "mousedown"]) canvas.addEventListener(kind, (event) => event.preventDefault());
    // A phone shows its keyboard only for a field that gets the focus in a tap.
    canvas.addEventListener("click", () => this.#takeFocus());
    for (const kind of ["input", "compositionend"]) this.#field.addEventListener(kind, (event) => event.isComposing || this.#typed());

    const tellFocus = () => {
      const focused = !document.hidden && document.hasFocus() && [canvas, this.#field].includes(document.activeElement);
      send({ is: "focus", focused });
    };
    // While the focus passes from one element to another, neither has it.
    for (const kind of ["focus", "blur"]) addEventListener(kind, () => setTimeout(tellFocus), true);
    document.addEventListener("visibilitychange", tellFocus);
    document.addEventListener("fullscreenchange", () => send({ is: "fullscreen", on: document.fullscreenElement !== null }));
    this.#takeFocus();

    // Only some browsers tell the layout, and none in a frame from another site. The rest is learned from presses.
    const layout = await navigator.keyboard?.getLayoutMap().catch(() => undefined);
    layout?.forEach((label, code) => this.#label(code, label));
  }

  #takeFocus() {
    if (!document.querySelector("dialog[open]")) (this.#wishes.is_typing ? this.#field : this.#canvas).focus({ preventScroll: true });
  }

  #label(code, label) {
    if ([...label].length === 1) this.#send({ is: "label", code, label });
  }

  #key(event, down) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = event.target === this.#field;
    if (event.isComposing) return;
    if (down && !isShortcut && !event.shiftKey && !event.getModifierState("AltGraph")) this.#label(event.code, event.key.toLowerCase());
    // A phone's keyboard has no places, but does name Enter and Backspace.
    const code = event.code || (MENU_KEYS.test(event.key) ? event.key : "");
    const isTaken = this.#send({ is: "key", code, down });
    const types = event.key.length === 1 || event.key === "Dead";
    if (down && types && !isTyping && !isShortcut && event.key !== "Dead") this.#send({ is: "text", text: event.key });
    // Shift+Tab is left, so that the keyboard can leave a game that is set in a larger page.
    const leaves = code === "Tab" && event.shiftKey;
    if (!(isTyping && (types || isShortcut)) && !event.metaKey && !leaves && (isTaken || (MENU_KEYS.test(code) && !isShortcut))) {
      event.preventDefault();
    }
  }

  #typed() {
    this.#send({ is: "text", text: this.#field.value });
    this.#field.value = "";
  }

  #pointer(event) {
    if (!event.isPrimary) return;
    if (event.type === "pointerdown") {
      this.#canvas.setPointerCapture(event.pointerId);
      this.#takeFocus();
    }
    if (event.type !== "pointercancel") this.#send({ is: "pointer", at: [event.clientX, event.clientY] });
    MOUSE_BUTTONS.forEach((code, bit) => {
      if (((event.buttons ^ this.#mouseButtons) >> bit) & 1) this.#send({ is: "key", code, down: ((event.buttons >> bit) & 1) === 1 });
    });
    this.#mouseButtons = event.buttons;
  }

  /** Tells the game what its gamepads have done since the last frame. */
  poll() {
    let plugged = [];
    try {
      plugged = [...navigator.getGamepads()].filter((pad) => pad?.connected);
    } catch {
      // A page without TLS has no gamepads, nor has a frame that is not allowed them.
    }
    for (const pad of this.#gamepads.keys()) {
      if (!plugged.some(({ index }) => index === pad) && this.#gamepads.delete(pad)) this.#send({ is: "plugged", pad, plugged: false });
    }
    for (const { index: pad, buttons, axes } of plugged) {
      const [before, now] = [this.#gamepads.get(pad), { buttons: buttons.map((button) => button.pressed), axes: [...axes] }];
      if (!before) this.#send({ is: "plugged", pad, plugged: true });
      now.buttons.forEach((down, button) => down !== (before?.buttons[button] ?? false) && this.#send({ is: "button", pad, button, down }));
      now.axes.forEach((value, axis) => value !== (before?.axes[axis] ?? 0) && this.#send({ is: "axis", pad, axis, value }));
      this.#gamepads.set(pad, now);
    }
  }

  /** It is called from within the game, so whatever would send an event waits until that has returned. */
  follow(wishes) {
    const before = this.#wishes;
    this.#wishes = wishes;
    this.#canvas.style.cursor = wishes.cursor;
    queueMicrotask(async () => {
      if (before.buttons === undefined) showControls(wishes, this.#send);
      if (wishes.is_typing !== (before.is_typing ?? false)) this.#takeFocus();
      if (wishes.is_fullscreen === (before.is_fullscreen ?? false) || wishes.is_fullscreen === (document.fullscreenElement != null)) return;
      try {
        await (wishes.is_fullscreen ? document.documentElement.requestFullscreen() : document.exitFullscreen());
      } catch {
        this.#send({ is: "fullscreen", on: document.fullscreenElement != null });
      }
    });
  }
}
