// SPDX-License-Identifier: GPL-2.0
#include <pwd.h>

#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/escape.h"
#include "util/user.h"

/* Under sudo, the home of the user who will read the recording. */
static const char *home_directory(void)
{
	const struct passwd *user;
	FILE *passwd;
	uid_t uid;
	gid_t gid;

	if (!sudo_invoker(&uid, &gid))
		return getenv("HOME");

	/* getpwuid() would tie the static recorder to the C library that it was built with. */
	passwd = fopen("/etc/passwd", "re");
	if (!passwd)
		return NULL;
	do
		user = fgetpwent(passwd);
	while (user && user->pw_uid != uid);
	fclose(passwd);
	return user ? user->pw_dir : NULL;
}

char *cache_directory(void)
{
	const char *chosen = getenv("OPROF_CACHE"), *home;

	if (chosen)
		return *chosen ? xstrdup(chosen) : NULL;
	home = home_directory();
	return home ? xasprintf("%s/.cache/oprof", home) : NULL;
}

char *cache_build_id_name(const u8 *build_id, size_t size)
{
	char *hex = format_hex(xmalloc(2 * size + 1), build_id, size);
	char *name = xasprintf(".build-id/%.2s/%s", hex, hex + 2);

	free(hex);
	return name;
}

char *cache_entry_name(const struct profile_image *image)
{
	if (image->build_id_size)
		return cache_build_id_name(image->build_id, image->build_id_size);
	if (image->kind != OPROF_IMAGE_FILE)
		return NULL;
	return xasprintf(".size-time/%llu-%lld.%09u-%08x", image->file_size, image->mtime_sec,
			 image->mtime_nsec, hash_string(image->name));
}
