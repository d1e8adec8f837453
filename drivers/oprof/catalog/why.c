// SPDX-License-Identifier: GPL-2.0
#include "why.h"

void oprof_why_set(struct oprof_why *why, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(why->text, sizeof(why->text), format, args);
	va_end(args);
}

void oprof_why_add(struct oprof_why *why, const char *format, ...)
{
	size_t used = strlen(why->text);
	va_list args;

	va_start(args, format);
	vsnprintf(why->text + used, sizeof(why->text) - used, format, args);
	va_end(args);
}
