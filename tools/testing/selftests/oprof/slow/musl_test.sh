#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# musl has no .eh_frame. With its debug file on the host, BusyBox alone gets whole stacks
# through it; without, they are marked as cut and the file is asked for.

# shellcheck source=tools/testing/selftests/oprof/ktap.sh
. "$OPROF_SELFTESTS/ktap.sh"

cat >sorts.c <<'END'
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(void)
{
	static int numbers[20000];

	for (int round = 0; round < 20; round++) {
		for (int i = 0; i < 20000; i++)
			numbers[i] = i * 7919 % 20011;
		qsort(numbers, 20000, sizeof(int), compare);
	}
	return numbers[0];
}
END
cat >script <<'END'
set -e
cd /dev/oprofile
echo 127 >backtrace_depth
echo TIMER:199999 >counters/0/event
for tables in bare mended; do
	cat /test/$tables >unwind_tables
	echo 1 >reset
	echo 1 >enable
	/test/sorts
	echo 0 >enable
	cat stacks >/out/$tables
done
END

# As a distribution ships it: stripped, with a debug file that goes by its build ID.
build_musl()
{
	local source id

	source=$(bash -c '. "$OPROF_TOP/scripts/lib.sh"; debian_source musl')
	dpkg-source --no-copy -x "$source"/musl_*.dsc musl >log 2>&1
	env -C musl ./configure --prefix="$PWD/usr" --syslibdir="$PWD/usr/lib" --disable-static \
		--enable-debug LDFLAGS=-Wl,--build-id >>log
	make -s -C musl -j"$(nproc)" install >>log 2>&1
	id=$(readelf -n usr/lib/libc.so | sed -n 's/.*Build ID: //p')
	mkdir -p root/test "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug usr/lib/libc.so "debug/.build-id/${id:0:2}/${id:2}.debug"
	strip -o root/test/libc.so usr/lib/libc.so
	usr/bin/musl-gcc -O2 -fomit-frame-pointer -Wl,-dynamic-linker,/test/libc.so \
		-o root/test/sorts sorts.c
}

make_tables()
{
	"$OPROF" unwind-table --sysroot root -o bare /test/sorts 2>warnings
	grep 'libc.so.*/\.build-id/../.*\.debug' warnings || fail "$(cat warnings)"
	mkdir -p root/usr/lib
	mv debug root/usr/lib/
	"$OPROF" unwind-table --sysroot root -q -o mended /test/sorts 2>warnings
	[ ! -s warnings ] || fail "$(cat warnings)"
}

# share TABLES PATTERN: the percentage of the time in compare() whose stack matches.
share()
{
	"$OPROF" export -f folded --sysroot root -i "out/$1" | awk -v pattern="$2" '
		/^sorts;.*;compare [0-9]+$/ { all += $NF; matching += $0 ~ pattern ? $NF : 0 }
		END { if (all > 1e7) print int(100 * matching / all) }'
}

cut_without_debug_file()
{
	[ "$(share bare '^sorts;\\[truncated\\];')" = 100 ]
}

whole_with_debug_file()
{
	local whole

	whole=$(share mended '^sorts;_start;[^;]*libc_start_main[^;]*;main;qsort_r;')
	echo "$whole% are whole"
	[ "$whole" -ge 99 ] || fail "$("$OPROF" export -f folded --sysroot root -i out/mended)"
}

check "musl builds" build_musl
check "unwind-table names the debug file that it lacks" make_tables
check "the guest runs" make -s -C "$OPROF_TOP" vm SMP=1 ICOUNT=1 SCRIPT="$PWD/script" \
	FILES="$(echo "$PWD"/{bare,mended,root/test/*})" OUT="$PWD/out"
check "without the debug file, stacks are marked as cut" cut_without_debug_file
check "with it they are whole" whole_with_debug_file
finish
