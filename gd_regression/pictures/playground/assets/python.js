// Two Pythons, each in a worker. One only draws. The other judges and runs the reader's code, and may take its time.

const arrived = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

class Python {
  onProgress = () => {};
  #worker;
  #current;
  #waiting = new Map();

  async start() {
    await arrived;
    const scripts = [...document.querySelectorAll("[data-part]")];
    this.#worker = new Worker(import.meta.resolve("worker.js"), { type: "module" });
    this.#worker.onmessage = ({ data }) => (data.progress ? this.onProgress(...data.progress) : this.#finish(JSON.parse(data.reply)));
    this.#worker.onerror = () => this.#finish({ error: "Python cannot start in this browser. Try a newer one." });
    this.#worker.postMessage({ parts: Object.fromEntries(scripts.map((script) => [script.dataset.part, script.text])) });
    this.#next();
  }

  /** The reply of a function in answers.py; or null, if the same is asked again before this one's turn has come. */
  ask(question, values) {
    this.#waiting.get(question)?.resolve(null);
    return new Promise((resolve) => {
      this.#waiting.set(question, { values: JSON.stringify(values), resolve });
      this.#next();
    });
  }

  /** The only way to stop an endless loop. All that the reader has made is in the page, so nothing is lost. */
  restart() {
    this.#waiting.get("loop")?.resolve(null);
    this.#waiting.delete("loop");
    if (!this.#worker) return;
    this.#worker.terminate();
    this.#worker = undefined;
    this.#finish(null);
    this.start();
  }

  #next() {
    if (!this.#worker || this.#current || !this.#waiting.size) return;
    const [[question, { values, resolve }]] = this.#waiting;
    this.#waiting.delete(question);
    this.#current = resolve;
    this.#worker.postMessage({ question, values });
  }

  #finish(reply) {
    this.#current?.(reply);
    this.#current = undefined;
    this.#next();
  }
}

export const drawer = new Python();
export const judge = new Python();
