# SPDX-License-Identifier: GPL-2.0
stress_test-sources = tools/testing/selftests/oprof/stress/*.c $(forge-sources)
stress_test-flags = $(forge-flags)
record_hang_test-sources := tools/testing/selftests/oprof/stress/hung_fs.c
