// SPDX-License-Identifier: GPL-2.0
/* two_threads: be busy in the threads "first" and "second", until killed. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void *be_busy(void *name)
{
	prctl(PR_SET_NAME, name);
	for (;;)
		asm volatile("");
	return NULL;
}

int main(void)
{
	pthread_t second;

	if (!pthread_create(&second, NULL, be_busy, "second"))
		be_busy("first");
	return EXIT_FAILURE;
}
