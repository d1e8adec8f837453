// SPDX-License-Identifier: GPL-2.0
/* The table of functions. */
/* global $, make, shareText, countText, weightText, changeOf, changeText, comparedText */
/* exported FunctionTable */

const ROWS_AT_ONCE = 200;

/* A column with a "rank" can be sorted by; an "extra" one is left out on a narrow screen. */
function amountColumns(view, part, title) {
	const rank = row => row[part][0].weight;

	if (view.isComparison)
		return [
			...['Old', 'New'].map((label, age) => ({
				title: `${label} ${part}`, extra: true,
				text: row => comparedText(row[part], age, view),
			})),
			{
				title: `${title} change`, sort: part, text: row => changeText(row[part], view),
				rank: row => changeOf(row[part], view).part,
			},
		];
	return [
		{title, sort: part, rank, text: row => shareText(rank(row), view.sums[0].weight)},
		{title: 'Samples', extra: part === 'total', text: row => countText(row[part][0].samples)},
		{
			title: view.isTime ? 'Time' : 'Events', extra: true,
			text: row => weightText(rank(row), view.isTime),
		},
	];
}

function makeButton(text, onClick) {
	const button = make('button', '', text);

	button.addEventListener('click', onClick);
	return button;
}

class FunctionTable {
	constructor(onSort, onChoose) {
		Object.assign(this, {onSort, onChoose});
		$('more').addEventListener('click', () => this.addRows().querySelector('button').focus());
	}

	makeHeading({title, sort, extra}, current) {
		const heading = make('th', extra ? 'extra' : '', !sort ? title : makeButton(title, () => {
			this.onSort(sort);
			$('functions').querySelector('[aria-sort] button').focus();
		}));

		if (sort === current)
			heading.setAttribute('aria-sort', sort === 'name' ? 'ascending' : 'descending');
		return heading;
	}

	makeRow(row) {
		const {frame} = row;

		return make('tr', '',
			...this.columns.map(({text, extra}) => make('td', extra ? 'extra' : '', text(row))),
			make('td', '', makeButton(frame.name, () => this.onChoose(row)), ' ',
				make('span', 'image', frame.image)));
	}

	/* Returns the first that it added. */
	addRows() {
		const rows = this.pending.splice(0, ROWS_AT_ONCE).map(row => this.makeRow(row));

		$('functions').tBodies[0].append(...rows);
		$('more').hidden = !this.pending.length;
		$('more').textContent = `Show more (${countText(this.pending.length)} left)`;
		return rows[0];
	}

	/* Returns the rows that the search leaves. */
	draw(view, sort) {
		const amounts = view.functions(), {search} = view;
		const rows = view.stacks.frames
			.filter(({id, image}) => image && (!search.text || search.flags[id]) &&
						 amounts.some(({[id]: {total}}) => total.samples || total.weight))
			.map(frame => ({
				frame,
				self: amounts.map(column => column[frame.id].self),
				total: amounts.map(column => column[frame.id].total),
			}));

		this.columns = [...amountColumns(view, 'self', 'Self'), ...amountColumns(view, 'total', 'Total')];

		const headings = [...this.columns, {title: 'Function', sort: 'name', rank: () => 0}];
		const {rank} = headings.find(heading => heading.sort === sort);

		this.pending = rows.slice().sort((a, b) => rank(b) - rank(a));
		$('functions').replaceChildren(
			make('thead', '', make('tr', '', ...headings.map(it => this.makeHeading(it, sort)))),
			make('tbody', ''));
		this.addRows();
		return rows;
	}
}
