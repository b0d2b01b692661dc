// The builders and exercises on a page. Nothing of Python is fetched until one is used.
{
  const HERE = document.currentScript.src;
  const PATIENCE = 4000; // milliseconds
  const OBSTACLE = !window.WebAssembly
    ? "This needs WebAssembly, which is switched off in this browser."
    : location.protocol === "file:"
      ? "A page opened from disk cannot start Python. Serve the site's folder with: python -m http.server"
      : "";

  // One worker, which takes one request at a time and starts with the first.
  class Python {
    constructor(onProgress) {
      this.onProgress = onProgress;
    }

    run(code, given) {
      this.worker ??= new Worker(new URL("worker.js", HERE), { type: "module" });
      return new Promise((resolve, reject) => {
        this.reject = reject;
        this.worker.onerror = ({ message }) => this.stop(`Python failed: ${message ?? "it could not be fetched."}`);
        this.worker.onmessage = ({ data }) => {
          if ("stage" in data) this.onProgress(data);
          else if ("result" in data) resolve(data.result);
          else this.stop(`Python failed: ${data.error.trim().split("\n").at(-1)}`);
        };
        this.worker.postMessage({ code, given });
      });
    }

    stop(reason) {
      this.worker?.terminate();
      this.worker = null;
      this.reject?.(new Error(reason));
    }
  }

  // An element with a line of controls: a button that calls `go`, progress, and Stop.
  class Runner extends HTMLElement {
    equip(label, hint) {
      const bar = document.createElement("div");
      bar.className = "python-bar";
      bar.innerHTML = `<button type="button" class="go">${label}</button>
        <button type="button" class="stop" hidden>Stop</button>
        <progress aria-label="Starting Python" hidden></progress><span role="status"></span>`;
      [this.goButton, this.stopButton, this.progress, this.status] = bar.children;
      this.status.textContent = OBSTACLE || hint;
      this.goButton.hidden = !!OBSTACLE;
      this.goButton.onclick = () => this.ariaBusy === "true" || this.go();
      this.stopButton.onclick = () => this.python.stop("Stopped.");
      this.python = new Python(({ share, stage }) => {
        this.progress.value = share;
        this.status.textContent = `${stage}…`;
      });
      return bar;
    }

    // Runs the code that readies a new worker, behind the progress bar.
    async start(code, given) {
      this.progress.value = 0;
      this.progress.hidden = this.stopButton.hidden = false;
      this.status.textContent = "Fetching Python…";
      return this.wait(code, given);
    }

    // Runs code, and offers to stop it, with this `remark`, if it takes long.
    async run(code, given, remark) {
      const timer = setTimeout(() => {
        this.stopButton.hidden = false;
        this.status.textContent = remark;
      }, PATIENCE);
      return this.wait(code, given).finally(() => clearTimeout(timer));
    }

    async wait(code, given) {
      this.ariaBusy = true;
      try {
        const result = await this.python.run(code, given);
        this.status.textContent = "";
        return result;
      } finally {
        this.ariaBusy = false;
        this.progress.hidden = this.stopButton.hidden = true;
      }
    }
  }

  const OPEN_BUILDER = `
from cartlit.widgets.builder.page import PageBuilder
builder = PageBuilder(given["packed"])
for action in given["done"]:
    builder.answer(*action)
builder.answer("hello")`;

  class Builder extends Runner {
    connectedCallback() {
      this.picture = this.querySelector(".cartlit-builder");
      this.done = []; // a builder that was stopped takes these actions again
      this.append(this.equip("Start the builder", "It runs in your browser, after a download of about 10 MB."));
    }

    async go() {
      try {
        const packed = this.querySelector("script").textContent;
        this.regions = await this.start(OPEN_BUILDER, { packed, done: this.done });
        const { default: view } = await import(new URL("builder.js", HERE));
        this.listeners = {};
        this.close = view.render({ model: this.model, el: this });
        this.picture.remove();
        this.picture = this.lastElementChild;
        this.prepend(this.picture);
        if (document.activeElement === this.goButton) this.picture.focus();
        this.goButton.hidden = true;
      } catch (error) {
        this.status.textContent = error.message;
      }
    }

    // What the view asks of a notebook's widget.
    get model() {
      return {
        get: (name) => (name === "regions" ? this.regions : undefined),
        on: (event, listener) => (this.listeners[event] = listener),
        send: (message) => this.answer(message),
      };
    }

    async answer({ view, action }) {
      try {
        this.regions = await this.run("builder.answer(*given)", action, "Still working: in a page, Python is not compiled.");
        this.done.push(action);
        this.listeners["change:regions"]();
        this.listeners["msg:custom"]({ done: view });
      } catch (error) {
        this.close();
        this.picture.inert = true;
        this.goButton.hidden = false;
        this.status.textContent = `${error.message} Start the builder to go on from the tree above.`;
      }
    }
  }

  const OPEN_EXERCISE = "from exercises.marking import Marker; marker = Marker(given)";

  class Exercise extends Runner {
    connectedCallback() {
      this.editor = this.querySelector("textarea");
      this.editor.after(this.equip("Check", "It runs in your browser. The first check downloads about 10 MB."));
      this.editor.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.enter(event));
    }

    enter(event) {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey || event.shiftKey) return OBSTACLE || this.goButton.click();
      const line = this.editor.value.slice(0, this.editor.selectionStart).split("\n").at(-1);
      const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
      document.execCommand("insertText", false, `\n${indent}`); // which Undo can take back
    }

    async go() {
      const report = this.querySelector(".report");
      report.replaceChildren();
      try {
        if (!this.python.worker) await this.start(OPEN_EXERCISE, this.dataset.name);
        this.status.textContent = "Checking…";
        report.innerHTML = await this.run("marker.report(given)", this.editor.value, "Still running. Is there an endless loop?");
      } catch (error) {
        this.status.textContent = error.message;
      }
    }
  }

  document.addEventListener("DOMContentLoaded", () => {
    customElements.define("cartlit-builder", Builder);
    customElements.define("cartlit-exercise", Exercise);
  });
}
