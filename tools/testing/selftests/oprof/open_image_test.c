// SPDX-License-Identifier: GPL-2.0
/* OPROF_IOC_OPEN_IMAGE gives the reader the very file that was sampled, for a while. */
#include <linux/capability.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "lib/stream.h"
#include "lib/test.h"

#define LIBRARY SCRATCH "/library"

FIXTURE(open_image) {
	struct stream stream;
	struct stat sampled;
};

FIXTURE_SETUP(open_image)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
	write_code_file(LIBRARY, 0);
	ASSERT_EQ(0, stat(LIBRARY, &self->sampled));
	self->stream = open_stream(O_NONBLOCK);
}

FIXTURE_TEARDOWN_PARENT(open_image)
{
	restore_defaults();
}

/* Reads as it goes, like a recorder, to see the file as soon as it is offered. */
static __u64 sample_library(struct stream *stream)
{
	void *code = map_code_file(LIBRARY, NULL);

	start();
	while (!find_image(stream, LIBRARY)) {
		slot_function(code, 0)(5 * turns_per_ms());
		drain_stream(stream, 65536);
	}
	return find_image(stream, LIBRARY)->cookie;
}

/* A descriptor, or minus the errno. */
static int open_image(const struct stream *stream, __u64 cookie)
{
	int fd = ioctl(stream->fd, OPROF_IOC_OPEN_IMAGE, &cookie);

	return fd < 0 ? -errno : fd;
}

TEST_F(open_image, gives_the_sampled_file_after_its_path_is_reused)
{
	__u64 cookie = sample_library(&self->stream);
	struct stat opened;
	int fd;

	ASSERT_EQ(0, unlink(LIBRARY));
	write_code_file(LIBRARY, 1);
	fd = open_image(&self->stream, cookie);
	ASSERT_GE(fd, 0);
	ASSERT_EQ(0, fstat(fd, &opened));
	EXPECT_EQ(self->sampled.st_ino, opened.st_ino);
	EXPECT_EQ(0, opened.st_nlink);
	EXPECT_EQ(O_RDONLY, fcntl(fd, F_GETFL) & O_ACCMODE);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(0, lseek(fd, 0, SEEK_CUR));
}

TEST_F(open_image, the_record_describes_the_file)
{
	const struct oprof_image_record *image;

	sample_library(&self->stream);
	image = find_image(&self->stream, LIBRARY);
	EXPECT_EQ(OPROF_IMAGE_FILE, image->kind);
	EXPECT_EQ(CODE_FILE_SIZE, image->file_size);
	EXPECT_EQ(self->sampled.st_mtim.tv_sec, image->mtime_sec);
	EXPECT_EQ(self->sampled.st_mtim.tv_nsec, image->mtime_nsec);
	EXPECT_EQ(0, image->build_id_size);
}

TEST_F(open_image, goes_stale)
{
	__u64 cookie = sample_library(&self->stream);
	int fd;

	while ((fd = open_image(&self->stream, cookie)) >= 0) {
		close(fd);
		usleep(100000);
	}
	EXPECT_EQ(-ESTALE, fd);
}

TEST_F(open_image, refuses_bad_requests)
{
	EXPECT_EQ(-ESTALE, open_image(&self->stream, ~0ULL));
	EXPECT_EQ(-1, ioctl(self->stream.fd, OPROF_IOC_OPEN_IMAGE, NULL));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(-1, ioctl(self->stream.fd, _IO('o', 0xff), NULL));
	EXPECT_EQ(ENOTTY, errno);
}

TEST_F(open_image, gives_no_file_that_the_reader_could_not_open)
{
	__u64 cookie;

	ASSERT_EQ(0, chown(LIBRARY, 1000, 1000));
	ASSERT_EQ(0, chmod(LIBRARY, 0711));
	cookie = sample_library(&self->stream);
	keep_capabilities(1ULL << CAP_PERFMON);
	EXPECT_EQ(-EACCES, open_image(&self->stream, cookie));
}

TEST_HARNESS_MAIN
