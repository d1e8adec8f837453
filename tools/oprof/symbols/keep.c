// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/cache.h"
#include "symbols/keep.h"
#include "symbols/vdso.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/user.h"

#define CACHE_SIZE_MAX		(4ULL << 30)
#define FILE_SIZE_MAX		(1ULL << 30)
#define NOTES_SIZE_MAX		65536
#define NOTE_ALIGN(size)	(((size_t)(size) + 3) & ~(size_t)3)

static char *cache;
static u64 cache_limit = CACHE_SIZE_MAX;
static atomic_ulong kib_since_trim, kib_untaken;

/* What a trim leaves. The rest of the limit is for what comes before the next. */
static u64 trimmed_size(void)
{
	return cache_limit / 8 * 7;
}

static void find_cache(void)
{
	cache = cache ?: cache_directory();
}

void keep_use_cache(const char *directory, u64 limit)
{
	cache = xstrdup(directory);
	cache_limit = limit;
}

bool keep_has_cache(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_cache);
	return cache;
}

const char *keep_cache_directory(void)
{
	return cache;
}

static void read_build_id(struct profile_image *image, const char *notes, size_t size)
{
	Elf32_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		at += sizeof(note) + NOTE_ALIGN(note.n_namesz) + NOTE_ALIGN(note.n_descsz);
		if (at > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != 4 ||
		    strcmp(name, ELF_NOTE_GNU) != 0 || note.n_descsz > sizeof(image->build_id))
			continue;
		memcpy(image->build_id, name + note.n_namesz, note.n_descsz);
		image->build_id_size = note.n_descsz;
	}
}

static void identify_kernel_code(struct profile_image *image)
{
	char *path, *notes = NULL;
	size_t size;
	int fd;

	if (image->kind == OPROF_IMAGE_KERNEL)
		path = xstrdup("/sys/kernel/notes");
	else
		path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
				 (int)strcspn(image->name + 1, "]/"), image->name + 1);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		notes = read_fd(fd, NOTES_SIZE_MAX, &size);
		close(fd);
	}
	if (notes)
		read_build_id(image, notes, size);
	free(notes);
	free(path);
}

static void identify_vdso(struct profile_image *image)
{
	size_t size, notes_size;
	const char *vdso = own_vdso(image->name, &size);
	const char *notes = vdso ? vdso_notes(vdso, &notes_size) : NULL;

	if (notes)
		read_build_id(image, notes, notes_size);
}

void keep_identity(struct profile_image *image)
{
	if (image->kind == OPROF_IMAGE_VDSO)
		identify_vdso(image);
	else if (image->kind == OPROF_IMAGE_KERNEL || image->kind == OPROF_IMAGE_MODULE)
		identify_kernel_code(image);
}

/* Of two files with one build ID, the smaller is the stripped one. */
static bool is_cached(const char *path, u64 size)
{
	struct stat status;

	return !stat(path, &status) && (u64)status.st_size >= size;
}

/* Returns whether it is there. */
static bool mark_used(const char *path)
{
	const struct timespec just_used[] = { { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } };

	return !utimensat(AT_FDCWD, path, just_used, 0);
}

/* NULL if the image can have no copy. The caller frees it. */
static char *path_of_copy(const struct profile_image *image)
{
	char *name = cache_entry_name(image);
	char *path = keep_has_cache() && name ? xasprintf("%s/%s", cache, name) : NULL;

	free(name);
	return path;
}

/* Returns whether the cache needs the image and can take it. */
static bool begin_copy(struct cache_copy *copy, const struct profile_image *image, u64 size)
{
	static atomic_bool warned;
	char *path = path_of_copy(image);
	bool begun = false;

	if (path && is_cached(path, size)) {
		mark_used(path);
	} else if (path) {
		/* It would push out all the others, and then go itself. */
		errno = EFBIG;
		begun = size <= trimmed_size() && !cache_copy_begin(copy, path, size);
		if (!begun && !atomic_exchange(&warned, true))
			pr_warn("cannot keep a copy of %s in %s: %m; a report will need the file itself",
				image->name, cache);
	}
	free(path);
	return begun;
}

