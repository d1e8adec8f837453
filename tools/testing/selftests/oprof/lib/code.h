/* SPDX-License-Identifier: GPL-2.0 */
/* Code whose file and offsets a test knows without reading any symbols. */
#ifndef OPROF_TEST_CODE_H
#define OPROF_TEST_CODE_H

#include <stdint.h>

struct range {
	uint64_t start;
	uint64_t end;
};

/*
 * Put a function in a section of its own, for which the linker provides the
 * bounds. RANGE_OF() then gives its offsets in the test's program.
 */
#define LOCATED(name) __attribute__((noinline, used, section("code_" #name)))
#define DECLARE_RANGE(name) extern const char __start_code_##name[], __stop_code_##name[]
#define RANGE_OF(name) file_range(__start_code_##name, __stop_code_##name)

struct range file_range(const char *start, const char *end);
const char *own_program(void);
/* In hexadecimal. */
const char *own_build_id(void);

typedef void (*spin_fn)(unsigned long turns);

/* A leaf that only counts down, and runs at any address. */
void spin(unsigned long turns);
DECLARE_RANGE(spin);

#define SLOT_SIZE	64
#define CODE_FILE_SIZE	4096

/*
 * Write a file with a copy of spin() in one slot. If every file of a test has
 * another slot, a sample's offset tells which file was really running.
 */
void write_code_file(const char *path, unsigned int slot);
struct range slot_range(unsigned int slot);
/* Map it over @address, or anywhere if that is NULL. */
void *map_code_file(const char *path, void *address);
spin_fn slot_function(void *mapping, unsigned int slot);

/* @slots copies of spin() in a mapping of @path, or in anonymous memory for NULL. */
void *map_many_slots(const char *path, unsigned int slots);

#endif /* OPROF_TEST_CODE_H */
