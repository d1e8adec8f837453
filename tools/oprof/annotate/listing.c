// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "annotate/listing.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/file.h"

#define SOURCE_SIZE_MAX	(64 << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define TAB_WIDTH	8

struct source_file *listing_file(struct listing *listing, const char *name,
				 const struct subject *subject)
{
	const struct profile *profile = &listing->tally->model->profile;
	u32 hash = hash_string(name);
	struct source_file *file;

	hash_for_each_match(&listing->file_index, hash, i)
		if (!strcmp(listing->files[i]->name, name))
			return listing->files[i];

	file = xcalloc(1, sizeof(*file));
	file->name = name;
	file->built = profile->images[subject->function->image].mtime_sec;
	file->counts = counts_new(listing->tally);
	hash_add(&listing->file_index, hash, listing->nr_files);
	*array_push(listing->files, listing->nr_files) = file;
	return file;
}

/* The position of the first sampled line that is not before @number. */
static u32 find_line(const struct source_file *file, unsigned int number)
{
	u32 low = 0, high = file->nr_sampled;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (file->sampled[middle].number < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct count *source_counts(const struct source_file *file, unsigned int number)
{
	u32 at = find_line(file, number);

	if (at == file->nr_sampled || file->sampled[at].number != number)
		return NULL;
	return file->sampled[at].counts;
}

void listing_add(struct listing *listing, const struct subject *subject)
{
	for (u32 i = 0; i < subject->nr_spots; i++) {
		const struct spot *spot = &subject->spots[i];
		struct source_file *file;
		u32 at;

		if (!spot->file)
			continue;
		file = listing_file(listing, spot->file, subject);
		at = find_line(file, spot->line);
		if (!source_counts(file, spot->line)) {
			array_push(file->sampled, file->nr_sampled);
			memmove(&file->sampled[at + 1], &file->sampled[at],
				(file->nr_sampled - 1 - at) * sizeof(*file->sampled));
			file->sampled[at].number = spot->line;
			file->sampled[at].counts = counts_new(listing->tally);
		}
		counts_add(listing->tally, file->sampled[at].counts, spot->counts);
		counts_add(listing->tally, file->counts, spot->counts);
	}
}

static int hottest_first(const void *left, const void *right)
{
	const struct source_file *a = *(struct source_file *const *)left;
	const struct source_file *b = *(struct source_file *const *)right;

	if (a->counts->weight != b->counts->weight)
		return a->counts->weight > b->counts->weight ? -1 : 1;
	return strcmp(a->name, b->name);
}

struct source_file **listing_sorted(const struct listing *listing)
{
	struct source_file **sorted = xcalloc(listing->nr_files + 1, sizeof(*sorted));
	u32 count = 0;

	for (u32 i = 0; i < listing->nr_files; i++)
		if (listing->files[i]->nr_sampled)
			sorted[count++] = listing->files[i];
	qsort(sorted, count, sizeof(*sorted), hottest_first);
	return sorted;
}

void listing_free(struct listing *listing)
{
	for (u32 i = 0; i < listing->nr_files; i++) {
		struct source_file *file = listing->files[i];

		for (u32 j = 0; j < file->nr_sampled; j++)
			free(file->sampled[j].counts);
		free(file->sampled);
		free(file->counts);
		free(file->lines);
		free(file->text);
		free(file->path);
		free(file);
	}
	free(listing->files);
	hash_free(&listing->file_index);
}

static void split_lines(struct source_file *file, size_t size)
{
	char *line = file->text, *end = line + size;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	while (line < end) {
		char *stop = memchr(line, '\n', end - line) ?: end;

		*stop = '\0';
		if (stop > line && stop[-1] == '\r')
			stop[-1] = '\0';
		*array_push(file->lines, file->nr_lines) = line;
		line = stop + 1;
	}
}

/* Frees @path. */
static void try_path(struct source_file *file, char *path)
{
	struct stat status;
	size_t size;
	int fd = -1;

	if (!file->text && !stat(path, &status) && S_ISREG(status.st_mode))
		fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		free(file->path);
		file->path = realpath(path, NULL);
		file->text = file->path ? read_fd(fd, SOURCE_SIZE_MAX, &size) : NULL;
		if (!file->text)
			pr_warn_limited("cannot read %s: %m", path);
		else
			split_lines(file, size);
		if (file->text && file->built && status.st_mtime > file->built)
			pr_warn_limited("%s is newer than the program, so its lines may have moved",
					path);
		close(fd);
	}
	free(path);
}

/* The longest tail of the path that is found wins. */
static void search_folders(struct source_file *file, const char *folders)
{
	for (const char *tail = file->name; tail && *tail; tail = strchr(tail + 1, '/')) {
		for (const char *next = folders; *next; next += *next == ',') {
			int length = (int)strcspn(next, ",");

			try_path(file, xasprintf("%.*s/%s", length, next, tail + (*tail == '/')));
			next += length;
		}
	}
}

bool listing_read(const struct listing *listing, struct source_file *file)
{
	if (file->was_read)
		return file->text;
	file->was_read = true;

	if (listing->paths.search)
		search_folders(file, listing->paths.search);
	if (listing->paths.sysroot)
		try_path(file, xasprintf("%s/%s", listing->paths.sysroot, file->name));
	try_path(file, xstrdup(file->name));
	if (!file->text)
		pr_warn_limited("%s was not found; --search-dirs names other folders for sources",
				file->name);
	return file->text;
}

const char *source_line(const struct source_file *file, unsigned int number)
{
	return number && number <= file->nr_lines ? file->lines[number - 1] : "";
}

void fputs_code(const char *text, bool expand_tabs, FILE *out)
{
	size_t column = 0;

	while (*text) {
		size_t length = strcspn(text, "\t");
		char *piece = xstrndup(text, length);

		fputs_escaped(piece, "", out);
		free(piece);
		column += length;
		text += length;
		if (!*text)
			break;
		if (expand_tabs)
			column += fprintf(out, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
		else
			fputc('\t', out);
		text++;
	}
}
