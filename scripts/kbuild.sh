# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Kernels built from source. To be sourced after debian.sh.
#
# A tree is hard links to the pristine source, with its objects in obj/. kbuild
# then uses relative paths, so that a copy of obj/ stays valid in another tree.
# The caller sets KBUILD_ARGS: ARCH= and the toolchain.

# tree_make TREE ARG...
tree_make()
{
	local tree=$1

	shift
	quietly "$tree.log" make -C "$tree" O=obj -j"$JOBS" "${KBUILD_ARGS[@]}" \
		KBUILD_BUILD_USER=oprof KBUILD_BUILD_HOST=oprof "$@"
}

# tree_link SOURCE TREE
tree_link()
{
	[ ! -d "$2" ] || return 0
	rm -rf "$2.partial"
	cp -al "$1" "$2.partial"
	mv "$2.partial" "$2"
}

# tree_configure TREE FRAGMENT...: add to its configuration. Kconfig drops an
# option whose dependencies are unmet without a word, so look for each.
tree_configure()
{
	local tree=$1 config=$1/obj/.config lost

	shift
	cat "$@" >>"$config"
	tree_make "$tree" olddefconfig
	lost=$(
		grep -h '^CONFIG_' "$@" | grep -vxFf "$config" || true
		sed -n 's/^# \(CONFIG_.*\) is not set$/\1=y/p' "$@" | grep -xFf "$config" || true
	)
	[ -z "$lost" ] || die "Kconfig did not follow $* on:"$'\n'"$lost"
}

fill_built_kernel()
{
	local source=$1

	shift
	echo "  KERNEL  $PWD (once; about 15 minutes on two cores)"
	tree_link "$source" linux
	tree_make linux tinyconfig
	tree_configure linux "$@"
	tree_make linux all KBUILD_IMAGE=Image
}

# built_kernel VERSION FRAGMENT...: print the path of a tree built without oprof.
built_kernel()
{
	local version=$1 source key entry

	shift
	source=$(kernel_source "$version")
	key=$({
		cat "$source/../versions"
		grep -h CONFIG_ "$@" | sort
		echo "${KBUILD_ARGS[*]}"
	} | digest)
	entry=$(cached "built/$version-$key" fill_built_kernel "$source" "$@")
	echo "$entry/linux"
}

fill_prepared_kernel()
{
	tree_link "$1" linux
	tree_make linux tinyconfig
	tr ' ' '\n' <<<"$2" | sed 's/.*/CONFIG_&=y/' >options.config
	tree_configure linux options.config
	tree_make linux prepare
}

# enter_prepared_kernel VERSION OPTIONS: move to a folder whose "linux" is tinyconfig
# and those options, ready to compile a driver. It is locked until this shell exits.
enter_prepared_kernel()
{
	local source entry

	source=$(kernel_source "$1")
	entry=$(cached "prepared/$1-$(digest <<<"$* ${KBUILD_ARGS[*]}")" \
		fill_prepared_kernel "$source" "$2")
	cd "$entry" || return
	exec 8>linux.lock
	flock 8
}
