// SPDX-License-Identifier: GPL-2.0
/* Asking a CPU what it is. Registers are only read. */
#include <linux/bitfield.h>
#include <linux/smp.h>
#include <linux/topology.h>

#include "base/compat.h"
#include "source/identify.h"

#if defined(CONFIG_X86)

static struct oprof_cpuid read_leaf(u32 leaf)
{
	struct oprof_cpuid regs;

	cpuid_count(leaf, 0, &regs.eax, &regs.ebx, &regs.ecx, &regs.edx);
	return regs;
}

static void identify_this_cpu(void *id)
{
	const struct cpumask *siblings = topology_sibling_cpumask(smp_processor_id());

	if (boot_cpu_data.cpuid_level >= 1)
		oprof_identify_x86(id, read_leaf, cpumask_weight(siblings) > 1);
}

#elif defined(CONFIG_ARM64)

#include <asm/cputype.h>
#include <asm/sysreg.h>

#define DFR0_PMU_VERSION	GENMASK_ULL(11, 8)
#define PMU_VERSION_VENDORS_OWN	0xf
#define PMCR_NR_COUNTERS	GENMASK_ULL(15, 11)

static void identify_this_cpu(void *data)
{
	u64 version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));
	struct oprof_identity *id = data;

	/* A vendor's own PMU has none of the architecture's events or registers. */
	if (version == PMU_VERSION_VENDORS_OWN)
		return;
	oprof_identify_midr(id, read_cpuid_id());
	if (!version || !IS_ENABLED(CONFIG_HW_PERF_EVENTS))
		return;

	/* The cycle counter comes on top. */
	id->nr_counters = FIELD_GET(PMCR_NR_COUNTERS, read_sysreg(pmcr_el0)) + 1;
	id->missing = ~(read_sysreg(pmceid1_el0) << 32 | lower_32_bits(read_sysreg(pmceid0_el0)));
}

#elif defined(CONFIG_MIPS)

#include <asm/cpu.h>
#include <asm/mipsregs.h>

static void identify_this_cpu(void *data)
{
	struct oprof_identity *id = data;
	u32 prid = read_c0_prid();

	id->vendor = OPROF_VENDOR_MIPS;
	id->family = FIELD_GET(PRID_COMP_MASK, prid);
	id->model = FIELD_GET(PRID_IMP_MASK, prid);
}

#else

/* No table matches an unknown vendor, which leaves the generic events. */
static void identify_this_cpu(void *id)
{
}

#endif

/**
 * oprof_identify_cpu() - Ask a CPU what it is
 * @cpu: the CPU; if it is offline, its vendor is unknown
 * @id: the answer
 *
 * Context: Process context. The question is put in hard IRQ on @cpu.
 */
void oprof_identify_cpu(unsigned int cpu, struct oprof_identity *id)
{
	*id = (struct oprof_identity){};
	smp_call_function_single(cpu, identify_this_cpu, id, true);
}
