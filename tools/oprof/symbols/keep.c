// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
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
/* A larger file is copied by a thread, so that the buffer is read meanwhile. */
#define QUICK_COPY_MAX		(16ULL << 20)
#define NOTES_SIZE_MAX		65536
#define NOTE_ALIGN(size)	(((size_t)(size) + 3) & ~(size_t)3)

struct job {
	struct cache_copy copy;
	struct stat source_status;
	int source;
};

static pthread_t *copiers;
static u32 nr_copiers;
static bool cache_grew;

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

/*
 * Returns whether the cache needs the image and can take it. Of two files with
 * one build ID, the smaller is the stripped one.
 */
static bool begin_copy(struct cache_copy *copy, const struct profile_image *image, u64 size)
{
	static bool warned;
	char *cache = cache_directory(), *name = cache_entry_name(image);
	char *path = cache && name ? xasprintf("%s/%s", cache, name) : NULL;
	const struct timespec just_used[] = { { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } };
	struct stat status;
	bool begun = false;

	if (path && !stat(path, &status) && (u64)status.st_size >= size) {
		utimensat(AT_FDCWD, path, just_used, 0);
	} else if (path) {
		begun = !cache_copy_begin(copy, path, size);
		if (!begun && !warned)
			pr_warn("cannot keep a copy of %s in %s: %m; a report will need the file itself",
				image->name, cache);
		warned |= !begun;
	}
	cache_grew |= begun;
	free(path);
	free(name);
	free(cache);
	return begun;
}

static void keep_vdso(struct profile_image *image)
{
	size_t size, notes_size;
	const char *vdso = own_vdso(image->name, &size);
	const char *notes = vdso ? vdso_notes(vdso, &notes_size) : NULL;
	struct cache_copy copy;

	if (notes)
		read_build_id(image, notes, notes_size);
	act_as_invoker();
	if (vdso && begin_copy(&copy, image, size))
		cache_copy_end(&copy, !write_all(copy.fd, vdso, size));
	act_as_self();
}

static void *run_job(void *data)
{
	struct job *job = data;

	cache_copy_end(&job->copy, !cache_copy_file(&job->copy, job->source, &job->source_status));
	close(job->source);
	free(job);
	return NULL;
}

/* The thread inherits the invoking user's identity, and leaves signals to the recorder. */
static void start_job(struct job *job)
{
	sigset_t all, earlier;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);
	error = pthread_create(&thread, NULL, run_job, job);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	if (error)
		run_job(job);
	else
		*array_push(copiers, nr_copiers) = thread;
}

static bool is_worth_keeping(const struct profile_image *image, int fd, struct stat *status)
{
	char magic[SELFMAG];

	return !fstat(fd, status) && (u64)status->st_size == image->file_size &&
	       status->st_mtim.tv_sec == image->mtime_sec &&
	       (u32)status->st_mtim.tv_nsec == image->mtime_nsec &&
	       image->file_size <= FILE_SIZE_MAX && cache_may_share(status) &&
	       pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void keep_file(const struct profile_image *image, int fd)
{
	struct job *job = xcalloc(1, sizeof(*job));
	bool wanted = is_worth_keeping(image, fd, &job->source_status);

	act_as_invoker();
	if (wanted && begin_copy(&job->copy, image, image->file_size)) {
		job->source = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		if (image->file_size > QUICK_COPY_MAX)
			start_job(job);
		else
			run_job(job);
	} else {
		free(job);
	}
	act_as_self();
}

void keep_image(struct profile_image *image, int fd)
{
	if (image->kind == OPROF_IMAGE_FILE && fd >= 0)
		keep_file(image, fd);
	else if (image->kind == OPROF_IMAGE_VDSO)
		keep_vdso(image);
	else if (image->kind == OPROF_IMAGE_KERNEL || image->kind == OPROF_IMAGE_MODULE)
		identify_kernel_code(image);
}

void keep_finish(void)
{
	char *cache = cache_grew ? cache_directory() : NULL;

	for (u32 i = 0; i < nr_copiers; i++)
		pthread_join(copiers[i], NULL);
	free(copiers);
	copiers = NULL;
	nr_copiers = 0;
	cache_grew = false;

	act_as_invoker();
	if (cache)
		cache_trim(cache, CACHE_SIZE_MAX);
	act_as_self();
	free(cache);
}
