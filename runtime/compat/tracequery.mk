# SPDX-License-Identifier: MIT OR GPL-2.0-only
# SystemTap's queries redefine macros of linux/args.h. With that an error, it finds no tracepoint.
ifneq ($(and $(obj),$(wildcard $(obj)/tracequery_kmod_*.c)),)
override CFLAGS_MODULE += $(if $(wildcard $(srctree)/include/linux/args.h),-Wno-error)
endif
