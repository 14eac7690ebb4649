// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Keeps the C++ library, its allocator and its exceptions busy for two seconds of CPU time.
#include <ctime>
#include <map>
#include <stdexcept>
#include <string>

namespace words
{
struct Index {
	std::map<std::string, int> counts;

	__attribute__((noinline)) void add(int number)
	{
		if (++counts["a word long enough for the heap " + std::to_string(number)] > 3)
			throw std::range_error("seen too often");
	}
};
} // namespace words

int main()
{
	while (std::clock() < 2 * CLOCKS_PER_SEC) {
		words::Index index;

		try {
			for (int i = 0; i < 5000; i++)
				index.add(i * 7919 % 1000);
		} catch (const std::range_error &) {
			continue;
		}
	}
}
