// SPDX-License-Identifier: GPL-2.0
/* Each kind of code gets its own name, and keeps it when the file or module goes. */
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/stream.h"
#include "lib/test.h"

#define LIBRARY		SCRATCH "/library"
#define MOUNT_POINT	SCRATCH "/mount"

FIXTURE(image) { };

FIXTURE_SETUP(image)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
}

FIXTURE_TEARDOWN_PARENT(image)
{
	restore_defaults();
	umount2(MOUNT_POINT, MNT_DETACH);
}

static void run_new_file(const char *path, unsigned int slot)
{
	void *code;

	write_code_file(path, slot);
	code = map_code_file(path, NULL);
	spin_slot_for_samples(code, slot, 60);
	munmap(code, CODE_FILE_SIZE);
}

static void expect_only_slot(struct __test_metadata *_metadata, const char *image,
			     unsigned int slot)
{
	struct profile *profile = read_profile();

	EXPECT_GT(samples_in(profile, .image = image), 0)
		print_rows(profile, &(struct row){ .command = SELF });
	EXPECT_EQ(samples_in(profile, .image = image),
		  samples_in(profile, .image = image, .within = slot_range(slot)));
}

TEST_F(image, a_file_has_its_identity_in_the_header)
{
	struct stat file;

	start();
	run_new_file(LIBRARY, 3);
	spin_for_samples(20);
	stop();
	ASSERT_EQ(0, stat(LIBRARY, &file));
	expect_only_slot(_metadata, LIBRARY, 3);
	EXPECT_CONTAINS(read_profile()->header,
			format("# image\tname=%s\tkind=file\tsize=%d\tmtime=%lld.%09ld", LIBRARY,
			       CODE_FILE_SIZE, (long long)file.st_mtim.tv_sec,
			       file.st_mtim.tv_nsec));
	EXPECT_CONTAINS(read_profile()->header, format("\tbuild_id=%s", own_build_id()));
}

TEST_F(image, a_file_replaced_at_its_path_is_another_image)
{
	start();
	run_new_file(LIBRARY, 0);
	set("dump", "1");
	ASSERT_EQ(0, unlink(LIBRARY));
	run_new_file(LIBRARY, 1);
	stop();
	expect_only_slot(_metadata, LIBRARY, 0);
	expect_only_slot(_metadata, LIBRARY "#2", 1);
}

TEST_F(image, a_file_rewritten_in_place_is_another_image)
{
	start();
	run_new_file(LIBRARY, 0);
	run_new_file(LIBRARY, 1);
	stop();
	expect_only_slot(_metadata, LIBRARY, 0);
	expect_only_slot(_metadata, LIBRARY "#2", 1);
}

TEST_F(image, a_deleted_file_keeps_its_path)
{
	void *code;

	write_code_file(LIBRARY, 2);
	code = map_code_file(LIBRARY, NULL);
	ASSERT_EQ(0, unlink(LIBRARY));
	start();
	spin_slot_for_samples(code, 2, 60);
	stop();
	expect_only_slot(_metadata, LIBRARY, 2);
}

TEST_F(image, its_path_does_not_depend_on_who_stops_the_run)
{
	int enable = open_file("enable", O_WRONLY), root = open("/", O_PATH);
	void *code;

	write_code_file(LIBRARY, 0);
	code = map_code_file(LIBRARY, NULL);
	set("counters/0/event", "page-faults:1");
	start();
	ASSERT_EQ(0, chroot(SCRATCH));
	slot_function(code, 0)(1);
	ASSERT_EQ(1, write(enable, "0", 1));
	ASSERT_EQ(0, fchdir(root) || chroot("."));
	expect_only_slot(_metadata, LIBRARY, 0);
}

TEST_F(image, anonymous_code_is_named_by_process_and_address)
{
	void *code = map_many_slots(NULL, 1);
	struct range addresses = { (uintptr_t)code, (uintptr_t)code + SLOT_SIZE };

	start();
	spin_slot_for_samples(code, 0, 60);
	stop();
	EXPECT_GT(samples_in(read_profile(), .image = format("[anon:%d]", getpid()),
			     .within = addresses), 0);
}

static void *map_slot(int fd, int flags, unsigned int slot, const char *head)
{
	char *code = mmap(NULL, CODE_FILE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);
	struct range spinner = RANGE_OF(spin);
	char *place = code + (size_t)slot * SLOT_SIZE;

	if (fd >= 0 && (ftruncate(fd, CODE_FILE_SIZE) || pwrite(fd, head, 4, 0) != 4))
		err(KSFT_FAIL, "filling a file in memory");
	if (code == MAP_FAILED)
		err(KSFT_FAIL, "mmap");
	memcpy(place, __start_code_spin, spinner.end - spinner.start);
	__builtin___clear_cache(place, place + SLOT_SIZE);
	return code;
}

