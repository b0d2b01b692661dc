// Runs Python off the page's thread. Each request is some code, and a value for `given`.
// It posts `{share, stage}` while it starts, and then a `{result}` or an `{error}` for each.
const ARCHIVES = ["numpy.zip", "cartlit.zip"];
const DOWNLOAD_SHARE = 0.6;
const RUN = `
import json
from pyodide.code import eval_code

scope = {}

def run(code, given):
    scope["given"] = json.loads(given)
    return json.dumps(eval_code(code, scope))

run`;

// Pyodide fetches its own files, reports no progress, and waits for ever if one is lost.
function watchDownloads(total, fail) {
  const plainFetch = fetch;
  let received = 0;
  async function count(response) {
    if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
    const reader = response.clone().body.getReader();
    for (let part; !(part = await reader.read()).done; ) {
      received += part.value.length;
      const stage = received < total ? "Fetching Python" : "Starting Python";
      postMessage({ share: (DOWNLOAD_SHARE * received) / total, stage });
    }
  }
  self.fetch = (...request) => {
    const response = plainFetch(...request);
    response.then(count).catch(fail);
    return response;
  };
}

async function start() {
  // A page and the code that reads it must be of the same build.
  const fresh = { cache: "no-cache" };
  const { bytes } = await (await fetch("size.json", fresh)).json();
  const failure = new Promise((_, fail) => watchDownloads(bytes, fail));
  const loading = Promise.all([
    import("./pyodide/pyodide.mjs").then(({ loadPyodide }) => loadPyodide()),
    ...ARCHIVES.map(async (name) => (await fetch(name, fresh)).arrayBuffer()),
  ]);
  const [pyodide, ...archives] = await Promise.race([loading, failure]);
  postMessage({ share: 0.7, stage: "Loading NumPy" });
  for (const archive of archives) pyodide.unpackArchive(archive, "zip");
  pyodide.runPython("import numpy");
  postMessage({ share: 0.85, stage: "Loading cartlit" });
  return pyodide.runPython(RUN);
}

const started = start();
onmessage = async ({ data: { code, given } }) => {
  try {
    postMessage({ result: JSON.parse((await started)(code, JSON.stringify(given ?? null))) });
  } catch (error) {
    postMessage({ error: error.message ?? String(error) });
  }
};
