// SPDX-License-Identifier: GPL-2.0
#include "export/protobuf.h"
#include "util/alloc.h"

enum wire_type { WIRE_VARINT = 0, WIRE_BYTES = 2 };

void pb_varint(struct message *message, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*array_push(message->bytes, message->size) = value | 0x80;
	*array_push(message->bytes, message->size) = value;
}

void pb_number(struct message *message, u32 field, u64 value)
{
	pb_varint(message, field << 3 | WIRE_VARINT);
	pb_varint(message, value);
}

void pb_bytes(struct message *message, u32 field, const void *bytes, size_t size)
{
	pb_varint(message, field << 3 | WIRE_BYTES);
	pb_varint(message, size);
	for (size_t i = 0; i < size; i++)
		*array_push(message->bytes, message->size) = ((const u8 *)bytes)[i];
}

void pb_message(struct message *message, u32 field, struct message *part)
{
	pb_bytes(message, field, part->bytes, part->size);
	free(part->bytes);
	*part = (struct message){};
}
