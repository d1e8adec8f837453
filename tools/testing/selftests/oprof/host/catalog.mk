# SPDX-License-Identifier: GPL-2.0
catalog_test-sources := drivers/oprof/catalog/*.c $(addprefix drivers/oprof/catalog/tablegen/, \
	*_file.c load.c pool.c words.c)
catalog_test-flags := -iquote $(root)/drivers/oprof
