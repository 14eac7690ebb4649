/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/table_rows.h"

#include <stdio.h>

sw_rows sw_list_rows(const struct sw_table *table, const struct sw_span *span)
{
	sw_u32 block = span->first_block;
	sw_rows rows = { 0 };

	for (sw_u64 done = 0; done < span->ruled.count; done += 1U << SW_BLOCK_BITS, block++) {
		sw_u32 end = sw_table_block_row(table, block + 1);

		for (sw_u32 row = sw_table_block_row(table, block); row < end; row++)
			*SW_PUSH(rows) = (struct sw_row){ .start = span->ruled.first + done +
								   table->row_keys[row],
							  .value = row };
	}
	return rows;
}

static void print_cfa(const struct sw_cpu *cpu, const struct sw_cfa *cfa)
{
	const char *base = cpu->register_names[cfa->base];

	if (cfa->kind == SW_CFA_REGISTER)
		printf("cfa=%s%+d", base, cfa->offset);
	else if (cfa->kind == SW_CFA_LOAD)
		printf("cfa=[%s%+d]%+d", base, cfa->offset, cfa->addend);
	else if (cfa->kind == SW_CFA_INDEXED_LOAD)
		printf("cfa=[%s%+d+%s*%u]%+d", base, cfa->offset, cpu->register_names[cfa->index],
		       cfa->argument, cfa->addend);
	else if (cfa->kind == SW_CFA_GOROUTINE)
		printf("cfa=[[[%s+%u]%+d]+%u]%+d", base, 8U * cfa->index, cfa->offset,
		       cfa->argument, cfa->addend);
	else
		printf("cfa=%s%+d+(pc%%16>=%u?%d:0)", base, cfa->offset, cfa->argument,
		       cfa->addend);
}

static void print_location(const struct sw_cpu *cpu, const char *name,
			   const struct sw_location *location)
{
	unsigned kind = location->kind;
	const char *base = kind == SW_LOCATION_AT_CFA || kind == SW_LOCATION_CFA_PLUS
				   ? "cfa"
				   : cpu->register_names[location->base];

	if (kind == SW_LOCATION_UNDEFINED)
		printf(" %s=lost", name);
	else if (kind == SW_LOCATION_GOROUTINE_PC)
		printf(" %s=goroutine's", name);
	else if (kind == SW_LOCATION_AT_CFA || kind == SW_LOCATION_AT_REGISTER)
		printf(" %s=[%s%+d]", name, base, location->offset);
	else if (location->offset)
		printf(" %s=%s%+d", name, base, location->offset);
	else
		printf(" %s=%s", name, base);
}

void sw_print_rule(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	static const char *const kinds[SW_RULE_KINDS] = { [SW_RULE_NONE] = "none",
							  [SW_RULE_END] = "end",
							  [SW_RULE_UNSUPPORTED] = "unsupported" };

	if (rule->kind != SW_RULE_FRAME) {
		fputs(kinds[rule->kind], stdout);
		return;
	}
	print_cfa(cpu, &rule->cfa);
	print_location(cpu, "ra", &rule->return_address);
	for (unsigned i = 0; i < rule->save_count; i++)
		print_location(cpu, cpu->register_names[rule->saves[i].target], &rule->saves[i]);
	printf("%s%s%s%s", rule->flags & SW_RULE_INTERRUPT ? " interrupt" : "",
	       rule->flags & SW_RULE_FP_ONLY ? " fp-only" : "",
	       rule->flags & SW_RULE_SIGNED_RETURN ? " signed" : "",
	       rule->flags & SW_RULE_AT_CALLS ? " at-calls" : "");
}
