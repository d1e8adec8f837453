#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make vm": build what is stale, boot a guest and run a script in it. The
# settings come from the environment; see Documentation/oprof/testing.rst.

HERE=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/lib.sh
. "$HERE/../../../../../scripts/lib.sh"
# shellcheck source=tools/testing/selftests/oprof/qemu/kernel.sh
. "$HERE/kernel.sh"
# shellcheck source=tools/testing/selftests/oprof/qemu/initramfs.sh
. "$HERE/initramfs.sh"
shopt -s nullglob

BUILD=$TOP/build
: "${GUEST:=x86}" "${PMU:=0}"
KERNEL_COMPLAINT='WARNING:|BUG:|Oops|Kernel panic|INFO: (task|rcu|possible|trying)|kmemleak: [0-9]'

check_settings()
{
	local guests=("$HERE"/guests/*.sh)

	guests=("${guests[@]##*/}")
	[ -f "$HERE/guests/$GUEST.sh" ] || die "GUEST=$GUEST is not one of: ${guests[*]%.sh}"
	[[ -z ${SCRIPT:-} || -r $SCRIPT ]] || die "cannot read SCRIPT=$SCRIPT"
	[[ ${ICOUNT:-0} =~ ^(0|1|2|4|8|16|32|64)$ ]] || die "ICOUNT=$ICOUNT is not a power of 2 up to 64"
	[[ ${TIMEOUT:-} =~ ^[0-9]*$ ]] || die "TIMEOUT=$TIMEOUT is not a number of seconds"
	[[ $PMU =~ ^(0|1|silent|fast)$ ]] || die "PMU=$PMU is not one of: 0 1 silent fast"
	[[ $PMU = 0 || $GUEST != arm64* ]] || die "$GUEST has QEMU's own counters: leave out PMU="
	[[ $PMU = 0 || ${TESTPMU:-0} = 0 ]] || die "TESTPMU=1 is for a CPU without counters"
	[[ $PMU != 0 || -z ${PMU_LOG:-} ]] || die "PMU_LOG= needs PMU=1"
}

choose_shared_root()
{
	local packages

	SHARED_ROOT=${ROOTFS:-}
	if [[ -n ${PACKAGES:-} || ${FULL_TOOL:-0} = 1 ]]; then
		read -ra packages <<<"${PACKAGES:-}"
		[ "${FULL_TOOL:-0}" != 1 ] || packages+=("${TOOL_LIBRARIES[@]}")
		SHARED_ROOT=$(debian_root bookworm "$DEBIAN_ARCH" busybox dash "${packages[@]}")
	elif [ "${HOSTFS:-0}" = 1 ]; then
		[ "$TRIPLET" = "$(gcc -dumpmachine)" ] ||
			die "$GUEST cannot run this machine's programs: use PACKAGES= instead of HOSTFS=1"
		SHARED_ROOT=/
	fi
	[[ -z $SHARED_ROOT || -d $SHARED_ROOT/usr ]] || die "ROOTFS=$SHARED_ROOT has no usr/"
}

# Guests of one checkout may run side by side, but take turns to build programs.
build()
{
	mkdir -p "$BUILD/$GUEST"
	use_ccache
	"${KERNEL[@]}"
	add_test_modules
	exec 7>"$BUILD/$TRIPLET.lock"
	flock 7
	make_initramfs "$RUN/initramfs"
	exec 7>&-
}

add_port()
{
	QEMU+=(-chardev "file,id=$1,path=$RUN/$1" -device "virtserialport,chardev=$1,name=$1")
}

add_counters()
{
	local folder

	folder=$(perfmon_qemu)
	QEMU[0]=$folder/${QEMU[0]}
	[ "$PMU" != silent ] || QEMU+=(-global perfmon.interrupts=off)
	[ "$PMU" != fast ] || QEMU+=(-global perfmon.speed=2)
	[ -z "${PMU_LOG:-}" ] || QEMU+=(-global perfmon.log=on -D "$PMU_LOG")
}

