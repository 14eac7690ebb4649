// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Draws the boxes that are in view, and takes the mouse and the keys. The cursor is the one box that
// Tab reaches; it is drawn however narrow it is.
class Graph {
	static ROW_PIXELS = 18;
	static NARROWEST_PIXELS = 2;
	static SPARE_ROWS = 60;
	static DRAG_PIXELS = 4;
	matches = [];
	picked = null;
	#nodes = new Map();
	#boxes = new WeakMap();
	#firstRow = 0;

	constructor({ onZoom, onPoint }) {
		Object.assign(this, { onZoom, onPoint, node: element("graph"), scroller: element("scroller") });
		let pressed = null;
		this.node.addEventListener("mousedown", (event) => { pressed = event; });
		this.node.addEventListener("click", (event) => {
			const moved = pressed ? Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) : 0;
			pressed = null;
			if (this.#boxes.has(event.target) && moved < Graph.DRAG_PIXELS && event.detail < 2)
				onZoom(this.#boxes.get(event.target));
		});
		this.node.addEventListener("mouseover", (event) => onPoint(this.#boxes.get(event.target)));
		this.node.addEventListener("mouseleave", () => onPoint(null));
		this.node.addEventListener("focusin", (event) => {
			this.cursor = this.#boxes.get(event.target) ?? this.cursor;
			onPoint(this.cursor);
		});
		this.node.addEventListener("keydown", (event) => this.#takeKey(event));
		this.scroller.addEventListener("scroll", () => {
			if (Math.abs(this.scroller.scrollTop / Graph.ROW_PIXELS - this.#firstRow) > Graph.SPARE_ROWS / 2)
				this.draw();
		});
		new ResizeObserver(() => this.draw()).observe(this.scroller);
	}

	get hasFocus() {
		return this.node.contains(document.activeElement);
	}

	show(zoomed) {
		this.zoomed = zoomed;
		this.#moveTo(zoomed.parent ? zoomed : zoomed.children[0]);
	}

	#moveTo(box, takesFocus = this.hasFocus) {
		this.cursor = box;
		this.draw();
		if (takesFocus)
			this.#nodes.get(box)?.focus({ preventScroll: true });
		this.#nodes.get(box)?.scrollIntoView({ block: "nearest" });
	}

	#childrenOf(box) {
		if (box.depth >= this.zoomed.depth)
			return box.children;
		let child = this.zoomed;
		while (child.parent !== box)
			child = child.parent;
		return [child];
	}

	// The next box in its row, which may have another caller.
	#beside(box, step) {
		const inOrder = (boxes) => (step > 0 ? boxes : [...boxes].reverse());
		for (let from = box; from.depth > this.zoomed.depth; from = from.parent) {
			const siblings = inOrder(from.parent.children);
			const pending = siblings.slice(siblings.indexOf(from) + 1).reverse();
			while (pending.length) {
				const next = pending.pop();
				if (next.depth === box.depth)
					return next;
				for (const child of [...inOrder(next.children)].reverse())
					pending.push(child);
			}
		}
		return null;
	}

	#takeKey(event) {
		const box = this.cursor;
		const widest = (best, other) => (other.width > best.width ? other : best);
		const moves = {
			ArrowUp: () => box.depth > 1 && box.parent,
			ArrowDown: () => box.children.length && this.#childrenOf(box).reduce(widest),
			ArrowLeft: () => this.#beside(box, -1),
			ArrowRight: () => this.#beside(box, 1),
			Enter: () => this.onZoom(box),
			" ": () => this.onZoom(box),
		};
		if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		const next = moves[event.key]();
		if (next)
			this.#moveTo(next, true);
	}

	#classesOf(box) {
		const { function: { kind, shade, index }, view } = box;
		const [now, before] = box.shares();
		return [
			"frame", view.profile.isComparison ? (now > before ? "more" : "less") : `${kind} shade${shade}`,
			view.profile.isComparison && !now && "gone", box.isInlined && "inlined", box.guessed && "guessed",
			box.depth < this.zoomed.depth && "caller", this.matches[index] && "match",
			box.function === this.picked && "match picked",
		].filter(Boolean).join(" ");
	}

	#place(box) {
		if (!this.#nodes.has(box)) {
			this.#nodes.set(box, this.node.appendChild(create("div", { textContent: box.name })));
			this.#boxes.set(this.#nodes.get(box), box);
		}
		const node = this.#nodes.get(box);
		const { start, width } = box.depth < this.zoomed.depth ? this.zoomed : box;
		const [now, before] = box.shares();
		Object.assign(node, { className: this.#classesOf(box), tabIndex: box === this.cursor ? 0 : -1 });
		node.setAttribute("role", "treeitem");
		node.setAttribute("aria-level", box.depth);
		node.style.cssText = `${this.#position({ depth: box.depth, start, width })} --change: ${Math.abs(now - before) / box.width}`;
	}

	#position({ depth, start, width }) {
		return `top: ${(depth - 1) * Graph.ROW_PIXELS}px; width: ${(100 * width) / this.zoomed.width}%; ` +
			`left: min(100% - 2px, ${(100 * (start - this.zoomed.start)) / this.zoomed.width}%);`;
	}

	draw() {
		if (!this.zoomed)
			return;
		this.#firstRow = this.scroller.scrollTop / Graph.ROW_PIXELS;
		const lastRow = this.#firstRow + this.scroller.clientHeight / Graph.ROW_PIXELS;
		const narrowest = (this.zoomed.width * Graph.NARROWEST_PIXELS) / (this.node.clientWidth || 1000);
		const shown = new Set(this.cursor ? [this.cursor] : []);
		let rows = this.cursor?.depth ?? 0;
		const runs = [];
		const isNear = ({ depth }) => depth > Math.max(0, this.#firstRow - Graph.SPARE_ROWS) && depth < lastRow + Graph.SPARE_ROWS;
		const consider = (box) => {
			rows = Math.max(rows, box.depth);
			if (isNear(box))
				shown.add(box);
		};
		for (let caller = this.zoomed.parent; caller; caller = caller.parent)
			consider(caller);
		for (const pending = [this.zoomed]; pending.length;) {
			const box = pending.pop();
			consider(box);
			let run = null;
			for (const child of box.children) {
				if (child.width >= narrowest) {
					pending.push(child);
					run = null;
				} else if (run) {
					run.width += child.width;
				} else {
					runs.push(run = { depth: child.depth, start: child.start, width: child.width });
				}
			}
		}
		// Where boxes are too narrow to draw, a hatching shows that there are some.
		const hatched = document.createDocumentFragment();
		for (const run of runs.filter((candidate) => candidate.width >= narrowest && isNear(candidate)))
			hatched.appendChild(create("div", {})).style.cssText = this.#position(run);
		element("narrow").replaceChildren(hatched);
		this.node.style.height = `${rows * Graph.ROW_PIXELS}px`;
		const hadFocus = this.hasFocus;
		for (const [box, node] of this.#nodes) {
			if (!shown.has(box)) {
				node.remove();
				this.#nodes.delete(box);
			}
		}
		shown.forEach((box) => this.#place(box));
		if (hadFocus && !this.hasFocus)
			this.#nodes.get(this.cursor)?.focus({ preventScroll: true });
	}
}
