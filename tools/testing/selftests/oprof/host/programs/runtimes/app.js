// SPDX-License-Identifier: GPL-2.0
// app.js SECONDS: three quarters of the time in heavy(), and the rest in light().
function heavy(x, turns) {
	for (let i = 0; i < turns; i++) x = (Math.imul(x, x) + (x >>> 7) + i) & 0xfffffff; // hot
	return x;
}

function light(x, turns) {
	for (let i = 0; i < turns; i++) x = (Math.imul(x, x) + (x >>> 7) + i) & 0xfffffff;
	return x;
}

function work(x, turns) {
	return light(heavy(x, 3 * turns), turns) + 1;
}

function main(seconds) {
	for (let x = 1, end = Date.now() + seconds * 1000; Date.now() < end;)
		x = work(x, 2000000);
}

main(process.argv[2]);
console.log('done', ...process.execArgv);