static void trim(void)
{
	if (atomic_exchange(&kib_since_trim, 0))
		cache_trim(cache, trimmed_size());
}

void keep_note_growth(u64 size)
{
	unsigned long kib = cache_room_for(size) >> 10;

	kib_untaken += kib;
	kib_since_trim += kib;
	if ((u64)kib_since_trim << 10 > (cache_limit - trimmed_size()) / 2)
		trim();
}

u64 keep_take_growth(void)
{
	return (u64)atomic_exchange(&kib_untaken, 0) << 10;
}

/* Another thread may have brought a better copy meanwhile. */
static void end_copy(struct cache_copy *copy, u64 size, bool is_whole)
{
	if (is_whole && is_cached(copy->path, size)) {
		is_whole = false;
		errno = EEXIST;
	}
	if (!cache_copy_end(copy, is_whole))
		keep_note_growth(size);
}

static void keep_vdso(const struct profile_image *image)
{
	size_t size;
	const char *vdso = own_vdso(image->name, &size);
	struct cache_copy copy;

	act_as_invoker();
	if (vdso && begin_copy(&copy, image, size))
		end_copy(&copy, size, !write_all(copy.fd, vdso, size));
	act_as_self();
}

static bool was_sampled(const struct profile_image *image, int fd, struct stat *status)
{
	return !fstat(fd, status) && S_ISREG(status->st_mode) &&
	       (u64)status->st_size == image->file_size &&
	       status->st_mtim.tv_sec == image->mtime_sec &&
	       (u32)status->st_mtim.tv_nsec == image->mtime_nsec;
}

int keep_open_by_name(const struct profile_image *image)
{
	/* The name may lead anywhere by now, and just opening a device can do harm. */
	int place = open(image->name, O_PATH | O_CLOEXEC), fd = -1;
	struct stat status;

	if (place < 0)
		return -1;
	if (was_sampled(image, place, &status)) {
		char *path = xasprintf("/proc/self/fd/%d", place);

		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		free(path);
	}
	close(place);
	return fd;
}

static bool is_worth_keeping(const struct profile_image *image, int fd, struct stat *status)
{
	char magic[SELFMAG];

	return was_sampled(image, fd, status) &&
	       image->file_size <= FILE_SIZE_MAX && cache_may_share(status) &&
	       pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void keep_file(const struct profile_image *image, int fd)
{
	struct cache_copy copy;
	struct stat status;

	if (!is_worth_keeping(image, fd, &status))
		return;
	act_as_invoker();
	if (begin_copy(&copy, image, image->file_size))
		end_copy(&copy, image->file_size, !cache_copy_file(&copy, fd, &status));
	act_as_self();
}

void keep_copy(const struct profile_image *image, int fd)
{
	if (image->kind == OPROF_IMAGE_VDSO)
		keep_vdso(image);
	else if (fd >= 0)
		keep_file(image, fd);
}

static void copy_again(const struct profile_image *image)
{
	int fd = image->kind == OPROF_IMAGE_FILE ? keep_open_by_name(image) : -1;

	keep_copy(image, fd);
	if (fd >= 0)
		close(fd);
}

void keep_tidy(const struct profile_image *in_use, u32 count)
{
	/* One thread is enough to lose to a filesystem that hangs. */
	static pthread_mutex_t copying = PTHREAD_MUTEX_INITIALIZER;
	bool *is_there = xcalloc(count, sizeof(*is_there));
	u64 needed = 0;

	act_as_invoker();
	for (u32 i = 0; i < count; i++) {
		char *path = path_of_copy(&in_use[i]);

		is_there[i] = path && mark_used(path);
		needed += is_there[i] ? cache_room_for(in_use[i].file_size) : 0;
		free(path);
	}
	trim();
	act_as_self();

	if (!pthread_mutex_trylock(&copying)) {
		/* Those in use must not push each other out at every rotation. */
		for (u32 i = 0; i < count; i++) {
			u64 room = cache_room_for(in_use[i].file_size);

			if (is_there[i] || needed + room > trimmed_size())
				continue;
			needed += room;
			copy_again(&in_use[i]);
		}
		pthread_mutex_unlock(&copying);
	}
	free(is_there);
}
