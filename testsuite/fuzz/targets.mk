# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Builds the fuzz targets in the current folder. libFuzzer needs clang, whatever configure chose.
root := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
vpath %.c $(root)

CC = clang
CPPFLAGS = -I$(root) -D_GNU_SOURCE -DPACKAGE_VERSION='""' -DSW_LIBDIR='""' -MMD -MP
CFLAGS = -std=gnu11 -O1 -gline-tables-only -Wall -Wextra -Werror \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
LDFLAGS = -fsanitize=fuzzer,address,undefined -Wl,--wrap=open,--wrap=stat,--wrap=fts_open
LDLIBS = -ldw -lelf -lz -liberty

targets = formats table walk elf core text
patterns = runtime/unwind/*.c formats/*.c translator/*.c cli/report/*.c cli/core/*.c \
	cli/command.c cli/tables_options.c cli/dump_rows.c cli/profile_input.c \
	cli/profile_units.c cli/pass/stap_symbols.c testsuite/fuzz/fuzz.c
objects = $(patsubst $(root)/%.c,%.o,$(wildcard $(addprefix $(root)/,$(patterns))))

all: $(addprefix fuzz-,$(targets))

fuzz-core: cli/core/command.o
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
