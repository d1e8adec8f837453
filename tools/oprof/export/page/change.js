// SPDX-License-Identifier: GPL-2.0
/* How an amount differs between two recordings, by the rules of "oprof diff". */
/* global percent, twoPlaces, weightText */
/* exported changeOf, changeText */

const NOISE_ERRORS = 3;

function changeInShare([old, now], [oldSum, newSum]) {
	const before = percent(old.weight, oldSum.weight), after = percent(now.weight, newSum.weight);
	const pooled = (before * oldSum.samples + after * newSum.samples) / 100 /
		       (oldSum.samples + newSum.samples);
	const error = 100 * Math.sqrt(pooled * (1 - pooled) * (1 / oldSum.samples + 1 / newSum.samples));

	return {size: after - before, error, whole: 100};
}

function changeInWeight([old, now], [oldSum, newSum], oldScale) {
	const period = ({samples, weight}) => weight / (samples || 1), before = old.weight * oldScale;

	return {
		size: now.weight - before,
		error: Math.sqrt((before + now.weight) / 2 * (period(oldSum) * oldScale + period(newSum))),
		whole: Math.max(oldSum.weight * oldScale, newSum.weight),
	};
}

/* Its "part" is of the whole profile, from 0 to 1. */
function changeOf(amounts, {sums, absolute, oldScale}) {
	const {size, error, whole} = (absolute ? changeInWeight : changeInShare)(amounts, sums, oldScale);

	return {size, part: Math.abs(size) / whole, isNoise: !(Math.abs(size) > NOISE_ERRORS * error)};
}

function changeText(amounts, view) {
	const {size, isNoise} = changeOf(amounts, view), magnitude = Math.abs(size);

	return (size < 0 ? '-' : '+') +
	       (view.absolute ? weightText(magnitude, view.isTime) : twoPlaces(magnitude)) +
	       (isNoise ? '~' : '');
}
