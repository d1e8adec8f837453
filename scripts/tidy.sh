#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# tidy.sh FILE FLAG...: clang-tidy, unless it has already found the same file,
# with the same headers and settings, clean.

# shellcheck source=scripts/cache.sh
. "$(dirname "$0")/cache.sh"

file=$1
shift

key=$({
	echo "${*//$TOP/}"
	stat -Lc '%s %Y' "$(command -v clang-tidy)"
	git ls-files '*.clang-tidy' | xargs cat
	gcc -M -MT '' "$@" "$file" | tr -d ':\134' | xargs cat
} | digest)
[ ! -e "$CACHE/tidy/$key" ] || exit 0

output=$(clang-tidy --quiet "$file" -- "$@" 2>&1) || {
	sed -E '/^[0-9]+ warnings? generated/d' <<<"$output"
	exit 1
}
mkdir -p "$CACHE/tidy"
touch "$CACHE/tidy/$key"
