// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Added to the flame graph of the records in profile-formats.exp, this acts as its user.
"use strict";
window.addEventListener("load", () => {
	const results = [];
	const check = (name, passed) => results.push(`${passed ? "PASS" : "FAIL"}: ${name}`);
	const element = (id) => document.getElementById(id);
	const frames = [...element("frames").children];
	const nameOf = (frame) => frame.querySelector("text").textContent;
	const frame = (name) => frames.find((candidate) => nameOf(candidate) === name);
	const box = (name) => frame(name).querySelector("rect").getBoundingClientRect();
	const fill = (name) => getComputedStyle(frame(name).querySelector("rect")).fill;
	const whole = document.querySelector("svg").getBoundingClientRect().width;
	const spans = (name, share) => Math.abs(box(name).width - share * whole) < 1;
	const act = (name, type) => {
		const { x, y, width, height } = box(name);
		document.elementFromPoint(x + width / 2, y + height / 2)
			.dispatchEvent(new MouseEvent(type, { bubbles: true }));
	};
	const search = (query) => {
		element("search").value = query;
		element("search").dispatchEvent(new Event("input"));
		return element("matched").textContent;
	};

	check("widths follow weights", spans("main", 0.8) && spans("parse", 0.5));
	check("a callee lies under its caller",
		box("parse").x === box("main").x && Math.abs(box("parse").y - box("main").bottom) < 1);
	check("a guess is striped", fill("lucky (inexact)").includes("#stripes"));
	check("kernel frames have another colour", fill("vfs_read") !== fill("parse"));
	act("parse", "mouseover");
	check("hover tells the share", element("details").textContent.includes("50.00%, 505.1 ms"));
	act("parse", "click");
	check("zoom widens the frame, its callers and its callees",
		spans("parse", 1) && spans("main", 1) && spans("vfs_read", 0.4));
	check("zoom hides the rest", spans("lucky (inexact)", 0));
	document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
	check("Escape resets", spans("parse", 0.5) && spans("lucky (inexact)", 0.2));
	const plain = fill("parse");
	check("search counts nested matches once", search("^(parse|vfs_read)$") === "50.00% matched");
	check("search colours its matches", fill("parse") !== plain);
	check("search takes what is no regular expression", search("[incomp") === "20.00% matched");
	element("reset").click();
	check("the button resets", fill("parse") === plain);
	check("a hostile name stays text", window.hacked === undefined &&
		frames.some((hostile) => nameOf(hostile).includes("<script>hacked=1<" + "/script>")));
	check("nothing is fetched", performance.getEntriesByType("resource").length === 0);
	element("details").textContent = `\n${results.join("\n")}\n`;
});
