// SPDX-License-Identifier: GPL-2.0
// App SECONDS: three quarters of the time in Heavy(), and the rest in Light().
using System;
using System.Runtime.CompilerServices;

namespace Shop;

class App {
	[MethodImpl(MethodImplOptions.NoInlining)]
	static long Heavy(long x, int turns) {
		for (int i = 0; i < turns; i++) x = x * x + (x >> 7) + i;
		return x;
	}

	[MethodImpl(MethodImplOptions.NoInlining)]
	static long Light(long x, int turns) {
		for (int i = 0; i < turns; i++) x = x * x + (x >> 7) + i;
		return x;
	}

	[MethodImpl(MethodImplOptions.NoInlining)]
	static long Work(long x, int turns) => Light(Heavy(x, 3 * turns), turns) + 1;

	static void Main(string[] arguments) {
		long x = 1, end = Environment.TickCount64 + long.Parse(arguments[0]) * 1000;

		while (Environment.TickCount64 < end)
			x = Work(x, 20000);
		Console.WriteLine("done");
	}
}
