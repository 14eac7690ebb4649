/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/sample/go_chain.h"

#include "runtime/unwind/cpu/x86/descriptor.h"

#include <string.h>

#define WORD 8
#define RECORD 16

struct go_site {
	struct sw_sampled_file *file;
	sw_addr bias; /* from an address as linked to one as loaded */
	struct sw_go_function function;
	struct sw_rule rule;
};

static bool find_go_site(const struct sw_sample *sample, sw_addr address, struct go_site *site)
{
	const struct sw_sampled_mapping *mapping = sw_space_find(sample->space, address);
	const struct sw_span *span;
	uint64_t offset;

	if (!mapping || !mapping->file->code.table_bytes)
		return false;
	site->file = mapping->file;
	offset = address - mapping->range.start + mapping->file_offset;
	span = sw_table_code_span(&site->file->code.table, offset, 1);
	if (!span)
		return false;
	site->bias = address - (span->address + offset - span->file_offset);
	sw_code_file_rule(&site->file->code, sample->cpu, offset, &site->rule);
	return sw_go_function_at(sw_sampled_go_table(site->file), address - site->bias,
				 &site->function);
}

static bool is_in(const struct go_site *site, const char *name)
{
	return !strcmp(site->function.name, name);
}

/* A function whose frame has more than the return address has a record. */
static bool has_record(const struct sw_rule *rule)
{
	return rule->kind == SW_RULE_FRAME && !(rule->flags & SW_RULE_INTERRUPT) &&
	       (rule->cfa.kind == SW_CFA_GOROUTINE ? rule->cfa.addend : rule->cfa.offset) >= RECORD;
}

static sw_addr chain_at(const struct sw_sample *sample, size_t index)
{
	struct sw_cursor entry =
		sw_cursor_at(sample->chain.next, sw_cursor_left(&sample->chain), index * WORD);

	return sw_cursor_u64(&entry);
}

/*
 * Follows the records below `sp` in the copy, as the kernel did. Gives the chain's index for the
 * next one, and its address; or 0 if the two disagree.
 */
static size_t skip_records_below(const struct sw_sample *sample, sw_addr sp, sw_addr *fp)
{
	const sw_addr start = sample->registers.values[SW_RSP];
	size_t index = 1;

	for (*fp = sample->registers.values[SW_RBP]; *fp >= start && *fp < sp; index++) {
		struct sw_cursor record =
			sw_cursor_at(sample->stack, sample->stack_size, *fp - start);

		*fp = sw_cursor_u64(&record);
		if (sw_cursor_u64(&record) != chain_at(sample, index) || !chain_at(sample, index))
			return 0;
	}
	return index;
}

/*
 * Before Go 1.21, systemstack has no record, so the chain lacks its caller. But what it runs is
 * nearly always passed to it in one place alone. Gives the address after that call, or 0.
 */
static sw_addr find_call_with(const struct go_site *closure, const struct go_site *systemstack)
{
	struct sw_sampled_file *file = systemstack->file;
	sw_addr found;

	if (!file->closure_calls.are_known)
		sw_find_go_closure_calls(file->elf, &file->go, systemstack->function.start,
					 &file->closure_calls);
	found = sw_only_call_with(&file->closure_calls, closure->function.start);
	return found && closure->file == file ? found + closure->bias : 0;
}

static sw_addr site_of(const struct sw_frames *frames, unsigned depth)
{
	return sw_frame_site(frames->pcs[depth], frames->marks[depth]);
}

/* The chain's index of the goroutine's start, or 0 if a function before it has no record. */
static size_t find_goroutine_start(const struct sw_sample *sample, size_t index)
{
	struct go_site site;

	for (; find_go_site(sample, chain_at(sample, index) - 1, &site); index++)
		if (!has_record(&site.rule) || site.rule.cfa.kind != SW_CFA_REGISTER)
			return is_in(&site, "runtime.goexit") ? index : 0;
	return 0;
}

static void add_frame(struct sw_frames *frames, sw_addr pc, enum sw_method method)
{
	frames->pcs[frames->count] = pc;
	frames->marks[frames->count++] = (sw_u8)method;
}

bool sw_finish_by_go_chain(const struct sw_sample *sample, struct sw_frames *frames, unsigned exact,
			   unsigned limit)
{
	struct go_site cut, closure;
	sw_addr fp, unchained = 0;
	size_t first, last;

	if (!sw_cursor_left(&sample->chain) || sample->cpu->elf_machine != SW_MACHINE_X86_64 ||
	    !find_go_site(sample, site_of(frames, exact - 1), &cut) ||
	    !(first = skip_records_below(sample, frames->sps[exact - 1], &fp)))
		return false;
	if (!has_record(&cut.rule)) {
		if (exact < 2 || cut.rule.kind != SW_RULE_FRAME ||
		    !is_in(&cut, "runtime.systemstack") ||
		    !find_go_site(sample, site_of(frames, exact - 2), &closure) ||
		    !(unchained = find_call_with(&closure, &cut)) ||
		    !find_go_site(sample, unchained - 1, &cut) || !has_record(&cut.rule))
			return false;
	} else if (cut.rule.cfa.base == SW_RSP &&
		   fp + RECORD != frames->sps[exact - 1] + (sw_addr)cut.rule.cfa.offset) {
		return false;
	}
	last = find_goroutine_start(sample, first);
	if (!last || exact + last - first + 2 > limit)
		return false;
	frames->count = exact;
	if (unchained)
		add_frame(frames, unchained, SW_METHOD_CALL);
	while (first <= last)
		add_frame(frames, chain_at(sample, first++), SW_METHOD_FRAME_RECORD);
	return true;
}
