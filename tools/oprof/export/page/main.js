// SPDX-License-Identifier: GPL-2.0
/* What the page shows follows from its address alone. Each control only changes that. */
/* global $, setEnabled, shareText, plural, countText, Stacks, Tree, Graph, FunctionTable, Strip,
   matchFrames, matchNodes, drawSummary */

const profile = JSON.parse($('profile').textContent);
const isComparison = profile.events[0].columns.length > 1;

/* The first of each is its default. */
const CHOICES = {
	event: profile.events.map(({name}) => name),
	view: ['flame', 'inverted', 'functions'],
	sort: ['self', 'total', 'name'],
	width: ['new', 'old'],
	compare: profile.absolute ? ['absolute', 'share'] : ['share', ...profile.sameEvent ? ['absolute'] : []],
};
const DEFAULTS = {zoom: '', search: '', time: ''};

for (const [name, [first]] of Object.entries(CHOICES))
	DEFAULTS[name] = first;

/* Wraps @compute so that it runs again only when an argument has changed. */
function remembering(compute) {
	let given = [], result;

	return (...values) => {
		if (values.some((value, i) => value !== given[i]))
			result = compute(...values);
		given = values;
		return result;
	};
}

const graph = new Graph(node => go({zoom: view.tree.keysOf(node).join('.')}));
const table = new FunctionTable(sort => go({sort}), showFunction);
const strip = profile.epochs.length > 1 && new Strip(profile.epochs, (time, gesture) => go({time}, gesture));

const stacksOf = remembering(name => new Stacks(profile.events[CHOICES.event.indexOf(name)]));
const rangeOf = remembering(time => strip ? strip.select(time) : null);
const columnsOf = remembering((stacks, range) => stacks.columns(range));
const functionsOf = remembering((stacks, columns) => columns.map(it => stacks.functionAmounts(it)));
const searchOf = remembering((stacks, text) => ({text, ...matchFrames(stacks.frames, text)}));
const treeOf = remembering((stacks, inverted) => new Tree(stacks, inverted));
const weigh = remembering((tree, columns, shown) => tree.weigh(columns, shown));

let state, view, matches, lastGesture;

function readAddress() {
	const given = new URLSearchParams(location.hash.slice(1));

	state = {...DEFAULTS};
	for (const [name, value] of given)
		if (Object.keys(DEFAULTS).includes(name) && (!CHOICES[name] || CHOICES[name].includes(value)))
			state[name] = value;
}

/* The steps of one @gesture, such as typing a search, share an entry in the history. */
function go(changes, gesture) {
	const isNew = Object.keys(changes).some(name => changes[name] !== state[name]);

	Object.assign(state, changes);
	draw();
	if (!isNew)
		return;

	const given = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
	const method = gesture && gesture === lastGesture ? 'replaceState' : 'pushState';

	history[method](null, '', `#${new URLSearchParams(given)}`);
	lastGesture = gesture;
}

/* Its callers if it has samples of its own, and otherwise its frames. */
function showFunction({frame, self, total}) {
	const shown = isComparison && !total[view.shown].weight ? 1 - view.shown : view.shown;
	const width = isComparison && !shown ? 'old' : 'new';
	const search = `^${frame.name.replace(/[\\^$.|?*+()[\]{}]/g, '\\$&')}$`;

	if (self[shown].weight)
		go({view: 'inverted', zoom: frame.key, search: '', width});
	else
		go({view: 'flame', zoom: '', search, width});
	$('cursor').focus();
}

function makeView() {
	const stacks = stacksOf(state.event), range = rangeOf(state.time);
	const columns = columnsOf(stacks, range);

	return {
		stacks, range, columns, isComparison,
		sums: columns.map(({sum}) => sum),
		shown: isComparison && state.width === 'new' ? 1 : 0,
		isTime: stacks.event.isTime,
		mixesEvents: isComparison && !profile.sameEvent,
		oldScale: profile.oldScale,
		absolute: state.compare === 'absolute',
		search: searchOf(stacks, state.search),
		functions: () => functionsOf(stacks, columns),
	};
}

function showMatched(count, text) {
	$('matched').textContent = state.search && (count ? text : 'No match') + view.search.remark;
}

