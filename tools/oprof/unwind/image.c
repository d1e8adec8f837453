// SPDX-License-Identifier: GPL-2.0
#include "symbols/vdso.h"
#include "unwind/image.h"
#include "util/alloc.h"

static Elf *open_vdso(struct unwind_image *image, const char *name)
{
	size_t size;
	const void *vdso = own_vdso(name, &size);

	if (!vdso)
		return NULL;
	/* libelf wants memory that it may write. */
	image->memory = memcpy(xmalloc(size), vdso, size);
	return elf_memory(image->memory, size);
}

struct unwind_image *unwind_image_new(const struct oprof_image_record *record, int fd)
{
	struct unwind_image *image = xcalloc(1, sizeof(*image));
	struct section plt;

	if (record->kind == OPROF_IMAGE_ANON)
		return image;

	/* The file is not mapped: that would pin it, and it may be rewritten in place. */
	elf_version(EV_CURRENT);
	if (record->kind == OPROF_IMAGE_VDSO)
		image->elf = open_vdso(image, record->name);
	else if (fd >= 0)
		image->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!image->elf) {
		unwind_image_free(image);
		return NULL;
	}

	image->cfi = dwarf_getcfi_elf(image->elf);
	segments_read(&image->segments, image->elf);
	if (section_by_name(image->elf, ".plt", &plt))
		image->plt = plt.header;
	elf_cntl(image->elf, ELF_C_FDDONE);
	return image;
}

void unwind_image_free(struct unwind_image *image)
{
	if (!image)
		return;
	for (u32 i = 0; i < image->nr_rules; i++)
		rule_free(image->rules[i].rule);
	free(image->rules);
	hash_free(&image->rule_index);
	segments_free(&image->segments);
	dwarf_cfi_end(image->cfi);
	elf_end(image->elf);
	free(image->memory);
	free(image);
}

const struct rule *unwind_image_learn(struct unwind_image *image, u64 offset,
				      const struct machine *machine)
{
	struct rule *rule = NULL;
	u64 address;

	if (segments_address(&image->segments, offset, &address)) {
		rule = rule_from_cfi(image->cfi, address, machine);
		/* Only some linkers write CFI for their stubs. */
		if (!rule && address - image->plt.sh_addr < image->plt.sh_size)
			rule = rule_at_entry(machine);
	}
	hash_add(&image->rule_index, hash_mix(0, offset), image->nr_rules);
	*array_push(image->rules, image->nr_rules) = (struct known_rule){ offset, rule };
	return rule;
}
