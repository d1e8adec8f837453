// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "control/module.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

/* The complaint is matched below, so it must be in English. */
#define MODPROBE "LC_ALL=C PATH=/usr/sbin:/sbin:/usr/bin:/bin:$PATH modprobe oprof 2>&1"

static bool file_contains(const char *path, const char *wanted)
{
	char *text = read_text_at(AT_FDCWD, path);
	bool found = text && strstr(text, wanted);

	free(text);
	return found;
}

static void suggest_building(void)
{
	struct utsname kernel;
	char headers[128];

	uname(&kernel);
	snprintf(headers, sizeof(headers), "/lib/modules/%s/build", kernel.release);
	if (access(headers, F_OK))
		pr_info("the module is not built for Linux %s, whose headers are missing: install linux-headers-%s, then reinstall oprof-dkms or run 'make install'",
			kernel.release, kernel.release);
	else
		pr_info("the module is not built for Linux %s: install oprof-dkms, or run 'make install'",
			kernel.release);
}

static void suggest_mend(const char *complaint)
{
	bool denied = strstr(complaint, "not permitted");

	if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
		pr_info("kernel.modules_disabled is set: load oprof at boot, before it takes effect");
	else if (strstr(complaint, "Key was rejected") || strstr(complaint, "key not available") ||
		 (denied && !file_contains("/sys/kernel/security/lockdown", "[none]") &&
		  !access("/sys/kernel/security/lockdown", F_OK)))
		pr_info("Secure Boot or lockdown admits only signed modules: sign oprof.ko and enrol the key (for DKMS, 'mokutil --import /var/lib/dkms/mok.pub'), then reboot");
	else if (strstr(complaint, "not found") || strstr(complaint, "No such file"))
		suggest_building();
}

int module_load(void)
{
	char complaint[512] = "modprobe failed", line[sizeof(complaint)];
	FILE *modprobe = popen(MODPROBE, "re"); /* NOLINT(cert-env33-c): a fixed command */

	if (!modprobe)
		return pr_err("cannot run modprobe: %m");
	while (fgets(line, sizeof(line), modprobe))
		snprintf(complaint, sizeof(complaint), "%.*s", (int)strcspn(line, "\n"), line);
	if (!pclose(modprobe))
		return 0;

	pr_err("cannot load the driver: %s", complaint);
	suggest_mend(complaint);
	return -1;
}

int module_unload(void)
{
	if (access("/sys/module/oprof/initstate", F_OK) ||
	    !syscall(SYS_delete_module, "oprof", O_NONBLOCK))
		return 0;
	if (errno == EWOULDBLOCK)
		return pr_err("cannot unload the driver: oprofilefs is still in use or mounted elsewhere");
	return pr_err("cannot unload the driver: %m");
}
