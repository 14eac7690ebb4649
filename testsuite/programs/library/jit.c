/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A small JIT compiler. It turns a reverse Polish expression into x86_64 code that keeps its
 * operands on the stack, and describes every push and pop in .eh_frame or in SFrame.
 */
#include "jit.h"

#include <string.h>

struct row {
	uint8_t offset, depth; /* words on the stack, the return address included */
};

struct compiler {
	uint8_t *start, *next;
	struct row rows[128];
	unsigned row_count;
};

static void put(uint8_t **next, uint64_t value, size_t size)
{
	memcpy(*next, &value, size);
	*next += size;
}

static unsigned depth(const struct compiler *compiler)
{
	return compiler->rows[compiler->row_count - 1].depth;
}

static void emit(struct compiler *compiler, uint64_t instruction, size_t size, int pushed)
{
	struct row row = { .depth = (uint8_t)((int)depth(compiler) + pushed) };

	put(&compiler->next, instruction, size);
	row.offset = (uint8_t)(compiler->next - compiler->start);
	if (pushed)
		compiler->rows[compiler->row_count++] = row;
}

enum instruction {
	PUSH_BYTE = 0x6a,
	PUSH_RAX = 0x50,
	POP_RAX = 0x58,
	POP_RCX = 0x59,
	ADD_RCX = 0xc80148,
	MULTIPLY_BY_RCX = 0xc1af0f48,
	LOAD_RAX = 0xb848,
	CALL_RAX = 0xd0ff,
	RETURN = 0xc3
};

static void emit_call(struct compiler *compiler, jit_function *callee)
{
	int padding = (int)(depth(compiler) % 2);

	emit(compiler, PUSH_RAX, (size_t)padding, padding);
	emit(compiler, LOAD_RAX, 2, 0);
	emit(compiler, (uintptr_t)callee, 8, 0);
	emit(compiler, CALL_RAX, 2, 0);
	emit(compiler, POP_RCX, (size_t)padding, -padding);
}

static void emit_term(struct compiler *compiler, char term, jit_function *callee)
{
	if (term >= '0' && term <= '9') {
		emit(compiler, PUSH_BYTE | (unsigned)(term - '0') << 8, 2, 1);
		return;
	}
	if (term == 'f') {
		emit_call(compiler, callee);
	} else {
		emit(compiler, POP_RCX, 1, -1);
		emit(compiler, POP_RAX, 1, -1);
		emit(compiler, term == '+' ? ADD_RCX : MULTIPLY_BY_RCX, term == '+' ? 3 : 4, 0);
	}
	emit(compiler, PUSH_RAX, 1, 1);
}

static size_t write_eh_frame(const struct compiler *compiler, uint8_t *data)
{
	/* Addresses are relative; the CFA is rsp + 8, and the return address is below it. */
	static const uint8_t cie[] = { 20, 0,	 0,  0, 0,    0,  0, 0, 1,    'z', 'R', 0,
				       1,  0x78, 16, 1, 0x1b, 12, 7, 8, 0x90, 1,   0,	0 };
	uint8_t *length = (uint8_t *)memcpy(data, cie, sizeof(cie)) + sizeof(cie),
		*next = length + 4;

	put(&next, (uint64_t)(next - data), 4);
	put(&next, (uint64_t)(compiler->start - next), 4);
	put(&next, (uint64_t)(compiler->next - compiler->start), 4);
	put(&next, 0, 1);
	for (const struct row *row = compiler->rows + 1; row < compiler->rows + compiler->row_count;
	     row++) {
		put(&next, 0x40U | (unsigned)(row->offset - row[-1].offset), 1); /* advance_loc */
		put(&next, 0x0eU | row->depth * 8U << 8, 2); /* def_cfa_offset */
	}
	put(&length, (uint64_t)(next - length - 4), 4);
	put(&next, 0, 4);
	return (size_t)(next - data);
}

static size_t write_sframe(const struct compiler *compiler, uint8_t *data)
{
	enum { ENTRY_SIZE = 20, ROW_SIZE = 3 };
	/* Version 2, sorted, x86_64, the return address at the CFA - 8. */
	static const uint8_t preamble[] = { 0xe2, 0xde, 2, 1, 3, 0, 0xf8, 0 };
	const uint32_t words[] = { 1, compiler->row_count, compiler->row_count * ROW_SIZE, 0,
				   ENTRY_SIZE,
				   /* The one function. */
				   (uint32_t)(compiler->start - data),
				   (uint32_t)(compiler->next - compiler->start), 0,
				   compiler->row_count, 0 };
	uint8_t *next = data + sizeof(preamble) + sizeof(words);

	memcpy(data, preamble, sizeof(preamble));
	memcpy(data + sizeof(preamble), words, sizeof(words));
	for (const struct row *row = compiler->rows; row < compiler->rows + compiler->row_count;
	     row++)
		put(&next, row->offset | 3U << 8 | row->depth * 8U << 16, ROW_SIZE);
	return (size_t)(next - data);
}

void jit_compile(struct jit_unit *unit, const char *expression, jit_function *callee,
		 enum stapwind_format format)
{
	struct compiler compiler = { unit->code, unit->code, { { 0, 1 } }, 1 };

	for (; *expression; expression++)
		emit_term(&compiler, *expression, callee);
	emit(&compiler, POP_RAX, 1, -1);
	emit(&compiler, RETURN, 1, 0);
	unit->format = format;
	unit->code_size = (size_t)(compiler.next - compiler.start);
	unit->data_size = (format == STAPWIND_FORMAT_SFRAME ? write_sframe : write_eh_frame)(
		&compiler, unit->data);
}
