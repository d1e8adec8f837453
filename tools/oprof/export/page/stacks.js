// SPDX-License-Identifier: GPL-2.0
/*
 * One event's distinct stacks, as page.c wrote them. An amount is {samples, weight}, and a
 * column is an array of each, by stack. A comparison has two columns, old and new.
 */
/* exported Stacks */

function hashOf(text) {
	let hash = 0;

	for (let i = 0; i < text.length; i++)
		hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
	return hash;
}

class Stacks {
	constructor(event) {
		this.event = event;
		this.nameFrames();
		this.unfold();
	}

	/* A link names frames by key, so it outlives a new export of the same program. */
	nameFrames() {
		const taken = new Set();

		this.frames = this.event.frames.map(([name, image, kind], id) => {
			let hash = hashOf(`${name}\n${image}`);

			while (taken.has(hash))
				hash++;
			taken.add(hash);
			return {id, name, image, kind, hash, key: hash.toString(36)};
		});
	}

	/* Stack N's frames are in "paths" from starts[N] to starts[N + 1], outermost first. */
	unfold() {
		const {steps, nodes, columns} = this.event;
		const depths = new Int32Array(nodes.length), ends = [];

		for (let node = 1; node < nodes.length; node++)
			depths[node] = depths[node - steps[node]] + 1;
		this.stackAt = new Int32Array(nodes.length).fill(-1);
		for (const triples of columns)
			for (let i = 0; i < triples.length; i += 3)
				if (this.stackAt[triples[i]] < 0)
					this.stackAt[triples[i]] = ends.push(triples[i]) - 1;

		const starts = new Int32Array(ends.length + 1);

		ends.forEach((node, stack) => {
			starts[stack + 1] = starts[stack] + depths[node];
		});

		const paths = new Int32Array(starts[ends.length]);

		this.kinds = ends.map((end, stack) => {
			for (let node = end, at = starts[stack + 1]; node; node -= steps[node])
				paths[--at] = nodes[node];
			return this.frames[paths[starts[stack]]].kind === 'idle' ?
				'idle' : this.frames[nodes[end]].kind;
		});
		Object.assign(this, {starts, paths, count: ends.length});
	}

	/* Adds up lists of node, samples and weight. */
	column(lists) {
		const samples = new Float64Array(this.count), weight = new Float64Array(this.count);
		const sum = {samples: 0, weight: 0};

		for (const triples of lists) {
			for (let i = 0; i < triples.length; i += 3) {
				samples[this.stackAt[triples[i]]] += triples[i + 1];
				weight[this.stackAt[triples[i]]] += triples[i + 2];
				sum.samples += triples[i + 1];
				sum.weight += triples[i + 2];
			}
		}
		return {samples, weight, sum};
	}

	/* Of the epochs in @range, or of the whole run. */
	columns(range) {
		if (!range)
			return this.event.columns.map(triples => this.column([triples]));
		return [this.column(range.map(epoch => this.event.epochs[epoch]))];
	}

	weightsByKind(column) {
		const weights = new Map();

		this.kinds.forEach((kind, stack) => {
			weights.set(kind, (weights.get(kind) || 0) + column.weight[stack]);
		});
		return weights;
	}

	/* By frame: its self and total. Recursion counts once. */
	functionAmounts({samples, weight}) {
		const {starts, paths} = this, seenIn = new Int32Array(this.frames.length).fill(-1);
		const rows = this.frames.map(() => ({
			self: {samples: 0, weight: 0}, total: {samples: 0, weight: 0},
		}));

		for (let stack = 0; stack < this.count; stack++) {
			const {self} = rows[paths[starts[stack + 1] - 1]];

			self.samples += samples[stack];
			self.weight += weight[stack];
			for (let at = starts[stack]; at < starts[stack + 1]; at++) {
				if (seenIn[paths[at]] === stack)
					continue;
				seenIn[paths[at]] = stack;
				rows[paths[at]].total.samples += samples[stack];
				rows[paths[at]].total.weight += weight[stack];
			}
		}
		return rows;
	}

	/* By stack: whether it has one of the flagged frames. */
	holding(flags) {
		const held = new Uint8Array(this.count);

		for (let stack = 0; stack < this.count; stack++)
			for (let at = this.starts[stack]; at < this.starts[stack + 1]; at++)
				held[stack] |= flags[this.paths[at]];
		return held;
	}
}
