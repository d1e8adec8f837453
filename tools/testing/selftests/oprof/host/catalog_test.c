// SPDX-License-Identifier: GPL-2.0
/* What the commands cannot reach in the catalog: assignment, detection, hybrid chips. */
#include <glob.h>
#include <limits.h>

#include "kselftest_harness.h"

#include "catalog/catalog.h"
#include "catalog/tablegen/load.h"

#define TABLES_MAX		256
#define RESIDENT_MAX		(150UL << 10)
#define PAGE			4096UL

#define INTEL			0x756e6547
#define AMD			0x68747541
#define CENTAUR			0x746e6543

static struct oprof_event_table tables[TABLES_MAX];
static unsigned int nr_tables;

static void load_tables(void)
{
	char dir[PATH_MAX], pattern[PATH_MAX + sizeof("/*/*")];
	const char *const dirs[] = { dir, NULL };
	struct oprof_why why = { "no tables" };
	glob_t found;

	snprintf(dir, sizeof(dir), "%s/events", getenv("OPROF_TOP"));
	snprintf(pattern, sizeof(pattern), "%s/*/*", dir);
	if (glob(pattern, 0, NULL, &found) || found.gl_pathc > TABLES_MAX)
		ksft_exit_fail_msg("cannot list %s\n", dir);
	for (; nr_tables < found.gl_pathc; nr_tables++) {
		if (oprof_table_load(&tables[nr_tables], dirs,
				     found.gl_pathv[nr_tables] + strlen(dir) + 1, &why))
			ksft_exit_fail_msg("%s\n", why.text);
	}
	globfree(&found);
}

static const char *name_of(const struct oprof_event_table *table)
{
	return oprof_string(table, table->name);
}

/* The lowest counters for the earliest events, by trying everything. */
static bool brute_force(const struct oprof_encoding *encodings, unsigned int nr, __u8 *counters)
{
	__u64 taken = 0;
	int event = 0, next = 0;

	while (event >= 0 && event < (int)nr) {
		while (next < OPROF_COUNTER_BITS &&
		       !((encodings[event].counters & ~taken) >> next & 1))
			next++;
		if (next < OPROF_COUNTER_BITS) {
			counters[event++] = next;
			taken |= 1ULL << next;
			next = 0;
		} else if (--event >= 0) {
			taken &= ~(1ULL << counters[event]);
			next = counters[event] + 1;
		}
	}
	return event >= 0;
}

TEST(assignment_agrees_with_brute_force)
{
	unsigned int seed = 1, fitted = 0;
	const unsigned int rounds = 20000;

	for (unsigned int round = 0; round < rounds; round++) {
		unsigned int nr = 1 + rand_r(&seed) % 8, shift = rand_r(&seed) % 58;
		struct oprof_encoding encodings[8] = {};
		__u64 between_them = 0;
		__u8 wanted[8] = {};
		__u32 culprits;

		for (unsigned int i = 0; i < nr; i++) {
			while (!encodings[i].counters) {
				__u64 half = rand_r(&seed) & 0x7f;

				encodings[i].counters = (half & rand_r(&seed)) << shift;
			}
		}
		culprits = oprof_assign(encodings, nr);
		ASSERT_EQ(brute_force(encodings, nr, wanted), !culprits) TH_LOG("round %u", round);
		fitted += !culprits;

		for (unsigned int i = 0; i < nr; i++) {
			if (culprits >> i & 1)
				between_them |= encodings[i].counters;
			if (!culprits)
				ASSERT_EQ(wanted[i], encodings[i].counter);
		}
		if (culprits)
			ASSERT_LT(__builtin_popcountll(between_them), __builtin_popcount(culprits));
	}
	EXPECT_GT(fitted, rounds / 4);
	EXPECT_LT(fitted, rounds - rounds / 4);
}

/* Backtracking would try 31! orders. */
TEST(assignment_gives_up_in_time)
{
	struct oprof_encoding encodings[OPROF_COUNTERS_MAX] = {};

	for (unsigned int i = 0; i < OPROF_COUNTERS_MAX; i++)
		encodings[i].counters = OPROF_ALL_GENERAL >> 1;
	EXPECT_EQ(0xffffffff, oprof_assign(encodings, OPROF_COUNTERS_MAX));
	EXPECT_EQ(0, oprof_assign(encodings, OPROF_COUNTERS_MAX - 1));
}

struct x86_cpu {
	const char *table;
	__u32 vendor, signature, features, core_type, perfmon, lacking;
	bool has_sibling;
};

static const struct x86_cpu *posing_as;

