// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "legacy/heading.h"
#include "legacy/names.h"
#include "legacy/spec.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

/* Verdicts. The first three are bits by tag: it is in that list. */
#define LISTED(tag)	(1 << (tag))
#define REJECTED	0x80

static const char *const tags[NR_SPEC_TAGS] = {
	"image:", "image-exclude:", "lib-image:", "session:", "session-exclude:", "archive:",
	"event:", "count:", "unit-mask:", "cpu:", "tid:", "tgid:",
};

bool list_any(const char *list, bool (*matches)(const char *item, const void *subject),
	      const void *subject)
{
	char *copy = list ? xstrdup(list) : NULL, *rest = copy, *item;
	bool found = false;

	while (!found && (item = strsep(&rest, ",")))
		found = matches(item, subject);
	free(copy);
	return found;
}

static bool is_name(const char *item, const void *name)
{
	return name_matches(item, name);
}

bool list_has_name(const char *list, const char *name)
{
	return list_any(list, is_name, name);
}

static bool is_number(const char *item, const void *number)
{
	u64 value;

	return !strcmp(item, "all") || (parse_u64(item, &value) && value == *(const u64 *)number);
}

static bool is_junk(const char *item, const void *unused)
{
	u64 value;

	return strcmp(item, "all") != 0 && !parse_u64(item, &value);
}

static void parse_word(struct spec *spec, const char *word)
{
	enum spec_tag tag = SPEC_IMAGE;
	char *earlier;

	if (!strcmp(word, "{") || !strcmp(word, "}"))
		die("differential profiles are not supported: use 'oprof diff OLD NEW' on two of SESSION-DIR/samples/*");
	for (enum spec_tag i = 0; i < NR_SPEC_TAGS; i++)
		if (!strncmp(word, tags[i], strlen(tags[i])))
			tag = i;
	if (!strncmp(word, tags[tag], strlen(tags[tag])))
		word += strlen(tags[tag]);

	if (tag >= SPEC_COUNT && list_any(word, is_junk, NULL))
		die("%s takes numbers or 'all', not '%s'", tags[tag], word);
	if (tag == SPEC_IMAGE && !strncmp(basename(word), "vmlinux", 7) && !access(word, R_OK))
		spec->vmlinux = word;

	earlier = spec->lists[tag];
	spec->lists[tag] = earlier ? xasprintf("%s,%s", earlier, word) : xstrdup(word);
	free(earlier);
}

void spec_parse(struct spec *spec, char **words, int count)
{
	*spec = (struct spec){};
	for (int i = 0; i < count; i++)
		parse_word(spec, words[i]);
}

void spec_free(struct spec *spec)
{
	for (int tag = 0; tag < NR_SPEC_TAGS; tag++)
		free(spec->lists[tag]);
}

struct named_image {
	const struct profile_image *image;
	const char *path;
};

static bool is_image(const char *item, const void *subject)
{
	const struct named_image *named = subject;
	const char *name = basename(item);
	char *real = realpath(item, NULL);
	bool same = real && !strcmp(real, named->path);

	free(real);
	if (named->image->kind == OPROF_IMAGE_KERNEL)
		same |= !strncmp(name, "vmlinux", 7);
	if (named->image->kind == OPROF_IMAGE_MODULE && strstr(name, ".ko")) {
		char *module = xstrndup(name, strstr(name, ".ko") - name);

		for (char *dash; (dash = strchr(module, '-'));)
			*dash = '_';
		same |= image_matches(module, named->image);
		free(module);
	}
	return same || image_matches(item, named->image) || name_matches(item, named->path) ||
	       name_matches(item, basename(named->path));
}

static u8 judge_image(const struct spec_cache *cache, u32 image)
{
	char *path = legacy_image_path(cache->profile, image);
	struct named_image named = { &cache->profile->images[image], path };
	u8 verdict = 0;

	for (enum spec_tag tag = SPEC_IMAGE; tag <= SPEC_LIB_IMAGE; tag++)
		if (list_any(cache->spec->lists[tag], is_image, &named))
			verdict |= LISTED(tag);
	free(path);
	return verdict;
}

static bool allows(const struct spec *spec, enum spec_tag tag, bool known, u64 value)
{
	const char *list = spec->lists[tag];

	return !list || (known ? list_any(list, is_number, &value) : list_has_name(list, "all"));
}

static bool allows_event(const struct spec *spec, const struct profile *profile, u32 event)
{
	struct legacy_event described = legacy_describe_event(profile, event);
	const char *names = spec->lists[SPEC_EVENT];

	return (!names || list_has_name(names, described.name) || list_has_name(names, "all") ||
		list_has_name(names, profile->events[event].name)) &&
	       allows(spec, SPEC_COUNT, true, described.count) &&
	       allows(spec, SPEC_UNIT_MASK, true, described.mask);
}

static u8 judge_context(const struct spec_cache *cache, u32 position, const bool *events)
{
	const struct profile_context *context = &cache->profile->contexts[position];
	bool has_thread = context->flags & OPROF_SAMPLE_THREAD;
	const struct spec *spec = cache->spec;
	u32 application = cache->applications[position];

	if (!events[context->event] ||
	    !allows(spec, SPEC_CPU, context->flags & OPROF_SAMPLE_CPU, context->cpu) ||
	    !allows(spec, SPEC_TID, has_thread, context->tid) ||
	    !allows(spec, SPEC_TGID, has_thread, context->pid))
		return REJECTED;
	if (application == NO_APPLICATION)
		return 0;
	return cache->images[application] & ~LISTED(SPEC_LIB_IMAGE);
}

void spec_cache_init(struct spec_cache *cache, const struct spec *spec,
		     const struct profile *profile)
{
	bool *events = xcalloc(profile->nr_events, sizeof(*events));

	*cache = (struct spec_cache){
		.spec = spec,
		.profile = profile,
		.images = xcalloc(profile->nr_images, sizeof(*cache->images)),
		.contexts = xcalloc(profile->nr_contexts, sizeof(*cache->contexts)),
		.applications = xcalloc(profile->nr_contexts, sizeof(*cache->applications)),
	};
	for (u32 i = 0; i < profile->nr_events; i++)
		events[i] = allows_event(spec, profile, i);
	for (u32 i = 0; i < profile->nr_images; i++)
		cache->images[i] = judge_image(cache, i);
	for (u32 i = 0; i < profile->nr_contexts; i++) {
		cache->applications[i] = legacy_application(profile, profile->contexts[i].comm);
		cache->contexts[i] = judge_context(cache, i, events);
	}
	free(events);
}

bool spec_selects(const struct spec_cache *cache, const struct profile_stack *stack,
		  bool exclude_dependent)
{
	const struct profile *profile = cache->profile;
	u32 image = profile->places[profile_frames(profile, stack)[0]].image;
	u8 verdict = cache->images[image] | cache->contexts[stack->context];
	char *const *lists = cache->spec->lists;

	if (exclude_dependent && profile->contexts[stack->context].comm[0] &&
	    cache->applications[stack->context] != image)
		return false;
	return !(verdict & (REJECTED | LISTED(SPEC_IMAGE_EXCLUDE))) &&
	       (!lists[SPEC_IMAGE] || verdict & LISTED(SPEC_IMAGE)) &&
	       (!lists[SPEC_LIB_IMAGE] || verdict & LISTED(SPEC_LIB_IMAGE));
}

void spec_cache_free(struct spec_cache *cache)
{
	free(cache->images);
	free(cache->contexts);
	free(cache->applications);
}
