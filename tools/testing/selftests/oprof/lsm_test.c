// SPDX-License-Identifier: GPL-2.0
/*
 * A security module that refuses perf events refuses the driver too, even its
 * timer. The module here is a BPF program of two instructions.
 *
 * Guests: x86
 */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <sys/syscall.h>

#include "lib/test.h"

FIXTURE(lsm) { };

FIXTURE_SETUP(lsm)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(lsm)
{
	restore_defaults();
}

/* What follows a type's header: bytes for the type, and bytes for each member. */
static const struct {
	unsigned char once, each;
} trailers[32] = {
	[BTF_KIND_INT] = { 4, 0 }, [BTF_KIND_ARRAY] = { 12, 0 }, [BTF_KIND_STRUCT] = { 0, 12 },
	[BTF_KIND_UNION] = { 0, 12 }, [BTF_KIND_ENUM] = { 0, 8 }, [BTF_KIND_FUNC_PROTO] = { 0, 8 },
	[BTF_KIND_VAR] = { 4, 0 }, [BTF_KIND_DATASEC] = { 0, 12 }, [BTF_KIND_DECL_TAG] = { 4, 0 },
	[BTF_KIND_ENUM64] = { 0, 12 },
};

static __u32 btf_id_of_function(const char *name)
{
	static __u32 words[4 << 20];
	const struct btf_header *header = (void *)words;
	FILE *file = fopen("/sys/kernel/btf/vmlinux", "r");
	const char *body, *at;
	__u32 id = 1;

	if (!file || !fread(words, 1, sizeof(words), file) || fclose(file))
		err(KSFT_FAIL, "reading the kernel's BTF");
	body = (char *)words + header->hdr_len;
	for (at = body + header->type_off; at < body + header->type_off + header->type_len; id++) {
		const struct btf_type *type = (const void *)at;
		unsigned int kind = BTF_INFO_KIND(type->info);

		if (kind == BTF_KIND_FUNC && !strcmp(body + header->str_off + type->name_off, name))
			return id;
		at += sizeof(*type) + trailers[kind].once +
		      trailers[kind].each * BTF_INFO_VLEN(type->info);
	}
	errx(KSFT_FAIL, "the kernel has no %s", name);
}

/* Until the descriptor is closed. */
static int forbid_perf_events(void)
{
	struct bpf_insn refuse[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = -EACCES },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load, attach;

	load.prog_type = BPF_PROG_TYPE_LSM;
	load.expected_attach_type = BPF_LSM_MAC;
	load.attach_btf_id = btf_id_of_function("bpf_lsm_perf_event_alloc");
	load.insns = (uintptr_t)refuse;
	load.insn_cnt = ARRAY_SIZE(refuse);
	load.license = (uintptr_t)"GPL";
	attach.raw_tracepoint.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	return syscall(SYS_bpf, BPF_RAW_TRACEPOINT_OPEN, &attach, sizeof(attach));
}

TEST_F(lsm, a_refusal_of_perf_events_is_honoured)
{
	static const char * const events[] = { "none", "TIMER", "page-faults" };
	int policy = forbid_perf_events();

	ASSERT_GE(policy, 0);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		set("counters/0/event", events[i]);
		EXPECT_EQ(EPERM, try_set("enable", "1"));
		EXPECT_CONTAINS(last_refusal(), "security module");
		EXPECT_STREQ("0", get("enable"));
	}
	close(policy);
	start();
}

TEST_HARNESS_MAIN
