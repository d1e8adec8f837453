/* SPDX-License-Identifier: GPL-2.0 */
/* One image's call frame information, and the rules that have been drawn from it. */
#ifndef OPROF_UNWIND_IMAGE_H
#define OPROF_UNWIND_IMAGE_H

#include "symbols/section.h"
#include "unwind/rule.h"
#include "unwind/unwind.h"
#include "util/hash.h"

struct known_rule {
	u64 offset;
	struct rule *rule;	/* NULL if the image has none for @offset */
};

struct unwind_image {
	Elf *elf;
	void *memory;		/* what @elf reads, if not a file */
	Dwarf_CFI *cfi;
	struct segments segments;
	GElf_Shdr plt;
	struct known_rule *rules;
	u32 nr_rules;
	struct hash_index rule_index;
};

const struct rule *unwind_image_learn(struct unwind_image *image, u64 offset,
				      const struct machine *machine);

/* The rule at a file offset, or NULL. */
static inline const struct rule *unwind_image_rule(struct unwind_image *image, u64 offset,
						   const struct machine *machine)
{
	u32 hash = hash_mix(0, offset);

	if (!image->cfi)
		return NULL;
	hash_for_each_match(&image->rule_index, hash, i)
		if (image->rules[i].offset == offset)
			return image->rules[i].rule;
	return unwind_image_learn(image, offset, machine);
}

#endif
