// SPDX-License-Identifier: GPL-2.0
/* touch_pages PAGES: take that many page faults, all in this program's own code. */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	size_t size = getpagesize();
	volatile char *page = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: touch_pages PAGES");
	if (page == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (unsigned long left = strtoul(argv[1], NULL, 0); left; left--) {
		*page = 1;
		madvise((void *)page, size, MADV_DONTNEED);
	}
	return EXIT_SUCCESS;
}
