// SPDX-License-Identifier: GPL-2.0
/* The time strip. It gives a range as the text of --time, which is empty for the whole run. */
/* global $, setEnabled */
/* exported Strip */

const NS = 1e9;

class Strip {
	/* @epochs: the start and end of each, in nanoseconds into the run. */
	constructor(epochs, onRange) {
		const strip = $('strip');

		this.epochs = epochs;
		this.start = epochs[0][0];
		this.end = epochs.reduce((latest, [, end]) => Math.max(latest, end), 0);
		this.anchor = null;
		strip.addEventListener('pointerdown', event => {
			strip.setPointerCapture(event.pointerId);
			this.anchor = this.epochUnder(event);
			this.shade(this.dragged(event));
		});
		strip.addEventListener('pointermove', event => {
			if (this.anchor !== null)
				this.shade(this.dragged(event));
		});
		strip.addEventListener('pointerup', event => {
			if (this.anchor !== null)
				onRange(this.format(this.dragged(event)));
		});
		strip.addEventListener('lostpointercapture', () => {
			this.anchor = null;
			this.shade(this.range);
		});
		strip.addEventListener('keydown', event => {
			const range = event.altKey ? undefined : this.rangeForKey(event);

			if (range === undefined)
				return;
			event.preventDefault();
			event.stopPropagation();
			onRange(range ? this.format(range) : '', range && 'keys');
		});
		for (const input of [$('from'), $('to')])
			input.addEventListener('change', () => onRange(`${$('from').value}-${$('to').value}`));
		$('whole').addEventListener('click', () => onRange(''));
	}

	epochUnder({clientX}) {
		const {left, width} = $('strip').getBoundingClientRect();
		const time = this.start + (clientX - left) / width * (this.end - this.start);
		const epoch = this.epochs.findIndex(([, end]) => time < end);

		return epoch < 0 ? this.epochs.length - 1 : epoch;
	}

	dragged(event) {
		return [this.anchor, this.epochUnder(event)].sort((a, b) => a - b);
	}

	/* Its first and last epoch; null for the whole run; undefined if the key is not the strip's. */
	rangeForKey({key, shiftKey}) {
		const final = this.epochs.length - 1, step = {ArrowLeft: -1, ArrowRight: 1}[key];

		if (key === 'Escape' && this.range)
			return null;
		if (!step)
			return undefined;
		if (!this.range)
			return step > 0 ? [0, 0] : [final, final];

		const first = this.range[0] + (shiftKey ? 0 : step), last = this.range[1] + step;

		return first >= 0 && first <= last && last <= final ? [first, last] : this.range;
	}

	/* The epochs that --time would take, or null for the whole run. */
	select(text) {
		const [, ...bounds] = /^([\d.]*)-([\d.]*)$/.exec(text) || [];

		if (!bounds[0] && !bounds[1])
			return null;

		const [from, to] = [bounds[0], bounds[1] || Infinity].map(time => Math.round(time * NS));
		const range = [...this.epochs.keys()].filter(epoch => {
			const [start, end] = this.epochs[epoch], middle = Math.floor((start + end) / 2);

			return from < to && (from <= middle && middle < to || start <= from && to <= end);
		});

		return range.length ? range : null;
	}

	/* From one epoch to another: to the millisecond, unless that would take others. */
	format([first, last]) {
		const [short, exact] = [3, 9].map(places => [this.epochs[first][0], this.epochs[last][1]]
			.map(time => (time / NS).toFixed(places).replace(/\.?0*$/, '')).join('-'));

		return String(this.select(short)) === String(this.select(exact)) ? short : exact;
	}

	position(time) {
		return (time - this.start) / (this.end - this.start);
	}

	shade(range) {
		const shown = range || [0, this.epochs.length - 1];

		$('before').hidden = $('after').hidden = !range;
		$('before').style.width = `${100 * this.position(this.epochs[shown[0]][0])}%`;
		$('after').style.width = `${100 - 100 * this.position(this.epochs[shown[1]][1])}%`;
	}

	/* By epoch: the weight of each kind, with the search's matches as a kind of their own. */
	static bars({stacks, search}) {
		const matches = search.text ? stacks.holding(search.flags) : [];

		return stacks.event.epochs.map(triples => {
			const bar = {match: 0, user: 0, kernel: 0, late: 0, runnable: 0, blocked: 0, idle: 0};

			for (let i = 0; i < triples.length; i += 3) {
				const stack = stacks.stackAt[triples[i]];

				bar[matches[stack] ? 'match' : stacks.kinds[stack]] += triples[i + 2];
			}
			return bar;
		});
	}

	draw(view, text) {
		const canvas = $('activity'), pen = canvas.getContext('2d'), bars = Strip.bars(view);
		const width = canvas.width = canvas.clientWidth * devicePixelRatio;
		const height = canvas.height = canvas.clientHeight * devicePixelRatio;
		/* A few samples in a sliver of an epoch must not set the scale. */
		const least = (this.end - this.start) / bars.length / 2;
		const lengths = this.epochs.map(([start, end]) => Math.max(end - start, least));
		const peak = bars.reduce((most, bar, epoch) =>
			Math.max(most, Object.values(bar).reduce((a, b) => a + b) / lengths[epoch]), 0);
		const colours = {};

		for (const key of $('legend').children)
			colours[key.classList[1]] = getComputedStyle(key).backgroundColor;
		bars.forEach((bar, epoch) => {
			const [left, right] = this.epochs[epoch].map(time => Math.round(this.position(time) * width));
			let top = height;

			for (const [kind, weight] of Object.entries(bar)) {
				const size = weight / lengths[epoch] / peak * height;

				top -= size;
				pen.fillStyle = colours[kind];
				pen.fillRect(left, top, right - left, size);
			}
		});
		this.range = view.range && [view.range[0], view.range[view.range.length - 1]];
		this.shade(this.range);
		[$('from').value, $('to').value] =
			(view.range ? text : this.format([0, this.epochs.length - 1])).split('-');
		setEnabled($('whole'), view.range);
	}
}
