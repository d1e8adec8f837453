# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's QEMU with the performance counters of the selftests' qemu/perfmon/. To be
# sourced after debian.sh and sources.sh.

PERFMON=$SELFTESTS/qemu/perfmon

# Each build starts from nothing, so it can let ccache rewrite paths.
fill_perfmon_qemu()
{
	local programs=(qemu-system-{x86_64,mipsel}) log=$PWD/log patch

	echo "  QEMU    $PWD (once; about 5 minutes on two cores)"
	use_ccache
	export CCACHE_BASEDIR=$PWD
	rm -rf source obj "$log"
	quietly "$log" dpkg-source --no-copy -x "$1"/qemu_*.dsc source
	cp -R "$TOP/$PERFMON" source/
	for patch in source/perfmon/patches/*.patch; do
		quietly "$log" patch -d source -p1 -i "$PWD/$patch"
	done
	mkdir obj
	quietly "$log" env -C obj ../source/configure --target-list=x86_64-softmmu,mipsel-softmmu \
		--without-default-features --enable-{tcg,virtfs,attr,cap-ng,fdt=system} \
		--disable-{werror,docs,tools,install-blobs,debug-info} \
		--with-git-submodules=ignore --firmwarepath=/usr/share/qemu:/usr/share/seabios
	quietly "$log" ninja -C obj -j"$JOBS" "${programs[@]}"
	mv "${programs[@]/#/obj/}" .
	# The headers are for "make lint".
	find source obj ! -type d ! -name '*.h' ! -name '*.inc' ! -name '*.def' -delete
	find source obj -type d -empty -delete
}

# perfmon_qemu: print the path of the folder that has the programs.
perfmon_qemu()
{
	local source entry

	"$TOP/scripts/setup.sh" vm pmu
	source=$(debian_source qemu)
	entry=$(cached "qemu/$(sources_digest "$PERFMON" scripts/qemu.sh)" fill_perfmon_qemu "$source")
	keep_and_prune "$entry"
	echo "$entry"
}
