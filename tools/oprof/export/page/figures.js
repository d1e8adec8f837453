// SPDX-License-Identifier: GPL-2.0
/* Numbers as text, and text as elements. Nothing here or elsewhere parses markup. */
/* exported $, make, percent, twoPlaces, shareText, countText, plural, weightText, setEnabled */

const $ = id => document.getElementById(id);

function make(tag, className, ...children) {
	const element = document.createElement(tag);

	element.className = className;
	element.append(...children);
	return element;
}

/* A button that was really disabled would drop the keyboard's focus. */
function setEnabled(button, enabled) {
	button.setAttribute('aria-disabled', !enabled);
}

function percent(part, whole) {
	return whole ? 100 * part / whole : 0;
}

/* As printf() in the report: an exact tie goes to the even digit, where toFixed() goes up. */
function twoPlaces(value) {
	return (value * 8 % 4 === 1 ? value - 0.001 : value).toFixed(2);
}

function shareText(part, whole) {
	return `${twoPlaces(percent(part, whole))}%`;
}

function countText(count) {
	return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

function plural(count, noun) {
	return `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function weightText(weight, isTime) {
	if (!isTime)
		return countText(Math.round(weight));
	return weight >= 1e9 ? `${twoPlaces(weight / 1e9)} s` : `${twoPlaces(weight / 1e6)} ms`;
}
