# SPDX-License-Identifier: GPL-2.0
event_spec-sources := drivers/oprof/catalog/*.c $(addprefix drivers/oprof/catalog/tablegen/, \
	*_file.c load.c pool.c words.c)
event_spec-flags := -iquote $(root)/drivers/oprof -DEVENTS_DIR=\"$(root)/events\"
# Tracing each comparison of the spelling suggestions leaves time for few inputs.
event_spec-flags += -fno-sanitize-coverage=trace-cmp