function describeMatches() {
	const {nodes, weight, at} = matches, {tree, zoomed} = view;
	const ofZoom = zoomed.parent ? `${shareText(weight, tree.width(zoomed))} of the zoom, ` : '';

	showMatched(nodes.length, `${at < 0 ? '' : `${countText(at + 1)} of `}` +
		`${plural(nodes.length, 'frame')}: ${ofZoom}${shareText(weight, tree.width(tree.root))} of all`);
}

function stepThroughMatches(direction) {
	const count = matches.nodes.length;

	if (!count)
		return;
	matches.at = (Math.max(matches.at, -direction) + direction + count) % count;
	graph.moveTo(view.tree.nodeAt(matches.nodes[matches.at].row, matches.nodes[matches.at].depth));
	describeMatches();
}

function drawGraph() {
	const tree = view.tree = treeOf(view.stacks, state.view === 'inverted');

	weigh(tree, view.columns, view.shown);
	view.zoomed = tree.follow(state.zoom.split('.'));
	if (state.search)
		Object.assign(matches, matchNodes(tree, view.zoomed, view.search.flags));
	describeMatches();
	graph.draw(view);
}

function drawTable() {
	const rows = table.draw(view, state.sort), {weight, sum} = view.columns[view.shown];
	const flags = new Uint8Array(view.stacks.frames.length);

	for (const {frame} of rows)
		flags[frame.id] = 1;

	const held = view.stacks.holding(flags).reduce((all, flag, stack) => all + flag * weight[stack], 0);

	showMatched(rows.length, `${plural(rows.length, 'function')}: ${shareText(held, sum.weight)} of all`);
}

function setControls() {
	for (const name of ['event', 'width', 'compare', 'search'])
		if ($(name).value !== state[name])
			$(name).value = state[name];
	for (const button of $('views').children)
		button.setAttribute('aria-pressed', button.value === state.view);
}

function draw() {
	const isTable = state.view === 'functions';

	view = makeView();
	matches = {nodes: [], weight: 0, at: -1};
	setControls();
	for (const name of ['scroller', 'details', 'previous', 'next', 'reset'])
		$(name).hidden = isTable;
	$('listing').hidden = !isTable;

	drawSummary(view);
	if (strip)
		strip.draw(view, state.time);
	if (isTable)
		drawTable();
	else
		drawGraph();
	setEnabled($('reset'), state.zoom);
	setEnabled($('previous'), matches.nodes.length);
	setEnabled($('next'), matches.nodes.length);
}

function followAddress() {
	lastGesture = null;
	readAddress();
	draw();
}

for (const button of $('views').children)
	button.addEventListener('click', () => go({view: button.value, zoom: ''}));
for (const name of ['event', 'width', 'compare'])
	$(name).addEventListener('change', () => go({[name]: $(name).value}));
$('reset').addEventListener('click', () => go({zoom: ''}));
$('previous').addEventListener('click', () => stepThroughMatches(-1));
$('next').addEventListener('click', () => stepThroughMatches(1));
$('search').addEventListener('input', () => go({search: $('search').value}, 'typing'));
$('search').addEventListener('keydown', ({key, shiftKey}) => {
	if (key === 'Enter')
		stepThroughMatches(shiftKey ? -1 : 1);
});
addEventListener('keydown', event => {
	if (event.key === 'Escape') {
		go({zoom: '', search: ''});
	} else if (event.key === '/' && event.target !== $('search')) {
		event.preventDefault();
		$('search').focus();
		$('search').select();
	}
});
addEventListener('popstate', followAddress);
/* By then the browser may have put back what the controls held on an earlier visit. */
addEventListener('pageshow', setControls);
addEventListener('resize', draw);

document.title = `${profile.title} - oprof`;
$('title').textContent = $('title').title = profile.title;
$('notes').textContent = profile.notes.join('\n');
$('warnings').textContent = profile.warnings.join('\n');
$('warnings').hidden = !profile.warnings.length;
$('event').append(...CHOICES.event.map(name => new Option(name, name)));
$('event').hidden = CHOICES.event.length < 2;
$('width').hidden = !isComparison;
$('compare').hidden = CHOICES.compare.length < 2;
$('time').hidden = !strip;
followAddress();
