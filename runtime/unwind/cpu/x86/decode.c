/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the length of any x86 instruction, and the meaning of the few that shape a frame. */
#include "descriptor.h"

#define SW_X86_LONGEST 15
#define SW_X86_ESCAPED 0x100 /* added to an opcode that follows 0x0f */
#define SW_X86_VECTOR 0x200  /* stands for every opcode of the later maps, and of VEX and EVEX */

/* These become a store and a load, once the instruction's own operand is no longer needed. */
enum { SW_X86_PUSH = SW_OP_TRAP + 1, SW_X86_POP };

enum sw_x86_rex { SW_X86_REX_B = 1, SW_X86_REX_X = 2, SW_X86_REX_R = 4, SW_X86_REX_W = 8 };

/*
 * What follows each opcode:
 *   .  nothing       b  8-bit immediate     z  16- or 32-bit immediate   p  it is a prefix
 *   m  ModRM         B  ModRM, then as b    Z  ModRM, then as z          V  it may start VEX
 *   w  16 bits       v  a whole operand     a  an address                x  nothing to follow
 *   g  ModRM, and an immediate for `test`
 */
static const char sw_x86_forms[] = "mmmmbzxxmmmmbzx."
				   "mmmmbzxxmmmmbzxx"
				   "mmmmbzp.mmmmbzp."
				   "mmmmbzp.mmmmbzp."
				   "................"
				   "................"
				   "xxVmppppzZbB...."
				   "bbbbbbbbbbbbbbbb"
				   "BZBBmmmmmmmmmmmm"
				   "..........x....."
				   "aaaa....bz......"
				   "bbbbbbbbvvvvvvvv"
				   "BBw.VVBZx.xxxbxx"
				   "mmmmbbx.mmmmmmmm"
				   "bbbbbbbbzzxb...."
				   "pxppx.gg......mm"
				   /* after 0x0f */
				   "mmmmx..x..xxxm.B"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmxxxxmmmmmmmm"
				   ".....xx.mxBxxxxx"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "BBBBmmm.mmmmmmmm"
				   "zzzzzzzzzzzzzzzz"
				   "mmmmmmmmmmmmmmmm"
				   "...mBmmm...mBmmm"
				   "mmmmmmmmmxBmmmmm"
				   "mmBmBBBm........"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmx";

struct sw_x86_decoder {
	const sw_u8 *code;
	unsigned size, next; /* next may pass size: bytes there read as 0 */
	unsigned opcode, rex;
	unsigned reg;	   /* ModRM's middle field */
	sw_bool in_memory; /* the operand that ModRM names */
	sw_bool wide, short_operand, short_address, segment, pc_relative;
	sw_addr immediate;
};

static unsigned sw_x86_peek(const struct sw_x86_decoder *decoder)
{
	return decoder->next < decoder->size ? decoder->code[decoder->next] : 0;
}

static unsigned sw_x86_byte(struct sw_x86_decoder *decoder)
{
	unsigned byte = sw_x86_peek(decoder);

	decoder->next++;
	return byte;
}

static sw_addr sw_x86_signed(struct sw_x86_decoder *decoder, unsigned size)
{
	sw_addr value = 0, sign = size ? 1ULL << (8 * size - 1) : 0;

	for (unsigned i = 0; i < size; i++)
		value |= (sw_addr)sw_x86_byte(decoder) << 8 * i;
	return (value ^ sign) - sign;
}

/* The DWARF number of the register in a three-bit field, which a REX bit extends. */
static sw_u8 sw_x86_register(const struct sw_x86_decoder *decoder, unsigned field, unsigned rex_bit)
{
	static const sw_u8 numbers[] = { SW_RAX, SW_RCX, SW_RDX, SW_RBX,
					 SW_RSP, SW_RBP, SW_RSI, SW_RDI };

	field &= 7;
	if (decoder->rex & rex_bit)
		return (sw_u8)(SW_R8 + field);
	return decoder->wide ? numbers[field] : (sw_u8)field;
}

static char sw_x86_vector_form(struct sw_x86_decoder *decoder)
{
	unsigned lead = decoder->opcode, map = sw_x86_byte(decoder) & 7, opcode;

	if (lead == 0xc5)
		map = 1;
	else
		decoder->next += lead == 0xc4 ? 1 : 2;
	opcode = sw_x86_byte(decoder);
	decoder->opcode = SW_X86_VECTOR;
	if (map == 1)
		return sw_x86_forms[SW_X86_ESCAPED + opcode];
	return (char)(map == 3 ? 'B' : 'm');
}