describe_machine()
{
	BOOT_ARGS+=" loglevel=5 panic=-1 oops=panic panic_on_warn=1"
	BOOT_ARGS+=" rcupdate.rcu_cpu_stall_timeout=120"
	if [ "${ICOUNT:-0}" != 0 ]; then
		QEMU+=(-icount "shift=$(factor "$ICOUNT" | awk '{ print NF - 1 }'),sleep=${ICOUNT_SLEEP:-off}")
		BOOT_ARGS+=" nokaslr"
		: "${SMP:=1}"
	fi
	QEMU+=(-accel tcg -nic none -nodefaults -no-user-config -display none -no-reboot
		-smp "${SMP:-2}" -m "${MEM:-1024}" -kernel "$IMAGE" -initrd "$RUN/initramfs"
		-append "$BOOT_ARGS ${APPEND:-}" -serial "file:$RUN/console"
		-device "virtio-serial-$VIRTIO_BUS")
	[ "$PMU" = 0 ] || add_counters
	add_port verdict
	add_port files
	[ -z "$SHARED_ROOT" ] || QEMU+=(-device "virtio-9p-$VIRTIO_BUS,fsdev=root,mount_tag=root"
		-fsdev "local,id=root,path=$SHARED_ROOT,security_model=none,readonly=on,multidevs=remap")
}

boot_script()
{
	qemu_status=0
	cat "$RUN/output" &
	# Held open so that the relay ends even if QEMU never starts.
	exec 6>"$RUN/output"
	timeout --foreground -k 10 "$TIMEOUT" "${QEMU[@]}" </dev/null 2>"$RUN/qemu" &
	qemu_pid=$!
	wait $qemu_pid || qemu_status=$?
	qemu_pid=
	exec 6>&-
	wait
}

# With a thread for each CPU, QEMU can go on running a breakpoint that the kernel has
# patched out. The oops then shows none before the place where it was hit.
ran_stale_code()
{
	grep -s -A6 'int3: 0000' "$RUN/console" | grep 'Code: .* <' | grep -qv ' cc <'
}

boot_shell()
{
	"${QEMU[@]}" -chardev stdio,id=shell,signal=off -device virtconsole,chardev=shell \
		2>"$RUN/qemu" || qemu_status=$?
}

# fail WHY: with what QEMU and the kernel had to say.
fail()
{
	cat "$RUN/qemu" >&2
	if [ -s "$RUN/console" ]; then
		cp "$RUN/console" "$BUILD/$GUEST/console.log"
		tail -n 100 "$RUN/console" >&2
		die "$GUEST: $1; the console is in $BUILD/$GUEST/console.log"
	fi
	die "$GUEST: $1"
}

judge()
{
	local status

	if [[ -n ${OUT:-} && -s $RUN/verdict ]]; then
		mkdir -p "$OUT"
		tar -x --no-same-owner --warning=no-timestamp -C "$OUT" -f "$RUN/files"
	fi
	[ "$qemu_status" != 124 ] || fail "no result after $TIMEOUT seconds (TIMEOUT=)"
	[ "$qemu_status" = 0 ] || fail "QEMU failed"
	! ran_stale_code || fail "QEMU ran stale code, which is no fault of the guest's: try again"
	[ -s "$RUN/verdict" ] || fail "the guest died"
	# Stock kernels warn of the emulated CPU's flaws while they boot.
	! grep -qE "$KERNEL_COMPLAINT" <(sed -n '/oprof-vm: booted/,$p' "$RUN/console") ||
		fail "the kernel warned"
	status=$(<"$RUN/verdict")
	exit "$status"
}

clean_up()
{
	[ -z "$qemu_pid" ] || kill "$qemu_pid"
	rm -rf "$RUN"
}

check_settings
# shellcheck source=tools/testing/selftests/oprof/qemu/guests/x86.sh
. "$HERE/guests/$GUEST.sh"
: "${TIMEOUT:=1200}"
"$TOP/scripts/setup.sh" build vm "$PACKAGE_LIST"

qemu_pid=
qemu_status=0
RUN=$(mktemp -d -t oprof-vm.XXXXXX)
trap clean_up EXIT
ROOT=$RUN/root

choose_shared_root
build
describe_machine
if [ -n "${SCRIPT:-}" ]; then
	mkfifo "$RUN/output"
	add_port output
	boot_script
	if ran_stale_code && ! grep -q 'oprof-vm: booted' "$RUN/console"; then
		echo "  REBOOT  $GUEST: QEMU ran stale code while the kernel was starting" >&2
		boot_script
	fi
else
	boot_shell
fi
judge
