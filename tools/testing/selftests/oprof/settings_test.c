// SPDX-License-Identifier: GPL-2.0
/* What each setting accepts and refuses, and that a refusal changes nothing. */
#include "lib/test.h"

#define ERROR_LOG_LINES	16
#define WRITE_MAX	4095

struct text_for {
	const char *file;
	const char *text;
};

/* Every setting, with a value that is not its initial one. */
static const struct text_for settings[] = {
	{ "counters/0/event", "page-faults" },
	{ "counters/0/unit_mask", "0x1" },
	{ "counters/0/count", "250000" },
	{ "counters/0/frequency", "100000" },
	{ "counters/0/kernel", "0" },
	{ "counters/0/user", "0" },
	{ "counters/0/enabled", "0" },
	{ "counters/0/extra", "0x40000" },
	{ "backtrace_depth", "127" },
	{ "user_stack_size", "262144" },
	{ "separate", "thread" },
	{ "separate", "thread,cgroup" },
	{ "filter/pid", "1" },
	{ "filter/pid", "1,2" },
	{ "filter/uid", "1001" },
	{ "filter/cpus", "0" },
	{ "cpu_buffer_size", "4194304" },
	{ "buffer_size", "134217728" },
	{ "buffer_watershed", "4096" },
};

FIXTURE(setting) { };

FIXTURE_SETUP(setting)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(setting)
{
	restore_defaults();
}

static void expect_refusal(struct __test_metadata *_metadata, int error, const char *file,
			   const char *bytes, size_t size)
{
	char *before = all_settings(), *log = get("error_log");

	EXPECT_EQ(error, try_write(file, bytes, size))
		TH_LOG("writing '%.40s' to %s", bytes, file);
	EXPECT_STREQ(before, all_settings());
	EXPECT_STRNE(log, get("error_log"));
	EXPECT_CONTAINS(last_refusal(), format("] %s: ", file));
}

static void expect_invalid(struct __test_metadata *_metadata, const char *file, const char *text)
{
	expect_refusal(_metadata, EINVAL, file, format("%s\n", text), strlen(text) + 1);
}

TEST_F(setting, none_resets_a_counter)
{
	static const struct text_for initial[] = {
		{ "event", "none" }, { "unit_mask", "default" }, { "count", "0" },
		{ "frequency", "1000" }, { "kernel", "1" }, { "user", "1" }, { "enabled", "1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		set(settings[i].file, settings[i].text);
	set("counters/0/event", "none");
	for (size_t i = 0; i < ARRAY_SIZE(initial); i++)
		EXPECT_STREQ(initial[i].text, get(format("counters/0/%s", initial[i].file)));
	EXPECT_EQ(0, get_number("counters/0/extra"));
}

TEST_F(setting, reads_back_in_a_form_that_can_be_written)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const char *file = settings[i].file;
		char *before = all_settings(), *initial = get(file), *changed;

		set(file, settings[i].text);
		changed = get(file);
		EXPECT_STRNE(initial, changed);
		set(file, changed);
		EXPECT_STREQ(changed, get(file));
		set(file, initial);
		EXPECT_STREQ(before, all_settings());
	}
}

TEST_F(setting, takes_numbers_as_people_type_them)
{
	static const char * const spellings[] = {
		"100000", "100000\n", "100000\r\n", " \t100000\t\n\n", "0x186a0\n", "0303240\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		set("counters/0/count", "0");
		EXPECT_EQ(0, try_write("counters/0/count", spellings[i], strlen(spellings[i])));
		EXPECT_STREQ("100000", get("counters/0/count"));
	}
	set("counters/0/event", " TIMER\r");
	EXPECT_STREQ("TIMER", get("counters/0/event"));
}

TEST_F(setting, a_spec_sets_several_files)
{
	set("counters/1/event", "TIMER:200000:0:0:1");
	EXPECT_STREQ("TIMER", get("counters/1/event"));
	EXPECT_STREQ("200000", get("counters/1/count"));
	EXPECT_STREQ("0", get("counters/1/kernel"));
	EXPECT_STREQ("1", get("counters/1/user"));
	EXPECT_STREQ("none", get("counters/0/event"));
}

