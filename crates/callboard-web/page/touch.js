// The stick and the buttons that a game has asked for on a phone. To the game they are a gamepad.

/** They appear on a phone, and on any other device once it is touched. */
export function showControls({ has_stick, buttons }, send) {
  const panel = document.getElementById("touch");
  panel.classList.toggle("has-stick", has_stick);
  if (has_stick) addStick(panel, send);
  for (const [label, code] of buttons) {
    const button = addControl(panel, (event) => {
      if (event?.type !== "pointermove") send({ is: "key", code, down: event !== null });
    });
    button.textContent = label;
  }
  const show = () => {
    panel.hidden = false;
    send({ is: "touched" });
  };
  if (matchMedia("(pointer: coarse)").matches) show();
  addEventListener("pointerdown", (event) => event.pointerType === "touch" && show(), true);
}

/** `move` gets each event of the finger that holds it, and then `null`. */
function addControl(panel, move) {
  const control = panel.appendChild(document.createElement("div"));
  let finger = null;
  control.onpointerdown = (event) => {
    if (finger !== null) return;
    control.setPointerCapture((finger = event.pointerId));
    control.classList.add("held");
    move(event);
  };
  control.onpointermove = (event) => event.pointerId === finger && move(event);
  control.onpointerup = control.onpointercancel = (event) => {
    if (event.pointerId !== finger) return;
    finger = null;
    control.classList.remove("held");
    move(null);
  };
  // The game keeps the keyboard, and a long press opens no menu.
  control.onmousedown = control.oncontextmenu = (event) => event.preventDefault();
  return control;
}

function addStick(panel, send) {
  const stick = addControl(panel, (event) => {
    const { left, top, width } = stick.getBoundingClientRect();
    const reach = width / 3;
    const way = event ? [event.clientX - left, event.clientY - top].map((at) => (at - width / 2) / reach) : [0, 0];
    const tilt = way.map((part) => part / Math.max(1, Math.hypot(...way)));
    knob.style.translate = tilt.map((part) => `${part * reach}px`).join(" ");
    tilt.forEach((value, axis) => send({ is: "axis", pad: null, axis, value }));
  });
  const knob = stick.appendChild(document.createElement("div"));
  stick.classList.add("stick");
}
