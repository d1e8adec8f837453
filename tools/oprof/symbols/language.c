// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "symbols/language.h"
#include "util/alloc.h"

#define V8_TIERS	"~^+*'"

/* What follows @prefix in @text, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* Cuts off the extension of @path, and all of a last part that only stands for its folder. */
static void trim_module(char *path, const char *placeholder)
{
	char *name = basename(path), *dot = strrchr(name, '.');

	if (dot && dot > name)
		*dot = '\0';
	if (name > path + 1 && !strcmp(name, placeholder))
		name[-1] = '\0';
}

/* The part of @path that an import names: in a folder of packages, more than its last. */
static char *python_import(char *path)
{
	char *start = NULL;

	for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		const char *folder = slash + 1;

		if (after(folder, "site-packages/") || after(folder, "dist-packages/") ||
		    (after(folder, "python3.") && isdigit((u8)folder[strlen("python3.")])))
			start = strchr(folder, '/');
	}
	return start ? start + 1 : basename(path);
}

static char *python_name(const char *file, size_t file_length, const char *name, size_t length)
{
	char *path = xstrndup(file, file_length), *module = path, *shown;

	if (after(path, "<frozen ")) {
		module += strlen("<frozen ");
		module[strcspn(module, ">")] = '\0';
	} else if (*path != '<') {
		trim_module(path, "__init__");
		module = python_import(path);
		for (char *slash = module; (slash = strchr(slash, '/'));)
			*slash = '.';
	}
	shown = xasprintf("%s%s%.*s", module, *module ? "." : "", (int)length, name);
	free(path);
	return shown;
}

char *plain_python_name(const char *symbol)
{
	const char *colon = strrchr(symbol, ':');

	if (!colon)
		return xstrdup(symbol);
	return python_name(symbol, colon - symbol, colon + 1, strlen(colon + 1));
}

/* CPython's trampolines: "py::heavy:/srv/app.py" */
static bool name_trampoline(const char *raw, struct plain_name *plain)
{
	const char *name = after(raw, "py::"), *colon = name ? strchr(name, ':') : NULL;

	if (!colon)
		return false;
	plain->shown = python_name(colon + 1, strlen(colon + 1), name, colon - name);
	plain->identity = xstrdup(raw);
	return true;
}

/* Cuts a ":12" off @text, and returns the number; or 0. */
static unsigned long cut_number(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
		return 0;
	*colon = '\0';
	return strtoul(colon + 1, NULL, 10);
}

/* "JS:*heavy /srv/app.js:12:5". The name can be empty, and both it and the path have spaces. */
static bool name_v8(const char *raw, struct plain_name *plain)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"
	};
	const char *name = NULL, *space;
	unsigned long line;
	char *script;

	for (size_t i = 0; !name && i < ARRAY_SIZE(tags); i++)
		name = after(raw, tags[i]);
	if (!name)
		return false;
	name += strspn(name, V8_TIERS);
	space = strstr(name, " /") ?: strrchr(name, ' ');
	if (!space)
		return false;

	script = xstrdup(space + 1);
	line = cut_number(script);
	line = cut_number(script) ?: line;
	trim_module(script, "index");
	space = space > name ? space : NULL;
	raw = after(basename(script), "node:") ?: basename(script);
	if (space)
		plain->shown = xasprintf("%s%s%.*s", raw, *raw ? "." : "", (int)(space - name), name);
	else
		plain->shown = xasprintf("%s%s(anonymous):%lu", raw, *raw ? "." : "", line);
	plain->identity = xstrdup(name);
	free(script);
	return true;
}

/* "int64 [App] Shop.App::Heavy(int32)[OptimizedTier1]" */
static bool name_dotnet(const char *raw, struct plain_name *plain)
{
	const char *colons = strstr(raw, "::"), *type = colons ? memrchr(raw, ' ', colons - raw) : NULL;
	const char *open = colons ? strchr(colons, '(') : NULL, *close = strrchr(raw, ')');

	if (!type || type == raw || type[-1] != ']' || !open || !close || close < open)
		return false;
	plain->shown = xasprintf("%.*s.%.*s", (int)(colons - type - 1), type + 1,
				 (int)(open - colons - 2), colons + 2);
	plain->identity = xstrndup(raw, close + 1 - raw);
	return true;
}

/* "shop.App.heavy(I)J" from our agent, or "long shop.App.heavy(int)" from the JVM's own map. */
static bool name_jvm(const char *raw, struct plain_name *plain)
{
	const char *open = strchr(raw, '('), *space = open ? memchr(raw, ' ', open - raw) : NULL;
	const char *name = space ? space + 1 : raw;

	if (!open || !strchr(open, ')') || name + strcspn(name, " :") < open ||
	    !memchr(name, '.', open - name))
		return false;
	plain->shown = xstrndup(name, open - name);
	plain->identity = xstrdup(raw);
	return true;
}

bool plain_jit_name(const char *raw, struct plain_name *name)
{
	return name_v8(raw, name) || name_trampoline(raw, name) || name_dotnet(raw, name) ||
	       name_jvm(raw, name);
}
