// Shows the regions that Python drew, and tells Python what the user did.
const LAYOUT = `
  <div class="columns">
    <div class="canvas">
      <div class="top"><div class="line toolbar" data-region="toolbar"></div>
        <div class="scores" data-region="scores"></div></div>
      <div class="frame"><div class="paper" data-region="tree"></div>
        <div class="zoom"><button type="button" data-zoom="out" aria-label="Zoom out">−</button
          ><button type="button" data-zoom="in" aria-label="Zoom in">+</button
          ><button type="button" data-zoom="fit">Fit</button></div>
        <div class="lost" role="status"><div class="line">
          <span class="offline">The controls appear when a Python kernel answers. This code builds the tree again.</span>
          <span class="refusal gone">The kernel has stopped or restarted. Run this code to get the tree back.</span>
          <span class="refusal silent">The kernel is busy, or has stopped.</span>
          <button type="button" data-copy>Copy code</button></div><div data-region="code"></div></div></div>
      <div class="trail" data-region="trail"></div></div>
    <div class="work"><div class="tabs" data-region="tabs"></div>
      <div data-region="panel"></div><div data-region="editor"></div></div></div>
  <p class="refusal" role="alert" data-region="message"></p>`;
const ABSOLUTE_ACTIONS = ["drag", "subtree"]; // each supersedes a queued action of its name
const PATIENCE = 3000; // milliseconds
const STEPS = {
  ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1,
  PageDown: -10, PageUp: 10, Home: -1e6, End: 1e6,
};

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "cartlit-builder live waiting tex2jax_ignore mathjax_ignore";
  root.innerHTML = LAYOUT;
  root.tabIndex = -1; // so that a click anywhere in the builder gives it the keyboard
  el.append(root);
  hideSnapshot(model, root);
  const view = Math.random();
  const paper = new Paper(root.querySelector(".paper"));
  const lists = new Lists(root);
  const shown = {};
  const queue = [];
  let isDragging = false;
  let isPressed = false;
  let silence;

  // One action is sent at a time, and stays first in the queue until its reply.
  function send(...action) {
    const isStale = ABSOLUTE_ACTIONS.includes(action[0]) && queue.length > 1 && queue.at(-1)[0] === action[0];
    if (isStale) queue.pop();
    if (queue.push(action) === 1) sendFirst();
  }
  function sendFirst() {
    root.ariaBusy = queue.length > 0;
    root.classList.remove("unanswered");
    clearTimeout(silence);
    if (!queue.length) return;
    silence = setTimeout(() => root.classList.add("unanswered"), PATIENCE);
    try {
      model.send({ view, action: queue[0] });
    } catch {
      lose();
    }
  }
  function lose() {
    root.classList.add("dead");
    root.ariaBusy = false;
  }
  function watch(kernel, status) {
    if (["restarting", "autorestarting", "dead"].includes(status)) lose();
  }
  function receive({ done }) {
    if (done !== view) return;
    if (queue.shift()[0] === "hello") {
      root.classList.remove("waiting");
      delete shown.tree;
    }
    if (!queue.length || !shown.tree) draw();
    sendFirst();
  }

  function draw() {
    // A control that is replaced while it is held down would lose its click or its drag.
    if (isPressed) return;
    const focused = root.contains(document.activeElement) ? document.activeElement : null;
    // While later actions are queued, a reply would reset the focused input to an older value.
    const deferred = queue.length > 1 && focused?.matches("input, select") && focused.closest("[data-region]").dataset.region;
    const changed = Object.entries(model.get("regions")).filter(([name, html]) => shown[name] !== html && name !== deferred);
    lists.remember();
    paper.remember();
    for (const [name, html] of changed) root.querySelector(`[data-region=${name}]`).innerHTML = shown[name] = html;
    lists.restore();
    if (changed.some(([name]) => name === "tree" || name === "trail") && !root.matches(".waiting")) {
      paper.show(root.querySelector("[data-selected]").dataset.selected);
      root.querySelector(".way").scrollTop = 1e6;
    }
    if (focused && (!focused.isConnected || focused.matches(".cartlit-node"))) {
      const key = focused.dataset.search ? "search" : "action";
      const controls = [...root.querySelectorAll(`[data-${key}]`)];
      const twin = controls.find((each) => each.dataset[key] === focused.dataset[key]);
      (twin ?? paper.selected)?.focus({ preventScroll: true });
    }
  }

  function drag(event) {
    const box = root.querySelector(".cut")?.getBoundingClientRect();
    if (box) send("drag", (event.clientX - box.left) / box.width);
  }
  root.addEventListener("pointerdown", (event) => {
    isPressed = !event.button && !!event.target.closest("button, input, .cartlit-node");
    if (event.button || !event.target.closest(".cut")) return;
    isDragging = true;
    root.setPointerCapture(event.pointerId);
    drag(event);
  });
  root.addEventListener("pointermove", (event) => isDragging && drag(event));
  root.addEventListener("lostpointercapture", () => {
    if (isDragging) root.querySelector(".cut")?.focus({ preventScroll: true });
    isDragging = false;
  });
  function actionOf(target) {
    const node = target.closest(".cartlit-node");
    if (node) {
      const number = Number(node.dataset.node);
      if (node.dataset.state === "folded") return ["fold", number, true];
      return target.closest(".handle") ? ["fold", number, false] : ["select", number];
    }
    const button = target.closest("button[data-action]");
    const action = button && JSON.parse(button.dataset.action);
    const found = action?.[0] === "all" && lists.found(button.parentElement);
    return found ? ["toggle", ...found.map((each) => JSON.parse(each.dataset.action)[1])] : action;
  }
  root.addEventListener("click", ({ target, detail }) => {
    if (target.matches("[data-copy]")) {
      getSelection().selectAllChildren(root.querySelector(".lost pre"));
      document.execCommand("copy"); // the clipboard's own API needs https
    }
    if (root.matches(".waiting")) return;
    if (target.dataset.zoom) paper.zoom(target.dataset.zoom);
    if (target.closest(".cartlit-node")) paper.selected?.focus({ preventScroll: true });
    // The second click of a double click would act on whatever the first put under the pointer.
    const action = (detail < 2 || target.matches("[data-repeatable]")) && actionOf(target);
    if (action) send(...action);
  });
  root.addEventListener("change", ({ target }) => {
    if (target.dataset.action) send(...JSON.parse(target.dataset.action), target.value);
  });

  function release() {
    if (!isPressed) return;
    isPressed = false;
    setTimeout(draw);
  }
  // Caught at the window, before JupyterLab takes the keys for its cells.
  function press(event) {
    const { target, key } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (!root.contains(target) || (key === "Enter" && (isCommand || event.shiftKey))) return;
    // JupyterLab matches shortcuts by `keyCode`, which is Latin under any keyboard layout.
    const letter = String.fromCharCode(event.keyCode);
    const isHistoryKey = isCommand && !event.altKey && "YZ".includes(letter);
    if (isCommand && !isHistoryKey) return;
    event.stopPropagation();
    if (isHistoryKey && (event.shiftKey || letter === "Y")) send("redo");
    else if (isHistoryKey && target.matches("input:not([type=range])") && target.value !== target.defaultValue) {
      target.value = target.defaultValue; // text that Python has not received
      target.dispatchEvent(new Event("input", { bubbles: true }));
    } else if (isHistoryKey) send("undo");
    else if (target.matches(".cut") && key in STEPS) send("nudge", STEPS[key]);
    else if (target.matches(".cut") && key === "Enter") event.repeat || send("apply");
    else if (target.matches(".cartlit-node") && key === " ") send("toggle_fold");
    else if (target.matches(".cartlit-node") && key.startsWith("Arrow")) send("move", key);
    else if (target.matches(".cartlit-node") && key === "Enter") root.querySelector(".ranking button")?.focus();
    else if (target.matches(".cartlit-node") && key === "Delete") send("prune");
    else return;
    event.preventDefault();
  }

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  window.addEventListener("keydown", press, options);
  window.addEventListener("pointerup", release, options);
  window.addEventListener("pointercancel", release, options);
  model.on("change:regions", draw);
  model.on("msg:custom", receive);
  // Only JupyterLab and Notebook show their kernel. Elsewhere, silence gives it away.
  const kernel = model.widget_manager?.kernel;
  kernel?.statusChanged?.connect(watch);
  kernel?.disposed?.connect(lose);
  draw();
  send("hello");
  return () => {
    listening.abort();
    clearTimeout(silence);
    kernel?.statusChanged?.disconnect(watch);
    kernel?.disposed?.disconnect(lose);
  };
}

export default { initialize: relaySnapshotUpdates, render };
