// SPDX-License-Identifier: GPL-2.0
/*
 * The JVMTI agent, which runs inside a JVM and writes down all code that it makes.
 * It prints nothing, and no failure here may end the program.
 */
#include <errno.h>
#include <jvmti.h>
#include <jvmticmlr.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtimes/jvm/dump.h"

#define PATIENCE_MS	15000
#define RETRY_MS	10

struct method {
	jmethodID id;
	jvmtiLineNumberEntry *lines;
	jint nr_lines;
};

/* A compiled method, and those that were inlined into it. */
struct compilation {
	jvmtiEnv *jvmti;
	struct method *methods;
	FILE *names;
	struct description description;
};

static u32 common_flags, flags_before_attaching;
static bool was_attached;
static __thread bool is_replaying;

static void release(jvmtiEnv *jvmti, void *memory)
{
	if (memory)
		(*jvmti)->Deallocate(jvmti, memory);
}

/* From "Lshop/App;" and the rest: "shop.App.heavy(I)J" and "shop/App.java". */
static void spell(FILE *out, char *class, const char *name, const char *signature, const char *source)
{
	const char *slash;

	class += class[0] == 'L';
	/* A hidden class has its address after a dot, which differs from run to run. */
	class[strcspn(class, ".;")] = '\0';
	for (const char *at = class; *at; at++)
		fputc(*at == '/' ? '.' : *at, out);
	fprintf(out, ".%s%s%c", name, signature, '\0');

	slash = strrchr(class, '/');
	if (source)
		fprintf(out, "%.*s%s", slash ? (int)(slash + 1 - class) : 0, class, source);
	fputc('\0', out);
}

static void write_names(jvmtiEnv *jvmti, jmethodID method, FILE *out)
{
	char *class = NULL, *name = NULL, *signature = NULL, *source = NULL;
	jclass holder;

	if (!(*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL) &&
	    !(*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) &&
	    !(*jvmti)->GetClassSignature(jvmti, holder, &class, NULL)) {
		(*jvmti)->GetSourceFileName(jvmti, holder, &source);
		spell(out, class, name, signature, source);
	} else {
		fprintf(out, "[unknown]%c%c", '\0', '\0');
	}
	release(jvmti, class);
	release(jvmti, name);
	release(jvmti, signature);
	release(jvmti, source);
}

static u32 number_of(struct compilation *compilation, jmethodID id)
{
	u32 *count = &compilation->description.nr_functions;
	struct method *method = &compilation->methods[*count];
	jvmtiEnv *jvmti = compilation->jvmti;

	for (u32 i = 0; i < *count; i++)
		if (compilation->methods[i].id == id)
			return i;
	*method = (struct method){ .id = id };
	(*jvmti)->GetLineNumberTable(jvmti, id, &method->nr_lines, &method->lines);
	write_names(jvmti, id, compilation->names);
	return (*count)++;
}

/* The table need not be in order. A method's entry has a negative @bytecode. */
static u32 line_at(const struct method *method, jint bytecode)
{
	const jvmtiLineNumberEntry *best = NULL;

	for (jint i = 0; method->lines && i < method->nr_lines; i++)
		if (method->lines[i].start_location <= max(bytecode, 0) &&
		    (!best || method->lines[i].start_location > best->start_location))
			best = &method->lines[i];
	return best ? best->line_number : 0;
}

static void add_frame(struct compilation *compilation, u32 offset, jmethodID id, jint bytecode)
{
	struct description *description = &compilation->description;
	u32 number = number_of(compilation, id);

	description->frames[description->nr_frames++] = (struct jitdump_frame){
		offset, number, line_at(&compilation->methods[number], bytecode)
	};
}

/* The JVM gives the address at which each stretch of code ends. */
static void add_frames(struct compilation *compilation, jmethodID method, const char *code,
		       const jvmtiCompiledMethodLoadInlineRecord *record)
{
	u32 offset = 0;

	number_of(compilation, method);
	for (jint i = 0; record && i < record->numpcs; i++) {
		const PCStackInfo *stack = &record->pcinfo[i];

		if ((const char *)stack->pc <= code + offset || stack->numstackframes < 1)
			continue;
		for (jint j = 0; j < stack->numstackframes; j++)
			add_frame(compilation, offset, stack->methods[j], stack->bcis[j]);
		offset = (const char *)stack->pc - code;
	}
	compilation->description.frames[compilation->description.nr_frames++] =
		(struct jitdump_frame){ .offset = offset };
}

static const jvmtiCompiledMethodLoadInlineRecord *
find_inlining(const jvmtiCompiledMethodLoadRecordHeader *header)
{
	while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
		header = header->next;
	return (const void *)header;
}

