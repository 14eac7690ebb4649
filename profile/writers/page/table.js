// SPDX-License-Identifier: MIT OR GPL-2.0-only
// The functions of the zoomed box's samples, with their shares of all that are chosen.
class FunctionTable {
	static ROWS_AT_ONCE = 100;
	#totals = [];
	#nodes = new Map();
	#marks = {};
	#limit = FunctionTable.ROWS_AT_ONCE;

	constructor(profile, { onSort, onPick }) {
		Object.assign(this, { profile, onPick });
		const share = (name) => (row) => row[name][0];
		const change = (name) => (row) => row[name][0] - row[name][1];
		const changes = { "Δ self": change("self"), "Δ total": change("total") };
		this.columns = {
			Self: share("self"), Total: share("total"), ...(profile.isComparison ? changes : {}),
			Function: (row) => row.function.name,
		};
		for (const name of Object.keys(this.columns)) {
			const onclick = () => onSort(this.sort === name ? `-${name}` : name);
			element("columns").append(create("th", { scope: "col" }, create("button", { onclick }, name)));
		}
		element("more").onclick = () => {
			this.#limit += 5 * FunctionTable.ROWS_AT_ONCE;
			this.draw();
		};
	}

	// A stack counts once in a total, however often the function recurs in it.
	count(box) {
		const rows = [];
		for (const sample of box.samples) {
			for (let depth = 0; depth < sample.path.length; depth++) {
				const site = this.profile.sites[sample.path[depth]];
				const isLeaf = depth + 1 === sample.path.length;
				if (site.function.kind === "process" && !isLeaf)
					continue;
				const row = (rows[site.function.index] ??= { function: site.function, self: [0, 0], total: [0, 0] });
				row.self[sample.isBase] += isLeaf ? sample.weight : 0;
				row.total[sample.isBase] += row.last === sample ? 0 : sample.weight;
				row.isGuessed ||= site.isGuessed;
				row.last = sample;
			}
		}
		this.#totals = Object.values(rows).map((row) => ({ ...row, self: box.shares(row.self), total: box.shares(row.total) }));
		this.#limit = FunctionTable.ROWS_AT_ONCE;
	}

	#rowOf(row) {
		const cells = Object.entries(this.columns).slice(0, -1).map(([name, value]) => {
			const percent = (100 * value(row)).toFixed(2);
			return create("td", {}, name.startsWith("Δ") ? `${percent > 0 ? "+" : ""}${percent}` : `${percent}%`);
		});
		const marks = [
			{ kernel: "kernel", jit: "JIT" }[row.function.kind], row.isGuessed && "some inexact",
			this.profile.isComparison && !row.total[0] && "gone", this.profile.isComparison && !row.total[1] && "new",
		].filter(Boolean).map((mark) => ` [${mark}]`);
		const button = create("button", { onclick: () => this.onPick(row.function) }, row.function.name, marks.join(""));
		this.#nodes.set(row.function, create("tr", {}, ...cells, create("td", {}, button)));
		return this.#nodes.get(row.function);
	}

	// `sort` is a column's name, after a minus for the reverse. `matches` is null without a search.
	draw() {
		const isReversed = this.sort.startsWith("-");
		const asked = this.sort.slice(isReversed);
		const name = Object.hasOwn(this.columns, asked) ? asked : "Self";
		const value = this.columns[name];
		const sign = (name === "Function") === isReversed ? -1 : 1;
		const rows = this.#totals.filter((row) => !this.matches || this.matches[row.function.index]).sort((left, right) =>
			sign * ((value(left) > value(right)) - (value(left) < value(right))) || right.total[0] - left.total[0]);
		for (const header of element("columns").children)
			header.setAttribute("aria-sort", header.textContent !== name ? "none" : sign > 0 ? "ascending" : "descending");
		this.#nodes.clear();
		element("rows").replaceChildren(...rows.slice(0, this.#limit).map((row) => this.#rowOf(row)));
		Object.assign(element("more"), { hidden: rows.length <= this.#limit, textContent: `${rows.length - this.#limit} more` });
		this.mark({});
	}

	// Takes the function that is picked, the one that is pointed at, or both.
	mark(marks) {
		for (const [name, subject] of Object.entries(Object.assign(this.#marks, marks)))
			for (const [candidate, node] of this.#nodes)
				node.classList.toggle(name, candidate === subject);
	}
}
