#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# libstapwind beside libunwind's unw_backtrace: on generated stacks, on real ones, and when cold.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
sources=$root/bench/library
cd "$SCRATCH"

compile() {
	cc -O2 -D_GNU_SOURCE -I"$root/lib" "$@" -pthread -Wl,-z,now \
		-L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -lstapwind -lunwind
}
heading() {
	printf '%-22s %11s %10s %8s %10s %7s\n' stacks 'frames each' libunwind checked "$1" ratio
}

compile -shared -fPIC -o chain.so "$sources/chain.c"
compile -shared -fPIC -o in_malloc.so "$sources/in_malloc.c"
compile -shared -fPIC -o cold.so -DCOLD "$sources/in_malloc.c"
cc -O2 -c -DFIXED_FRAMES -Dchain=fixed_chain -o fixed.o "$sources/chain.c"
compile -o generated "$sources/generated.c" "$sources/chain.c" fixed.o
compile -o first_call "$sources/first_call.c" "$sources/chain.c"

echo "Nanoseconds a frame; the ratio is libunwind's time to the checked walk's."
heading unchecked
./generated ./chain.so

# A large C++ program, with thousands of call sites in use at once.
echo '#include <regex>
bool matches(const char *text) { return std::regex_match(text, std::regex("a*b")); }' >regex.cc

run_real_programs() {
	PYTHONMALLOC=malloc LD_PRELOAD=$PWD/$1 /usr/bin/python3 "$root/bench/nodes.py" 3
	LD_PRELOAD=$PWD/$1 clang++ -O1 -c regex.cc
}
run_real_programs in_malloc.so

echo
echo "The same at one malloc in 199, with cold caches."
heading glibc
run_real_programs cold.so

echo
echo "The first call, in microseconds: the least of 20 processes. Memory is the whole thread's."
printf '%-22s %10s %10s %14s\n' '' process thread 'KiB a thread'
names=('no walk' libunwind checked)
for _ in {1..20}; do
	for i in "${!names[@]}"; do ./first_call "$i" >>"first.$i"; done
done
for i in "${!names[@]}"; do
	awk -v name="${names[i]}" '
		{ for (i = 1; i <= 3; i++) if (NR == 1 || $i < least[i]) least[i] = $i }
		END { printf "%-22s %10.1f %10.1f %14.1f\n", name, least[1], least[2], least[3] }
	' "first.$i"
done
