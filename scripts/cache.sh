# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache of downloads and kernels, which all checkouts share. To be sourced.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck disable=SC2034 # for the scripts that source this
TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/oprof
JOBS=${JOBS:-$(nproc)}

# A kernel build must not inherit the variables given to our own make.
unset MAKEFLAGS MAKELEVEL MFLAGS

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# A short key for standard input.
digest()
{
	sha256sum | cut -c1-12
}

# quietly LOG COMMAND...: show the command's output only if it fails.
quietly()
{
	local log=$1

	shift
	"$@" </dev/null >>"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "that failed; the whole log is $log"
}

# cached NAME FILL [ARG...]: print the path of the cache entry NAME. If it is
# not complete, first run FILL in it, once however many callers are waiting.
# FILL may find there what an interrupted run has left.
cached()
{
	local entry=$CACHE/$1

	shift
	if [ ! -e "$entry/.complete" ]; then
		mkdir -p "$entry"
		(
			flock 9
			[ ! -e "$entry/.complete" ] || exit 0
			cd "$entry"
			"$@" >&2
			touch .complete
		) 9>"$entry.lock"
	fi
	echo "$entry"
}

# Share objects between versions of the driver. Do not set CCACHE_BASEDIR: it
# rewrites the paths in dependency files, and make then misses changed headers.
use_ccache()
{
	export PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$CACHE/ccache CCACHE_NOHASHDIR=1 \
		CCACHE_MAXSIZE=2G
}

# keep_and_prune ENTRY: delete the entries beside it that went unused for a week.
keep_and_prune()
{
	touch "$1" "$1.lock"
	find "${1%/*}" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
}
