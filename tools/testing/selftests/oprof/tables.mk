# SPDX-License-Identifier: GPL-2.0
forge-sources := tools/testing/selftests/oprof/tables/forge.c drivers/oprof/catalog/why.c \
	drivers/oprof/sample/unwind/check.c drivers/oprof/sample/unwind/machine.c
forge-flags := -iquote $(root)/drivers/oprof

unwind_tables_test-sources = $(forge-sources)
unwind_tables_test-flags = $(forge-flags)
members_test-sources = $(forge-sources)
members_test-flags = $(forge-flags)
