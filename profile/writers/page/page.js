// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Joins the parts. The address holds the whole view, so Back, Forward and reload all just apply it.
(() => {
	const HELP = "Click a frame to zoom, or use Tab, the arrows and Enter. / searches, and Escape resets.";
	const DEFAULTS = { process: "", thread: "", inverted: "", zoom: "", search: "", picked: "", sort: "Self" };
	const profile = new Profile(element("texts").textContent.split("\n"), JSON.parse(element("numbers").textContent));
	const search = new Search(profile.functions.map(({ name }) => name));
	let view = {};
	let root = null;

	const graph = new Graph({ onZoom: (box) => go({ zoom: box.key }), onPoint: point });
	const table = new FunctionTable(profile, {
		onSort: (sort) => go({ sort }, "replace"),
		onPick: ({ index }) => go({ picked: view.picked === `${index}` ? "" : `${index}` }, "replace"),
	});

	// Once the pointer has left the graph, the details of the zoomed or focused box stay to be copied.
	function point(box) {
		box ??= graph.hasFocus || graph.zoomed.parent ? graph.cursor : null;
		const text = box ? box.describe() : HELP;
		if (element("details").textContent !== text)
			element("details").textContent = text;
		table.mark({ pointed: box?.function });
	}

	// Gives the samples of the one that is chosen.
	function offer(member, samples, all) {
		const weights = new Map();
		for (const sample of samples)
			weights.set(sample[member], (weights.get(sample[member]) ?? 0) + sample.weight);
		const options = document.createDocumentFragment();
		options.append(create("option", { value: "" }, all));
		for (const [name] of [...weights].sort((left, right) => right[1] - left[1]))
			options.append(create("option", { value: name }, name));
		element(member).replaceChildren(options);
		element(member).value = weights.has(view[member]) ? view[member] : "";
		return weights.has(view[member]) ? samples.filter((sample) => sample[member] === view[member]) : samples;
	}

	function showMatches(matches, remark) {
		const isMatch = (site) => matches[profile.sites[site].function.index];
		const weights = [0, 0];
		for (const sample of view.search ? root.samples : [])
			weights[sample.isBase] += sample.path.some(isMatch) ? sample.weight : 0;
		const [now, before] = root.shares(weights).map((share) => `${(100 * share).toFixed(2)}%`);
		element("matched").textContent = !view.search ? "" :
			`${remark}${now} matched${profile.isComparison ? `; ${before} in the base` : ""}`;
		graph.matches = matches;
		table.matches = view.search ? matches : null;
		graph.draw();
		table.draw();
	}

	function apply(next) {
		const last = view;
		const changed = (...names) => names.some((name) => last[name] !== next[name]);
		view = next;
		const hasNewRoot = changed("process", "thread", "inverted");
		if (hasNewRoot)
			root = Box.root(profile, offer("thread", offer("process", profile.samples, "All processes"), "All threads"), !!view.inverted);
		element("inverted").checked = !!view.inverted;
		if (element("search").value !== view.search)
			element("search").value = view.search;
		graph.picked = view.picked ? profile.functions[Number(view.picked)] : null;
		table.mark({ picked: graph.picked });
		table.sort = view.sort;
		if (hasNewRoot || changed("zoom")) {
			graph.show(root.find(view.zoom));
			table.count(graph.zoomed);
			point(null);
		} else if (changed("picked")) {
			graph.draw();
		}
		if (hasNewRoot || changed("zoom", "sort"))
			table.draw();
		if (hasNewRoot || changed("search"))
			search.run(view.search, showMatches);
	}

	function go(changes, how = "push") {
		const next = { ...view, ...changes };
		if (Object.keys(changes).every((name) => next[name] === view[name]))
			return;
		const address = `#${new URLSearchParams(Object.entries(next).filter(([name, value]) => value !== DEFAULTS[name]))}`;
		try {
			history[`${how}State`](null, "", address);
		} catch {
			// A sandboxed frame has no history, and the view works without.
		}
		apply(next);
	}

	const applyAddress = () => apply({ ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

	element("process").onchange = ({ target }) => go({ process: target.value, thread: "", zoom: "" });
	element("thread").onchange = ({ target }) => go({ thread: target.value, zoom: "" });
	element("inverted").onchange = ({ target }) => go({ inverted: target.checked ? "1" : "", zoom: "" });
	element("search").oninput = ({ target }) => go({ search: target.value }, view.search ? "replace" : "push");
	element("reset").onclick = () => go(DEFAULTS);
	addEventListener("popstate", applyAddress);
	document.addEventListener("keydown", (event) => {
		const isInSearch = event.target === element("search");
		if (event.key === "Escape") {
			go(isInSearch ? { search: "" } : { search: "", zoom: "", picked: "" });
		} else if (event.key === "/" && !isInSearch && !event.ctrlKey && !event.metaKey) {
			event.preventDefault();
			element("search").focus();
		}
	});
	document.addEventListener("copy", (event) => {
		if (!graph.hasFocus || !getSelection().isCollapsed)
			return;
		event.clipboardData.setData("text/plain", element("details").textContent);
		event.preventDefault();
	});

	element("heading").textContent = element("total").textContent;
	for (const key of element("still").querySelectorAll("g"))
		element("legend").append(create("span", { className: key.getAttribute("class") }, key.textContent));
	for (const hint of element("still").querySelectorAll(".hint"))
		element("hints").append(create("li", {}, hint.textContent));
	for (const id of ["still", "texts", "numbers"])
		element(id).remove();
	element("root").classList.add("is-live");
	element("holder").removeAttribute("display");
	applyAddress();
})();
