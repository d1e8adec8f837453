# SPDX-License-Identifier: GPL-2.0
#
# libFuzzer under ASan and UBSan. NAME.c is a target; NAME.mk may set:
#
#   NAME-sources   the code under test, as paths from the top of the tree
#   NAME-flags     more compiler flags
#   NAME-libs      more libraries
#
# corpus/NAME/ holds its seeds, and every input that has ever found a fault.
#
#   make [TARGETS=NAME] [SECONDS=180]   fuzz; a finding lands in corpus/NAME/
#   make replay                         run each input of corpus/ once

root := $(abspath ../../../../..)
OUTPUT ?= $(root)/build/fuzz
TARGETS ?= $(basename $(wildcard *.c))
SECONDS ?= 180

fuzz: $(TARGETS:%=fuzz-%)
replay: $(TARGETS:%=replay-%)

include $(wildcard *.mk)

tool-cppflags := $(shell $(MAKE) -s -C $(root)/tools/oprof O=$(OUTPUT)/tool print-oprof-cppflags)
fuzz-cflags := -std=gnu11 -O1 -g -Wall -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -I$(root) -I$(root)/drivers/oprof
limits := -timeout=25 -malloc_limit_mb=1024 -close_fd_mask=3
sources = $(wildcard $(addprefix $(root)/,$($(1)-sources)))
headers = $(wildcard $(addsuffix *.h,$(sort $(dir $(call sources,$(1))))))

.SECONDEXPANSION:

$(TARGETS:%=$(OUTPUT)/%): $(OUTPUT)/%: %.c $$(call sources,$$*) $$(call headers,$$*)
	@$(root)/scripts/setup.sh build fuzz
	@clang $(tool-cppflags) $(fuzz-cflags) $($*-flags) -o $@ $(filter %.c,$^) $($*-libs)

$(TARGETS:%=fuzz-%): fuzz-%: $(OUTPUT)/%
	@mkdir -p $<.corpus corpus/$*
	@$< $(limits) -max_total_time=$(SECONDS) -artifact_prefix=corpus/$*/ $<.corpus corpus/$* \
		2>$<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

$(TARGETS:%=replay-%): replay-%: $(OUTPUT)/%
	@$< $(limits) corpus/$*/* 2>$<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(grep -c '^Executed' $<.log) inputs"

.PHONY: fuzz replay $(TARGETS:%=fuzz-%) $(TARGETS:%=replay-%)
.DELETE_ON_ERROR:
