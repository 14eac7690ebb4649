dnl SPDX-License-Identifier: MIT OR GPL-2.0-only
AC_PREREQ([2.69])
AC_INIT([Stapwind], [0.1.0], [], [stapwind])
AC_CONFIG_SRCDIR([runtime/unwind/walk.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])

dnl stap hands installed paths to make, and libtool to the shell, without quotes.
for folder in "$prefix" "$exec_prefix" "$bindir" "$libdir" "$datarootdir" "$datadir"; do
	AS_IF([printf '%s\n' "$folder" | sed 's/^[[$]]{[[a-z_]]*}//' |
		LC_ALL=C tr -d 'A-Za-z0-9/._+,@\200-\377-' | grep . >/dev/null],
		[AC_MSG_ERROR([cannot install in $folder: make takes no spaces or punctuation but / . _ + , @ -])])
done

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
: "${AR_FLAGS=cr}"
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AC_C_BIGENDIAN([AC_MSG_ERROR([tables are little-endian, and so must the host be])], [:], [:], [:])

AC_ARG_ENABLE([command], [AS_HELP_STRING([--disable-command],
	[build only the library and its preloads, which need no library but libc])])
AM_CONDITIONAL([COMMAND], [test "$enable_command" != no])
AS_IF([test "$enable_command" = no], [with_babeltrace2=no with_lttng_ctl=no], [
	PKG_CHECK_MODULES([ELFUTILS], [libdw >= 0.186 libelf])
	PKG_CHECK_MODULES([COMPRESSION], [zlib liblzma libzstd])
	AC_CHECK_LIB([bz2], [BZ2_bzBuffToBuffDecompress], [COMPRESSION_LIBS="$COMPRESSION_LIBS -lbz2"],
		[AC_MSG_ERROR([libbz2 is needed to read compressed files (Debian: libbz2-dev)])])
	AC_CHECK_LIB([iberty], [cplus_demangle], [AC_SUBST([DEMANGLE_LIBS], [-liberty])],
		[AC_MSG_ERROR([libiberty is needed to demangle names (Debian: libiberty-dev)])])])

dnl SW_OPTIONAL(VARIABLE, option, module, purpose): used if found, required by --with-option.
AC_DEFUN([SW_OPTIONAL], [
	AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do without $4])], [], [withval=check])
	have_$1=no
	AS_IF([test "$withval" != no], [PKG_CHECK_MODULES([$1], [$3], [have_$1=yes], [
		AS_IF([test "$withval" = yes], [AC_MSG_ERROR([$3 is not installed])])
		AC_MSG_NOTICE([without $3 there is no $4])])])
	AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$1], [1], [Whether $3 is used.])])
	AM_CONDITIONAL([HAVE_$1], [test "$have_$1" = yes])])
dnl The preloads know x86_64's frames only.
AS_IF([test "$host_cpu" != x86_64], [with_lttng_ust=no with_lttng_ctl=no])
SW_OPTIONAL([LTTNG_UST], [lttng-ust], [lttng-ust >= 2.13], ['stapwind calls record'])
SW_OPTIONAL([LTTNG_CTL], [lttng-ctl], [lttng-ctl >= 2.13], ['stapwind calls record'])
SW_OPTIONAL([BABELTRACE], [babeltrace2], [babeltrace2], ['stapwind calls report'])

AC_ARG_ENABLE([quick-check], [AS_HELP_STRING([--enable-quick-check],
	[have 'make check' and 'make installcheck' run a few tests, with no sanitizer or guest])])
AM_CONDITIONAL([QUICK_CHECK], [test "$enable_quick_check" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
