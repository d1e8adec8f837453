// SPDX-License-Identifier: GPL-2.0
/* The flame graph. One element, the cursor, holds the focus and can rest on any frame. */
/* global $, make, changeOf, drawDetails */
/* exported Graph */

const MIN_PIXELS = 1;
const MIN_LABEL_PIXELS = 24;
/* A change of this part of the profile gets the full colour. */
const STRONG_CHANGE = 0.2;

class Graph {
	constructor(onZoom) {
		const frames = $('frames');

		this.nodeOf = new WeakMap();
		frames.addEventListener('click', ({target}) => {
			onZoom(this.nodeOf.get(target));
			$('cursor').focus({preventScroll: true});
		});
		frames.addEventListener('mousemove', ({target}) => this.describe(this.nodeOf.get(target)));
		frames.addEventListener('mouseleave', () => this.describe(this.cursor));
		$('cursor').addEventListener('keydown', event => {
			if (event.altKey || event.ctrlKey || event.metaKey)
				return;

			const node = this.nodeForKey(event.key);

			if (node === undefined)
				return;
			event.preventDefault();
			if (event.key === 'Enter' || event.key === ' ')
				onZoom(node);
			else if (node)
				this.moveTo(node);
		});
	}

	/* null if there is nowhere to go, and undefined if the key is not the graph's. */
	nodeForKey(key) {
		const {cursor, view: {tree, zoomed}} = this;
		const wider = (a, b) => !a || tree.width(b) > tree.width(a) ? b : a;

		switch (key) {
		case 'Enter':
		case ' ':
			return cursor;
		case 'ArrowLeft':
		case 'ArrowRight':
			return tree.neighbour(cursor, key === 'ArrowLeft' ? -1 : 1, zoomed);
		case tree.inverted ? 'ArrowUp' : 'ArrowDown':
			return cursor.parent;
		case tree.inverted ? 'ArrowDown' : 'ArrowUp':
			if (cursor.depth < zoomed.depth)
				return tree.nodeAt(zoomed.from, cursor.depth + 1);
			return tree.children(cursor).reduce(wider, null);
		}
		return undefined;
	}

	describe(node) {
		if (node !== this.described)
			drawDetails(this.view, node);
		this.described = node;
	}

	place(element, node) {
		const {tree, zoomed} = this.view, whole = tree.width(zoomed) || 1;
		const left = Math.max(tree.edges[node.from] - tree.edges[zoomed.from], 0) / whole;
		const width = node.depth > zoomed.depth ? tree.width(node) / whole : 1;

		element.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; --depth: ${node.depth}`;
		this.deepest = Math.max(this.deepest, node.depth);
		return width;
	}

	/* It never gets lower on zooming, which would scroll another row under the pointer. */
	setHeight() {
		$('graph').style.height = `calc(${this.deepest + 1} * var(--row))`;
	}

	setCursor(node) {
		this.cursor = node;
		this.place($('cursor'), node);
		this.setHeight();
		this.describe(node);
	}

	moveTo(node) {
		this.setCursor(node);
		$('cursor').classList.add('marked');
		$('cursor').scrollIntoView({block: 'nearest'});
	}

	paint(element, node) {
		const {view} = this, {kind, hash} = node.frame;

		if (view.isComparison) {
			const {size, part, isNoise} = changeOf(view.tree.total(node), view);

			element.classList.add(isNoise ? 'same' : size > 0 ? 'rose' : 'fell');
			element.style.setProperty('--strength', Math.min(part / STRONG_CHANGE, 1));
		} else {
			element.classList.add(kind);
			if (kind === 'user' || kind === 'kernel')
				element.style.setProperty('--tint', hash % 25 - 12);
		}
	}

	makeFrame(node, pixels) {
		const {zoomed, search} = this.view, element = make('div', 'frame');

		if (this.place(element, node) * pixels >= MIN_LABEL_PIXELS)
			element.textContent = node.frame.name;
		this.paint(element, node);
		if (node.depth < zoomed.depth)
			element.classList.add('outer');
		else if (search.flags[node.frame.id])
			element.classList.add('match');
		element.title = node.frame.name;
		this.nodeOf.set(element, node);
		return element;
	}

	/* Frames that are too narrow to draw must not look like their parent's self. */
	makeFiller(nodes) {
		const element = make('div', 'filler');

		this.place(element, {...nodes[0], to: nodes[nodes.length - 1].to});
		return element;
	}

	draw(view) {
		const {tree, zoomed} = view, frames = document.createDocumentFragment();
		const pixels = $('graph').clientWidth, least = tree.width(zoomed) * MIN_PIXELS / pixels;

		if (!this.view || this.view.tree !== tree)
			this.deepest = 0;
		this.view = view;
		for (let node = zoomed.parent; node; node = node.parent)
			frames.append(this.makeFrame(node, pixels));
		for (const pending = [zoomed]; pending.length;) {
			const node = pending.pop(), narrow = [[]];

			frames.append(this.makeFrame(node, pixels));
			for (const child of tree.children(node)) {
				if (tree.width(child) < least) {
					narrow[narrow.length - 1].push(child);
				} else {
					pending.push(child);
					narrow.push([]);
				}
			}
			for (const run of narrow)
				if (run.reduce((sum, child) => sum + tree.width(child), 0) >= least)
					frames.append(this.makeFiller(run));
		}
		$('frames').replaceChildren(frames);
		$('scroller').classList.toggle('inverted', tree.inverted);
		$('cursor').classList.remove('marked');
		this.described = null;
		this.setCursor(zoomed);
	}
}
