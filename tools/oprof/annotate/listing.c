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
	return count_before(i, file->nr_sampled, file->sampled[i].number < number);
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

static void read_source(struct source_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	size_t size;

	file->path = fd >= 0 && !fstat(fd, &status) ? realpath(path, NULL) : NULL;
	file->text = file->path ? read_fd(fd, SOURCE_SIZE_MAX, &size) : NULL;
	if (!file->text)
		pr_warn_limited("cannot read %s: %m", path);
	else
		split_lines(file, size);
	if (file->text && file->built && status.st_mtime > file->built)
		pr_warn_limited("%s is newer than the program, so its lines may have moved", path);
	if (fd >= 0)
		close(fd);
}

static char *find_source(const struct listing *listing, const char *name)
{
	return source_file_find(&listing->tally->model->profile, &listing->paths, name);
}

bool listing_can_read(const struct listing *listing, const char *name)
{
	char *path = find_source(listing, name);
	bool found = path;

	free(path);
	return found;
}

bool listing_read(const struct listing *listing, struct source_file *file)
{
	char *path;

	if (file->was_read)
		return file->text;
	file->was_read = true;

	path = find_source(listing, file->name);
	if (path)
		read_source(file, path);
	else
		pr_warn_limited("%s was not found; --search-dirs names other folders for sources",
				file->name);
	free(path);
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