/* Reads the prefixes and the opcode, and returns its form. */
static char sw_x86_read_opcode(struct sw_x86_decoder *decoder)
{
	for (;;) { /* ends at the latest past `size`, since 0 is no prefix */
		unsigned byte = decoder->opcode = sw_x86_byte(decoder);

		if (decoder->wide && byte >> 4 == 4) {
			decoder->rex = byte;
			continue;
		}
		if (sw_x86_forms[byte] != 'p')
			break;
		decoder->rex = 0;
		decoder->short_operand |= byte == 0x66;
		decoder->short_address |= byte == 0x67;
		decoder->segment |= byte == 0x64 || byte == 0x65;
	}
	if (decoder->opcode == 0x0f) {
		unsigned second = sw_x86_byte(decoder);

		decoder->opcode = SW_X86_ESCAPED + second;
		decoder->next += second == 0x38 || second == 0x3a;
	} else if (sw_x86_forms[decoder->opcode] == 'V' &&
		   (decoder->wide || sw_x86_peek(decoder) >= 0xc0)) {
		return sw_x86_vector_form(decoder);
	}
	return sw_x86_forms[decoder->opcode];
}

static void sw_x86_read_modrm(struct sw_x86_decoder *decoder, struct sw_instruction *instruction)
{
	unsigned modrm = sw_x86_byte(decoder), mode = modrm >> 6, base = modrm & 7;
	unsigned displacement = mode == 1 ? 1 : mode == 2 ? 4 : 0;

	decoder->reg = modrm >> 3 & 7;
	decoder->in_memory = mode != 3;
	if (mode != 3 && decoder->short_address && !decoder->wide) {
		decoder->next += mode == 0 && base == 6 ? 2 : mode;
		instruction->base = SW_UNTRACKED_REGISTER;
		return;
	}
	if (mode != 3 && base == 4) {
		unsigned sib = sw_x86_byte(decoder);

		base = sib & 7;
		instruction->scale = (sw_s8)(1 << (sib >> 6));
		if ((sib >> 3 & 7) != 4 || (decoder->rex & SW_X86_REX_X))
			instruction->index = sw_x86_register(decoder, sib >> 3, SW_X86_REX_X);
	}
	if (mode == 0 && base == 5) {
		displacement = 4;
		decoder->pc_relative = decoder->wide && (modrm & 7) == 5;
	} else {
		instruction->base = sw_x86_register(decoder, base, SW_X86_REX_B);
	}
	if (mode != 3 && (decoder->segment || decoder->short_address))
		instruction->base = SW_UNTRACKED_REGISTER;
	instruction->offset = sw_x86_signed(decoder, displacement);
}

static unsigned sw_x86_immediate_size(const struct sw_x86_decoder *decoder, char form)
{
	unsigned operand = decoder->short_operand && !(decoder->rex & SW_X86_REX_W) ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'z':
	case 'Z':
		return operand;
	case 'v':
		return decoder->rex & SW_X86_REX_W ? 8 : operand;
	case 'a':
		return (decoder->wide ? 8U : 4U) >> decoder->short_address;
	case 'g':
		return decoder->reg > 1 ? 0 : decoder->opcode == 0xf6 ? 1 : operand;
	default:
		return 0;
	}
}

/* Moves and sums of whole registers. Any other write to a register goes unnoticed. */
static enum sw_operation sw_x86_arithmetic(const struct sw_x86_decoder *decoder, unsigned sp,
					   struct sw_instruction *instruction)
{
	sw_u8 reg = sw_x86_register(decoder, decoder->reg, SW_X86_REX_R);
	sw_u8 other = decoder->in_memory ? SW_NO_REGISTER : instruction->base;

	switch (decoder->opcode) {
	case 0x29: /* sub */
		return other == sp ? SW_OP_ALLOCATE : SW_OP_OTHER;
	case 0x2b:
		return reg == sp ? SW_OP_ALLOCATE : SW_OP_OTHER;
	case 0x39: /* cmp: a loop that probes a large frame ends when sp has come down to a limit */
		instruction->registers[0] = other;
		instruction->base = reg;
		return other == sp ? SW_OP_SET : SW_OP_OTHER;
	case 0x81: /* add, and or sub, with an immediate */
	case 0x83:
		instruction->registers[0] = other;
		instruction->offset = decoder->reg == 5 ? -decoder->immediate : decoder->immediate;
		if (decoder->reg == 4 && other == sp)
			return SW_OP_ALIGN;
		return other != SW_NO_REGISTER && (decoder->reg == 0 || decoder->reg == 5)
			       ? SW_OP_SET
			       : SW_OP_OTHER;
	case 0x89: /* mov */
		/* From version 16, gcc may save a register only on the paths that use it. */
		if (decoder->in_memory && decoder->wide && reg == SW_RBP &&
		    instruction->base == sp && instruction->index == SW_NO_REGISTER) {
			instruction->registers[0] = reg;
			return SW_OP_STORE;
		}
		instruction->registers[0] = other;
		instruction->base = reg;
		return other != SW_NO_REGISTER ? SW_OP_SET : SW_OP_OTHER;
	case 0x8b:
	case 0x8d: /* lea */
		instruction->registers[0] = reg;
		return decoder->opcode == 0x8b && decoder->in_memory ? SW_OP_LOAD : SW_OP_SET;
	default:
		return SW_OP_OTHER;
	}
}

