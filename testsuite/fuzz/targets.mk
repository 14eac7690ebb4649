# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Builds the fuzz targets in the current folder. libFuzzer needs clang, whatever configure chose.
root := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
vpath %.c $(root)

CC = clang
CPPFLAGS = -I$(root) -D_GNU_SOURCE -DPACKAGE_VERSION='""' -DSW_BINDIR='""' -DSW_LIBDIR='""' \
	-DSW_DATADIR='"files"' -MMD -MP
CFLAGS = -std=gnu11 -O1 -gline-tables-only -Wall -Wextra -Werror \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
LDFLAGS = -fsanitize=fuzzer,address,undefined -Wl,--wrap=open,--wrap=stat,--wrap=fts_open
LDLIBS = -ldw -lelf -lz -llzma -lzstd -lbz2 -liberty

targets = formats table walk elf core perf stored text calls image jit build_id python go
folders = runtime/unwind formats languages util objfile translator snapshot profile calls/report
patterns = $(foreach folder,$(folders),$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c) \
	cli/command.c cli/tables_options.c cli/calls_report.c cli/setup/*.c \
	$(addprefix lib/process/,image.c jit.c keys.c loader.c memory.c registry.c) testsuite/fuzz/fuzz.c
# The target for traces stands in for babeltrace.
left_out = calls/report/ctf.o calls/report/ctf_graph.o
objects = $(filter-out $(left_out), \
	$(patsubst $(root)/%.c,%.o,$(wildcard $(addprefix $(root)/,$(patterns)))))

all: $(addprefix fuzz-,$(targets))

fuzz-core: cli/core.o
fuzz-text: cli/catch_names.o cli/catch/draft.o cli/catch/interpreted.o
fuzz-text: $(addprefix testsuite/fuzz/text_,maps.o rc_file.o)
fuzz-text: LDFLAGS += -Wl,--wrap=wordexp,--wrap=wordfree,--wrap=fsync
fuzz-calls: $(addprefix testsuite/fuzz/calls_,events.o files.o)
fuzz-calls: LDFLAGS += -Wl,--wrap=signal,--wrap=sw_profile_add_sample
fuzz-%: testsuite/fuzz/%.o testsuite/fuzz/entry.o product.a
	$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) product.a $(LDLIBS)

product.a: $(objects)
	rm -f $@
	$(AR) qcs $@ $^

%.o: %.c
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

.SECONDARY:
-include $(objects:.o=.d) $(wildcard testsuite/fuzz/*.d)
