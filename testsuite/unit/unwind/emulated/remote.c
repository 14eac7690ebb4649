/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "remote.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/unwind/cpu/arm/descriptor.h"

#define BASE_OF_32_BITS 0x100000000000ULL
#define MAX_ARGUMENTS 32
#define CONNECT_TRIES 3000

static int stub;
static char reply[8192];

static const char *ask(const char *request)
{
	char packet[64];
	unsigned sum = 0;
	size_t size = 0;
	int length;

	for (const char *c = request; *c; c++)
		sum += (unsigned char)*c;
	/* The plus acknowledges the last reply. */
	length = snprintf(packet, sizeof(packet), "%s$%s#%02x", *reply ? "+" : "", request,
			  sum & 0xff);
	if (write(stub, packet, (size_t)length) != length)
		err(1, "the gdb stub");
	while (size < 4 || reply[size - 3] != '#') {
		ssize_t got = read(stub, reply + size, sizeof(reply) - 1 - size);

		if (got <= 0)
			errx(1, "the emulator has gone");
		size += (size_t)got;
	}
	reply[size - 3] = '\0';
	return strchr(reply, '$') + 1;
}

static sw_addr parse_bytes(const char *hex, unsigned size)
{
	sw_addr value = 0;

	while (size--) {
		const char *digits = hex + 2UL * size;

		for (unsigned i = 0; i < 2; i++)
			value = value << 4 | (sw_addr)(digits[i] <= '9' ? digits[i] - '0'
									: digits[i] - 'a' + 10);
	}
	return value;
}

/* On both CPUs the pc follows the other registers. arm32's cpsr comes last. */
static void read_registers(void)
{
	const struct sw_cpu *cpu = tracee.cpu;
	const char *hex = ask("g");
	size_t digits = 2UL * cpu->word_size;

	tracee.registers.known = 0;
	for (unsigned i = 0; i < cpu->value_count; i++)
		sw_register_set(&tracee.registers, i,
				parse_bytes(hex + i * digits, cpu->word_size));
	tracee.registers.pc = parse_bytes(hex + cpu->value_count * digits, cpu->word_size);
	if (cpu->status_register)
		sw_register_set(&tracee.registers, cpu->status_register,
				parse_bytes(hex + strlen(hex) - digits, cpu->word_size));
}

static int resume(const char *request)
{
	const char *stop = ask(request);
	int number = (int)parse_bytes(stop + 1, 1);

	if (*stop == 'W' && !number) {
		close(stub);
		waitpid(tracee.pid, NULL, 0);
		return 0;
	}
	if (*stop != 'T' && *stop != 'S')
		errx(1, "the program failed: %s", stop);
	tracee_forget_memory();
	read_registers();
	return number;
}

int remote_step(int signal)
{
	char request[32];

	snprintf(request, sizeof(request), signal ? "vCont;S%02x" : "vCont;s", signal);
	return resume(request);
}

int remote_run_to(sw_addr address)
{
	char request[48];
	int signal;

	if (tracee.registers.pc == address)
		return REMOTE_TRAP;
	snprintf(request, sizeof(request), "Z0,%llx,4", address);
	ask(request);
	signal = resume("c");
	*request = 'z';
	if (signal)
		ask(request);
	return signal;
}

static void run_emulator(const char *path, char **command)
{
	char base[32], *arguments[MAX_ARGUMENTS] = { "qemu-aarch64", "-cpu", "max,pauth-impdef=on",
						     "-g", (char *)path };

	if (tracee.base) {
		snprintf(base, sizeof(base), "%#llx", tracee.base);
		memcpy(arguments, (char *[]){ "qemu-arm", "-B", base }, 3 * sizeof(char *));
	}
	for (unsigned i = 5; *command && i < MAX_ARGUMENTS - 1; i++)
		arguments[i] = *command++;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (freopen("/dev/null", "w", stdout))
		execvp(arguments[0], arguments);
	err(1, "%s", arguments[0]);
}

void remote_start(const struct sw_cpu *cpu, const char *path, char **command)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	tracee.cpu = cpu;
	tracee.is_emulated = true;
	tracee.base = cpu->word_size == 4 ? BASE_OF_32_BITS : 0;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	tracee.pid = fork();
	if (tracee.pid < 0)
		err(1, "fork");
	if (!tracee.pid)
		run_emulator(path, command);
	stub = socket(AF_UNIX, SOCK_STREAM, 0);
	for (unsigned tries = 0; connect(stub, (struct sockaddr *)&address, sizeof(address));
	     tries++) {
		if (tries == CONNECT_TRIES || waitpid(tracee.pid, NULL, WNOHANG))
			errx(1, "the emulator did not start");
		usleep(10000);
	}
	unlink(path);
	resume("?");
	tracee_read_maps();
}