static unsigned sw_x86_relative(struct sw_x86_decoder *decoder, struct sw_instruction *instruction,
				unsigned operation)
{
	decoder->pc_relative = 1;
	instruction->offset = decoder->immediate;
	return operation;
}

static unsigned sw_x86_operation(struct sw_x86_decoder *decoder, unsigned sp,
				 struct sw_instruction *instruction)
{
	static const sw_u8 group_5[8] = { [2] = SW_OP_CALL, [3] = SW_OP_TRAP,  [4] = SW_OP_JUMP,
					  [5] = SW_OP_TRAP, [6] = SW_X86_PUSH, [7] = SW_OP_TRAP };
	unsigned opcode = decoder->opcode;

	if (opcode >> 4 == 5) {
		instruction->registers[0] = sw_x86_register(decoder, opcode, SW_X86_REX_B);
		return opcode < 0x58 ? SW_X86_PUSH : SW_X86_POP;
	}
	if (opcode >> 4 == 7 || opcode >> 4 == 0x18 || (opcode >= 0xe0 && opcode <= 0xe3))
		return sw_x86_relative(decoder, instruction, SW_OP_BRANCH);
	switch (opcode) {
	case 0x00: /* two zero bytes are an instruction, but far more often padding */
		return decoder->next == 2 && !decoder->code[1] ? SW_OP_TRAP : SW_OP_OTHER;
	case 0x68:
	case 0x6a:
	case 0x9c:
	case 0x1a0: /* fs and gs */
	case 0x1a8:
		return SW_X86_PUSH;
	case 0x8f: /* or one of AMD's XOP instructions, whose length is not known here */
		return decoder->reg ? SW_OP_TRAP : SW_X86_POP;
	case 0x9d:
	case 0x1a1:
	case 0x1a9:
		return SW_X86_POP;
	case 0xc2:
	case 0xc3:
		instruction->offset = decoder->immediate & 0xffff;
		return SW_OP_RETURN;
	case 0xc9:
		return SW_OP_LEAVE;
	case 0xe8: /* a call of the next instruction only fetches the pc */
		return sw_x86_relative(decoder, instruction,
				       decoder->immediate ? SW_OP_CALL : SW_X86_PUSH);
	case 0xe9:
	case 0xeb:
		return sw_x86_relative(decoder, instruction, SW_OP_JUMP);
	case 0xff:
		instruction->is_indirect = decoder->in_memory;
		return group_5[decoder->reg];
	default:
		if (decoder->wide ? !(decoder->rex & SW_X86_REX_W) : decoder->short_operand)
			return SW_OP_OTHER;
		return sw_x86_arithmetic(decoder, sp, instruction);
	}
}

static void sw_x86_move_stack(struct sw_instruction *instruction, unsigned sp, sw_s32 word_size)
{
	const sw_bool pushes = instruction->operation == SW_X86_PUSH;

	sw_instruction_operand(instruction, pushes ? SW_OP_STORE : SW_OP_LOAD, sp,
			       pushes ? -word_size : 0);
	instruction->index = SW_NO_REGISTER;
	instruction->writeback = pushes ? -word_size : word_size;
}

static void sw_x86_decode(sw_bool wide, const sw_u8 *code, unsigned size, sw_addr pc,
			  struct sw_instruction *instruction)
{
	struct sw_x86_decoder decoder = { .code = code,
					  .size = size < SW_X86_LONGEST ? size : SW_X86_LONGEST,
					  .wide = wide };
	const unsigned sp = wide ? (unsigned)SW_RSP : (unsigned)SW_ESP;
	char form = sw_x86_read_opcode(&decoder);

	sw_instruction_init(instruction, 0);
	instruction->operation = SW_OP_TRAP;
	sw_instruction_add_register(instruction, SW_NO_REGISTER);
	if (form == 'm' || form == 'B' || form == 'Z' || form == 'g' || form == 'V')
		sw_x86_read_modrm(&decoder, instruction);
	decoder.immediate = sw_x86_signed(&decoder, sw_x86_immediate_size(&decoder, form));
	if (form == 'x' || decoder.next > decoder.size)
		return;
	instruction->length = (sw_u8)decoder.next;
	instruction->operation = (sw_u8)sw_x86_operation(&decoder, sp, instruction);
	if (decoder.pc_relative)
		instruction->offset += pc + decoder.next;
	if (instruction->operation >= SW_X86_PUSH)
		sw_x86_move_stack(instruction, sp, wide ? 8 : 4);
}

SW_API void sw_x86_64_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			     struct sw_instruction *instruction)
{
	sw_x86_decode(1, code, size, pc, instruction);
}

SW_API void sw_i386_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			   struct sw_instruction *instruction)
{
	sw_x86_decode(0, code, size, pc, instruction);
}
