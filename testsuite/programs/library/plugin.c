/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Built with two frame sizes, which give libraries of one layout whose rules differ. */
#ifndef FRAME_SIZE
#define FRAME_SIZE 200
#endif

void call(void (*function)(void));

void call(void (*function)(void))
{
	volatile char bytes[FRAME_SIZE];

	bytes[0] = 0;
	function();
	(void)bytes[0];
}
