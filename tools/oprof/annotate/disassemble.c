// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "annotate/disassemble.h"
#include "util/alloc.h"

/* Skipping this much code costs less than starting objdump again. */
#define GAP_MAX		(256 << 10)
#define HEX_DIGITS	"0123456789abcdef"

/* The subjects of one run of objdump, in order of address. */
struct batch {
	struct binary *binary;	/* NULL for JIT code, which goes alone */
	const char *section;	/* only in a module */
	u64 base;		/* the address that objdump calls 0 */
	struct subject **subjects;
	u32 count;
	u64 end;
	struct instruction *last;
};

static void find_section(struct batch *batch, u64 address)
{
	Dwarf_Addr offset = address;
	Dwfl_Module *module;
	int index;

	if (!batch->binary || batch->binary->segments.count)
		return;
	module = batch->binary->file->module;
	index = dwfl_module_relocate_address(module, &offset);
	if (index >= 0) {
		batch->section = dwfl_module_relocation_info(module, index, NULL);
		batch->base = address - offset;
	}
}

/* Where the "1a2b <name+0x10>" in an instruction starts; or NULL. */
static char *find_target(char *text)
{
	char *target = strstr(text, " <");

	if (!target || !strchr(target, '>'))
		return NULL;
	while (target > text && strchr(HEX_DIGITS, target[-1]))
		target--;
	return isxdigit((u8)*target) ? target : NULL;
}

/*
 * objdump names a target after the nearest symbol that it knows of, which in a
 * stripped file is some other function. Keep only what is exact, or known here.
 */
static char *name_target(const struct batch *batch, char *text)
{
	char *target = find_target(text), *rest, *name, *named;
	const struct symbol *symbol;
	const char *comment;
	bool is_exact;
	u64 address;

	if (!target || !batch->binary)
		return xstrdup(text);
	address = batch->base + strtoull(target, &rest, 16);
	comment = strrchr(rest, '>') + 1;
	is_exact = !strstr(rest, "+0x") && !strstr(rest, "-0x");
	symbol = binary_symbol_at(batch->binary, address);
	if (is_exact && !(symbol && symbol->name))
		return xstrdup(text);
	*rest = '\0';
	if (!symbol || !symbol->name)
		return xasprintf("%s%s", text, comment);

	name = binary_symbol_name(batch->binary, symbol);
	if (address == symbol->start)
		named = xasprintf("%s <%s>%s", text, name, comment);
	else
		named = xasprintf("%s <%s+0x%llx>%s", text, name, address - symbol->start, comment);
	free(name);
	return named;
}

/* In a module, the target that the instruction shows is a blank for the loader to fill. */
static void add_relocation(struct instruction *instruction, const char *relocation)
{
	char *text = instruction->text, *target = find_target(text);
	const char *symbol = strrchr(relocation, '\t');

	if (target)
		*target = '\0';
	instruction->text = xasprintf("%s%s<%s>", text, target ? "" : "  ",
				      symbol ? symbol + 1 : relocation);
	free(text);
}

static void read_line(struct batch *batch, char *line)
{
	char *text;
	u64 label = strtoull(line, &text, 16), address = batch->base + label;
	struct subject *subject;

	if (text == line || *text++ != ':')
		return;
	text[strcspn(text, "\n")] = '\0';
	if (!strncmp(text, " R_", 3) && batch->last)
		add_relocation(batch->last, text + 1);
	if (*text != '\t')
		return;

	batch->last = NULL;
	while (batch->count && address >= batch->subjects[0]->end) {
		batch->subjects++;
		batch->count--;
	}
	if (!batch->count || address < batch->subjects[0]->start)
		return;
	subject = batch->subjects[0];
	batch->last = array_push(subject->instructions, subject->nr_instructions);
	*batch->last = (struct instruction){ address, label, .text = name_target(batch, text + 1) };
}

static int run_batch(struct batch batch, const struct objdump_options *options)
{
	struct objdump objdump;
	char *line = NULL;
	size_t size = 0;

	if (!batch.binary ? objdump_start_jit(&objdump, options, batch.subjects[0]->code) :
	    objdump_start(&objdump, options, batch.binary, batch.section,
			  batch.subjects[0]->start - batch.base, batch.end - batch.base))
		return -1;
	while (getline(&line, &size, objdump.output) > 0)
		read_line(&batch, line);
	free(line);
	return objdump_finish(&objdump);
}

static struct batch make_batch(struct subject **subjects, u32 count)
{
	struct batch batch = { subjects[0]->binary, .subjects = subjects, .count = 1,
			       .end = subjects[0]->end };

	find_section(&batch, subjects[0]->start);
	for (; batch.binary && batch.count < count; batch.count++) {
		const struct subject *next = subjects[batch.count];
		struct batch own = { .binary = next->binary };

		find_section(&own, next->start);
		if (own.binary != batch.binary || own.base != batch.base ||
		    next->start - batch.end > GAP_MAX)
			break;
		batch.end = next->end;
	}
	return batch;
}

static void count_instructions(const struct tally *tally, struct subject *subject)
{
	struct instruction *instruction = subject->instructions;
	struct instruction *last = instruction + subject->nr_instructions - 1;

	for (u32 i = 0; i < subject->nr_spots; i++) {
		if (subject->spots[i].is_elsewhere)
			continue;
		while (instruction < last && instruction[1].address <= subject->spots[i].address)
			instruction++;
		instruction->counts = instruction->counts ?: counts_new(tally);
		counts_add(tally, instruction->counts, subject->spots[i].counts);
	}
}

static int by_position(const void *left, const void *right)
{
	const struct subject *a = *(struct subject *const *)left;
	const struct subject *b = *(struct subject *const *)right;

	if (a->function->image != b->function->image)
		return a->function->image < b->function->image ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

int disassemble(const struct tally *tally, struct subject *const *subjects, u32 count,
		const struct objdump_options *options)
{
	struct subject **sorted = xcalloc(count + 1, sizeof(*sorted));
	const struct binary *failed = NULL;
	struct batch batch;
	int error = 0;

	memcpy(sorted, subjects, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), by_position);
	for (u32 i = 0; i < count; i += batch.count) {
		batch = make_batch(sorted + i, count - i);
		if (!batch.end || (error && batch.binary == failed) || !run_batch(batch, options))
			continue;
		failed = batch.binary;
		error = -1;
	}
	for (u32 i = 0; i < count; i++)
		if (sorted[i]->nr_instructions)
			count_instructions(tally, sorted[i]);
	free(sorted);
	return error;
}

void instructions_free(struct subject *subject)
{
	for (u32 i = 0; i < subject->nr_instructions; i++) {
		free(subject->instructions[i].text);
		free(subject->instructions[i].counts);
	}
	free(subject->instructions);
}
