/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/core/file.h"

#include "objfile/locate.h"
#include "util/memory.h"
#include "runtime/unwind/cpu/machines.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The description of one note. Callers check `size` first; all is little-endian, as the host. */
struct note {
	const unsigned char *bytes;
	size_t size;
};

static uint64_t number_at(struct note note, size_t offset, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, note.bytes + offset, size);
	return value;
}

static uint64_t word_at(const struct sw_core_file *core, struct note note, size_t index)
{
	return number_at(note, index * core->cpu->word_size, core->cpu->word_size);
}

static bool read_thread(struct sw_core_file *core, struct note note)
{
	const struct sw_core_layout *layout = core->layout;
	struct sw_core_thread *thread;

	if (note.size != layout->status.size)
		return false;
	if (!core->threads.count)
		core->signal = (int)number_at(note, layout->status.signal, sizeof(uint16_t));
	thread = SW_PUSH(core->threads);
	*thread = (struct sw_core_thread){ 0 };
	thread->tid = (uint32_t)number_at(note, layout->status.tid, sizeof(uint32_t));
	note.bytes += layout->status.registers;
	thread->registers.pc = word_at(core, note, layout->pc_slot);
	if (layout->thread_pointer_slot)
		thread->thread_pointer = word_at(core, note, layout->thread_pointer_slot);
	for (unsigned i = 0; i < core->cpu->register_count; i++)
		sw_register_set(&thread->registers, i, word_at(core, note, layout->slots[i]));
	return true;
}

static bool read_process(struct sw_core_file *core, struct note note)
{
	if (note.size != core->layout->process.size)
		return false;
	core->pid = (uint32_t)number_at(note, core->layout->process.pid, sizeof(uint32_t));
	memcpy(core->name, note.bytes + core->layout->process.name, SW_PROCESS_NAME_SIZE);
	return true;
}

static bool read_auxiliary_vector(struct sw_core_file *core, struct note note)
{
	for (size_t i = 0; i + 1 < note.size / core->cpu->word_size; i += 2) {
		if (word_at(core, note, i) == AT_ENTRY)
			core->entry = word_at(core, note, i + 1);
		else if (word_at(core, note, i) == AT_SYSINFO_EHDR)
			core->vdso = word_at(core, note, i + 1);
		else if (word_at(core, note, i) == AT_EXECFN)
			core->executable_name = word_at(core, note, i + 1);
	}
	return true;
}

struct sw_core_mapping *sw_core_add_mapping(struct sw_core_file *core, sw_addr start, sw_addr end,
					    uint64_t file_offset, const char *path)
{
	struct sw_core_mapping *mapping = SW_PUSH(core->mappings);

	*mapping = (struct sw_core_mapping){ { start, end - start }, file_offset, path, false };
	return mapping;
}

static int by_address(const void *left, const void *right)
{
	return SW_COMPARE(((const struct sw_core_mapping *)left)->range.start,
			  ((const struct sw_core_mapping *)right)->range.start);
}

/* Linux 6.12.0 to 6.12.18 list them by size, as do later kernels with kernel.core_sort_vma=1. */
void sw_core_sort_mappings(struct sw_core_file *core)
{
	SW_SORT(core->mappings, by_address);
	core->mapping_index.count = 0;
	for (size_t i = 0; i < core->mappings.count; i++) {
		struct sw_range range = core->mappings.items[i].range;

		sw_range_index_add(&core->mapping_index, range.start, range.start + range.size,
				   core->mappings.items[i].is_copy, i);
	}
	sw_range_index_sort(&core->mapping_index);
}

/* Words for the count and the page size, three for each mapping, and then the paths. */
static bool read_mappings(struct sw_core_file *core, struct note note)
{
	enum { COUNT, PAGE_SIZE, FIRST };
	enum { START, END, PAGE, WORDS };
	size_t words = note.size / core->cpu->word_size, path, last;

	if (words < FIRST || word_at(core, note, COUNT) > (words - FIRST) / WORDS)
		return false;
	last = FIRST + (size_t)word_at(core, note, COUNT) * WORDS;
	path = last * core->cpu->word_size;
	for (size_t i = FIRST; i < last; i += WORDS) {
		const unsigned char *end = memchr(note.bytes + path, 0, note.size - path);

		if (!end)
			return false;
		sw_core_add_mapping(core, word_at(core, note, i + START),
				    word_at(core, note, i + END),
				    word_at(core, note, i + PAGE) * word_at(core, note, PAGE_SIZE),
				    (const char *)note.bytes + path);
		path = (size_t)(end + 1 - note.bytes);
	}
	return true;
}

