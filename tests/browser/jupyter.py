"""Run a real Jupyter server on the loopback interface, and drive its notebook."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from tools.contents import ROOT

LAPTOP = {"width": 1366, "height": 768}
TIMEOUT_MS = 60_000  # a kernel on a loaded machine
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
CONNECTED = """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session
    ?.kernel?.connectionStatus === "connected" """
RUN_CELL = """async ([code, index]) => {
    const {content} = jupyterapp.shell.currentWidget;
    const {model} = content.widgets[content.activeCellIndex = index];
    model.sharedModel.setSource(code);
    await jupyterapp.commands.execute("notebook:run-cell");
    return model.outputs.toJSON()
        .map(each => each.text ?? each.traceback ?? "").join("").trim();
}"""
DELAY_ACTIONS = """() => {
    const {send} = WebSocket.prototype, delayed = [];
    WebSocket.prototype.send = function (data) {
        const text = typeof data === "string" ? data : new TextDecoder().decode(data);
        if (text.includes('"action":')) delayed.push(() => send.call(this, data));
        else send.call(this, data);
    };
    return {
        delayed,
        sendNext: () => delayed.shift()?.(),
        restore: () => { WebSocket.prototype.send = send; },
    };
}"""


@contextmanager
def jupyter_server(folder):
    """Serve a notebook of two cells. In `address(route)`, pick a front end."""
    token = secrets.token_hex()
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell() for _ in range(2)],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    nbformat.write(notebook, folder / "work.ipynb")
    for name, values in SETTINGS.items():
        path = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    places = {
        "PYTHONPATH": ROOT,
        "JUPYTER_CONFIG_DIR": folder / "config",
        "JUPYTER_DATA_DIR": folder / "data",  # holds the notebooks' signatures
        "JUPYTER_RUNTIME_DIR": folder / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": folder / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": folder / "workspaces",
    }
    options = (
        f"--no-browser --allow-root --ip=127.0.0.1 --port={port} "
        "--expose-app-in-browser --JupyterNotebookApp.expose_app_in_browser=True "
        f"--IdentityProvider.token={token} --ServerApp.port_retries=0 "
        "--LabApp.extension_manager=readonly --log-level=ERROR"
    )
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options.split()],
        cwd=folder,
        env=os.environ | {name: str(path) for name, path in places.items()},
    )

    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None, "JupyterLab did not start"
            time.sleep(0.1)
        home = f"http://127.0.0.1:{port}"
        yield lambda route, page="work.ipynb": f"{home}/{route}/{page}?token={token}"
    finally:
        server.terminate()
        server.wait(30)


class Notebook:
    """An open notebook. Its first cell shows builders, and its second asks Python."""

    def __init__(self, page):
        self.page = page
        page.set_viewport_size(LAPTOP)
        page.set_default_timeout(TIMEOUT_MS)
        page.wait_for_function(CONNECTED, timeout=90_000)

    def run(self, code, index=1):
        """Run code in a cell, and return the text that it prints."""
        return self.page.evaluate(RUN_CELL, [code, index])

    def get_source(self, index):
        """Return the code of the cell at `index`."""
        return self.page.evaluate(
            "index => jupyterapp.shell.currentWidget.model.cells.get(index)"
            ".sharedModel.getSource()",
            index,
        )

    def show(self, code):
        """Run code that shows builders, and return them once they are live."""
        assert self.run(code, 0) == ""
        builders = self.page.locator(".cartlit-builder")
        builders.first.wait_for()
        waiting = self.page.locator(".cartlit-builder.waiting")
        expect(waiting).to_have_count(0, timeout=TIMEOUT_MS)
        builders.first.evaluate("box => box.scrollIntoView()")
        return [Builder(each) for each in builders.all()]


class Builder:
    """One builder on a page. Each action waits for Python's answer."""

    def __init__(self, root):
        self.root, self.page, self.find = root, root.page, root.locator
        self.cards = root.locator(".cartlit-node")
        self.threshold = root.get_by_label("Threshold")

    def settle(self):
        expect(self.root).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_MS)

    def click(self, target):
        """Click a locator, or the last button whose name holds a text."""
        if isinstance(target, str):
            controls = self.find(".toolbar, .work, .zoom")
            target = controls.get_by_role("button", name=target).last
        target.click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    @contextmanager
    def delay_actions(self):
        """Keep actions from the kernel until the block ends, as if it were busy.

        Yields a function that delivers one action and waits until the next is sent.
        """
        transport = self.page.evaluate_handle(DELAY_ACTIONS)

        def deliver_action():
            transport.evaluate("transport => transport.sendNext()")
            self.page.wait_for_function("each => each.delayed.length", arg=transport)

        try:
            yield deliver_action
        finally:
            transport.evaluate("each => { each.restore(); each.sendNext(); }")
        self.settle()

    def card(self, node, part=".cartlit-box"):
        return self.find(f'[data-node="{node}"] {part}')
