// SPDX-License-Identifier: GPL-2.0
/* global NO_FRAME */
/* exported matchFrames, matchNodes */

/*
 * Flags the frames whose function or image has @text. Names such as "operator[]" and "[kernel]"
 * mean something else as a regular expression, so it is taken for one only if no name has it.
 */
function matchFrames(frames, text) {
	const flag = test => Uint8Array.from(frames, ({name, image}) => test(name) || image && test(image));
	const lower = text.toLowerCase();
	const flags = flag(name => text && name.toLowerCase().includes(lower));

	if (flags.includes(1) || !/[\\^$.|?*+()[\]{}]/.test(text))
		return {flags, remark: ''};
	try {
		const pattern = new RegExp(text, 'i');

		return {flags: flag(name => pattern.test(name)), remark: ' (regular expression)'};
	} catch (error) {
		return {flags, remark: ' (not a valid regular expression)'};
	}
}

/* The flagged nodes from @zoomed on, widest first, and their weight with none counted twice. */
function matchNodes(tree, zoomed, flags) {
	const nodes = [], open = [], first = Math.max(zoomed.depth - 1, 0);
	let weight = 0, previous = -1;

	for (let row = zoomed.from; row < zoomed.to; row++) {
		const stack = tree.rows[row], width = tree.edges[row + 1] - tree.edges[row];

		if (!width)
			continue;

		let level = previous < 0 ? first : tree.sharedLevels(previous, stack);

		while (open.length && open[open.length - 1].depth > level)
			open.pop();
		for (let frame; (frame = tree.frameOf(stack, level)) !== NO_FRAME; level++) {
			if (!flags[frame])
				continue;
			open.push({row, depth: level + 1, width: 0});
			nodes.push(open[open.length - 1]);
		}
		for (const node of open)
			node.width += width;
		weight += open.length ? width : 0;
		previous = stack;
	}
	return {nodes: nodes.sort((a, b) => b.width - a.width), weight};
}
