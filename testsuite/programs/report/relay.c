/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
void relay(void (*function)(void));

void relay(void (*function)(void))
{
	function();
}
