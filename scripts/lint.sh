#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lint.sh [FILE|FOLDER...]: every static check that applies to those files, or to
# the whole project. Any warning is a failure.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$TOP"
use_ccache
STAGE=$TOP/build/lint
failed=()

# choose REGEX [EXCEPT-REGEX]: set "chosen" to the matching files; false if none.
choose()
{
	mapfile -t chosen < <(printf '%s\n' "${files[@]}" | grep -E "$1" | grep -vE "${2:-^$}")
	[ ${#chosen[@]} -gt 0 ]
}

# expect_silence NAME COMMAND...
expect_silence()
{
	local name=$1 output

	shift
	echo "  LINT    $name"
	output=$("$@" 2>&1) && [ -z "$output" ] && return
	echo "$output"
	failed+=("$name")
}

# in_parallel XARGS-OPTION... COMMAND...: over the chosen files.
in_parallel()
{
	printf '%s\0' "${chosen[@]}" | xargs -0 -P "$JOBS" "$@"
}

# checkpatch OPTION...
checkpatch()
{
	in_parallel -n 8 "$linux/scripts/checkpatch.pl" --no-tree --quiet --terse --no-summary \
		--show-types --file "$@"
}

# kbuild_checks FOLDER ARG...: sparse and W=1 on the chosen files of a module.
kbuild_checks()
{
	local objects=("${chosen[@]#"$1/"}")

	objects=("${objects[@]/%.c/.o}")
	(cd "$STAGE/$1" && rm -f "${objects[@]}")
	make -s -k -C "$headers/build" -j"$JOBS" M="$STAGE/$1" W=1 C=2 \
		"${@:2}" "${objects[@]}" 2>&1 | sed "s|$STAGE/||g"
}

check_driver()
{
	stage_driver "$STAGE"
	kbuild_checks drivers/oprof CONFIG_OPROF=m
}

check_test_modules()
{
	local names=("${chosen[@]##*/}")

	copy_sources "$SELFTESTS/modules" "$STAGE/$SELFTESTS/modules"
	echo "obj-m := ${names[*]/%.c/.o}" >"$STAGE/$SELFTESTS/modules/Kbuild"
	kbuild_checks "$SELFTESTS/modules"
}

# clang_tidy FLAG...
clang_tidy()
{
	in_parallel -I{} scripts/tidy.sh {} -std=gnu11 -Wall -Wextra -Wno-unused-parameter "$@"
}

tool_flags()
{
	make -s -C tools/oprof O="$STAGE/tool" print-oprof-cppflags | xargs -n 1
}

tidy_tool()
{
	local flags

	mapfile -t flags < <(tool_flags)
	clang_tidy "${flags[@]}"
}

# A test may be compiled with parts of the tool or of the driver.
tidy_tests()
{
	local flags

	mapfile -t flags < <(tool_flags)
	clang_tidy "${flags[@]}" -U_GNU_SOURCE -D_GNU_SOURCE= -I. -Idrivers/oprof -I"$SELFTESTS" \
		-isystem "$linux/tools/testing/selftests"
}

# tidy_models TARGET FOLDER: against the headers of the QEMU that they are built into.
tidy_models()
{
	local flags

	read -ra flags < <(pkg-config --cflags glib-2.0 | sed 's/-I/-isystem /g')
	clang_tidy "${flags[@]}" -D_GNU_SOURCE -DNEED_CPU_H \
		-DCONFIG_TARGET="\"$1-softmmu-config-target.h\"" \
		-isystem"$qemu"/{obj,source,source/include,source/tcg/i386,"source/target/$2"}
}

mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@" |
	xargs -rd '\n' ls -d 2>/dev/null)
[ ${#files[@]} -gt 0 ] || die "the project has no such files: $*"
linux=$(kernel_source 6.12)
mkdir -p "$STAGE"
exec 7>"$STAGE.lock"
flock 7

KERNEL_CODE="^(drivers|include|$SELFTESTS/modules)/"
HOST_PROGRAMS='^drivers/oprof/catalog/(tablegen/|libc\.h)'
PAGE=tools/oprof/export/page
# Advice to use what only the kernel has.
NOT_IN_USER_SPACE=PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,VOLATILE,STRCPY,STRNCPY
NOT_IN_USER_SPACE+=,SSCANF_TO_KSTRTO,CAMELCASE,PREFER_FALLTHROUGH,ARRAY_SIZE,BIT_MACRO,NEW_TYPEDEFS

# Not within a check, where the progress of a first fetch would count as a finding.
! choose "$KERNEL_CODE.*\.c$" || headers=$(stock_headers bookworm amd64 6.12-amd64)
! choose "^$PERFMON/.*\.c$" || qemu=$(perfmon_qemu)

choose "$KERNEL_CODE(.*\.[ch]|.*Kconfig.*)$" "$HOST_PROGRAMS" &&
	expect_silence "checkpatch --strict" checkpatch --strict
choose "(^tools/|$HOST_PROGRAMS).*\.[ch]$" "^$SELFTESTS/modules/" &&
	expect_silence "checkpatch, user space" checkpatch --ignore "$NOT_IN_USER_SPACE"
choose "^(drivers|include)/.*\.[ch]$" &&
	expect_silence kernel-doc "$linux/scripts/kernel-doc" -none "${chosen[@]}"
choose '^drivers/.*\.c$' "$HOST_PROGRAMS" &&
	expect_silence "sparse and W=1" check_driver
choose '^drivers/.*\.[ch]$' &&
	expect_silence layers scripts/layers.sh "$STAGE/drivers/oprof"
choose "^$SELFTESTS/modules/.*\.c$" &&
	expect_silence "sparse and W=1, test modules" check_test_modules
choose '^tools/oprof/.*\.c$' &&
	expect_silence "clang-tidy, tool" tidy_tool
choose "($HOST_PROGRAMS|^$SELFTESTS/).*\.c$" '/modules/|/perfmon/|_i386\.c$' &&
	expect_silence "clang-tidy, tests and table compiler" tidy_tests
choose "^$PERFMON/.*\.c$" '/mips\.c$' &&
	expect_silence "clang-tidy, QEMU's x86 counters" tidy_models x86_64 i386
choose "^$PERFMON/mips\.c$" &&
	expect_silence "clang-tidy, QEMU's MIPS counters" tidy_models mipsel mips
choose '\.sh$|^\.ci/run$' &&
	expect_silence shellcheck in_parallel -n 8 shellcheck -f gcc
choose '\.py$' &&
	expect_silence flake8 flake8 --max-line-length=100 "${chosen[@]}"
choose '\.py$' "^$SELFTESTS/host/" &&
	expect_silence mypy mypy --strict --no-error-summary --cache-dir="$STAGE/mypy" "${chosen[@]}"

# Only Debian's own node looks there by itself.
export NODE_PATH=/usr/share/nodejs
choose "^$PAGE/.*\.js$" &&
	expect_silence eslint eslint -f unix "${chosen[@]}"
choose '^scripts/.*\.js$' &&
	expect_silence "eslint, scripts" eslint -f unix -c "$PAGE/.eslintrc.json" --env node "${chosen[@]}"
choose '\.css$' &&
	expect_silence css-tree node scripts/lint-css.js "${chosen[@]}"
choose "^$PAGE/.*\.html$" &&
	expect_silence "HTML Tidy" tidy -quiet -errors --drop-empty-elements no "${chosen[@]}"

[ ${#failed[@]} = 0 ] || die "not clean: $(printf '%s; ' "${failed[@]}")"
