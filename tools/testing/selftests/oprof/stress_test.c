// SPDX-License-Identifier: GPL-2.0
/*
 * The driver at its highest rate, through each ordeal of stress/. Afterwards it
 * still samples and its statistics add up; a kernel warning fails the whole guest.
 * This is the short form. "make stress" runs it for longer, with more seeds.
 *
 * Guests: x86-old x86-rt arm64-debug
 * Boot: MEM=512
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "lib/stream.h"
#include "lib/test.h"
#include "stress/stress.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"

enum reader { NO_READER, READER, STALLED_READER, READER_KINDS };

/*
 * The kernel patches its code when an event gets its first user or loses its last, which
 * QEMU now and then gets wrong: see vm.sh. So these keep one throughout.
 */
static void __attribute__((constructor)) hold_software_events(void)
{
	static const int events[] = { PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = events[i],
			.disabled = 1,
		};

		if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
			err(EXIT_FAILURE, "perf_event_open");
	}
}

FIXTURE(stress) { };

FIXTURE_SETUP(stress)
{
	begin_test();
	srandom(stress_setting("STRESS_SEED", 1));
	choose_every_source();
}

FIXTURE_TEARDOWN_PARENT(stress)
{
	restore_defaults();
}

static pid_t start_reader(enum reader kind)
{
	static char bytes[65536];
	struct stream stream;
	pid_t pid;

	set("user_stack_size", "16384");
	stream = open_stream(0);
	pid = fork_named("reader");
	if (!pid) {
		while (kind == READER && read(stream.fd, bytes, sizeof(bytes)) >= 0)
			;
		pause();
	}
	close(stream.fd);
	return pid;
}

static void survive(struct __test_metadata *_metadata, void (*ordeal)(void), enum reader reader)
{
	static const char * const kinds[] = { "no reader", "a reader", "a stalled reader" };
	pid_t pid = reader == NO_READER ? 0 : start_reader(reader);

	start();
	ordeal();
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		pin_to_cpu(cpu);
		spin_for_samples(20);
	}
	stop();
	if (pid)
		end_child(pid);
	TH_LOG("with %s: %s samples, %s stored", kinds[reader], get("stats/sample_received"),
	       get("stats/sample_stored"));
	EXPECT_TRUE(statistics_add_up());
	EXPECT_STREQ("none", get_field("counters/0/status", "not_counting"));
	if (reader == NO_READER && ordeal != everything_at_once)
		EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
}

/* Three seeds in a row give each ordeal every kind of reader. */
static enum reader reader_for(unsigned int ordeal)
{
	return (stress_setting("STRESS_SEED", 1) + ordeal) % READER_KINDS;
}

TEST_F(stress, processes)
{
	survive(_metadata, process_storms, reader_for(0));
}

TEST_F(stress, mappings)
{
	survive(_metadata, mapping_storms, reader_for(1));
}

TEST_F(stress, modules)
{
	survive(_metadata, module_storms, reader_for(2));
}

TEST_F_TIMEOUT(stress, hotplug, 3600)
{
	survive(_metadata, cpu_hotplug, reader_for(3));
}

TEST_F(stress, suspend)
{
	survive(_metadata, suspend_and_resume, reader_for(4));
}

TEST_F(stress, memory)
{
	survive(_metadata, memory_pressure, reader_for(5));
}

TEST_F(stress, rate_limit)
{
	survive(_metadata, changing_rate_limit, reader_for(6));
}

TEST_F(stress, unwind_tables)
{
	survive(_metadata, table_storms, reader_for(8));
}

TEST_F(stress, hung_filesystem)
{
	survive(_metadata, hung_filesystem, NO_READER);
}

TEST_F(stress, control)
{
	survive(_metadata, everything_at_once, NO_READER);
}

TEST_F_TIMEOUT(stress, sessions, 3600)
{
	survive(_metadata, session_storms, NO_READER);
}

TEST_F_TIMEOUT(stress, members, 3600)
{
	survive(_metadata, member_storms, reader_for(9));
}

/* Unloading first turns whatever the driver has forgotten to free into a leak. */
TEST_F(stress, nothing_has_leaked)
{
	if (access(KMEMLEAK, F_OK))
		SKIP(return, "this kernel has no kmemleak");
	shell("umount " OPROFILEFS "; rmmod oprof");
	/* It reports an object that is five seconds old and unchanged between two scans. */
	set(KMEMLEAK, "scan");
	sleep(5);
	set(KMEMLEAK, "scan");
	EXPECT_STREQ("", get(KMEMLEAK));
	shell("modprobe oprof; mount -t oprofilefs nodev " OPROFILEFS);
}

TEST_HARNESS_MAIN
