# SPDX-License-Identifier: GPL-2.0
event_table-sources := drivers/oprof/catalog/*.c $(addprefix drivers/oprof/catalog/tablegen/, \
	*_file.c load.c pool.c words.c)
event_table-flags := -iquote $(root)/drivers/oprof
