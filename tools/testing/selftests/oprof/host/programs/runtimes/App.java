// SPDX-License-Identifier: GPL-2.0
package shop;

/** App SECONDS: three quarters of the time in heavy(), and the rest in light(). */
public class App {
	static long heavy(long x, int turns) {
		for (int i = 0; i < turns; i++) x = x * x + (x >>> 7) + i; // hot
		return x;
	}

	static long light(long x, int turns) {
		for (int i = 0; i < turns; i++) x = x * x + (x >>> 7) + i;
		return x;
	}

	// The compiler unrolls a loop by how often it has seen it turn, so both turn alike.
	static long work(long x, int turns) {
		return light(heavy(heavy(heavy(x, turns), turns), turns), turns);
	}

	public static void main(String[] arguments) {
		long x = 1;

		for (int i = 0; i < 200000; i++)
			x = work(x, 10);
		System.out.println("ready");
		long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000000;
		while (System.nanoTime() < end)
			x = work(x, 20000);
		System.out.println(x == 0 ? "zero" : "done");
	}
}
