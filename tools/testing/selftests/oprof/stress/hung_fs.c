// SPDX-License-Identifier: GPL-2.0
/* Code on a FUSE filesystem whose server stops answering. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/profile.h"
#include "stress.h"

#define MOUNT_POINT	SCRATCH "/fuse"
#define FILE_NODE	2

static void reply(int device, const struct fuse_in_header *request, const void *body, size_t size)
{
	struct fuse_out_header header = { sizeof(header) + size, body ? 0 : -EOPNOTSUPP,
					  request->unique };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)body, size } };

	/* It fails only for a request that wants no reply. */
	if (writev(device, parts, 2) < 0)
		return;
}

/* Any name is a file of two pages, each of them a copy of @page. */
static void serve(int device, const void *page)
{
	struct fuse_attr file = { .ino = FILE_NODE, .size = 2 * CODE_FILE_SIZE,
				  .mode = S_IFREG | 0755, .nlink = 1 };
	struct fuse_init_out init = { .major = 7, .minor = 31, .max_write = 4096 };
	struct fuse_entry_out entry = { .nodeid = FILE_NODE, .attr = file };
	struct fuse_attr_out attr = { .attr = file };
	struct fuse_open_out opened = { };
	static struct {
		struct fuse_in_header header;
		char body[FUSE_MIN_READ_BUFFER];
	} request;

	while (read(device, &request, sizeof(request)) > 0) {
		switch (request.header.opcode) {
		case FUSE_INIT:
			reply(device, &request.header, &init, sizeof(init));
			break;
		case FUSE_LOOKUP:
			reply(device, &request.header, &entry, sizeof(entry));
			break;
		case FUSE_GETATTR:
			reply(device, &request.header, &attr, sizeof(attr));
			break;
		case FUSE_OPEN:
			reply(device, &request.header, &opened, sizeof(opened));
			break;
		case FUSE_READ:
			reply(device, &request.header, page, CODE_FILE_SIZE);
			break;
		case FUSE_FLUSH:
			reply(device, &request.header, "", 0);
			break;
		default:
			reply(device, &request.header, NULL, 0);
		}
	}
	_exit(0);
}

static pid_t start_server(void)
{
	pid_t server;
	int device;

	shell("[ -e /dev/fuse ] || modprobe fuse; mkdir " MOUNT_POINT);
	device = open("/dev/fuse", O_RDWR);
	if (mount("hung", MOUNT_POINT, "fuse", 0,
		  format("fd=%d,rootmode=40000,user_id=0,group_id=0", device)))
		err(EXIT_FAILURE, "mounting FUSE");
	write_code_file(SCRATCH "/page", 0);
	server = fork_named("fuse");
	if (!server)
		serve(device, map_code_file(SCRATCH "/page", NULL));
	close(device);
	return server;
}

void *map_hung_code(pid_t *server)
{
	void *code;
	int fd;

	*server = start_server();
	fd = open(HUNG_FILE, O_RDONLY);
	/* Only the second page, so that a search for a build ID would have to ask the server. */
	code = mmap(NULL, CODE_FILE_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, CODE_FILE_SIZE);
	if (code == MAP_FAILED || mlock(code, CODE_FILE_SIZE) || close(fd))
		err(EXIT_FAILURE, "mapping a file on FUSE");
	kill(*server, SIGSTOP);
	return code;
}

void end_hung_filesystem(pid_t server)
{
	end_child(server);
	umount2(MOUNT_POINT, MNT_DETACH);
}

void hung_filesystem(void)
{
	pid_t server;
	void *code = map_hung_code(&server);

	do {
		spin_slot_for_samples(code, 0, 100);
		set("dump", "1");
	} while (!samples_in(read_profile(), .image = HUNG_FILE));
	/* Leaves the driver with the last reference. */
	munmap(code, CODE_FILE_SIZE);
	stop();
	set("reset", "1");
	start();
	end_hung_filesystem(server);
}