static bool read_note(struct sw_core_file *core, unsigned type, struct note note)
{
	switch (type) {
	case NT_PRSTATUS:
		return read_thread(core, note);
	case NT_PRPSINFO:
		return read_process(core, note);
	case NT_AUXV:
		return read_auxiliary_vector(core, note);
	case NT_FILE:
		core->lists_files = true;
		return read_mappings(core, note);
	default:
		return true;
	}
}

/* The masks for data and for code. They leave out the top byte, which is a tag. */
static bool read_signature_masks(struct sw_core_file *core, struct note note)
{
	if (note.size != 2 * sizeof(uint64_t))
		return false;
	core->signature_mask = number_at(note, sizeof(uint64_t), sizeof(uint64_t)) | ~0ULL << 55;
	return true;
}

static void read_notes(struct sw_core_file *core, const GElf_Phdr *segment, uint64_t held)
{
	static const char owner[] = "CORE", extension[] = "LINUX";
	Elf_Data *data = held ? elf_getdata_rawchunk(core->elf, (int64_t)segment->p_offset,
						     (size_t)held, ELF_T_NHDR)
			      : NULL;
	size_t offset = 0, next, name, description;
	GElf_Nhdr header;

	for (; data && (next = gelf_getnote(data, offset, &header, &name, &description));
	     offset = next) {
		const unsigned char *bytes = data->d_buf;

		if (header.n_namesz == sizeof(owner) && !memcmp(bytes + name, owner, sizeof(owner)))
			core->damaged_notes +=
				!read_note(core, header.n_type,
					   (struct note){ bytes + description, header.n_descsz });
		else if (header.n_type == NT_ARM_TLS && core->threads.count &&
			 header.n_descsz >= sizeof(sw_addr))
			memcpy(&core->threads.items[core->threads.count - 1].thread_pointer,
			       bytes + description, sizeof(sw_addr));
		else if (header.n_type == NT_ARM_PAC_MASK && header.n_namesz == sizeof(extension) &&
			 !memcmp(bytes + name, extension, sizeof(extension)))
			core->damaged_notes += !read_signature_masks(
				core, (struct note){ bytes + description, header.n_descsz });
	}
	if (held && !data)
		core->notes_fault = elf_errmsg(-1);
	core->damaged_notes += held == segment->p_filesz && offset < held;
}

static void read_segment(struct sw_core_file *core, const GElf_Phdr *header)
{
	uint64_t start = header->p_offset < core->size ? header->p_offset : core->size;
	uint64_t held =
		header->p_filesz < core->size - start ? header->p_filesz : core->size - start;

	if (header->p_filesz && core->intended_size < header->p_offset + header->p_filesz)
		core->intended_size = header->p_offset + header->p_filesz;
	if (header->p_type == PT_NOTE)
		read_notes(core, header, held);
	if (header->p_type != PT_LOAD)
		return;
	sw_range_index_add(&core->segment_index, header->p_vaddr, header->p_vaddr + header->p_memsz,
			   0, core->segments.count);
	*SW_PUSH(core->segments) =
		(struct sw_core_segment){ { header->p_vaddr, header->p_memsz },
					  header->p_flags,
					  start,
					  held < header->p_memsz ? held : header->p_memsz };
}

static char *read_segments(struct sw_core_file *core, const GElf_Ehdr *header)
{
	const struct sw_core_segment *vdso;
	GElf_Phdr segment;

	core->intended_size = header->e_phoff + (uint64_t)header->e_phnum * header->e_phentsize;
	for (int i = 0; gelf_getphdr(core->elf, i, &segment); i++)
		read_segment(core, &segment);
	sw_range_index_sort(&core->segment_index);
	vdso = core->vdso ? sw_core_segment_at(core, core->vdso) : NULL;
	if (vdso)
		sw_core_add_mapping(core, core->vdso, vdso->range.start + vdso->range.size, 0,
				    "[vdso]");
	sw_core_sort_mappings(core);
	if (core->threads.count)
		return NULL;
	if (core->notes_fault)
		return sw_asprintf("its notes cannot be read: %s", core->notes_fault);
	if (core->intended_size > core->size)
		return sw_asprintf("truncated to %" PRIu64 " of at least %" PRIu64
				   " bytes, and the threads' registers are in the missing part",
				   core->size, core->intended_size);
	return sw_asprintf("no thread's registers are in it");
}

