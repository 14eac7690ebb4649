/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Exceptions through destructors, a rethrow, and one from inside the C++ library. */
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "stepped.h"

static int events;

struct Guard {
	~Guard()
	{
		events++;
	}
};

static OPAQUE void descend(int depth)
{
	Guard guard;

	if (!depth)
		throw std::runtime_error("at the bottom");
	descend(depth - 1);
}

static OPAQUE void pass_on()
{
	try {
		descend(3);
	} catch (...) {
		events++;
		throw;
	}
}

int main()
{
	std::map<std::string, int> counts;
	std::ostringstream text;

	try {
		pass_on();
	} catch (const std::exception &error) {
		text << error.what() << ' ' << events << ' ' << 0.5;
		counts[text.str()]++;
	}
	try {
		counts.at("missing")++;
	} catch (const std::out_of_range &) {
		events++;
	}
	return events == 6 ? 0 : 1;
}
