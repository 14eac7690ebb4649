// SPDX-License-Identifier: MIT OR GPL-2.0-only
// The profile, and the boxes of its flame graph. page.c writes the texts one to a line, and these lists:
//   locations  [kind, object, inexact, then name, file and line of each frame, outermost first]
//   stacks     two numbers for each, from 1 on: how far back its caller is, and its location
//   samples    [process, pid, thread, tid, stack, is of the base, count, weight]
const element = (id) => document.getElementById(id);

function create(tag, properties, ...children) {
	const node = Object.assign(document.createElementNS("http://www.w3.org/1999/xhtml", tag), properties);
	node.append(...children);
	return node;
}

class Profile {
	// A function is one object, whether inlined or guessed. A site is a function at one line.
	functions = [];
	sites = [];
	#functionsByKey = new Map();
	#rootSites = new Map();

	constructor(texts, data) {
		[this.counted, this.unit] = texts.slice(-2);
		this.period = data.period;
		const sitesAt = data.locations.map((location) => this.#addSites(texts, location));
		const path = [];
		this.samples = data.samples.map(([process, pid, thread, tid, stack, isBase, count, weight], index) => {
			const withId = (name, id) => (id ? `${texts[name]} (${id})` : texts[name]);
			path.length = 0;
			for (; stack; stack -= data.stacks[2 * stack - 2])
				for (const site of sitesAt[data.stacks[2 * stack - 1]])
					path.push(site);
			if (data.showsThreads && (tid || thread !== process))
				path.push(this.#rootSite(withId(thread, tid)));
			path.push(this.#rootSite(texts[data.showsThreads ? process : thread]));
			return {
				index, isBase, count, weight, path: Int32Array.from(path).reverse(),
				process: withId(process, pid), thread: withId(thread, tid),
			};
		}).filter((sample) => sample.weight);
		this.isComparison = this.samples.some((sample) => sample.isBase);
	}

	#functionOf(name, kind) {
		const key = `${kind} ${name}`;
		if (!this.#functionsByKey.has(key)) {
			const shade = [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 1021, 0) % 4;
			this.functions.push({ index: this.functions.length, name, kind, shade });
			this.#functionsByKey.set(key, this.functions.at(-1));
		}
		return this.#functionsByKey.get(key);
	}

	// Gives them innermost first.
	#addSites(texts, [kind, object, isGuessed, ...frames]) {
		const added = [];
		for (let i = 0; i < frames.length; i += 3) {
			added.unshift(this.sites.length);
			this.sites.push({
				function: this.#functionOf(texts[frames[i]], ["user", "kernel", "jit", "gap", "python"][kind]),
				place: frames[i + 1] ? `${texts[frames[i + 1]]}:${frames[i + 2]}` : "",
				object: texts[object], isInlined: i > 0, isGuessed,
			});
		}
		return added;
	}

	#rootSite(name) {
		if (!this.#rootSites.has(name))
			this.#rootSites.set(name, this.sites.push({ function: this.#functionOf(name, "process") }) - 1);
		return this.#rootSites.get(name);
	}

	amount(weight, count) {
		let time = weight * this.period;
		let unit = 0;
		for (; time >= 1000 && unit < 3; unit++)
			time /= 1000;
		const counted = `${count} ${this.counted}`;
		if (this.period)
			return `${time.toFixed(time < 10 ? 2 : 1)} ${["ns", "µs", "ms", "s"][unit]}, ${counted}`;
		return weight === count ? counted : `${weight} ${this.unit}, ${counted}`;
	}
}

// The samples that share their first `depth` functions, from the root or, if inverted, from the
// leaf. Its children are worked out only when they are wide enough to show, which keeps it quick.
class Box {
	samples = [];
	weights = [0, 0]; // in the profile, and in its base
	count = 0;
	start = 0;
	isInlined = true;
	guessed = 0;
	#children = null;

	constructor(view, parent, subject) {
		Object.assign(this, { view, parent, function: subject, depth: parent ? parent.depth + 1 : 0 });
	}

	static root(profile, samples, isInverted) {
		const view = { profile, isInverted };
		view.root = new Box(view, null, null);
		samples.forEach((sample) => view.root.#add(sample, {}));
		return view.root;
	}

	#add(sample, site) {
		this.samples.push(sample);
		this.weights[sample.isBase] += sample.weight;
		this.count += sample.isBase ? 0 : sample.count;
		this.isInlined &&= site.isInlined;
		this.guessed += site.isGuessed ? sample.weight : 0;
	}

	#siteOf({ path }, depth) {
		return depth > path.length ? null : this.view.profile.sites[path[this.view.isInverted ? path.length - depth : depth - 1]];
	}

	shares(weights = this.weights) {
		return weights.map((weight, side) => weight / (this.view.root.weights[side] || 1));
	}

	// In a comparison both sides count, so that what has gone has a width too.
	get width() {
		const [now, before] = this.shares();
		return now + before;
	}

	get children() {
		if (this.#children)
			return this.#children;
		const byFunction = new Map();
		for (const sample of this.samples) {
			const site = this.#siteOf(sample, this.depth + 1);
			if (!site)
				continue;
			if (!byFunction.has(site.function))
				byFunction.set(site.function, new Box(this.view, this, site.function));
			byFunction.get(site.function).#add(sample, site);
		}
		const byName = (left, right) => (left.function.name < right.function.name ? -1 : 1);
		this.#children = [...byFunction.values()].sort((left, right) =>
			(this.view.isInverted && right.width - left.width) || byName(left, right));
		let start = this.start;
		for (const child of this.#children) {
			child.start = start;
			start += child.width;
		}
		return this.#children;
	}

	// Short however deep the box is, so that it fits in an address.
	get key() {
		return this.parent ? `${this.samples[0].index}.${this.depth}` : "";
	}

	find(key) {
		const [index, depth] = key.split(".").map(Number);
		const sample = this.samples.find((candidate) => candidate.index === index);
		let box = this;
		while (sample && box.depth < Math.min(depth, sample.path.length)) {
			const wanted = this.#siteOf(sample, box.depth + 1).function;
			box = box.children.find((child) => child.function === wanted);
		}
		return box;
	}

	get name() {
		const all = this.weights[0] + this.weights[1];
		return this.function.name + (!this.guessed ? "" : this.guessed === all ? " (inexact)" : " (partly inexact)");
	}

	describe() {
		const percent = (share) => `${(100 * share).toFixed(2)}%`;
		const [now, before] = this.shares();
		const places = new Map();
		for (const sample of this.samples) {
			const { place, object } = this.#siteOf(sample, this.depth);
			const where = place ? `mostly at ${place}` : object && `in ${object}`;
			places.set(where, (places.get(where) ?? 0) + sample.weight);
		}
		const [where] = [...places].reduce((best, other) => (other[1] > best[1] ? other : best));
		const base = this.view.profile.isComparison ? `; ${percent(before)} in the base` : "";
		return `${this.name}${this.isInlined ? " (inlined)" : ""}\n` +
			`${percent(now)}, ${this.view.profile.amount(this.weights[0], this.count)}${base}` +
			(where ? `\n${where}` : "");
	}
}
