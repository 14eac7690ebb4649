// SPDX-License-Identifier: MIT OR GPL-2.0-only
// An instruction, labelled `site`, inside two inlined calls. Tests find the lines by their tags.
namespace shop
{
template <typename Item> struct Basket {
	__attribute__((always_inline)) void weigh()
	{
		__asm__ volatile("site: nop"); // line:weigh
	}

	__attribute__((always_inline)) void add()
	{
		weigh(); // line:add
	}
};

__attribute__((noinline)) int checkout(int count)
{
	Basket<long> basket;

	basket.add(); // line:checkout
	return count - 1;
}
} // namespace shop

int main(int argc, char **)
{
	return shop::checkout(argc);
}
