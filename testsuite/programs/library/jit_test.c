/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Walks through generated code. The expected stack is its caller's, and one frame in each unit. */
#include "jit.h"
#include "oracle.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { UNITS = 40, ROUNDS = 4000, THREADS = 3 };

static const char *const expressions[] = { "12f++", "1234f++++", "f23*+", "123456f++++++" };
static const long constants[] = { 3, 10, 6, 21 };

static __thread struct stack seen, outside;
static atomic_int wrong;

static long observe(void)
{
	TAKE(seen, stapwind_backtrace);
	return 100;
}

static NOINLINE long run(const struct jit_unit *unit)
{
	long result;

	TAKE(outside, backtrace);
	result = ((jit_function *)unit->code)();
	KEEP_FRAME();
	return result;
}

static bool is_in(const struct jit_unit *unit, const void *pc)
{
	return (uintptr_t)pc - (uintptr_t)unit->code < unit->code_size;
}

/* Each unit calls the one before it. */
static bool saw_units(const struct jit_unit *units, int count)
{
	struct stack rest = { .count = seen.count - 1 - count };
	bool right = rest.count > 0;

	for (int i = 0; right && i < count; i++)
		right = is_in(&units[i], seen.pcs[1 + i]);
	if (right)
		memcpy(rest.pcs, seen.pcs + 1 + count, (size_t)rest.count * sizeof(void *));
	return right && same_callers(&rest, &outside);
}

static struct jit_unit *map_units(size_t count)
{
	return mmap(NULL, count * sizeof(struct jit_unit), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int add(const struct jit_unit *unit)
{
	return stapwind_register_code(unit->code, unit->code_size, unit->format, unit->data,
				      unit->data_size);
}

static enum stapwind_format format_of(uint64_t number)
{
	return number % 2 ? STAPWIND_FORMAT_SFRAME : STAPWIND_FORMAT_EH_FRAME;
}

static void test_any_order(void)
{
	struct jit_unit *units = map_units(UNITS), *last = &units[UNITS - 1];
	bool right = true;
	long sum = 100;

	for (unsigned i = 0; i < UNITS; i++) {
		jit_compile(&units[i], expressions[i % 4],
			    i ? (jit_function *)units[i - 1].code : observe, format_of(i / 4));
		sum += constants[i % 4];
	}
	for (unsigned i = 0; i < UNITS; i++) {
		right &= !add(&units[i * 17 % UNITS]);
		memset(units[i * 17 % UNITS].data, 0, sizeof(units->data)); /* it was copied */
	}
	for (int warm = 0; warm < 2; warm++)
		right &= run(last) == sum && saw_units(units, UNITS);
	check("units registered in any order", right);
	for (unsigned i = 0, first_gap = UNITS; i < UNITS; i++) {
		unsigned gone = (i * 23 + UNITS - 1) % UNITS;

		first_gap = gone < first_gap ? gone : first_gap;
		right &= !stapwind_unregister_code(units[gone].code) && run(last) == sum &&
			 seen.count == 1 + (int)first_gap;
	}
	check("removed in any order", right);
}

/* Other code each time, often with its call at the same address but another frame size. */
static void *recompile(void *unit)
{
	static const char *const forms[] = { "1234f++++", "12+f+", "1111f++++", "f", "11+f+" };
	uint64_t seed = (uintptr_t)unit % 1000;

	for (int round = 0; round < ROUNDS; round++) {
		jit_compile(unit, forms[next_random(&seed) % 5], observe,
			    format_of(next_random(&seed)));
		wrong += add(unit) != 0;
		for (int warm = 0; warm < 2; warm++)
			wrong += !(run(unit) && saw_units(unit, 1));
		wrong += stapwind_unregister_code(unit) != 0;
	}
	return NULL;
}

/* As a profiler with a stale sample would, it looks into code that is being replaced. */
static void *pry(void *unit)
{
	struct stapwind_frame frames[4];
	ucontext_t context;

	getcontext(&context);
	for (int i = 0; i < 10 * ROUNDS; i++) {
		context.uc_mcontext.gregs[REG_RIP] = (greg_t)unit + i % 24;
		stapwind_walk(&context, frames, 4, 0, NULL);
	}
	return NULL;
}

static void test_threads(void)
{
	struct jit_unit *units = map_units(THREADS);
	pthread_t threads[THREADS + 1];

	for (int i = 0; i <= THREADS; i++)
		pthread_create(&threads[i], NULL, i < THREADS ? recompile : pry,
			       &units[i % THREADS]);
	for (int i = 0; i <= THREADS; i++)
		pthread_join(threads[i], NULL);
	check("replaced at one address while other threads walk", !wrong);
}

static void test_in_data_segment(void)
{
	static _Alignas(PAGE) union {
		struct jit_unit unit;
		char page[PAGE];
	} buffer;

	mprotect(&buffer, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	recompile(&buffer.unit);
	check("in the program's own data", !wrong);
}

static const struct jit_unit *stepped;
static volatile int steps;

static void on_step(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct stack stack;

	(void)info;
	if (number == SIGUSR1)
		registers[REG_EFL] ^= TRAP_FLAG;
	if (!is_in(stepped, (void *)registers[REG_RIP]))
		return;
	steps++;
	wrong += TAKE(stack, stapwind_backtrace) != outside.count + 3 ||
		 stack.pcs[4] != outside.pcs[1];
}

static void test_every_instruction(enum stapwind_format format, const char *name)
{
	struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };
	struct jit_unit *unit = map_units(1);

	jit_compile(unit, "12+34+*", observe, format);
	stepped = unit;
	steps = 0;
	wrong += add(unit) != 0;
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
	raise(SIGUSR1);
	wrong += run(unit) != 21;
	raise(SIGUSR1);
	check(name, !wrong && steps == 18);
}

static void test_errors(enum stapwind_format format, const char *name)
{
	struct jit_unit *unit = map_units(1);
	bool right;

	jit_compile(unit, "f", observe, format);
	right = stapwind_register_code(unit->code, 0, format, unit->data, 99) == -EINVAL &&
		stapwind_register_code(unit->code, 9, 0, unit->data, 99) == -EINVAL &&
		stapwind_register_code(unit->code, 9, format, NULL, 99) == -EINVAL &&
		stapwind_register_code(unit->code, 9, format, unit->data, 30) == -ENOEXEC &&
		stapwind_register_code(unit->data, 9, format, unit->data, 99) == -ENOEXEC &&
		stapwind_register_code((void *)observe, 9, format, unit->data, 99) == -EEXIST &&
		stapwind_unregister_code(unit->code) == -ENOENT;
	right &= !add(unit) && stapwind_unregister_code(unit->code + 1) == -ENOENT;
	right &= add(unit) == -EEXIST;
	unit->data[2] = 9;
	check(name, right && add(unit) == (format == STAPWIND_FORMAT_SFRAME ? -ENOTSUP : -ENOEXEC));
}

int main(void)
{
	test_any_order();
	test_threads();
	test_in_data_segment();
	test_every_instruction(STAPWIND_FORMAT_EH_FRAME, "at every instruction, by .eh_frame");
	test_every_instruction(STAPWIND_FORMAT_SFRAME, "at every instruction, by SFrame");
	test_errors(STAPWIND_FORMAT_EH_FRAME, "errors with .eh_frame");
	test_errors(STAPWIND_FORMAT_SFRAME, "errors with SFrame");
	return 0;
}
