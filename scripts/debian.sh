# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian packages of any suite and architecture, unpacked into the cache and
# never installed. To be sourced after cache.sh.

# shellcheck disable=SC2034 # for the scripts that source this
{
	NEWEST_KERNEL=7.3
	# What the whole tool is built against, and what it needs to run.
	TOOL_HEADERS=(libdw-dev libelf-dev libiberty-dev libncurses-dev libzstd-dev zlib1g-dev)
	TOOL_LIBRARIES=(libdw1 libncursesw6 libzstd1 ncurses-base)
}

# debian_mirror LABEL: the archive of that label in this machine's own sources.
debian_mirror()
{
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p | grep . ||
		die "apt knows no '$1' archive: add one and run apt-get update"
}

# debian_sources SUITE: the suite as sources.list lines.
debian_sources()
{
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' mirror

	mirror=$(debian_mirror Debian)
	echo "deb $options $mirror $1 main"
	[[ $1 != *-backports ]] || return 0
	mirror=$(debian_mirror Debian-Security)
	echo "deb $options $mirror $1-security main"
}

# private_apt STATE ARCH PROGRAM ARG...: apt, blind to the machine's packages. Its own
# lock would be in /dev, and fail a second download; the cache has one for each entry.
private_apt()
{
	local state=$1 arch=$2 program=$3

	shift 3
	"$program" -qq -o Dir::State="$state" -o Dir::State::status=/dev/null \
		-o Dir::Cache="$state" -o Dir::Etc::SourceList="$state/sources.list" \
		-o Dir::Etc::SourceParts=- -o APT::Architecture="$arch" \
		-o APT::Architectures="$arch" -o Acquire::Languages=none \
		-o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)" \
		-o Debug::NoLocking=true "$@"
}

fill_apt_lists()
{
	mkdir -p lists/partial
	debian_sources "$1" >sources.list
	private_apt "$PWD" "$2" apt-get update
}

# debian_apt SUITE ARCH PROGRAM ARG...: apt-get or apt-cache, on today's lists.
debian_apt()
{
	local suite=$1 arch=$2 state

	shift 2
	state=$(cached "apt/$suite-$arch-$(date -u +%F)" fill_apt_lists "$suite" "$arch")
	private_apt "$state" "$arch" "$@"
}

# debian_depends SUITE ARCH PACKAGE REGEX: the package's matching dependencies.
debian_depends()
{
	debian_apt "$1" "$2" apt-cache depends "$3" | sed -n 's/^ *|\?Depends: //p' |
		grep -E -e "$4" || die "$3 ($1, $2) depends on nothing like $4"
}

# debian_unpack SUITE ARCH PACKAGE...: unpack into the current directory.
debian_unpack()
{
	local suite=$1 arch=$2 deb

	shift 2
	echo "  FETCH   $* ($suite, $arch)" >&2
	debian_apt "$suite" "$arch" apt-get download "$@"
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink
		echo "${deb%.deb}" >>versions
		rm "$deb"
	done
}

# debian_packages SUITE ARCH PACKAGE...: print where they are unpacked.
debian_packages()
{
	cached "packages/$3-$2-$(digest <<<"$*")" debian_unpack "$@"
}

fill_debian_source()
{
	local arch

	arch=$(dpkg --print-architecture)
	echo "  FETCH   $1 (bookworm, source)"
	mkdir -p apt/lists/partial
	debian_sources bookworm | sed 's/^deb /deb-src /' >apt/sources.list
	private_apt "$PWD/apt" "$arch" apt-get update
	private_apt "$PWD/apt" "$arch" apt-get source --download-only "$1"
	rm -r apt
}

# debian_source PACKAGE: print the folder that has its .dsc and archives.
debian_source()
{
	cached "source/$1" fill_debian_source "$1"
}

fill_kernel_source()
{
	debian_unpack "$1" "$(dpkg --print-architecture)" "linux-source-$2"
	mkdir -p linux
	tar -xf "usr/src/linux-source-$2.tar.xz" -C linux --strip-components=1
	rm -r usr
}

# kernel_source VERSION: print the path of a pristine tree. Never write to it.
kernel_source()
{
	local suite=trixie-backports entry

	[[ $1 != 6.1 && $1 != 6.12 ]] || suite=bookworm
	entry=$(cached "source/$1" fill_kernel_source "$suite" "$1")
	echo "$entry/linux"
}

fill_debian_root()
{
	local suite=$1 arch=$2 dir deb link

	shift 2
	echo "  FETCH   $* and all they depend on ($suite, $arch)"
	mkdir -p debs/partial
	debian_apt "$suite" "$arch" apt-get install --download-only --no-install-recommends \
		-y -o Dir::Cache::Archives="$PWD/debs" "$@"
	for dir in bin sbin lib lib64; do
		mkdir -p "root/usr/$dir"
		ln -sfn "usr/$dir" "root/$dir"
	done
	for deb in debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C root
	done
	rm -r debs
	# A linker would follow these out of the root, and then take the static library.
	find root/usr/lib -name 'lib*.so' -lname '/*' | while read -r link; do
		ln -sfr "root$(readlink "$link")" "$link"
	done
}

# debian_root SUITE ARCH PACKAGE...: print the path of a root that holds the
# packages and their dependencies. No maintainer script has run in it.
debian_root()
{
	local entry

	entry=$(cached "roots/$2-$(digest <<<"$* $(declare -f fill_debian_root)")" \
		fill_debian_root "$@")
	echo "$entry/root"
}

fill_stock_headers()
{
	local suite=$1 arch=$2 flavour common kbuild

	flavour=$(debian_depends "$suite" "$arch" "linux-headers-$3" '^linux-headers-')
	common=$(debian_depends "$suite" "$arch" "$flavour" -common)
	kbuild=$(debian_depends "$suite" "$arch" "$flavour" '^linux-kbuild-')
	mkdir -p usr/lib
	ln -sfn usr/lib lib
	debian_unpack "$suite" "$arch" "$flavour" "$common"
	debian_unpack "$suite" "$(dpkg --print-architecture)" "$kbuild"
	sed -i "s| /usr/src/| $PWD/usr/src/|" "usr/src/$flavour/Makefile"
	# With a vmlinux there, kbuild would want pahole for every module.
	rm -f "usr/src/$flavour/vmlinux"
	ln -sfn "usr/src/$flavour" build
	echo "${flavour#linux-headers-}" >release
}

# stock_headers SUITE ARCH FLAVOUR: print the path of a folder whose "build" is
# what linux-headers-FLAVOUR would install and whose "release" names the kernel.
stock_headers()
{
	cached "headers/$1-$3" fill_stock_headers "$@"
}
