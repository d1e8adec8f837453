# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Copying the project's sources and building modules from them. To be sourced
# after cache.sh.

# shellcheck disable=SC2034 # for the scripts that source this
SELFTESTS=tools/testing/selftests/oprof
DRIVER_SOURCES=(drivers/oprof events include/uapi)

# copy_sources FROM TO [RSYNC-OPTION...]: by content, so that make rebuilds only
# what changed. Objects are neither copied nor deleted.
copy_sources()
{
	mkdir -p "$2"
	rsync -rlcE --delete --exclude={'*.[oad]','*.ko','*.mod','*.mod.c','.*.cmd'} \
		--exclude={Module.symvers,modules.order,__pycache__,.flags,.include} \
		--filter=':- .gitignore' "${@:3}" "$1/" "$2/"
}

# sources_digest PATH...: a key for what these parts of the project hold.
sources_digest()
{
	(cd "$TOP" && find "$@" -type f -print0 | sort -z | xargs -0 sha256sum) | digest
}

# stage_driver STAGE: kbuild before 6.13 writes a module's objects beside its
# sources, so each kernel gets a copy of them.
stage_driver()
{
	local dir

	for dir in "${DRIVER_SOURCES[@]}"; do
		copy_sources "$TOP/$dir" "$1/$dir"
	done
}

# make_modules KDIR STAGE FOLDER ARG...: build the modules of STAGE/FOLDER.
# Diagnostics name the originals, not the copies.
make_modules()
{
	make -s -C "$1" -j"$JOBS" M="$2/$3" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:4}" modules 2>&1 |
		sed "s|$2/||g" >&2
}

# make_driver KDIR STAGE ARG...: build STAGE/drivers/oprof/oprof.ko.
make_driver()
{
	stage_driver "$2"
	make_modules "$1" "$2" drivers/oprof CONFIG_OPROF=m "${@:3}"
}
