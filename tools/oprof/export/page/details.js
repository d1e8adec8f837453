// SPDX-License-Identifier: GPL-2.0
/* The figures around the graph: those of the whole, and those of one frame. */
/* global $, make, shareText, countText, plural, weightText, changeText */
/* exported drawSummary, drawDetails, comparedText */

const KIND_LABELS = {
	user: 'user', kernel: 'kernel', idle: 'idle', late: 'late', blocked: 'blocked',
	runnable: 'waiting for a CPU',
};
const CHANGE_LABELS = {rose: 'rose', fell: 'fell', same: 'within noise (~)'};

function summaryText({stacks, sums, isTime, mixesEvents}) {
	const each = text => sums.map(text).join(' \u2192 ');
	const count = ({samples}) => plural(samples, 'sample');
	const amount = sum => `${count(sum)}, ${weightText(sum.weight, isTime)}${isTime ? '' : ' events'}`;

	if (mixesEvents)
		return `${each(count)}, of different events.`;
	return `${stacks.event.name}: ${each(amount)}. Shares are of the ${isTime ? 'time' : 'events'}.`;
}

function drawSummary(view) {
	const {stacks, columns, sums, isComparison} = view;
	const key = (kind, text) => make('span', `key ${kind}`, text);
	const weights = stacks.weightsByKind(columns[0]);
	const kinds = Object.keys(KIND_LABELS).filter(kind => weights.has(kind)).map(kind =>
		key(kind, `${KIND_LABELS[kind]} ${shareText(weights.get(kind), sums[0].weight)}`));

	$('summary').textContent = summaryText(view);
	$('legend').replaceChildren(...isComparison ?
		Object.entries(CHANGE_LABELS).map(entry => key(...entry)) :
		[...kinds, key('task', 'command or thread')], key('match', 'search match'));
}

function comparedText(amounts, age, {absolute, isTime, sums, oldScale}) {
	const {weight} = amounts[age];

	return absolute ? weightText(age ? weight : weight * oldScale, isTime) : shareText(weight, sums[age].weight);
}

function detailColumns(view) {
	if (view.isComparison)
		return {
			Old: amounts => comparedText(amounts, 0, view),
			New: amounts => comparedText(amounts, 1, view),
			Change: amounts => changeText(amounts, view),
		};
	return {
		'Share': ([{weight}]) => shareText(weight, view.sums[0].weight),
		'Of zoom': ([{weight}], inZoom) =>
			inZoom ? shareText(weight, view.tree.width(view.zoomed)) : '-',
		'Samples': ([{samples}]) => countText(samples),
		[view.isTime ? 'Time' : 'Events']: ([{weight}]) => weightText(weight, view.isTime),
	};
}

/* Each is a label, its amounts, and whether those are a part of the zoom. */
function detailRows({tree, zoomed, functions}, node) {
	const inZoom = node.depth >= zoomed.depth;

	if (!tree.inverted || !node.parent)
		return [['Total', tree.total(node), inZoom], ['Self', tree.self(node), inZoom]];
	return [
		[node.depth === 1 ? 'Self' : 'This path', tree.total(node), inZoom],
		['Anywhere', functions().map(rows => rows[node.frame.id].total), false],
	];
}

function drawDetails(view, node) {
	const columns = detailColumns(view), {name, image} = node.frame;

	$('name').replaceChildren(make('b', '', name), image && ` in ${image}`);
	$('figures').replaceChildren(
		make('tr', '', ...['', ...Object.keys(columns)].map(title => make('th', '', title))),
		...detailRows(view, node).map(([label, ...figures]) => make('tr', '', make('th', '', label),
			...Object.values(columns).map(text => make('td', '', text(...figures))))));
}