TEST_F(image, code_in_shared_memory_is_anonymous_too)
{
	int growing = memfd_create("jit", 0);
	char *const codes[] = {
		map_slot(-1, MAP_SHARED | MAP_ANONYMOUS, 1, NULL),
		map_slot(growing, MAP_SHARED, 1, "code"),
		map_slot(memfd_create("jit", 0), MAP_PRIVATE, 1, "code"),
		map_slot(open(SCRATCH "/jit", O_RDWR | O_CREAT, 0600), MAP_SHARED, 1, "code"),
	};

	start();
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		spin_slot_for_samples(codes[i], 1, 60);
		ASSERT_EQ(0, ftruncate(growing, (off_t)(i + 2) * CODE_FILE_SIZE));
	}
	stop();

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		uintptr_t slot = (uintptr_t)codes[i] + SLOT_SIZE;

		EXPECT_GT(samples_in(read_profile(), .image = format("[anon:%d]", getpid()),
				     .within = { slot, slot + SLOT_SIZE }), 0)
			TH_LOG("kind %zu", i);
	}
	EXPECT_NULL(strstr(get("profile"), "jit"));
}

TEST_F(image, an_elf_file_in_memory_is_a_file)
{
	void *code = map_slot(memfd_create("program", 0), MAP_PRIVATE, 2, "\177ELF");

	start();
	spin_slot_for_samples(code, 2, 60);
	stop();
	expect_only_slot(_metadata, "/memfd:program (deleted)", 2);
}

/* The coarse clock needs no clock source, so the vDSO never falls back on the kernel. */
static void vdso_step(void *unused)
{
	struct timespec now;

	for (int i = 0; i < 20000; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

TEST_F(image, the_vdso)
{
	start();
	repeat_for_samples(300, vdso_step, NULL);
	stop();
	EXPECT_GT(samples_in(read_profile(), .image = "[vdso]", .within = { 1, 1 << 16 }), 0)
		print_rows(read_profile(), &(struct row){ .command = SELF });
	EXPECT_CONTAINS(read_profile()->header, "\tname=[vdso]\tkind=vdso");
}

TEST_F(image, kernel_code_is_named_and_its_addresses_stay_secret)
{
	struct profile *profile;
	uint64_t kernel;

	set("backtrace_depth", "16");
	start();
	read_zeroes_for_samples(200);
	stop();
	profile = read_profile();
	kernel = samples_in(profile, .image = "[kernel]");
	EXPECT_GT(kernel, 100);
	EXPECT_LE(samples_in(profile, .image = "[kernel]", .place = "[unknown]"), kernel / 50);
	EXPECT_EQ(0, samples_in(profile, .image = "[kernel]", .within = { 0, UINT64_MAX }));
	EXPECT_NULL(strstr(get("profile"), "0xffff"));
	EXPECT_NULL(strstr(get("stacks"), "0xffff"));
	EXPECT_NULL(strstr(get("summary"), "0xffff"));
}

TEST_F(image, a_module_replaced_by_another)
{
	static const char * const modules[] = { "test_spin_a", "test_spin_b" };
	static const char * const functions[] = { "spin_in_a", "spin_in_b" };
	struct profile *profile;

	start();
	for (int round = 0; round < 6; round++) {
		const char *module = modules[round % 2];

		load_module(module);
		TH_LOG("%s is at %s", module, get(format("/sys/module/%s/sections/.text", module)));
		set_command(module);
		spin_in_module_for_samples(module, 50);
		set_command(SELF);
		unload_module(module);
	}
	stop();

	profile = read_profile();
	for (int i = 0; i < 2; i++) {
		char *image = format("[%s]", modules[i]);

		EXPECT_GT(samples_in(profile, .command = modules[i], .image = image,
				     .function = functions[i]), 75)
			print_rows(profile, &(struct row){ .command = modules[i] });
		EXPECT_EQ(0, samples_in(profile, .command = modules[!i], .image = image));
		EXPECT_EQ(0, samples_in(profile, .command = modules[!i], .function = functions[i]));
	}
}

/*
 * Counting sleeps gives the driver two seconds in which the guest really ran,
 * however often the host took the CPU away.
 */
static void expect_to_unmount(struct __test_metadata *_metadata)
{
	double begin;
	int naps = 0;

	ASSERT_EQ(0, mkdir(MOUNT_POINT, 0700));
	ASSERT_EQ(0, mount("none", MOUNT_POINT, "tmpfs", 0, NULL));
	start();
	run_new_file(MOUNT_POINT "/library", 0);
	begin = now_seconds();
	while (umount(MOUNT_POINT) && ++naps < 20)
		usleep(100000);
	TH_LOG("unmounted after %.2f s", now_seconds() - begin);
	EXPECT_LT(naps, 20);
	stop();
	expect_only_slot(_metadata, MOUNT_POINT "/library", 0);
}

TEST_F(image, its_filesystem_can_be_unmounted)
{
	expect_to_unmount(_metadata);
}

TEST_F(image, its_filesystem_can_be_unmounted_though_the_reader_stalls)
{
	open_stream(0);
	expect_to_unmount(_metadata);
}

TEST_HARNESS_MAIN