static struct oprof_cpuid fake_cpuid(__u32 leaf)
{
	switch (leaf) {
	case 0x00:
		return (struct oprof_cpuid){ .eax = 0x20, .ebx = posing_as->vendor };
	case 0x01:
		return (struct oprof_cpuid){ .eax = posing_as->signature,
					     .ecx = posing_as->features };
	case 0x07:
		return (struct oprof_cpuid){ .edx = posing_as->core_type ? 1 << 15 : 0 };
	case 0x0a:
		return (struct oprof_cpuid){ .eax = posing_as->perfmon, .ebx = posing_as->lacking };
	default:
		return (struct oprof_cpuid){ .eax = posing_as->core_type };
	}
}

static struct oprof_pmu detect(struct x86_cpu cpu)
{
	struct oprof_identity id = {};

	posing_as = &cpu;
	oprof_identify_x86(&id, fake_cpuid, cpu.has_sibling);
	posing_as = NULL;
	return oprof_make_pmu(oprof_match_table(tables, nr_tables, &id), &id);
}

TEST(x86_is_detected)
{
	static const struct x86_cpu cpus[] = {
		{ "i386/core_2", INTEL, .signature = 0x006fb },
		{ "i386/core_2", INTEL, .signature = 0x106d1 },
		{ "i386/broadwell", INTEL, .signature = 0x50663 },
		{ "i386/p4", INTEL, .signature = 0xf64 },
		{ "i386/p4-ht", INTEL, .signature = 0xf29, .has_sibling = true },
		{ "i386/haswell", INTEL, .signature = 0x306c3, .has_sibling = true },
		{ "i386/skylakex", INTEL, .signature = 0x50654 },
		{ "i386/cascadelakex", INTEL, .signature = 0x50655 },
		{ "i386/icelakex", INTEL, .signature = 0x606a6, .features = 1 << 28 },
		{ "i386/icelakex", INTEL, .signature = 0x80660, .features = 1 << 28 },
		{ "i386/snowridgex", INTEL, .signature = 0x80665 },
		{ "i386/alderlake", INTEL, .signature = 0x90672, .core_type = 0x40000001 },
		{ "i386/alderlake-atom", INTEL, .signature = 0x90672, .core_type = 0x20000001 },
		{ "i386/arrowlake-atom", INTEL, .signature = 0xc0652, .core_type = 0x20000003 },
		{ "i386/arrowlake-lowpower", INTEL, .signature = 0xc0652, .core_type = 0x20000002 },
		{ "i386/novalake", INTEL, .signature = 0x300f10 },
		{ "i386/arch_perfmon", INTEL, .signature = 0x206a7 },
		{ "i386/arch_perfmon", CENTAUR, .signature = 0x6fb, .perfmon = 0x0302 },
		{ "generic", CENTAUR, .signature = 0x6fb },
		{ "x86-64/zen1", AMD, .signature = 0x800f12 },
		{ "x86-64/zen2", AMD, .signature = 0x830f10 },
		{ "x86-64/zen3", AMD, .signature = 0xa00f11 },
		{ "x86-64/zen4", AMD, .signature = 0xa10f11 },
		{ "x86-64/zen5", AMD, .signature = 0xb40f40 },
		{ "x86-64/generic", AMD, .signature = 0x600f20 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++)
		EXPECT_STREQ(cpus[i].table, name_of(detect(cpus[i]).table));
}

TEST(arm_is_detected)
{
	static const struct {
		__u32 midr;
		const char *table;
	} cpus[] = {
		{ 0x410fd034, "arm/armv8-ca53" },
		{ 0x413fd0c1, "arm/armv8-neoverse-n1" },
		{ 0x510fd034, "arm/armv8-pmuv3-common" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct oprof_identity id = {};

		oprof_identify_midr(&id, cpus[i].midr);
		EXPECT_STREQ(cpus[i].table, name_of(oprof_match_table(tables, nr_tables, &id)));
	}
}

static struct oprof_encoding encoded;
static struct oprof_why refusal;

static int encode(const struct oprof_catalog *catalog, unsigned int pmu, const char *spec,
		  __u32 extra)
{
	struct oprof_request request = OPROF_REQUEST_INIT;

	request.extra = extra;
	return oprof_set_event(catalog, &request, spec, &refusal) ?:
	       oprof_encode(catalog, &catalog->pmus[pmu], &request, 1, false, &encoded, &refusal);
}

TEST(cpuid_gives_counters_and_hides_events)
{
	/* Eight counters, and five bits that say which events are missing. */
	struct x86_cpu cpu = { .vendor = INTEL, .signature = 0x306d4, .perfmon = 0x05000803,
			       .lacking = 1 << 4 | 1 << 5 };
	struct oprof_catalog catalog = { { detect(cpu) }, 1 };

	EXPECT_EQ(-EOPNOTSUPP, encode(&catalog, 0, "LLC_MISSES", 0));
	ASSERT_EQ(0, encode(&catalog, 0, "BR_INST_RETIRED", 0));
	EXPECT_EQ(0xff, encoded.counters);
	ASSERT_EQ(0, encode(&catalog, 0, "uops_retired.all_pebs", 0));
	EXPECT_EQ(0xf, encoded.counters);
}

TEST(a_name_resolves_for_each_kind_of_core)
{
	struct x86_cpu big = { .vendor = INTEL, .signature = 0x90672, .core_type = 0x40000001 };
	struct x86_cpu small = { .vendor = INTEL, .signature = 0x90672, .core_type = 0x20000001 };
	struct oprof_catalog catalog = { { detect(big), detect(small) }, 2 };

	ASSERT_EQ(0, encode(&catalog, 0, "br_inst_retired.cond", 0));
	EXPECT_EQ(0x11c4, encoded.config);
	ASSERT_EQ(0, encode(&catalog, 1, "br_inst_retired.cond", 0));
	EXPECT_EQ(0x7ec4, encoded.config);

	ASSERT_EQ(0, encode(&catalog, 0, "topdown.slots", 0));
	EXPECT_EQ(OPROF_SOURCE_RAW, encoded.kind);
	ASSERT_EQ(0, encode(&catalog, 1, "topdown.slots", 0));
	EXPECT_EQ(OPROF_SOURCE_ABSENT, encoded.kind);
	EXPECT_STREQ("topdown.slots", encoded.name);
	EXPECT_EQ(-EINVAL, encode(&catalog, 1, "topdown::cond", 0));
}

TEST(extra_goes_only_with_numbers)
{
	struct x86_cpu cpu = { .vendor = INTEL, .signature = 0x306d4 };
	struct oprof_catalog catalog = { { detect(cpu) }, 1 };

	/* What ophelp --extra-mask prints for stall_cycles. */
	ASSERT_EQ(0, encode(&catalog, 0, "14::1", 0x1c00100));
	EXPECT_EQ(0x180010e, encoded.config);
	EXPECT_STREQ("r180010e", encoded.name);
	EXPECT_EQ(-EINVAL, encode(&catalog, 0, "uops_issued", 0x1c00100));
}

TEST(a_write_changes_only_what_it_names)
{
	struct oprof_catalog catalog = { { oprof_make_pmu(&oprof_generic_table, NULL) }, 1 };
	struct oprof_request request = OPROF_REQUEST_INIT;

	ASSERT_EQ(0, oprof_set_event(&catalog, &request, "0x3c:5000:1:0:1", &refusal));
	ASSERT_EQ(0, oprof_set_event(&catalog, &request, "0x2e\n", &refusal));
	EXPECT_EQ(-EINVAL, oprof_set_event(&catalog, &request, "cycles:7:0:1:junk", &refusal));
	EXPECT_EQ(-EINVAL, oprof_set_unit_mask(&catalog, &request, "0x100000000", &refusal));
	EXPECT_STREQ("0x2e", request.event);
	EXPECT_STREQ("1", request.unit_mask);
	EXPECT_EQ(5000, request.count);
	EXPECT_FALSE(request.kernel);

	ASSERT_EQ(0, oprof_set_event(&catalog, &request, "none\n", &refusal));
	EXPECT_TRUE(!request.event[0] && !request.unit_mask[0] && !request.count && request.kernel);
}

static size_t resident_size(const struct oprof_event_table *table)
{
	size_t size = sizeof(*table) + table->nr_events * sizeof(*table->events) +
		      table->nr_masks * sizeof(*table->masks) + table->strings_size;

	return (size + PAGE - 1) / PAGE * PAGE;
}

/* A hybrid chip keeps NAME and each NAME-VARIANT; every CPU keeps an architectural table. */
TEST(what_stays_resident_is_small)
{
	size_t largest = 0;

	for (unsigned int i = 0; i < nr_tables; i++) {
		const char *name = name_of(&tables[i]);
		size_t length = strlen(name), size = resident_size(&tables[i]) + 2 * PAGE;

		for (unsigned int j = 0; j < nr_tables; j++) {
			const char *other = name_of(&tables[j]);

			if (!strncmp(other, name, length) && other[length] == '-')
				size += resident_size(&tables[j]);
		}
		EXPECT_LT(size, RESIDENT_MAX) TH_LOG("%s", name);
		largest = size > largest ? size : largest;
	}
	TH_LOG("at most %zu KiB", largest >> 10);
}

int main(int argc, char **argv)
{
	load_tables();
	return test_harness_run(argc, argv);
}
