// SPDX-License-Identifier: GPL-2.0
// Programs pass execArgv on to their children and workers. This file ends oprof's part of it.
process.execArgv.splice(0, process.execArgv.findIndex(word => word.endsWith('.cjs')) + 1);
