// Runs in a worker: start Python from the parts that the page carries, then pass each question to answers.py.

const HOME = "https://parts.invalid/";

async function unpacked(text) {
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function start(parts) {
  const script = async (name) => {
    const source = new TextDecoder().decode(await unpacked(parts[name]));
    return import(`data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`);
  };
  // Pyodide fetches its own files. They come from memory, and never from a network.
  self.fetch = async (address) => {
    const content = await unpacked(parts[String(address).slice(HOME.length)]);
    return new Response(content, { headers: { "Content-Type": "application/wasm" } });
  };

  postMessage({ progress: [0.4, "Starting Python…"] });
  const packages = unpacked(parts["packages.zip"]);
  const [{ loadPyodide }, core] = await Promise.all([script("pyodide.mjs"), script("pyodide.asm.mjs")]);
  const python = await loadPyodide({ indexURL: HOME, createPyodideModule: core.default, stdin: () => null });
  postMessage({ progress: [0.65, "Loading NumPy…"] });
  python.unpackArchive(await packages, "zip");
  python.pyimport("numpy");
  postMessage({ progress: [0.85, "Loading gd-regression…"] });
  return python.pyimport("gd_regression.pictures.playground.answers").answer;
}

let started;
self.onmessage = async ({ data: { parts, question, values } }) => {
  if (parts) return (started = start(parts));
  try {
    postMessage({ reply: (await started)(question, values) });
  } catch (failure) {
    const error = `Python failed: ${String(failure.message).trim().split("\n").at(-1)}`;
    postMessage({ reply: JSON.stringify({ error }) });
  }
};