static void JNICALL method_loaded(jvmtiEnv *jvmti, jmethodID method, jint size, const void *code,
				  jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
	const jvmtiCompiledMethodLoadInlineRecord *record = find_inlining(info);
	struct compilation compilation = { .jvmti = jvmti };
	struct description *description = &compilation.description;
	size_t room = 1;
	bool has_room;

	for (jint i = 0; record && i < record->numpcs; i++)
		room += record->pcinfo[i].numstackframes;
	description->flags = common_flags | (is_replaying ? flags_before_attaching : 0);
	description->frames = calloc(room, sizeof(*description->frames));
	compilation.methods = calloc(room, sizeof(*compilation.methods));
	compilation.names = open_memstream(&description->names, &description->names_size);

	has_room = description->frames && compilation.methods && compilation.names;
	if (has_room)
		add_frames(&compilation, method, code, record);
	if (compilation.names && !fclose(compilation.names) && has_room)
		dump_code(description->names, code, size, description);
	else
		dump_code("", code, size, NULL);

	for (u32 i = 0; has_room && i < description->nr_functions; i++)
		release(jvmti, compilation.methods[i].lines);
	free(compilation.methods);
	free(description->frames);
	free(description->names);
}

static void JNICALL stub_generated(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
	dump_code(name, code, size, &(struct description){ .flags = common_flags });
}

/* Take the last "+@flag" or "-@flag" in @text, which may be NULL. */
static void scan_flags(const char *text, const char *flag, bool *is_set)
{
	for (const char *at = text; at && (at = strstr(at, flag)); at++)
		if (at > text)
			*is_set = at[-1] == '+';
}

/* JVMTI does not tell. One that is set in a file is missed, which errs on the safe side. */
static bool has_flag(const char *flag)
{
	FILE *arguments = fopen("/proc/self/cmdline", "re");
	bool is_set = false;
	char *word = NULL;
	size_t size = 0;

	scan_flags(getenv("JAVA_TOOL_OPTIONS"), flag, &is_set);
	scan_flags(getenv("JDK_JAVA_OPTIONS"), flag, &is_set);
	while (arguments && getdelim(&word, &size, '\0', arguments) > 0)
		scan_flags(word, flag, &is_set);
	scan_flags(getenv("_JAVA_OPTIONS"), flag, &is_set);
	if (arguments)
		fclose(arguments);
	free(word);
	return is_set;
}

/* A JVM takes agents a while before it is ready for them. */
static jvmtiEnv *await_interface(JavaVM *jvm)
{
	jvmtiEnv *jvmti = NULL;

	for (int waited = 0; waited < PATIENCE_MS; waited += RETRY_MS) {
		if ((*jvm)->GetEnv(jvm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_EDETACHED)
			break;
		poll(NULL, 0, RETRY_MS);
	}
	return jvmti;
}

/* To ask for these events also makes the compilers describe the code between safepoints. */
static int start(JavaVM *jvm, bool replays)
{
	const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1,
		.can_get_source_file_name = 1,
		.can_get_line_numbers = 1,
	};
	const jvmtiEventCallbacks callbacks = {
		.CompiledMethodLoad = method_loaded,
		.DynamicCodeGenerated = stub_generated,
	};
	const jvmtiEvent events[] = {
		JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_COMPILED_METHOD_LOAD
	};
	jvmtiEnv *jvmti = await_interface(jvm);
	int error = EOPNOTSUPP;

	if (jvmti && !(*jvmti)->AddCapabilities(jvmti, &needed) &&
	    !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks)))
		error = dump_open();
	if (jvmti && error)
		(*jvmti)->DisposeEnvironment(jvmti);
	if (error)
		return error == EWOULDBLOCK ? 0 : error;

	was_attached = replays;
	common_flags = has_flag("PreserveFramePointer") ? 0 : JITDUMP_NO_CALLERS;
	flags_before_attaching = has_flag("DebugNonSafepoints") ? 0 : JITDUMP_SPARSE;
	is_replaying = replays;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) && replays)
			(*jvmti)->GenerateEvents(jvmti, events[i]);
	is_replaying = false;
	return 0;
}

/* With any option it does nothing, which shows that it can be loaded. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *jvm, char *options, void *reserved)
{
	if (!options || !*options)
		start(jvm, false);
	return JNI_OK;
}

/* The JVM passes the errno on, and unloads an agent that has failed. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *jvm, char *options, void *reserved)
{
	return start(jvm, true);
}

/* Whoever attached may be long gone, and has the file open if not. */
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *jvm)
{
	if (was_attached)
		dump_remove();
}
