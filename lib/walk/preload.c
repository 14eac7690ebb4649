/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* With LD_PRELOAD, takes the place of glibc's backtrace(). */
#include "lib/cpu/native.h"

SW_FORWARD(backtrace, stapwind_backtrace);
