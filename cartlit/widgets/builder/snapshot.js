// The snapshot is the cell output that a notebook saves beside the widget: see snapshot.py.

// Hides the snapshot for as long as `root` is in the document.
function hideSnapshot(model, root) {
  const style = document.createElement("style");
  style.textContent = `[data-snapshot="${model.get("snapshot_id")}"] { display: none; }`;
  root.append(style);
}

// JupyterLab forgets display ids when it reopens a notebook, though the kernel and the
// widget may live on. This applies the updates that it would then drop.
function relaySnapshotUpdates({ model }) {
  const { kernel, context } = model.widget_manager ?? {};
  const isOwnSnapshot = ({ metadata }) => metadata?.cartlit_snapshot === model.get("snapshot_id");
  function updateOutputs(sender, { header, content }) {
    if (header.msg_type !== "update_display_data" || !isOwnSnapshot(content)) return;
    const { data, metadata } = content;
    for (const { outputs } of context?.model.cells ?? []) {
      for (let index = 0; index < outputs?.length; index++) {
        const output = outputs.get(index);
        if (isOwnSnapshot(output) && output.data["text/html"] !== data["text/html"]) {
          outputs.set(index, { output_type: "display_data", data, metadata });
        }
      }
    }
  }
  kernel?.iopubMessage?.connect(updateOutputs);
  return () => kernel?.iopubMessage?.disconnect(updateOutputs);
}
