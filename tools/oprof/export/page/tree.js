// SPDX-License-Identifier: GPL-2.0
/*
 * The call tree, from either end of the stacks. It is never built: once the stacks are sorted
 * into rows, a node is just the rows "from" up to "to" that agree in their first "depth" frames.
 */
/* exported Tree, NO_FRAME */

/* Beyond a stack's end. It sorts last, which leaves a node's self to the right of its children. */
const NO_FRAME = 2 ** 30 - 1;
const ROOT_FRAME = {name: 'all', image: '', kind: 'task', hash: 14};

function runningSums(values, rows) {
	const sums = new Float64Array(rows.length + 1);

	for (let row = 0; row < rows.length; row++)
		sums[row + 1] = sums[row] + values[rows[row]];
	return sums;
}

class Tree {
	constructor(stacks, inverted) {
		Object.assign(this, {stacks, inverted});
		/* Frames are numbered in order of name. */
		this.sorted = Array.from({length: stacks.count}, (_, stack) => stack).sort((a, b) => {
			const level = this.sharedLevels(a, b);

			return this.frameOf(a, level) - this.frameOf(b, level);
		});
	}

	frameOf(stack, level) {
		const {starts, paths} = this.stacks;

		if (level >= starts[stack + 1] - starts[stack])
			return NO_FRAME;
		return paths[this.inverted ? starts[stack + 1] - 1 - level : starts[stack] + level];
	}

	sharedLevels(a, b) {
		for (let level = 0; ; level++) {
			const frame = this.frameOf(a, level);

			if (frame === NO_FRAME || frame !== this.frameOf(b, level))
				return level;
		}
	}

	/* Widths are those of columns[shown]. */
	weigh(columns, shown) {
		this.rows = this.sorted.filter(stack =>
			columns.some(({samples, weight}) => samples[stack] || weight[stack]));
		this.sums = columns.map(({samples, weight}) => ({
			samples: runningSums(samples, this.rows), weight: runningSums(weight, this.rows),
		}));
		this.edges = this.sums[shown].weight;
		this.root = {depth: 0, from: 0, to: this.rows.length, frame: ROOT_FRAME, parent: null};
	}

	width(node) {
		return this.edges[node.to] - this.edges[node.from];
	}

	/* The first of @node's rows whose next frame is at least @frame. */
	firstRow(node, frame) {
		let {from, to} = node;

		while (from < to) {
			const middle = (from + to) >> 1;

			if (this.frameOf(this.rows[middle], node.depth) < frame)
				from = middle + 1;
			else
				to = middle;
		}
		return from;
	}

	child(parent, frame) {
		return {
			parent, depth: parent.depth + 1, frame: this.stacks.frames[frame],
			from: this.firstRow(parent, frame), to: this.firstRow(parent, frame + 1),
		};
	}

	children(node) {
		const children = [];

		for (let row = node.from, end = this.firstRow(node, NO_FRAME); row < end;) {
			const child = this.child(node, this.frameOf(this.rows[row], node.depth));

			if (this.width(child))
				children.push(child);
			row = child.to;
		}
		return children;
	}

	nodeAt(row, depth) {
		let node = this.root;

		while (node.depth < depth)
			node = this.child(node, this.frameOf(this.rows[row], node.depth));
		return node;
	}

	/* The next node as deep as @node, to the right (1) or left (-1), that is inside @outer. */
	neighbour(node, direction, outer) {
		let row = direction > 0 ? node.to : node.from - 1;

		for (; row >= outer.from && row < outer.to; row += direction)
			if (this.frameOf(this.rows[row], node.depth - 1) !== NO_FRAME &&
			    this.edges[row + 1] > this.edges[row])
				return this.nodeAt(row, node.depth);
		return null;
	}

	/* This and the next give an amount for each column. */
	total({from, to}) {
		return this.sums.map(({samples, weight}) => ({
			samples: samples[to] - samples[from], weight: weight[to] - weight[from],
		}));
	}

	self(node) {
		return this.total({from: this.firstRow(node, NO_FRAME), to: node.to});
	}

	keysOf(node) {
		const keys = [];

		for (; node.parent; node = node.parent)
			keys.push(node.frame.key);
		return keys.reverse();
	}

	/* As far along @keys as there are samples. */
	follow(keys) {
		let node = this.root;

		for (const key of keys) {
			const child = this.children(node).find(({frame}) => frame.key === key);

			if (!child)
				break;
			node = child;
		}
		return node;
	}
}
