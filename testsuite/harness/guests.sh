#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# What the harness's scripts share: the facts of each guest, and Debian's packages for it.
# shellcheck disable=SC2034 # the variables are for the scripts that source this

harness=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# A guest is RELEASE-ARCH, or RELEASE-ARCH-KERNEL for another kernel than the release's usual one:
#   rt       its PREEMPT_RT kernel
#   newest   the newest of Debian's backports
#   fp       one built from its source, with frame pointers, few symbols and checks of locking
# The first is the host's own system, and the default. Those with few tests come last, so that
# the cores finish together when all are tested.
guests=(bookworm-amd64 bullseye-amd64 forky-amd64-newest bookworm-amd64-fp forky-amd64 trixie-amd64
	forky-amd64-rt bookworm-arm64 trixie-arm64 forky-arm64 bookworm-armhf bookworm-i386)

say() { echo "==> $*" >&2; }

# Runs a command with its output added to setup.log, and shows that output only if it fails.
logged() {
	local log=${BUILD:-$cache}/setup.log first_line
	echo "+ $*" >>"$log"
	first_line=$(wc -l <"$log")
	"$@" >>"$log" 2>&1 || { tail -n +"$first_line" "$log" >&2 && return 1; }
}

# Sets the facts of a guest, whose files are kept in the folder CACHE.
select_guest() {
	guest=$1 cache=$(realpath -m "$2")
	[[ " ${guests[*]} " = *" $guest "* ]] ||
		{ say "there is no guest $guest; there are ${guests[*]}" && exit 2; }
	IFS=- read -r suite arch variant <<<"$guest"
	system=$suite-$arch kernel_suite=$suite
	case $arch in
	amd64) flavour=amd64 machine=x86_64 kernel_arch=x86_64 triplet=x86_64-linux-gnu ;;
	arm64) flavour=arm64 machine=aarch64 kernel_arch=arm64 triplet=aarch64-linux-gnu ;;
	armhf) flavour=armmp machine=armv7l kernel_arch=arm triplet=arm-linux-gnueabihf ;;
	i386) flavour=686-pae machine=i686 kernel_arch=i386 triplet=i686-linux-gnu ;;
	esac
	[ "$variant" != rt ] || flavour=rt-$flavour
	[ "$variant" != newest ] || kernel_suite=trixie-backports
	multiarch=${triplet/i686/i386}
	# The roots of the guest's programs and of the tools that build for it; empty for the host's.
	guest_root=$cache/$system/root tools_root=$cache/$suite-amd64/root
	[ "$system" != "${guests[0]}" ] || guest_root=
	[ "$suite-amd64" != "${guests[0]}" ] || tools_root=
}

# Selects the guest that the kernel in KERNEL was fetched for.
select_guest_of_kernel() {
	select_guest "$(cat "${KERNEL:?}/guest" 2>/dev/null || echo "${guests[0]}")" "$KERNEL/.."
}

# The address that this machine's apt has for Debian's archive of the given label.
mirror() {
	# shellcheck disable=SC2016 # the field is apt's
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

# Makes an apt configuration in FOLDER that has no package installed and shares no state with the
# machine's.
configure_apt() {
	local folder=$1 arch=$2 main security
	local source='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	main=$(mirror Debian) security=$(mirror Debian-Security)
	[ -n "$main" ] || { say "apt knows no Debian mirror; run 'apt-get update'" && exit 1; }
	mkdir -p "$folder"/{lists/partial,archives/partial,none}
	: >"$folder/status"
	echo "$source $main $suite main" >"$folder/sources.list"
	[[ -z $security || $suite = *-backports ]] ||
		echo "$source $security $suite-security main" >>"$folder/sources.list"
	cat >"$folder/apt.conf" <<-END
		#clear APT::Update;
		#clear APT::Architectures;
		#clear APT::Default-Release;
		APT { Architecture "$arch"; Architectures { "$arch"; }; Install-Recommends "false"; };
		APT::Sandbox::User "$(id -un)";
		Acquire { Languages "none"; Retries "3"; };
		Debug::NoLocking "true";
		Dir::Etc { SourceList "$folder/sources.list"; SourceParts "$folder/none"; };
		Dir::State "$folder" { status "$folder/status"; };
		Dir::Cache "$folder" { pkgcache "pkgcache.bin"; };
	END
}

# Runs apt for the selected guest's release. Only apt-cache prints; apt-get is logged.
# usage: guest_apt ARCH apt-get|apt-cache ARGUMENT...
guest_apt() {
	local folder=$cache/$suite-$1/apt wrapper=()
	[ "$2" = apt-cache ] || wrapper=(logged)
	mkdir -p "$folder"
	(
		flock 8
		# A day-old list may name files that the mirror has dropped.
		[ -z "$(find "$folder" -maxdepth 1 -name updated -mtime -1)" ] || exit 0
		say "reading the package lists of $suite for $1"
		configure_apt "$folder" "$1"
		logged apt-get -c "$folder/apt.conf" -q --error-on=any update && touch "$folder/updated"
	) 8>"$folder/lock" || return
	"${wrapper[@]}" "$2" -c "$folder/apt.conf" "${@:3}"
}

# Makes FOLDER ready for packages that put files in /lib and for those that use /usr/lib.
make_merged_root() {
	local name
	for name in bin sbin lib lib32 lib64 libx32; do
		mkdir -p "$1/usr/$name"
		ln -sfn "usr/$name" "$1/$name"
	done
}

# usage: unpack_package DEB ROOT
unpack_package() {
	dpkg-deb --fsys-tarfile "$1" | tar -x -C "$2" --keep-directory-symlink --no-same-owner \
		--anchored --exclude=./usr/share/{doc,info,locale,man} --exclude=./{dev,etc,home,proc,root,run,sys,tmp,var}
}

# The folder in which build-for-guest makes the stapwind command for RELEASE-ARCH.
command_folder() {
	echo "$BUILD/guests/$1/bin"
}

# Where the build in BUILD installs.
installed_prefix() {
	sed -n 's/^prefix = //p' "$BUILD/Makefile"
}
