// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Zoom and search. Names are read and written only as text.
"use strict";
(() => {
	const element = (id) => document.getElementById(id);
	const graph = element("frames");
	const narrowest = Number(graph.dataset.narrowest);
	const hint = "Click a frame to zoom, / to search, Escape to reset.";
	const everything = { start: 0, end: Number(graph.dataset.weight), y: -1 };

	// In document order, which puts each frame before its callees and goes left to right.
	const frames = new Map();
	for (const node of graph.children) {
		const start = Number(node.dataset.start);
		frames.set(node, {
			node,
			start,
			end: start + Number(node.dataset.weight),
			y: Number(node.getAttribute("y")),
			name: node.querySelector("text").textContent,
		});
	}

	function zoom(focus) {
		const scale = 100 / (focus.end - focus.start);
		for (const frame of frames.values()) {
			const start = Math.max(frame.start, focus.start);
			const width = (Math.min(frame.end, focus.end) - start) * scale;
			frame.node.classList.toggle("hidden", width < narrowest);
			if (width < narrowest)
				continue;
			frame.node.classList.toggle("caller", frame.y < focus.y);
			frame.node.setAttribute("x", `${(start - focus.start) * scale}%`);
			frame.node.setAttribute("width", `${width}%`);
		}
	}

	// `operator[` is no regular expression, but is worth finding.
	function matcher(query) {
		try {
			const pattern = new RegExp(query);
			return (name) => name.includes(query) || pattern.test(name);
		} catch {
			return (name) => name.includes(query);
		}
	}

	function search() {
		const query = element("search").value;
		const matches = matcher(query);
		let weight = 0;
		let covered = 0;
		for (const frame of frames.values()) {
			const found = query !== "" && matches(frame.name);
			frame.node.classList.toggle("match", found);
			// A match inside another adds nothing.
			if (found && frame.start >= covered) {
				weight += frame.end - frame.start;
				covered = frame.end;
			}
		}
		const share = ((100 * weight) / (everything.end || 1)).toFixed(2);
		element("matched").textContent = query ? `${share}% matched` : "";
	}

	function reset() {
		element("search").value = "";
		search();
		zoom(everything);
	}

	function describe(text) {
		element("details").textContent = text.replaceAll("\n", "  ·  ");
	}

	const frameOf = (event) => frames.get(event.target.closest("svg"));
	graph.addEventListener("click", (event) => zoom(frameOf(event)));
	graph.addEventListener("mouseover", (event) =>
		describe(frameOf(event).node.querySelector("title").textContent));
	graph.addEventListener("mouseleave", () => describe(hint));
	element("search").addEventListener("input", search);
	element("reset").addEventListener("click", reset);
	document.addEventListener("keydown", (event) => {
		if (event.key === "Escape") {
			reset();
		} else if (event.key === "/" && event.target !== element("search")) {
			event.preventDefault();
			element("search").focus();
		}
	});
	element("controls").hidden = false;
	describe(hint);
})();
