# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A guest's files, gathered in $ROOT. All of the harness's own stay out of /usr
# and /etc, which a shared root covers.

# add_libraries PROGRAM: what it needs, directly or not, from its toolchain.
add_libraries()
{
	local name path

	for name in $(readelf -dW "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		[ ! -e "$ROOT/$LIBRARIES/$name" ] || continue
		path=$("$TRIPLET-gcc" -print-file-name="$name")
		[ -f "$path" ] || continue
		cp -L "$path" "$ROOT/$LIBRARIES/"
		add_libraries "$path"
	done
}

add_busybox()
{
	local package loader dir

	package=$(debian_packages bookworm "$DEBIAN_ARCH" busybox)
	mkdir -p "$ROOT"/{busybox,etc,"$LIBRARIES"}
	for dir in bin sbin lib lib64; do
		mkdir -p "$ROOT/usr/$dir"
		ln -s "usr/$dir" "$ROOT/$dir"
	done
	cp "$package/bin/busybox" "$ROOT/busybox/"
	ln -s /busybox/busybox "$ROOT/busybox/sh"
	add_libraries "$package/bin/busybox"
	loader=$(readelf -lW "$package/bin/busybox" | sed -n 's/.*interpreter: \(.*\)\]/\1/p')
	ln -s "/$LIBRARIES/${loader##*/}" "$ROOT$loader"
	printf '%s\n' root:x:0:0::/test:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$ROOT/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$ROOT/etc/group"
}

add_modules()
{
	local dir=$ROOT/lib/modules/$RELEASE module

	mkdir -p "$ROOT/modules" "$dir"
	for module in "${MODULE_FILES[@]}"; do
		"$TRIPLET-strip" --strip-debug -o "$ROOT/modules/${module##*/}" "$module"
		ln "$ROOT/modules/${module##*/}" "$dir/"
	done
	touch "$dir"/modules.{order,builtin,builtin.modinfo}
	/sbin/depmod -b "$ROOT" "$RELEASE"
}

needs_foreign_libraries()
{
	[[ ${FULL_TOOL:-0} = 1 && $TRIPLET != "$(gcc -dumpmachine)" ]]
}

add_tool()
{
	local report=1 objects=tool cc=$TRIPLET-gcc

	if needs_foreign_libraries; then
		objects=full-tool
		cc+=" --sysroot=$(debian_root bookworm "$DEBIAN_ARCH" "${TOOL_HEADERS[@]}")"
	elif [ "$TRIPLET" != "$(gcc -dumpmachine)" ]; then
		report=0
	fi
	make -s -C "$TOP/tools/oprof" -j"$JOBS" O="$BUILD/$TRIPLET/$objects" CC="$cc" \
		REPORT=$report PUSH=0 DESTDIR="$ROOT" prefix=/oprof install-bin install-links >&2
	add_libraries "$ROOT/oprof/bin/oprof"
}

add_selftests()
{
	local source='' program

	[ -z "${TESTS:-}" ] || source=$(kernel_source 6.12)
	make -s -C "$TOP/$SELFTESTS" -j"$JOBS" OUTPUT="$BUILD/$TRIPLET/selftests" \
		CC="$TRIPLET-gcc" KSRC="$source" TESTS="${TESTS:-}" DESTDIR="$ROOT/selftests" \
		install-guest >&2
	for program in "$ROOT"/selftests/*; do
		! readelf -h "$program" &>/dev/null || add_libraries "$program"
	done
}

add_users_files()
{
	local files file

	mkdir "$ROOT/test"
	read -ra files <<<"${FILES:-}"
	for file in "${files[@]}"; do
		[ -e "$file" ] || die "FILES: there is no $file"
		cp -RL --preserve=mode,timestamps "$file" "$ROOT/test/"
		! readelf -h "$file" &>/dev/null || add_libraries "$file"
	done
	[ -z "${SCRIPT:-}" ] || cat "$SCRIPT" >"$ROOT/script"
}

add_init()
{
	# shellcheck disable=SC2034 # read by name
	local HOST_PWD=$PWD NOW=$EPOCHSECONDS name value

	install -m 755 "$HERE/init.sh" "$ROOT/init"
	for name in GUEST PMU TESTPMU ARGS CMD HOST_PWD SHARED_ROOT NOW; do
		value=${!name:-}
		echo "$name='${value//\'/\'\\\'\'}'"
	done >"$ROOT/settings"
}

# make_initramfs FILE
make_initramfs()
{
	LIBRARIES=usr/lib/$("$TRIPLET-gcc" -print-multiarch)
	mkdir -m 755 "$ROOT"
	add_busybox
	add_users_files
	add_modules
	add_tool
	add_selftests
	add_init
	(cd "$ROOT" && find . | cpio --quiet -o -H newc -R 0:0) >"$1"
	rm -rf "$ROOT"
}
