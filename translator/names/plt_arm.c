/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the entries of an ARM PLT by their code, since their size varies. */
#include "runtime/unwind/cpu/instruction.h"
#include "translator/names/plt.h"

#define A64_BTI_C 0xd503245f
#define A64_BR_X17 0xd61f0220
#define THUMB_BX_PC 0x4778

static sw_u32 instruction_at(const struct sw_contents *code, size_t offset)
{
	return offset < code->size && code->size - offset >= 4 ? sw_code_word(code->bytes + offset)
							       : 0;
}

/* adrp x16, page; ldr x17, [x16, #offset]; ...; br x17 */
struct sw_plt_entry sw_aarch64_plt_entry(const struct sw_contents *code, size_t start)
{
	size_t offset = start + (instruction_at(code, start) == A64_BTI_C ? 4 : 0),
	       end = offset + 12;
	sw_u32 page = instruction_at(code, offset), load = instruction_at(code, offset + 4);
	sw_s64 pages = sw_sign_extend(sw_bits(page, 23, 5) << 2 | sw_bits(page, 30, 29), 21);

	if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return (struct sw_plt_entry){ .size = 4 };
	end += instruction_at(code, end) == A64_BR_X17 ? 4 : 8;
	return (struct sw_plt_entry){ ((code->address + offset) & ~0xfffULL) +
					      (sw_addr)(pages * 0x1000) +
					      8ULL * sw_bits(load, 21, 10),
				      end - start };
}

/* Perhaps a switch from Thumb; add ip, pc, #n; some add ip, ip, #n; ldr pc, [ip, #n]! */
struct sw_plt_entry sw_arm_plt_entry(const struct sw_contents *code, size_t start)
{
	size_t offset = start + ((instruction_at(code, start) & 0xffff) == THUMB_BX_PC ? 4 : 0);
	sw_u32 slot = (sw_u32)(code->address + offset + 8), add = 0xe28fc, word;

	for (unsigned i = 0; i < 3 && (word = instruction_at(code, offset)) >> 12 == add; i++) {
		unsigned rotation = 2 * sw_bits(word, 11, 8);

		slot += (word & 0xff) >> rotation | (word & 0xff) << (-rotation & 31);
		add = 0xe28cc;
		offset += 4;
	}
	word = instruction_at(code, offset);
	if (add != 0xe28cc || word >> 12 != 0xe5bcf)
		return (struct sw_plt_entry){ .size = 4 };
	return (struct sw_plt_entry){ slot + (word & 0xfff), offset + 4 - start };
}
