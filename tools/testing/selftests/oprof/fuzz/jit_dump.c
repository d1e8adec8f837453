// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a jitdump, for the report's reader and then for the recorder's. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/jit.h"
#include "symbols/keep_dump.h"
#include "symbols/language.h"

#define CODES_MAX 64

static void use_name(const char *raw)
{
	struct plain_name name;

	if (raw && plain_jit_name(raw, &name)) {
		free(name.shown);
		free(name.identity);
	}
	if (raw)
		free(plain_python_name(raw));
}

static void use_code(const struct jit_map *map, u64 address)
{
	const struct jit_code *code = jit_map_code(map, address);
	struct source_frame frames[SOURCE_DEPTH_MAX];

	if (!code)
		return;
	assert(code->start <= address && address < code->end);
	use_name(code->body->name);
	if (code->body->bytes)
		hash_bytes(code->body->bytes, code->body->size);
	for (unsigned int i = jit_code_source(code, address, frames); i--;) {
		use_name(frames[i].function);
		use_name(frames[i].file);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL, *out;
	struct dump_picker picker = {};
	u64 addresses[CODES_MAX];
	struct jit_map map = {};
	size_t count, picked_size;
	char *picked;

	if (!file)
		return 0;
	jit_map_read_dump(&map, file, 0);
	for (count = 0; count < CODES_MAX && count < map.dump.nr_codes; count++) {
		const struct jit_code *code = &map.dump.codes[count];

		addresses[count] = code->start + (code->end - code->start) / 2;
		use_code(&map, addresses[count]);
	}

	out = open_memstream(&picked, &picked_size);
	dump_picker_want(&picker, addresses, count, (struct period){ 1000, 2000 });
	dump_picker_pick(&picker, file, (off_t)size / 2, (struct period){ 0, ~0ULL }, out);
	dump_picker_pick(&picker, file, (off_t)size, (struct period){ 0, ~0ULL }, out);
	fclose(out);
	free(picked);
	dump_picker_free(&picker);
	jit_map_free(&map);
	fclose(file);
	return 0;
}
