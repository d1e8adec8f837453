// SPDX-License-Identifier: GPL-2.0
/* two_threads [TURNS]: be busy in the threads "first" and "second", that long or until killed. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

static unsigned long long turns = ~0ULL;

static void *be_busy(void *name)
{
	prctl(PR_SET_NAME, name);
	for (unsigned long long left = turns; left; left--)
		asm volatile("");
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t second;

	if (argc > 1)
		turns = strtoull(argv[1], NULL, 0);
	if (pthread_create(&second, NULL, be_busy, "second"))
		return EXIT_FAILURE;
	be_busy("first");
	return pthread_join(second, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}
