// SPDX-License-Identifier: MIT OR GPL-2.0-only
// A regular expression can take for ever, and only a worker can be stopped.
class Search {
	static PATIENCE_MS = 1000;
	#worker = null;
	#timer = 0;

	constructor(names) {
		this.names = names;
	}

	// Calls `done` with whether each name matches, and any remark. A newer search replaces this one.
	run(query, done) {
		// `operator[]` is worth finding, whatever it means as a pattern.
		const asText = this.names.map((name) => query !== "" && name.includes(query));
		const finish = (matches, remark = "") => {
			this.#stop();
			done(asText.map((isFound, i) => isFound || matches[i]), remark);
		};
		this.#stop();
		if (!/[\\^$.*+?()[\]{}|]/.test(query))
			return finish([]);
		try {
			RegExp(query);
		} catch {
			return finish([], "Not a valid pattern. As plain text: ");
		}
		const code = "postMessage(null); onmessage = ({ data: [query, names] }) => {" +
			"const pattern = RegExp(query); postMessage(names.map((name) => pattern.test(name))); }";
		const address = URL.createObjectURL(new Blob([code]));
		this.#worker = new Worker(address);
		URL.revokeObjectURL(address);
		this.#worker.onerror = () => finish([], "Patterns are blocked here. As plain text: ");
		this.#worker.onmessage = ({ data }) => {
			if (data)
				return finish(data);
			this.#timer = setTimeout(() => finish([], "The pattern is too slow. As plain text: "), Search.PATIENCE_MS);
			this.#worker.postMessage([query, this.names]);
		};
	}

	#stop() {
		clearTimeout(this.#timer);
		this.#worker?.terminate();
		this.#worker = null;
	}
}
