// SPDX-License-Identifier: GPL-2.0
/*
 * A security module that refuses perf events refuses the driver too, even its
 * timer. The module here is a BPF program of a few instructions.
 *
 * Guests: x86
 */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <sys/syscall.h>

#include "lib/member.h"
#include "lib/test.h"

#define PERF_SECURITY_CPU	1
#define PERF_SECURITY_KERNEL	2

FIXTURE(lsm) { };

FIXTURE_SETUP(lsm)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(lsm)
{
	restore_defaults();
	remount_oprofilefs("nogid");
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

/* Also sets *@arguments to how many it takes. */
static __u32 btf_id_of_function(const char *name, unsigned int *arguments)
{
	static __u32 words[4 << 20];
	static unsigned short lengths[1 << 20];
	const struct btf_header *header = (void *)words;
	FILE *file = fopen("/sys/kernel/btf/vmlinux", "r");
	const char *body, *at;
	__u32 id = 1, found = 0, prototype = 0;

	if (!file || !fread(words, 1, sizeof(words), file) || fclose(file))
		err(KSFT_FAIL, "reading the kernel's BTF");
	body = (char *)words + header->hdr_len;
	for (at = body + header->type_off; at < body + header->type_off + header->type_len; id++) {
		const struct btf_type *type = (const void *)at;
		unsigned int kind = BTF_INFO_KIND(type->info);

		lengths[id] = BTF_INFO_VLEN(type->info);
		if (kind == BTF_KIND_FUNC && !strcmp(body + header->str_off + type->name_off, name)) {
			found = id;
			prototype = type->type;
		}
		at += sizeof(*type) + trailers[kind].once +
		      trailers[kind].each * BTF_INFO_VLEN(type->info);
	}
	if (!found)
		errx(KSFT_FAIL, "the kernel has no %s", name);
	*arguments = lengths[prototype];
	return found;
}

/* Until the descriptor is closed. */
static int enforce(__u32 hook, const struct bpf_insn *program, size_t length)
{
	static union bpf_attr load, attach;

	load.prog_type = BPF_PROG_TYPE_LSM;
	load.expected_attach_type = BPF_LSM_MAC;
	load.attach_btf_id = hook;
	load.insns = (uintptr_t)program;
	load.insn_cnt = length;
	load.license = (uintptr_t)"GPL";
	attach.raw_tracepoint.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	return syscall(SYS_bpf, BPF_RAW_TRACEPOINT_OPEN, &attach, sizeof(attach));
}

static int forbid_perf_events(int error)
{
	const struct bpf_insn refuse[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = -error },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	unsigned int arguments;

	return enforce(btf_id_of_function("bpf_lsm_perf_event_alloc", &arguments), refuse,
		       ARRAY_SIZE(refuse));
}

/* @kind is the hook's last argument. */
static int forbid_opening(int kind)
{
	unsigned int arguments;
	__u32 hook = btf_id_of_function("bpf_lsm_perf_event_open", &arguments);
	const struct bpf_insn refuse[] = {
		{ .code = BPF_LDX | BPF_MEM | BPF_W, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_1,
		  .off = (short)(8 * (arguments - 1)) },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_JNE | BPF_K, .dst_reg = BPF_REG_1, .imm = kind, .off = 1 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = -EACCES },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return enforce(hook, refuse, ARRAY_SIZE(refuse));
}

TEST_F(lsm, a_refusal_of_perf_events_is_honoured)
{
	static const char * const events[] = { "none", "TIMER", "page-faults" };
	int policy = forbid_perf_events(EACCES);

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

TEST_F(lsm, only_consent_starts_a_timer)
{
	static const int errors[][2] = { { EINVAL, EPERM }, { ENOMEM, ENOMEM } };

	set("counters/0/event", "TIMER");
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		int policy = forbid_perf_events(errors[i][0]);

		ASSERT_GE(policy, 0);
		EXPECT_EQ(errors[i][1], try_set("enable", "1"));
		close(policy);
	}
}

TEST_F(lsm, a_refusal_of_whole_cpus_is_honoured)
{
	ASSERT_GE(forbid_opening(PERF_SECURITY_CPU), 0);
	EXPECT_EQ(EPERM, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), "system-wide");
}

TEST_F(lsm, a_refusal_of_the_kernel_leaves_user_mode)
{
	ASSERT_GE(forbid_opening(PERF_SECURITY_KERNEL), 0);
	EXPECT_EQ(EPERM, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), "forbids sampling the kernel");
	set("counters/0/kernel", "0");
	start();
}

static void begin_as_member(void)
{
	char *name;

	admit_members();
	become(ALICE);
	open_new_session(&name);
	use_session(name);
	set_number("filter/pid", getpid());
}

TEST_F(lsm, a_member_is_refused_with_perf_events)
{
	ASSERT_GE(forbid_perf_events(EACCES), 0);
	begin_as_member();
	EXPECT_EQ(EPERM, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), "security policy");
}

TEST_F(lsm, a_member_needs_neither_whole_cpus_nor_the_kernel)
{
	ASSERT_GE(forbid_opening(PERF_SECURITY_CPU), 0);
	ASSERT_GE(forbid_opening(PERF_SECURITY_KERNEL), 0);
	begin_as_member();
	start();
}

TEST_HARNESS_MAIN