/* Why a file has no ELF header. */
static char *header_problem(const struct sw_core_file *core)
{
	char magic[SELFMAG] = "";

	sw_block_cache_read(core->blocks, 0, magic, SELFMAG);
	if (sw_block_cache_error(core->blocks))
		return sw_asprintf("%s", strerror(sw_block_cache_error(core->blocks)));
	if (!core->size)
		return sw_asprintf("not a core file: it is empty");
	if (memcmp(magic, ELFMAG, SELFMAG) != 0)
		return sw_asprintf("not a core file (if it is compressed, unpack it first)");
	return sw_asprintf("its ELF header is %s",
			   core->size < sizeof(Elf64_Ehdr) ? "truncated" : "damaged");
}

char *sw_core_file_open(struct sw_core_file *core, const char *path)
{
	int fd = sw_open_regular_file(path);
	struct stat status;
	GElf_Ehdr header;

	*core = (struct sw_core_file){ 0 };
	if (fd < 0)
		return sw_asprintf("%s", sw_open_error());
	core->blocks = sw_block_cache_create(fd);
	if (fstat(fd, &status) != 0)
		return sw_asprintf("%s", strerror(errno));
	core->size = (uint64_t)status.st_size;
	elf_version(EV_CURRENT);
	core->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(core->elf, &header))
		return header_problem(core);
	if (header.e_type != ET_CORE)
		return sw_asprintf("an ELF file, but not a core file");
	core->layout = sw_core_layout_for(header.e_machine, header.e_ident[EI_CLASS]);
	core->cpu = sw_cpu_for_machine(header.e_machine);
	if (!core->layout || !core->cpu || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return sw_asprintf("a core file of an unsupported CPU (ELF machine %u)",
				   header.e_machine);
	return read_segments(core, &header);
}

void sw_core_file_close(struct sw_core_file *core)
{
	free(core->threads.items);
	free(core->segments.items);
	free(core->segment_index.items);
	free(core->mappings.items);
	free(core->mapping_index.items);
	elf_end(core->elf);
	sw_block_cache_destroy(core->blocks);
	sw_interner_deinit(&core->strings);
}

const struct sw_core_segment *sw_core_segment_at(const struct sw_core_file *core, sw_addr address)
{
	const struct sw_indexed_range *range = sw_range_index_find(&core->segment_index, address);

	return range ? &core->segments.items[range->value] : NULL;
}

const struct sw_core_mapping *sw_core_mapping_at(const struct sw_core_file *core, sw_addr address)
{
	const struct sw_indexed_range *range = sw_range_index_find(&core->mapping_index, address);

	return range ? &core->mappings.items[range->value] : NULL;
}

size_t sw_core_read(const struct sw_core_file *core, sw_addr address, void *bytes, size_t size)
{
	const struct sw_core_segment *segment = sw_core_segment_at(core, address);
	uint64_t skip = segment ? address - segment->range.start : 0;

	if (!segment || skip >= segment->held)
		return 0;
	return sw_block_cache_read(core->blocks, segment->offset + skip, bytes,
				   segment->held - skip < size ? (size_t)(segment->held - skip)
							       : size);
}

bool sw_core_word(const struct sw_core_file *core, sw_addr address, sw_addr *value)
{
	sw_addr word = 0;
	bool is_whole =
		sw_core_read(core, address, &word, core->cpu->word_size) == core->cpu->word_size;

	*value = is_whole ? word : 0;
	return is_whole;
}

const char *sw_core_path(struct sw_core_file *core, sw_addr address)
{
	char path[PATH_MAX];
	size_t size = sw_core_read(core, address, path, sizeof(path));

	return memchr(path, 0, size) ? sw_keep_text(&core->strings, path) : NULL;
}
