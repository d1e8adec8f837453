// SPDX-License-Identifier: GPL-2.0
#include <linux/kobject.h>
#include <linux/oprof.h>
#include <linux/sysfs.h>

#include "fs/sysfs.h"
#include "source/cpu_events.h"

static struct kobject *sysfs_dir __ro_after_init;

static ssize_t cpu_type_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", oprof_cpu_type());
}

static ssize_t num_counters_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", oprof_num_counters());
}

static ssize_t abi_version_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", OPROF_ABI_VERSION);
}

static struct kobj_attribute cpu_type_attr = __ATTR_RO(cpu_type);
static struct kobj_attribute num_counters_attr = __ATTR_RO(num_counters);
static struct kobj_attribute abi_version_attr = __ATTR_RO(abi_version);

static struct attribute *attributes[] = {
	&cpu_type_attr.attr,
	&num_counters_attr.attr,
	&abi_version_attr.attr,
	NULL
};

static const struct attribute_group group = { .attrs = attributes };

int __init oprof_sysfs_init(void)
{
	int err;

	sysfs_dir = kobject_create_and_add("oprof", kernel_kobj);
	if (!sysfs_dir)
		return -ENOMEM;
	err = sysfs_create_group(sysfs_dir, &group);
	if (err)
		kobject_put(sysfs_dir);
	return err;
}

void oprof_sysfs_exit(void)
{
	sysfs_remove_group(sysfs_dir, &group);
	kobject_put(sysfs_dir);
}
