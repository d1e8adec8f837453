/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the protocol buffer encoding as pprof needs. A zeroed message is empty. */
#ifndef OPROF_EXPORT_PROTOBUF_H
#define OPROF_EXPORT_PROTOBUF_H

#include "util/base.h"

struct message {
	u8 *bytes;
	size_t size;
};

/* An element of a packed field, which is built as a message of its own. */
void pb_varint(struct message *message, u64 value);
void pb_number(struct message *message, u32 field, u64 value);
void pb_bytes(struct message *message, u32 field, const void *bytes, size_t size);
/* Frees @part, and leaves it empty. */
void pb_message(struct message *message, u32 field, struct message *part);

#endif
