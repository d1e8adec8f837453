// SPDX-License-Identifier: GPL-2.0
/* node lint-css.js FILE...: print what css-tree finds wrong with the syntax, properties and values. */
'use strict';

const fs = require('fs');
const {parse, walk, find, lexer} = require('css-tree');

for (const file of process.argv.slice(2)) {
	const complain = (line, message) => console.log(`${file}:${line}: ${message}`);
	const sheet = parse(fs.readFileSync(file, 'utf8'), {
		positions: true, onParseError: ({line, message}) => complain(line, message),
	});

	walk(sheet, ({type, property, value, loc}) => {
		if (type !== 'Declaration' || property.startsWith('--'))
			return;

		/* What a variable holds is known only in the browser. */
		const error = find(value, ({name}) => name === 'var') ?
			lexer.checkPropertyName(property) : lexer.matchProperty(property, value).error;

		if (error)
			complain(loc.start.line, error.message);
	});
}