TEST_F(setting, numbers_in_the_root_are_the_counters)
{
	uint64_t counters = get_number("/sys/kernel/oprof/num_counters");

	ASSERT_GE(counters, 4);
	for (unsigned int n = 0; n < counters; n++) {
		set_number(format("%u/count", n), 50000 + n);
		EXPECT_EQ(50000 + n, get_number(format("counters/%u/count", n)));
	}
	EXPECT_EQ(ENOENT, try_set(format("counters/%" PRIu64 "/count", counters), "0"));
}

TEST_F(setting, refuses_junk_everywhere)
{
	static const char * const junk[] = {
		"", " ", "-1", "1 !", "1\n!", "1!", "99999999999999999999999", "\377\033[2J",
	};

	for (size_t j = 0; j < ARRAY_SIZE(junk); j++) {
		expect_invalid(_metadata, "enable", junk[j]);
		expect_invalid(_metadata, "reset", junk[j]);
		for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
			expect_invalid(_metadata, settings[i].file, junk[j]);
	}
	EXPECT_NULL(strchr(get("error_log"), '\033'));
}

TEST_F(setting, refuses_no_bytes_and_text_after_a_nul)
{
	expect_refusal(_metadata, EINVAL, "backtrace_depth", "", 0);
	expect_refusal(_metadata, EINVAL, "backtrace_depth", "1\0002\n", 4);
}

TEST_F(setting, refuses_huge_writes)
{
	char *longest = format("%*d", WRITE_MAX, 1), *huge = format("%*d", 1 << 20, 1);

	EXPECT_EQ(0, try_write("backtrace_depth", longest, WRITE_MAX));
	expect_invalid(_metadata, "user_stack_size", longest);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		expect_invalid(_metadata, settings[i].file, huge);
}

TEST_F(setting, refuses_what_is_out_of_range_and_says_the_limit)
{
	static const struct {
		const char *file, *text, *cause;
	} cases[] = {
		{ "enable", "2", "1" },
		{ "counters/0/kernel", "2", "1" },
		{ "counters/0/user", "2", "1" },
		{ "counters/0/enabled", "2", "1" },
		{ "counters/0/frequency", "0", "100000" },
		{ "counters/0/frequency", "100001", "100000" },
		{ "counters/0/event", "NO_SUCH_EVENT", "NO_SUCH_EVENT" },
		{ "counters/0/event", "TIMER:soon", "soon" },
		{ "counters/0/event", "TIMER:100000:0:7:1", "7" },
		{ "backtrace_depth", "128", "127" },
		{ "user_stack_size", "262145", "262144" },
		{ "cpu_buffer_size", "4194305", "4194304" },
		{ "buffer_size", "134217729", "134217728" },
		{ "separate", "library", "thread" },
		{ "filter/pid", "4194304", "4194304" },
		{ "separate", "cpu,cgroup", "choose one" },
		{ "filter/pid", "1, 4194304", "4194304" },
		{ "filter/pid", ",", "empty" },
		{ "filter/uid", "root", "not a number" },
		{ "filter/cpus", "100000", "CPU" },
		{ "filter/cgroup", "/no/such/cgroup", "cgroup" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect_invalid(_metadata, cases[i].file, cases[i].text);
		EXPECT_CONTAINS(strstr(last_refusal(), ": "), cases[i].cause);
	}
}

TEST_F(setting, is_busy_while_running)
{
	start();
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		expect_refusal(_metadata, EBUSY, settings[i].file, settings[i].text,
			       strlen(settings[i].text));
	EXPECT_CONTAINS(last_refusal(), "enable");
}

TEST_F(setting, error_log_keeps_the_latest)
{
	char *log;

	for (int i = 0; i < 2 * ERROR_LOG_LINES; i++)
		ASSERT_EQ(EINVAL, try_set("counters/0/event", format("MISSING_%02d", i)));
	log = get("error_log");
	for (int i = ERROR_LOG_LINES; i < 2 * ERROR_LOG_LINES; i++)
		EXPECT_CONTAINS(strsep(&log, "\n"), format("MISSING_%02d", i));
	EXPECT_NULL(log);
}

TEST_F(setting, results_cannot_be_written)
{
	static const char * const results[] = {
		"summary", "profile", "stacks", "status", "events", "cpu_type", "error_log",
		"pointer_size", "counters/0/status", "stats/sample_received",
	};

	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		EXPECT_EQ(EACCES, try_set(results[i], "1"))
			TH_LOG("%s", results[i]);
	}
}

TEST_HARNESS_MAIN
