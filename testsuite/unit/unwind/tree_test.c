/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stack tree: alone, full, and shared by threads that signal handlers interrupt. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "runtime/unwind/tree.h"
#include "testsuite/unit/report.h"

#define THREADS 8
#define STACKS 4096
#define DEPTH 6
#define FRAME_BITS 2 /* so that stacks share prefixes, and threads race for the same nodes */

static struct sw_tree tree;
static sw_u32 ids[STACKS];
static unsigned mistakes, handled, running;

static void reset_tree(sw_u32 capacity)
{
	free(tree.nodes);
	sw_tree_init(&tree, calloc(1, sw_tree_storage_size(capacity)), capacity);
	for (unsigned i = 0; i < STACKS; i++)
		ids[i] = 0;
	mistakes = handled = 0;
}

static sw_u64 frame_of(unsigned stack, unsigned level)
{
	return stack >> level * FRAME_BITS & ((1U << FRAME_BITS) - 1);
}

static bool spells(sw_u32 id, unsigned stack)
{
	for (unsigned level = DEPTH; level--;) {
		const struct sw_tree_node *node = sw_tree_node(&tree, id);

		if (!node || node->frame != frame_of(stack, level))
			return false;
		id = node->parent;
	}
	return !id;
}

/* Adds a stack, and checks its id against the tree and against whoever added it before. */
static void add_stack(unsigned stack)
{
	sw_u32 id = 0, earlier;

	for (unsigned level = 0; level < DEPTH; level++) {
		id = sw_tree_child(&tree, id, frame_of(stack, level));
		if (!id)
			return;
	}
	earlier = __atomic_exchange_n(&ids[stack], id, __ATOMIC_RELAXED);
	if ((earlier && earlier != id) || !spells(id, stack))
		__atomic_fetch_add(&mistakes, 1, __ATOMIC_RELAXED);
}

static unsigned count_ids(void)
{
	unsigned count = 0;

	for (unsigned i = 0; i < STACKS; i++)
		count += ids[i] != 0;
	return count;
}

static void test_alone(void)
{
	const sw_u32 nodes = 4 + 16 + 64 + 256 + 1024 + 4096;

	reset_tree(nodes + 1);
	for (unsigned i = 0; i < 2 * STACKS; i++)
		add_stack(i % STACKS);
	check("each stack has one id, which spells it", !mistakes && count_ids() == STACKS);
	check("stacks share their prefixes", tree.used == nodes && !tree.refusals);
	check("other numbers are no ids",
	      !sw_tree_node(&tree, 0) && !sw_tree_node(&tree, nodes + 1) &&
		      !sw_tree_node(&tree, nodes + 2) && !sw_tree_node(&tree, (1ULL << 32) + 1));

	reset_tree(DEPTH);
	add_stack(0);
	add_stack(1);
	add_stack(0);
	check("a full tree refuses new stacks and keeps the old",
	      !mistakes && ids[0] && !ids[1] && tree.refusals == 1);
	reset_tree(1);
	check("a tree of one node", sw_tree_child(&tree, 0, 7) == 1 && !sw_tree_child(&tree, 0, 8));
}

static void on_signal(int signal)
{
	add_stack(__atomic_add_fetch(&handled, 1, __ATOMIC_RELAXED) * (unsigned)signal % STACKS);
}

static void *add_every_stack(void *unused)
{
	/* Start once signals are arriving. */
	while (__atomic_load_n(&handled, __ATOMIC_RELAXED) < THREADS)
		sched_yield();
	for (unsigned i = 0; i < STACKS; i++)
		add_stack(i);
	__atomic_fetch_sub(&running, 1, __ATOMIC_RELAXED);
	return unused;
}

static void share_tree(sw_u32 capacity)
{
	pthread_t threads[THREADS];

	reset_tree(capacity);
	running = THREADS;
	for (unsigned i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, add_every_stack, NULL))
			abort();
	for (unsigned i = 0; __atomic_load_n(&running, __ATOMIC_RELAXED); i++) {
		pthread_kill(threads[i % THREADS], SIGUSR1);
		sched_yield();
	}
	for (unsigned i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

int main(void)
{
	struct sigaction action = { .sa_handler = on_signal };

	sigaction(SIGUSR1, &action, NULL);
	test_alone();
	share_tree(1 << 17);
	check("threads and handlers agree on every id",
	      !mistakes && count_ids() == STACKS && !tree.refusals);
	share_tree(1000);
	check("and do so while the tree fills",
	      !mistakes && count_ids() && tree.used == 1000 && tree.refusals);
	return 0;
}
