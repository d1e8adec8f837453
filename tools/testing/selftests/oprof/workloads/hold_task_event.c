// SPDX-License-Identifier: GPL-2.0
/* hold_task_event: have a perf event that counts nothing, until killed. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
	};

	if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
		err(EXIT_FAILURE, "perf_event_open");
	for (;;)
		pause();
}
