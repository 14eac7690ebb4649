/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* For ThreadSanitizer, all that threads share at once: tree, caches, last stacks, registries. */
#include "jit.h"
#include "oracle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 4, ROUNDS = 400, DEPTH = 8, LAST_STACKS = 256 };

static char **plugins;
static struct jit_unit *units;
static uintptr_t stacks[WORKERS][64];
static atomic_int wrong, walks; /* relaxed, or they would order the threads and hide races */
static pthread_barrier_t ready, started;

static void count(atomic_int *counter, bool condition)
{
	atomic_fetch_add_explicit(counter, condition, memory_order_relaxed);
}

static NOINLINE long walk(void)
{
	struct stack walked, numbered;

	TAKE(walked, stapwind_backtrace);
	numbered.count =
		stapwind_id_frames(stapwind_backtrace_id(), numbered.pcs, MAX_FRAMES, NULL);
	count(&wrong, !same_callers(&walked, &numbered) || walked.pcs[1] != RETURN_ADDRESS());
	count(&walks, true);
	return 0;
}

/* Every worker takes the same paths, so they race to add them to the tree. */
static NOINLINE void descend(unsigned path, int depth)
{
	if (!depth) {
		walk();
	} else if (path & 1) {
		descend(path >> 1, depth - 1);
		__asm__ volatile("nop");
	} else {
		descend(path >> 1, depth - 1);
	}
	KEEP_FRAME();
}

static void walk_from_plugin(void)
{
	walk();
}

/* The sanitizer does not see the loader's own lock. */
static void use_plugin(const char *name)
{
	static pthread_mutex_t loader = PTHREAD_MUTEX_INITIALIZER;
	void *library, *call;

	pthread_mutex_lock(&loader);
	library = dlopen(name, RTLD_NOW);
	call = dlsym(library, "call");
	pthread_mutex_unlock(&loader);
	((void (*)(void (*)(void)))call)(walk_from_plugin);
	pthread_mutex_lock(&loader);
	dlclose(library);
	pthread_mutex_unlock(&loader);
}

/* It also looks into its neighbour's code and stack, which come and go. */
static void use_registries(size_t self, int round)
{
	const size_t neighbour = (self + 1) % WORKERS;
	struct jit_unit *unit = &units[self];
	struct stapwind_frame frames[4];
	ucontext_t context = { 0 };

	count(&wrong, stapwind_register_code(unit->code, unit->code_size, unit->format, unit->data,
					     unit->data_size) ||
			      stapwind_register_stack(stacks[self], sizeof(stacks[self])));
	((jit_function *)unit->code)();
	context.uc_mcontext.gregs[REG_RIP] = (greg_t)units[neighbour].code + round % 16;
	context.uc_mcontext.gregs[REG_RSP] = (greg_t)stacks[neighbour];
	stapwind_walk(&context, frames, 4, 0, NULL);
	count(&wrong,
	      stapwind_unregister_code(unit->code) || stapwind_unregister_stack(stacks[self]));
}

static void *work(void *number)
{
	walk();
	pthread_barrier_wait(&ready);
	pthread_barrier_wait(&started);
	for (int round = 0; round < ROUNDS; round++)
		descend((unsigned)round, DEPTH);
	for (int round = 0; round < ROUNDS; round++) {
		use_registries((size_t)number, round);
		if (round % 8 == 0)
			use_plugin(plugins[round / 8 % 2]);
	}
	return NULL;
}

static void *take_a_last_stack(void *unused)
{
	walk();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t workers[WORKERS], other;

	plugins = argv + argc - 2;
	units = mmap(NULL, WORKERS * sizeof(*units), PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < WORKERS; i++)
		jit_compile(&units[i], "12f++", walk,
			    i % 2 ? STAPWIND_FORMAT_SFRAME : STAPWIND_FORMAT_EH_FRAME);
	pthread_barrier_init(&ready, NULL, 2);
	pthread_barrier_init(&started, NULL, WORKERS);
	for (size_t i = 0; i < WORKERS; i++) {
		pthread_create(&workers[i], NULL, work, (void *)i);
		pthread_barrier_wait(&ready);
		/* So that the first two workers get the same last stack. */
		for (int passed = 1; !i && passed < LAST_STACKS; passed++) {
			pthread_create(&other, NULL, take_a_last_stack, NULL);
			pthread_join(other, NULL);
		}
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	check("threads that share everything", !wrong && walks > 2 * WORKERS * ROUNDS);
	return 0;
}
