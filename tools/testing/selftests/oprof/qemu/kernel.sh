# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# A guest's kernel and modules. Each use_*_kernel function sets:
#
#   IMAGE          what QEMU boots
#   KDIR           what modules are built against
#   RELEASE        its "uname -r"
#   MODULE_FILES   the modules that the guest gets

# What the harness and the tests need of a stock kernel's modules.
STOCK_MODULES=(virtio_pci virtio_console 9pnet_virtio 9p overlay fuse)

fill_stock_kernel()
{
	local release=$1 module

	mkdir -p package/usr/lib modules
	ln -sfn usr/lib package/lib
	(cd package && debian_unpack bookworm "$DEBIAN_ARCH" "linux-image-$release")
	cp package/boot/vmlinu[xz]-"$release" image
	/sbin/depmod -b package "$release"
	/sbin/modprobe -C /dev/null -d "$PWD/package" -S "$release" --show-depends \
		-a "${STOCK_MODULES[@]}" | awk '$1 == "insmod" { print $2 }' | sort -u |
		while read -r module; do
			xz -dcf "$module" >"modules/$(basename "$module" .xz)"
		done
	rm -r package
}

# Checkouts take turns in one stage for each kernel, so that they share objects.
enter_stage()
{
	stage=$CACHE/stages/$GUEST-$(digest <<<"$KDIR")
	mkdir -p "$stage"
	exec 8>"$stage.lock"
	flock 8
}

fill_driver_module()
{
	enter_stage
	make_driver "$KDIR" "$stage" "${KBUILD_ARGS[@]}"
	cp "$stage/drivers/oprof/oprof.ko" .
}

fill_test_modules()
{
	local names=() source guests name

	for source in "$TOP/$SELFTESTS"/modules/*.c; do
		guests=$(sed -n 's/^[ /*]*Guests://p' "$source")
		[[ -n $guests && "$guests " != *" $GUEST "* ]] || names+=("$(basename "$source" .c)")
	done
	[ ${#names[@]} -gt 0 ] || return 0
	enter_stage
	copy_sources "$TOP/$SELFTESTS/modules" "$stage/$SELFTESTS/modules"
	echo "obj-m := ${names[*]/%/.o}" >"$stage/$SELFTESTS/modules/Kbuild"
	make_modules "$KDIR" "$stage" "$SELFTESTS/modules" "${KBUILD_ARGS[@]}"
	for name in "${names[@]}"; do
		cp "$stage/$SELFTESTS/modules/$name.ko" .
	done
}

# add_built_modules FILL SOURCE...
add_built_modules()
{
	local key entry

	key=$({ echo "$KDIR" && sources_digest "${@:2}"; } | digest)
	entry=$(cached "modules/$GUEST-$key" "$1")
	keep_and_prune "$entry"
	MODULE_FILES+=("$entry"/*.ko)
}

add_driver_module()
{
	add_built_modules fill_driver_module "${DRIVER_SOURCES[@]}"
}

add_test_modules()
{
	grep -qx CONFIG_MODULES=y "$KDIR/.config" || return 0
	add_built_modules fill_test_modules "$SELFTESTS/modules"
}

# use_stock_kernel FLAVOUR
use_stock_kernel()
{
	local headers entry

	headers=$(stock_headers bookworm "$DEBIAN_ARCH" "$1")
	RELEASE=$(<"$headers/release")
	entry=$(cached "stock/$RELEASE-$(digest <<<"${STOCK_MODULES[*]}")" \
		fill_stock_kernel "$RELEASE")
	IMAGE=$entry/image
	KDIR=$headers/build
	MODULE_FILES=("$entry"/modules/*.ko)
	add_driver_module
}

# Checkouts take turns in one grafted tree, which starts as a copy of the plain
# one. A change to the driver costs its own objects and a link.
fill_grafted_kernel()
{
	local plain=$1 tristate=$2 source=$3 tree=${1%/*}/grafted

	echo "  GRAFT   CONFIG_OPROF=$tristate for $GUEST"
	exec 8>"$tree.lock"
	flock 8
	if [ ! -d "$tree" ]; then
		tree_link "$source" "$tree.new"
		cp -a "$plain/obj" "$tree.new/"
		mv "$tree.new" "$tree"
	fi
	: >"$tree.log"
	"$TOP/scripts/graft.sh" "$tree"
	echo "CONFIG_OPROF=$tristate" >oprof.config
	sed -i /CONFIG_OPROF/d "$tree/obj/.config"
	tree_configure "$tree" oprof.config
	tree_make "$tree" all KBUILD_IMAGE=Image
	cp "$tree/obj/arch/arm64/boot/Image" "$tree/obj/System.map" .
	[ "$tristate" = y ] || cp "$tree/obj/drivers/oprof/oprof.ko" .
}

# use_grafted_kernel y|m VERSION FRAGMENT...
use_grafted_kernel()
{
	local tristate=$1 plain source key entry

	source=$(kernel_source "$2")
	plain=$(built_kernel "${@:2}")
	KDIR=$plain/obj
	RELEASE=$(<"$KDIR/include/config/kernel.release")
	if [ "${MODULE:-0}" = 1 ]; then
		IMAGE=$KDIR/arch/arm64/boot/Image
		MODULE_FILES=()
		add_driver_module
		return
	fi
	key=$(sources_digest "${DRIVER_SOURCES[@]}" scripts/graft.sh)
	entry=$(cached "${plain#"$CACHE/"}-images/$tristate-$key" \
		fill_grafted_kernel "$plain" "$tristate" "$source")
	keep_and_prune "$entry"
	IMAGE=$entry/Image
	MODULE_FILES=("$entry"/*.ko)
}
